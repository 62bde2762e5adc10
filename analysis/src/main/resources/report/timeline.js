// The stalls of each thread, below a lane of the JVM's pauses. Zooming it chooses the page's time range.

/** Opens the stall of that index. */
let showStall;

function drawTimeline() {
  const { threads, stallCount, pauses } = data.timeline;
  const lanes = [
    ...(pauses.length ? [{ name: "Pauses of the JVM" }] : []),
    ...threads.map(thread => ({ name: text(thread.name), total: duration(thread.micros) })),
  ];
  const stalls = data.timeline.stalls.map(stall => stallOf(stall, lanes.length - threads.length));
  const bars = [...stalls, ...pauses.map(pauseOf)];
  d3.select("#timeline .note").text([
    !stallCount && data.noStalls,
    stalls.length < stallCount && `These are the longest ${stalls.length} of ${stallCount} stalls, on the ${threads.length} threads that`
      + " were stalled most or that a verdict names.",
    bars.length && "Click one for its stack. Ctrl and the wheel, or + and -, zoom; drag to pan; the arrow keys go from one to the next.",
  ].filter(Boolean).join(" "));
  if (!bars.length) return;

  let view;
  const redraw = () => {
    view = drawLanes(d3.select("#timeline .lanes"), { lanes, bars, whole: wholeRange, onZoom: range => choose({ range }) });
    view.zoomTo(state.range);
  };
  showStall = index => {
    view.open(stalls[index]);
    view.scrollTo(stalls[index]);
  };
  redraw();
  changes.on("change.timeline", () => view.zoomTo(state.range)).on("resize.timeline", redraw);
}

function stallOf([index, start, micros, cause, what, java, kernel, type, awakePercent, isUnfinished, virtual], firstLane) {
  const thread = data.timeline.threads[index];
  const whyNoStack = thread.runsJava
    ? "It has no Java stack. The thread was outside Java code, or the agent could not be sure of the stack, or its budget for stacks was spent."
    : "It has no Java stack, since this thread is the JVM's own and runs no Java code.";
  return {
    lane: firstLane + index, start, micros, cause: text(cause), what: text(what),
    details: () => ({
      title: `${duration(micros)} ${text(what)}`,
      fields: {
        Thread: text(thread.name),
        "Virtual thread": text(virtual),
        Start: dateAndClock(start) + (start < 0 ? ", before the start of this page" : ""),
        End: dateAndClock(start + micros) + (isUnfinished ? ", and it went on" : ""),
        Asleep: awakePercent && `${100 - awakePercent}%; it ran between its sleeps`,
        Cause: text(cause),
        Event: text(type),
      },
      note: java === null ? whyNoStack : "",
      java: stackOf(java),
      kernel: stackOf(kernel),
    }),
  };
}

function pauseOf([start, micros, what]) {
  return {
    lane: 0, start, micros, cause: "pause", what: text(what),
    details: () => ({
      title: `${duration(micros)} ${text(what)}`,
      fields: { Start: dateAndClock(start), End: dateAndClock(start + micros) },
      note: "A pause has no stack. It stops all Java threads.",
    }),
  };
}
