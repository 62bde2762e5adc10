// Latency over time. Dragging chooses a time range, and each dot is a request that can be opened.

function drawLatency() {
  const chart = d3.select("#latency .chart");
  if (!endpoints.length) {
    chart.property("hidden", true);
    d3.select("#latency .note").text("The recording has no request, no timed call, and no event of the application's own.");
    return;
  }
  chart.on("keydown", event => {
    const range = rangeAfterKey(event, state.range, wholeRange);
    if (range !== undefined) choose({ range });
  });
  changes.on("change.latency resize.latency", () => paintLatency(chart));
}

function paintLatency(chart) {
  const { buckets, all } = data.latency;
  const series = state.endpoint ? data.latency.endpoints[state.endpoint.index] ?? [] : all;
  const dots = requests.filter(request => !state.endpoint || request.name === state.endpoint.name);
  d3.select("#latency .note").text(`${series.length ? "The lines are the median (green) and the 99th percentile (red) of all requests. " : ""}`
    + "Dots are the slowest; click one to open it. Drag, or use + - and the arrow keys, to choose a time.");

  const [left, height] = [64, 130];
  const width = chart.node().clientWidth - 12;
  const values = [...series.flatMap(([, , p50, p99]) => [p50, p99]), ...dots.map(dot => dot.micros)].map(micros => Math.max(1, micros));
  const x = d3.scaleLinear(wholeRange, [left, width]).clamp(true);
  const y = d3.scaleLog([(d3.min(values) ?? 1) / 1.5, (d3.max(values) ?? 1) * 1.5], [height, 4]).clamp(true);
  const powers = d3.range(13).map(power => 10 ** power);
  const inside = ticks => ticks.filter(tick => tick >= y.domain()[0] && tick <= y.domain()[1]);
  const ticks = inside(powers).length > 1 ? inside(powers) : inside(powers.flatMap(power => [power, 2 * power, 5 * power]));

  chart.selectChildren().remove();
  const svg = chart.append("svg").attr("width", width).attr("height", height + 24);
  svg.append("g").attr("transform", `translate(0,${height})`).call(timeAxis(d3.axisBottom, x));
  svg.append("g").attr("transform", `translate(${left},0)`).call(d3.axisLeft(y).tickValues(ticks).tickSizeOuter(0).tickFormat(duration));
  const place = dot => [x(dot.start + dot.micros), y(Math.max(1, dot.micros))];
  // The dots take no events, so that a drag can begin on one.
  const dotAt = event => {
    const [px, py] = d3.pointer(event, svg.node());
    const distance = dot => Math.hypot(place(dot)[0] - px, place(dot)[1] - py);
    return d3.least(dots.filter(dot => distance(dot) < 6), distance);
  };
  const brush = d3.brushX().extent([[left, 0], [width, height]]).on("end", ({ sourceEvent, selection }) => {
    if (!sourceEvent) return;
    const hasMoved = selection && String(selection.map(Math.round)) !== String(state.range?.map(time => Math.round(x(time))));
    const request = !hasMoved && dotAt(sourceEvent.changedTouches?.[0] ?? sourceEvent);
    showTip(sourceEvent);
    choose(request ? { request, range: isChosen(request) ? state.range : null } : { range: selection?.map(x.invert) ?? null });
    if (request) document.getElementById("requests").scrollIntoView({ block: "nearest" });
  });
  svg.append("g").call(brush).call(brush.move, state.range?.map(x) ?? null);
  svg.on("mouseleave", event => showTip(event)).on("mousemove", event => {
    const dot = dotAt(event);
    showTip(event, dot && `${dot.name}\n${clock(dot.start)} ${duration(dot.micros)}`);
  });

  // A bucket without requests breaks the line.
  const byBucket = d3.index(series, ([bucket]) => bucket);
  for (const [name, column] of [["p50", 2], ["p99", 3]]) {
    const line = d3.line().defined(bucket => byBucket.has(bucket))
      .x(bucket => x((bucket + 0.5) / buckets * data.spanMicros)).y(bucket => y(Math.max(1, byBucket.get(bucket)[column])));
    svg.append("path").attr("class", name).attr("d", line(d3.range(buckets)));
  }
  svg.append("g").selectAll("circle").data(dots).join("circle").classed("chosen", dot => dot === state.request)
    .attr("cx", dot => place(dot)[0]).attr("cy", dot => place(dot)[1]).attr("r", 3.5);
}
