// From the endpoints to their slowest requests, and to one request's tree and threads.

const endpoints = data.endpoints.map((endpoint, index) => ({ ...endpoint, index, name: text(endpoint.name) }));
const requests = d3.sort(
  data.requests.map(request => ({ ...request, name: text(request.name), start: request.time[0], micros: request.time[1] })),
  request => -request.micros);

function isChosen(request) {
  return (!state.endpoint || request.name === state.endpoint.name)
    && (!state.range || (request.start < state.range[1] && request.start + request.micros > state.range[0]));
}

function drawEndpoints() {
  d3.selectAll("#endpoints, #requests").property("hidden", !endpoints.length);
  const rows = drawTable(d3.select("#endpoints table"), [
    [data.hasServer ? "Endpoint" : "Event or method", "", () => ""],
    ["Count", "number", endpoint => endpoint.count],
    ["p50", "number", endpoint => duration(endpoint.p50)],
    ["p99", "number", endpoint => duration(endpoint.p99)],
    ["Main cause of the slowest", "text", endpoint => endpoint.cause],
  ], endpoints);
  rows.select("td").append("button").attr("type", "button").attr("class", "plain link")
    .attr("title", endpoint => endpoint.name).text(endpoint => endpoint.name);
  rows.on("click", (_, endpoint) => {
    choose({ endpoint: endpoint === state.endpoint ? null : endpoint, request: null });
    document.getElementById("requests").scrollIntoView({ block: "nearest" });
  });
  changes.on("change.endpoints", () => {
    rows.classed("chosen", endpoint => endpoint === state.endpoint).select("button").attr("aria-pressed", endpoint => endpoint === state.endpoint);
    d3.select("#endpoints .note").text([
      endpoints.length < data.endpointCount && `These are the slowest ${endpoints.length} of ${data.endpointCount}.`,
      state.range && "These figures are for the whole recording.",
    ].filter(Boolean).join(" "));
  });
}

function drawRequests() {
  let drawn = null;
  let endpoint = null;
  changes.on("change.requests", () => {
    const listed = requests.filter(isChosen);
    if (!listed.includes(state.request)) state.request = listed[0] ?? null;
    d3.select("#requests .columns").classed("of-one", state.endpoint);
    d3.select("#requests h2").text(`Slowest requests${state.endpoint ? ` of ${state.endpoint.name}` : ""}`);
    d3.select("#requests .list").selectAll("button").data(listed, request => requests.indexOf(request))
      .join(added => {
        const button = added.append("button").attr("type", "button").attr("title", request => request.name)
          .on("click", (_, request) => choose({ request }));
        button.append("span").attr("class", "number")
          .text(request => request.micros >= 1e6 ? `${(request.micros / 1e6).toFixed(3)} s` : duration(request.micros));
        button.append("span").attr("class", "time").text(request => clock(request.start).slice(0, 8));
        button.append("span").attr("class", "name").text(request => request.name);
        return button;
      })
      .attr("class", request => request === state.request ? "plain chosen" : "plain");
    if (!drawn || drawn.request !== state.request) drawn = drawRequest(state.request);
    // The list is narrower without its names.
    else if (endpoint !== state.endpoint) drawn.redraw();
    endpoint = state.endpoint;
  });
  changes.on("resize.requests", () => drawn.redraw());
}

function drawRequest(request) {
  const pane = d3.select("#request");
  pane.selectAll(".tree, .notes, .lanes").text("");
  if (!request) {
    pane.select("h3").text("The page holds no slow request of that choice. The command 'explain' finds any that has an event.");
    return { request, redraw: () => {} };
  }
  pane.select("h3").text([request.name, request.status, request.trace !== null && `trace ${text(request.trace)}`,
    `${clock(request.start)} on ${text(request.thread)}`, duration(request.micros)].filter(Boolean).join("  \u00b7  "));
  drawTree(pane.select(".tree"), request);
  const notes = [...request.notes, "Click a line or a bar for its stack. ~ marks an estimate."];
  if (request.bars.length < request.barCount) notes.push(`The threads show the longest ${request.bars.length} of ${request.barCount} steps.`);
  pane.select(".notes").text(notes.join(" "));

  let range = null;
  let lanes;
  const redraw = () => {
    lanes = drawLanes(pane.select(".lanes"), {
      lanes: request.threads.map(thread => ({ name: text(thread) })),
      bars: d3.sort(request.bars.map(bar => stepOf(request, bar)), bar => !bar.isRest),
      whole: [request.start, request.start + Math.max(1, request.micros)],
      onZoom: wanted => lanes.zoomTo(range = wanted),
    });
    lanes.zoomTo(range);
  };
  redraw();
  pane.select(".lanes").on("keydown", event => {
    if (event.key === "Escape" && range && details.property("hidden")) {
      event.stopPropagation();
      lanes.zoomTo(range = null);
    }
  });
  return { request, redraw };
}

causes.set("rest", { label: "running, or in waits too short to list", color: "#cfe8cc" });

/** A step without a cause is the whole time in which the thread was followed. What the others leave of it shows. */
function stepOf(request, [lane, start, micros, cause, what, java, kernel]) {
  const isRest = cause === undefined;
  const step = { lane, start, micros, isRest, cause: isRest ? "rest" : text(cause) };
  step.what = isRest ? "in all, with the waits that are drawn over it" : text(what);
  step.details = () => ({
    title: `${duration(micros)} ${step.what}`,
    fields: { Thread: text(request.threads[lane]), Start: dateAndClock(start), Request: request.name },
    note: java === null || isRest ? "No event has a Java stack for this. The tree may have that of similar waits." : "",
    java: stackOf(java),
    kernel: stackOf(kernel),
  });
  return step;
}

function drawTree(parent, request) {
  const flatten = (lines, depth) => lines.flatMap(([micros, cause, what, isEstimate, stack, whose, waker, inner]) =>
    [{ micros, cause: text(cause), what: text(what), isEstimate, stack, whose: text(whose), waker, depth }, ...flatten(inner, depth + 1)]);
  const amount = line => `${line.isEstimate ? "~" : ""}${duration(line.micros)}`;
  const whose = {
    PART: "The stack of its longest wait, or of most of its samples.",
    SIMILAR_WAITS: "These waits have no stack of their own. This is the usual one of such waits.",
    EVENT: "These waits have no stack of their own. This is that of the event.",
  };
  const rows = parent.selectAll("button").data(flatten(request.lines, 0)).join("button").attr("type", "button").attr("class", "plain");
  rows.append("span").attr("class", "indent").style("width", line => `${26 * line.depth}px`);
  rows.append("span").attr("class", "share").style("background", line => {
    const share = percent(line.micros / request.micros);
    return `linear-gradient(to right, ${causeOf(line.cause).color} ${share}, var(--band) ${share})`;
  });
  rows.append("span").attr("class", "number").text(amount);
  rows.append("span").attr("class", "text").text(line => line.what);
  rows.on("click", (_, line) => {
    rows.classed("chosen", each => each === line);
    showDetails({
      title: `${amount(line)} ${line.what}`,
      fields: { Request: request.name, Start: dateAndClock(request.start), Share: percent(line.micros / request.micros), Cause: line.cause },
      note: whose[line.whose] ?? "It has no stack: no event or sample of this time has one.",
      java: stackOf(line.stack),
      waker: stackOf(line.waker),
    });
  });
}
