// The flame graph of the chosen endpoint and time. It grows downwards, from the cause through Java into the kernel.

const FRAME_HEIGHT = 18;

/** A run of more frames than this that never branches is folded, as a framework's outer frames do. */
const LONGEST_RUN = 7;

function drawFlames() {
  const section = d3.select("#flames");
  const chart = section.select(".chart");
  const [picker, search, everyFrame] = ["select", "[type=search]", "[type=checkbox]"].map(each => section.select(each));
  const { profiles } = data.flames;
  picker.selectAll("option").data(profiles).join("option").attr("value", (_, i) => i).text(profile => text(profile.name));
  let profile, root, focus, current, built;
  const amount = weight => profile.isTime ? duration(weight) : `${weight} sample${weight === 1 ? "" : "s"}`;
  const describe = node => `${node.name}\n${amount(node.weight)}, ${percent(node.weight / root.weight)}`;

  function build() {
    const choice = JSON.stringify([picker.property("value"), state.endpoint?.index, state.range]);
    if (choice === built) return;
    built = choice;
    profile = profiles[picker.property("value")];
    const buckets = bucketsOf(state.range);
    root = focus = current = callTree(profile.cells.filter(([endpoint, bucket]) =>
      bucket >= buckets[0] && bucket < buckets[1] && (!state.endpoint || endpoint === state.endpoint.index)));
    const [from, to] = buckets.map(bucket => clock(bucket / data.flames.buckets * data.spanMicros));
    section.select(".note").text([
      `${root.weight ? amount(root.weight) : "Nothing"} ${state.endpoint ? `in the recorded requests of ${state.endpoint.name}` : "on all threads"},`,
      `from ${from} to ${to}.`,
      !profile.cells.length && data.noStalls,
      !profile.isComplete && "The widths are estimated from a sample of the stacks.",
      root.weight && "Click a frame to zoom in, and again for its stack.",
    ].filter(Boolean).join(" "));
    paint();
  }

  function paint() {
    const wanted = search.property("value").trim().toLowerCase();
    const matches = node => wanted !== "" && node !== root && node.name.toLowerCase().includes(wanted);
    const matched = node => matches(node) ? node.weight : d3.sum(node.children, matched);
    section.select("output").text(wanted && `${percent(matched(root) / Math.max(1, root.weight))} matches`);
    const boxes = root.weight ? layOut(root, focus, node => everyFrame.property("checked") || matches(node) || node === current) : [];
    chart.style("height", `${((d3.max(boxes, box => box.row) ?? -1) + 1) * FRAME_HEIGHT}px`)
      .selectAll("div").data(boxes).join("div")
      .attr("class", box => `frame ${box.folded ? "folded" : box.node.kind}`)
      .classed("match", box => !box.folded && matches(box.node)).classed("current", box => !box.folded && box.node === current)
      .style("background", box => box.node.kind === "cause" ? box.node.color : null)
      .style("top", box => `${box.row * FRAME_HEIGHT}px`)
      .style("left", box => `${100 * box.left}%`).style("width", box => `${100 * box.width}%`)
      .text(box => box.folded ? `${box.folded} more frames` : shortName(box.node))
      .on("click", (_, box) => box.folded ? everyFrame.property("checked", true).dispatch("input") : open(box.node))
      .on("mouseleave", event => showTip(event))
      .on("mousemove", (event, box) => showTip(event, box.folded ? "Click to show every frame" : describe(box.node)));
  }

  function open(node) {
    if (node === focus && node !== root) {
      const path = pathTo(node).reverse();
      const named = kind => path.filter(each => each.kind === kind).map(each => each.name);
      showDetails({
        title: describe(node).replace("\n", ": "),
        fields: { Cause: named("cause")[0], For: named("label").reverse().join(" ") },
        note: named("label").includes("[short waits]") ? "Short waits have no stack of their own. This is the usual one of such waits." : "",
        java: named("java"),
        kernel: named("kernel"),
      });
    }
    focus = current = node;
    paint();
  }

  chart.on("keydown", event => {
    const siblings = current.parent?.children ?? [current];
    const next = {
      ArrowUp: current.parent, ArrowDown: current.children[0],
      ArrowLeft: siblings[siblings.indexOf(current) - 1], ArrowRight: siblings[siblings.indexOf(current) + 1],
    };
    if (event.key in next) {
      event.preventDefault();
      current = next[event.key] ?? current;
      focus = pathTo(current).includes(focus) ? focus : current;
      paint();
    } else if (event.key === "Enter") {
      open(current);
    } else if (event.key === "Escape" && focus !== root && details.property("hidden")) {
      event.stopPropagation();
      open(root);
    }
  });
  picker.on("input change", build);
  search.on("input", paint);
  everyFrame.on("input", paint);
  changes.on("change.flames", build);
}

/** The first bucket of a range, and the one after its last. */
function bucketsOf(range) {
  const [from, to] = (range ?? wholeRange).map(time => time / data.spanMicros * data.flames.buckets);
  return [Math.floor(from), Math.max(Math.floor(from) + 1, Math.ceil(to))];
}

function callTree(cells) {
  const newNode = (parent, kind, name) => ({ parent, kind, name, weight: 0, children: [], byName: new Map() });
  const root = newNode(null, "all", "all");
  const stacks = d3.rollup(cells, same => [d3.sum(same, cell => cell[2]), ...same[0].slice(3)], cell => cell.slice(3).join());
  for (const [weight, cause, labels, java, kernel] of stacks.values()) {
    let node = root;
    const descend = (kind, name) => {
      if (!node.byName.has(kind + name)) node.children.push(node.byName.set(kind + name, newNode(node, kind, name)).get(kind + name));
      node = node.byName.get(kind + name);
      node.weight += weight;
    };
    root.weight += weight;
    if (cause !== null) {
      descend("cause", causeOf(text(cause)).label);
      node.color = causeOf(text(cause)).color;
    }
    stackOf(labels).reverse().forEach(label => descend("label", label));
    if (java === null) descend("label", "[no Java stack]");
    stackOf(java).reverse().forEach(frame => descend("java", frame));
    stackOf(kernel).reverse().forEach(frame => descend("kernel", frame));
  }
  return root;
}

function pathTo(node) {
  const path = [];
  for (let at = node; at; at = at.parent) path.push(at);
  return path.reverse();
}

/** The boxes to draw: the focus and its callers at full width, and what it calls. */
function layOut(root, focus, mustShow) {
  const callers = new Set(pathTo(focus));
  const below = node => callers.has(node) && node !== focus
    ? node.children.filter(child => callers.has(child))
    : node.children.sort((a, b) => b.weight - a.weight || d3.ascending(a.name, b.name));
  const widthOf = node => callers.has(node) ? 1 : node.weight / focus.weight;
  const boxes = [];
  for (const pending = [{ node: root, row: 0, left: 0 }]; pending.length;) {
    let { node, row, left } = pending.pop();
    const run = [node];
    for (let next; node.kind === "java" && (next = below(run.at(-1))[0])?.kind === "java" && widthOf(next) > widthOf(run[0]) - 0.002;) run.push(next);
    run.forEach((each, i) => {
      if (run.length <= LONGEST_RUN || i === 0 || i >= run.length - (LONGEST_RUN - 2) || each === focus || mustShow(each)) {
        boxes.push({ node: each, row: row++, left, width: widthOf(each) });
      } else if (boxes.at(-1).folded) {
        boxes.at(-1).folded++;
      } else {
        boxes.push({ node: each, row: row++, left, width: widthOf(each), folded: 1 });
      }
    });
    for (const child of below(run.at(-1)).filter(child => widthOf(child) >= 0.002)) {
      pending.push({ node: child, row, left });
      left += widthOf(child);
    }
  }
  return boxes;
}

/** A Java frame without its package. */
function shortName({ kind, name }) {
  return kind === "java" ? name.replace(/^([a-z_]\w*\.)+(?=[^.]+\.)/, "") : name;
}
