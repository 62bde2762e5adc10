// Names in the data are other people's text. They go into the page through text() alone, never as markup.
(() => {
  "use strict";

  const data = JSON.parse(document.getElementById("data").textContent);
  const causeColor = d3.scaleOrdinal(data.causes.map(cause => cause.label), data.causes.map(cause => cause.color));
  const percent = d3.format(".1%");
  const origin = Date.parse(data.startTime);
  const clock = d3.timeFormat("%H:%M:%S.%L");

  function duration(micros) {
    const [size, unit] = [[1e6, "s"], [1e3, "ms"], [1, "\u00b5s"]].find(([size]) => micros >= size) ?? [1e-3, "ns"];
    return `${(micros / size).toFixed(unit === "ns" ? 0 : 1)} ${unit}`;
  }

  function showTip(event, text) {
    const tip = document.getElementById("tip");
    tip.hidden = !text;
    if (text) {
      tip.textContent = text;
      tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
      tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight)}px`;
    }
  }

  function drawVerdicts(parent, verdicts) {
    const words = { WARNING: "Warning", INFO: "Information", OK: "OK", NA: "Not applicable" };
    const cards = parent.selectAll("article").data(verdicts).join("article").attr("class", v => v.severity);
    const headings = cards.append("h3");
    headings.append("span").attr("class", "severity").text(v => words[v.severity]);
    headings.append("span").text(v => v.name);
    for (const part of ["summary", "explanation", "solution"]) {
      cards.filter(v => v[part]).append("p").attr("class", part).text(v => v[part]);
    }
  }

  function drawSummary() {
    document.title = `bpfjfr: ${data.name}`;
    d3.select("#name").text(data.name);
    d3.select("#overview").text(data.overview);
    d3.select("#damage").text(data.damage);
    const count = severity => data.verdicts.filter(v => v.severity === severity).length;
    const isProblem = v => v.severity === "WARNING" || v.severity === "INFO";
    drawVerdicts(d3.select("#verdicts"), data.verdicts.filter(isProblem));
    drawVerdicts(d3.select("#quiet"), data.verdicts.filter(v => !isProblem(v)));
    d3.select("#quiet").property("open", !data.verdicts.some(isProblem)).select("summary")
      .text(`Other rules: ${count("OK")} OK, ${count("NA")} not applicable`);
  }

  function drawTimeline() {
    const { threads, threadCount, stallCount, texts } = data.timeline;
    const stalls = data.timeline.stalls.map(([lane, cause, start, micros, what, frame]) =>
      ({ lane, cause: texts[cause], start, micros, what: texts[what], frame: texts[frame] }));
    const omitted = stalls.length === stallCount ? "" : `These are the longest ${stalls.length} of ${stallCount} stalls,`
      + ` on the most stalled ${threads.length} of ${threadCount} threads. `;
    d3.select("#timeline .note").text(stalls.length
      ? `${omitted}Hold Ctrl and scroll, or double-click, to zoom. Drag to pan.` : "The recording has no stalls.");
    if (!stalls.length) return;
    d3.select("#legend").selectAll("span").data(causeColor.domain()).join("span")
      .style("border-color", causeColor).text(cause => cause);

    const chart = d3.select("#timeline .chart");
    chart.selectChildren().remove();
    const [left, top, laneHeight] = [270, 24, 19];
    const width = Math.max(100, chart.node().clientWidth - left - 16);
    const height = threads.length * laneHeight;
    const svg = chart.append("svg").attr("width", left + width).attr("height", top + height);
    const lanes = svg.append("g").selectAll("g").data(threads).join("g").attr("class", "lane")
      .attr("transform", (_, i) => `translate(0,${top + i * laneHeight})`);
    lanes.append("rect").attr("width", left + width).attr("height", laneHeight);
    lanes.append("text").attr("x", 4).attr("y", 14)
      .text(t => t.name.length > 27 ? `${t.name.slice(0, 12)}\u2026${t.name.slice(-14)}` : t.name)
      .append("title").text(t => t.name);
    lanes.append("text").attr("class", "total").attr("x", left - 8).attr("y", 14).text(t => duration(t.micros));
    const axis = svg.append("g").attr("transform", `translate(${left},${top - 1})`);
    const canvas = chart.append("canvas")
      .attr("width", width * devicePixelRatio).attr("height", height * devicePixelRatio)
      .style("left", `${left}px`).style("top", `${top}px`).style("width", `${width}px`);
    const brush = canvas.node().getContext("2d");
    brush.scale(devicePixelRatio, devicePixelRatio);

    const whole = d3.scaleTime([origin, origin + data.spanMicros / 1000], [0, width]);
    let view = d3.zoomIdentity;
    const x = micros => view.applyX(micros / data.spanMicros * width);
    const length = stall => Math.max(1.5, x(stall.start + stall.micros) - x(stall.start));
    function paint() {
      axis.call(d3.axisTop(view.rescaleX(whole)).ticks(width / 170).tickFormat(clock));
      brush.clearRect(0, 0, width, height);
      for (const stall of stalls) {
        brush.fillStyle = causeColor(stall.cause);
        brush.fillRect(x(stall.start), stall.lane * laneHeight + 2, length(stall), laneHeight - 4);
      }
    }
    canvas.call(d3.zoom()
      .filter(event => event.type === "wheel" ? event.ctrlKey : !event.button)
      .extent([[0, 0], [width, height]]).translateExtent([[0, 0], [width, height]])
      .scaleExtent([1, Math.max(1, data.spanMicros / 20000)])
      .on("zoom", event => { view = event.transform; paint(); }));
    canvas.on("mouseleave", event => showTip(event)).on("mousemove", event => {
      const [px, py] = d3.pointer(event);
      const stall = d3.greatest(stalls.filter(s => s.lane === Math.floor(py / laneHeight)
        && px >= x(s.start) - 2 && px <= x(s.start) + length(s) + 2), s => s.micros);
      showTip(event, stall && `${clock(origin + stall.start / 1000)} ${threads[stall.lane].name}\n`
        + `${duration(stall.micros)} ${stall.what}\n${stall.frame ?? ""}`);
    });
    paint();
  }

  function drawFlames() {
    const frames = data.flames.map(([parent, kind, name, micros]) => ({ parent, kind, name, micros }));
    d3.select("#flames .note").text(frames.length > 1
      ? "Width is stalled time. Java frames are green, and run down into the kernel's. Click a frame to zoom."
      : "The recording has no stalls.");
    if (frames.length === 1) return;
    const root = d3.stratify().id((_, i) => i).parentId(frame => frame.parent)(frames)
      .each(node => { node.value = node.data.micros; })
      .sort((a, b) => b.value - a.value || d3.ascending(a.data.name, b.data.name));
    d3.partition()(root);
    const rowHeight = 18;
    const label = ({ kind, name }) => kind === "java" ? name.replace(/^([a-z_]\w*\.)+(?=[^.]+\.)/, "") : name;
    function zoomTo(focus) {
      const x = d3.scaleLinear([focus.x0, focus.x1], [0, 100]).clamp(true);
      const visible = root.descendants().filter(node => x(node.x1) - x(node.x0) > 0.1);
      d3.select("#flames .chart").style("height", `${(d3.max(visible, node => node.depth) + 1) * rowHeight}px`)
        .selectAll("div").data(visible, node => node.id).join("div")
        .attr("class", node => `frame ${node.data.kind}`)
        .style("background", node => node.data.kind === "cause" ? causeColor(node.data.name) : null)
        .style("top", node => `${node.depth * rowHeight}px`)
        .style("left", node => `${x(node.x0)}%`)
        .style("width", node => `${x(node.x1) - x(node.x0)}%`)
        .text(node => label(node.data))
        .on("click", (_, node) => zoomTo(node))
        .on("mouseleave", event => showTip(event))
        .on("mousemove", (event, node) =>
          showTip(event, `${node.data.name}\n${duration(node.value)}, ${percent(node.value / root.value)}`));
    }
    zoomTo(root);
  }

  function drawPrograms() {
    const measured = [...data.programs, ...data.builtInPrograms].some(program => program.share !== null);
    const omitted = data.programs.length === data.programCount ? ""
      : `These are ${data.programs.length} of ${data.programCount}; the programs command lists them all. `;
    d3.select("#programs .note").text(!data.programs.length
      ? `The recording names no BPF program${data.builtInSummary ? " but bpfjfr's own" : ""}.`
      : omitted + (measured ? "Costliest first. Runs are the whole host's." : "Record with cost=on to see their cost."));
    drawProgramTable(d3.select("#programs > table"), data.programs);
    d3.select("#built-in").property("hidden", !data.builtInSummary).select("summary").text(data.builtInSummary);
    drawProgramTable(d3.select("#built-in table"), data.builtInPrograms);
  }

  function drawProgramTable(table, programs) {
    if (!programs.length) return;
    const columns = [
      ["Id", "number", p => p.id],
      ["Name", "", p => (p.name ?? "\u2013") + (p.gone ? " (gone)" : "")],
      ["Type", "", p => p.type],
      ["JVM CPU", "number", p => p.share === null ? null : percent(p.share)],
      ["Runs", "number", p => p.runs],
      ["Each", "number", p => p.runs ? duration(p.runNanos / p.runs / 1000) : null],
      ["Loaded by", "", p => p.loader],
      ["Attached to", "list", p => p.attachments],
    ];
    if (programs.some(p => p.holders || p.pins)) {
      columns.push(["Held by", "list", p => p.holders], ["Pinned at", "list", p => p.pins]);
    }
    table.append("thead").append("tr").selectAll("th").data(columns).join("th")
      .attr("class", ([, style]) => style).text(([heading]) => heading);
    table.append("tbody").selectAll("tr").data(programs).join("tr")
      .selectAll("td").data(p => columns.map(([, style, cell]) => [style, cell(p)])).join("td")
      .attr("class", ([style]) => style).text(([, value]) => value ?? "\u2013");
  }

  drawSummary();
  drawFlames();
  drawPrograms();
  // Last, for its width depends on whether the page needs a scroll bar.
  drawTimeline();
  addEventListener("resize", drawTimeline);
})();
