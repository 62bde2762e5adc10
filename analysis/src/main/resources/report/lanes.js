// A timeline with a lane for each thread. It serves one request, and the whole recording.

const LANE_HEIGHT = 19;

/** Cuts long names to the part in which each differs from the one most like it. */
function distinctLabels(names, length) {
  const shared = (one, other) => [...one].findIndex((letter, i) => letter !== other[i]);
  return names.map(name => {
    if (name.length <= length) return name;
    const differsAt = d3.max(names, other => shared(name, other));
    const [head, rest] = [8, length - 10];
    const from = Math.min(differsAt < head ? Infinity : differsAt - 4, name.length - rest);
    if (from <= head) return `${name.slice(0, length - 1)}\u2026`;
    return `${name.slice(0, head)}\u2026${name.slice(from, from + rest)}${from + rest < name.length ? "\u2026" : ""}`;
  });
}

/**
 * A lane has a name and perhaps a total. A bar has a lane, a start, micros, a cause, what it was, and a function that
 * gives its details. Later bars are drawn over earlier ones. Returns functions that zoom it and open a bar.
 */
function drawLanes(parent, { lanes, bars, whole, onZoom }) {
  const hadFocus = parent.node().contains(document.activeElement);
  parent.selectChildren().remove();
  const fullWidth = parent.node().clientWidth;
  const left = fullWidth < 700 ? 215 : 270;
  const [width, height] = [Math.max(100, fullWidth - left - 12), lanes.length * LANE_HEIGHT];
  const shownCauses = [...new Set(bars.map(bar => bar.cause))].map(causeOf);
  parent.append("p").attr("class", "legend").selectAll("span").data(shownCauses).join("span")
    .style("border-color", cause => cause.color).text(cause => cause.label);
  const axis = parent.append("svg").attr("width", fullWidth).attr("height", 24)
    .append("g").attr("transform", `translate(${left},23)`);
  const rows = parent.append("div").attr("class", "rows");
  const labels = distinctLabels(lanes.map(lane => lane.name), fullWidth < 700 ? 21 : 29);
  const heads = rows.selectAll("div").data(lanes).join("div").attr("class", "lane").append("div").style("width", `${left}px`);
  heads.append("span").attr("title", lane => lane.name).text((_, i) => labels[i]);
  heads.append("span").attr("class", "note").text(lane => lane.total);
  const canvas = rows.append("canvas").attr("tabindex", 0).attr("role", "application")
    .attr("aria-label", "Timeline. Arrow keys choose a wait, + and - zoom, and Shift with an arrow pans.")
    .attr("width", width * devicePixelRatio).attr("height", height * devicePixelRatio)
    .style("left", `${left}px`).style("width", `${width}px`);
  const pen = canvas.node().getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);

  const full = d3.scaleLinear(whole, [0, width]);
  const byLane = d3.group(d3.sort(bars, bar => bar.start), bar => bar.lane);
  let x = full;
  let current = null;
  const edges = bar => [Math.max(-5, x(bar.start)), Math.min(width + 5, Math.max(x(bar.start) + 1.5, x(bar.start + bar.micros)))];
  const box = bar => [edges(bar)[0], bar.lane * LANE_HEIGHT + 2, edges(bar)[1] - edges(bar)[0], LANE_HEIGHT - 4];
  const isVisible = bar => edges(bar)[1] > 0 && edges(bar)[0] < width;
  const range = () => x.domain()[1] - x.domain()[0] < (whole[1] - whole[0]) * 0.9999 ? x.domain() : null;

  function paint() {
    axis.call(timeAxis(d3.axisTop, x));
    pen.clearRect(0, 0, width, height);
    for (const bar of bars.filter(isVisible)) {
      pen.fillStyle = causeOf(bar.cause).color;
      pen.fillRect(...box(bar));
    }
    if (current && isVisible(current)) {
      Object.assign(pen, { strokeStyle: getComputedStyle(document.body).color, lineWidth: 2 });
      pen.strokeRect(...box(current));
    }
  }

  const zoom = d3.zoom()
    .filter(event => event.type === "wheel" ? event.ctrlKey : !event.button)
    .extent([[0, 0], [width, height]]).translateExtent([[0, 0], [width, height]])
    .scaleExtent([1, Math.max(1, (whole[1] - whole[0]) / 1000)]).duration(0)
    .on("zoom", event => { x = event.transform.rescaleX(full); paint(); })
    .on("end", event => event.sourceEvent && onZoom(range()));

  function zoomTo(wanted) {
    const [from, to] = wanted ?? whole;
    canvas.call(zoom.transform, d3.zoomIdentity.scale((whole[1] - whole[0]) / (to - from)).translate(-full(from), 0));
  }

  function open(bar) {
    current = bar;
    if (!isVisible(bar)) onZoom(null);
    paint();
    showDetails(bar.details());
  }

  function barAt(event) {
    const [px, py] = d3.pointer(event, canvas.node());
    const distance = bar => Math.max(0, edges(bar)[0] - px, px - edges(bar)[1]);
    const near = (byLane.get(Math.floor(py / LANE_HEIGHT)) ?? []).filter(bar => distance(bar) <= 2);
    return d3.least(near, (a, b) => distance(a) - distance(b) || a.micros - b.micros);
  }

  /** The next bar in the lane, or the nearest in the next lane that has one. */
  function barAfterKey(key) {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[key];
    if (!step || !current) return (step || key === "Enter") && (current ?? d3.greatest(bars.filter(isVisible), bar => bar.micros));
    const inLane = byLane.get(current.lane);
    if (key === "ArrowLeft" || key === "ArrowRight") return inLane[inLane.indexOf(current) + step] ?? current;
    const lane = d3.least([...byLane.keys()].filter(each => step * (each - current.lane) > 0), each => step * each);
    return d3.least(byLane.get(lane) ?? [current], bar => Math.abs(bar.start - current.start));
  }

  canvas.call(zoom)
    .on("mouseleave", event => showTip(event))
    .on("mousemove", event => {
      const bar = barAt(event);
      showTip(event, bar && `${clock(bar.start)} ${lanes[bar.lane].name}\n${duration(bar.micros)} ${bar.what}`);
    })
    .on("click", event => barAt(event) && open(barAt(event)))
    .on("keydown", event => {
      const bar = !event.shiftKey && barAfterKey(event.key);
      const wanted = bar ? undefined : rangeAfterKey(event, range(), whole);
      if (bar) {
        event.preventDefault();
        open(bar);
      } else if (wanted !== undefined) {
        onZoom(wanted);
      }
    });
  if (hadFocus) canvas.node().focus({ preventScroll: true });
  paint();
  return { zoomTo, open, scrollTo: bar => heads.nodes()[bar.lane].scrollIntoView({ block: "center" }) };
}
