// What the page's parts share. Names in the data are other people's text. They go into the page as text alone, never as
// markup. Times are microseconds from the recording's start.

const data = JSON.parse(document.getElementById("data").textContent);
const text = index => index === null || index === undefined ? null : data.texts[index];
const percent = d3.format(".1%");
const wholeRange = [0, data.spanMicros];

/** What the reader has chosen. Each part of the page draws itself from this. */
const state = { range: null, endpoint: null, request: null };
const changes = d3.dispatch("change", "resize");

function choose(choice) {
  Object.assign(state, choice);
  changes.call("change");
}

/** The frames of a stack, innermost first. */
function stackOf(index) {
  const frames = [];
  for (let at = index ?? -1; at >= 0; at = data.frames[2 * at]) frames.push(data.texts[data.frames[2 * at + 1]]);
  return frames;
}

/** As the verdicts write it. */
function duration(micros) {
  const [size, unit] = [[1e6, "s"], [1e3, "ms"], [1, "us"]].find(([size]) => micros >= size) ?? [1e-3, "ns"];
  return `${(micros / size).toFixed(unit === "ns" ? 0 : 1)} ${unit}`;
}

/** In the zone of the verdicts, whatever the browser's is. Its fields are to be read as UTC. */
function wallTime(micros) {
  const millis = data.originMillis + Math.floor(micros / 1000);
  const [, seconds] = data.offsets.findLast(([from]) => from <= millis) ?? data.offsets[0];
  return new Date(millis + 1000 * seconds);
}

const clock = micros => wallTime(micros).toISOString().slice(11, 23);
const dateAndClock = micros => `${wallTime(micros).toISOString().slice(0, 10)} ${clock(micros)}`;

/** An axis with ticks at round times of that zone. */
function timeAxis(axis, scale) {
  const [from, to] = scale.domain();
  const shift = +wallTime(0);
  const count = Math.max(1, (scale.range()[1] - scale.range()[0]) / 150);
  const ticks = d3.scaleUtc().domain([shift + from / 1000, shift + to / 1000]).ticks(count).map(time => (time - shift) * 1000);
  const inSeconds = ticks.every(tick => (shift + tick / 1000) % 1000 === 0);
  return axis(scale).tickValues(ticks.filter(tick => tick >= from && tick <= to)).tickSizeOuter(0)
    .tickFormat(tick => clock(tick).slice(0, inSeconds ? 8 : 12));
}

const causes = new Map([
  ...data.causes.map(cause => [cause.id, cause]),
  ...Object.entries({
    cpu: "#8fd18a", file: "#62a8e5", socket: "#59c7d9", pipe: "#a9c9f0", lock: "#f08fb4", "kernel-lock": "#c9907a",
    thread: "#f2b36f", "executor-queue": "#c4c46a", "accept-queue": "#aab84a", carrier: "#a99cf0", sleep: "#c9ced4",
    pause: "#d98b3a", unknown: "#b3a99c",
  }).map(([id, color]) => [id, { label: id, color }]),
]);
const causeOf = id => causes.get(id) ?? { label: id, color: causes.get("unknown").color };

function showTip(event, tip) {
  const box = document.getElementById("tip");
  box.hidden = !tip;
  if (tip) {
    box.textContent = tip;
    box.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - box.offsetWidth - 20))}px`;
    box.style.top = `${Math.min(event.clientY + 16, innerHeight - box.offsetHeight)}px`;
  }
}

/** The range that a key leads to: + and - zoom, and the arrows pan. Undefined for any other key, and null for all of it. */
function rangeAfterKey(event, range, whole) {
  const [from, to] = range ?? whole;
  const [scale, shift] = { "+": [0.5, 0], "=": [0.5, 0], "-": [2, 0], ArrowLeft: [1, -0.25], ArrowRight: [1, 0.25] }[event.key] ?? [];
  if (!scale || event.ctrlKey || event.metaKey || event.altKey) return undefined;
  event.preventDefault();
  const length = Math.max(100, (to - from) * scale);
  if (length >= whole[1] - whole[0]) return null;
  const start = Math.max(whole[0], Math.min(whole[1] - length, (from + to - length) / 2 + shift * length));
  return [start, start + length];
}

/** Each column is its heading, its class and what gives its cells. Returns the rows. */
function drawTable(table, columns, items) {
  table.append("thead").append("tr").selectAll("th").data(columns).join("th")
    .attr("class", ([, style]) => style).text(([heading]) => heading);
  const rows = table.append("tbody").selectAll("tr").data(items).join("tr");
  rows.selectAll("td").data(item => columns.map(([, style, cell]) => [style, cell(item)])).join("td")
    .attr("class", ([style]) => style).text(([, value]) => value ?? "\u2013");
  return rows;
}
