// The headline, the verdicts, and the note of what has been chosen.

function drawSummary() {
  const seconds = data.offsets[0][1];
  const offset = `UTC${seconds < 0 ? "-" : "+"}${new Date(1000 * Math.abs(seconds)).toISOString().slice(11, 16)}`;
  document.title = `bpfjfr: ${data.name}`;
  d3.select("#name").text(data.name);
  d3.select("#clock").text(`from ${dateAndClock(0)} to ${dateAndClock(data.spanMicros)}. All times are in ${data.zone} (${offset}).`);
  d3.select("#headline").text(data.headline);
  d3.select("#overview").text(data.overview);
  d3.select("#damage").text(data.damage);

  const count = severity => data.verdicts.filter(verdict => verdict.severity === severity).length;
  const isProblem = verdict => verdict.severity === "WARNING" || verdict.severity === "INFO";
  const problems = data.verdicts.filter(isProblem);
  drawVerdicts(d3.select("#verdicts"), problems);
  drawVerdicts(d3.select("#quiet"), data.verdicts.filter(verdict => !isProblem(verdict)));
  d3.select("#quiet summary")
    .text(`${problems.length ? "Other rules" : "No warning and no notice"}: ${count("OK")} OK, ${count("NA")} not applicable`);

  d3.select("#filters button").on("click", showAll);
  changes.on("change.summary", () => {
    const chosen = [state.endpoint?.name, state.range && `${clock(state.range[0])} to ${clock(state.range[1])}`].filter(Boolean);
    d3.select("#filters").property("hidden", !chosen.length).select("span").text(`Showing ${chosen.join(", ")}`);
  });
}

function drawVerdicts(parent, verdicts) {
  const words = { WARNING: "Warning", INFO: "Information", OK: "OK", NA: "Not applicable" };
  const cards = parent.selectAll("article").data(verdicts).join("article").attr("class", verdict => verdict.severity);
  const headings = cards.append("h3");
  headings.append("span").attr("class", "severity").text(verdict => words[verdict.severity]);
  headings.append("span").text(verdict => verdict.name);
  headings.filter(verdict => verdict.cost).append("span").attr("class", "cost").text(verdict => `${verdict.cost} of the request time`);
  for (const part of ["summary", "explanation", "solution"]) {
    cards.filter(verdict => verdict[part]).append("p").attr("class", part).text(verdict => verdict[part]);
  }
  cards.filter(verdict => verdict.stalls.length).append("button").attr("type", "button").attr("class", "plain link")
    .text("Show that stall").on("click", (_, verdict) => showStall(verdict.stalls[0]));
}

function showAll() {
  choose({ range: null, endpoint: null });
}
