// The panel that shows one wait in full, with a stack that can be copied.

const details = d3.select("#details");

/** Fields without a value are left out. Both stacks are innermost first. */
function showDetails({ title, fields, note, kernel = [], java = [], waker = [] }) {
  const stack = [...kernel.map(frame => `${frame} [kernel]`), ...java, ...(waker.length ? ["", "Woken from:", ...waker] : [])];
  details.property("hidden", false).select("h3").text(title);
  details.select("dl").selectChildren().remove();
  for (const [name, value] of Object.entries(fields).filter(([, value]) => value)) {
    details.select("dl").append("dt").text(name);
    details.select("dl").append("dd").text(value);
  }
  details.select(".note").text(note);
  details.select("pre").property("hidden", !stack.length).text(stack.join("\n"));
  details.select(".copy").property("hidden", !stack.length).text("Copy the stack");
}

/** Returns whether it was open. */
function closeDetails() {
  const wasOpen = !details.property("hidden");
  details.property("hidden", true);
  return wasOpen;
}

details.select(".close").on("click", closeDetails);
details.select(".copy").on("click", event => {
  // Unlike navigator.clipboard, this also works on a page that is served without TLS.
  getSelection().selectAllChildren(details.select("pre").node());
  event.target.textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
});
