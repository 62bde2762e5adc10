// The tables of BPF programs.

function drawPrograms() {
  const measured = [...data.programs, ...data.builtInPrograms].some(program => program.share !== null);
  const omitted = data.programs.length === data.programCount ? ""
    : `These are ${data.programs.length} of ${data.programCount}; the programs command lists them all. `;
  d3.select("#programs .note").text(!data.programCount
    ? `The recording names no BPF program${data.builtInSummary ? " but bpfjfr's own" : ""}.`
    : omitted + (measured ? "Costliest first. Runs are the whole host's." : "Record with cost=on to see their cost."));
  drawProgramTable(d3.select("#programs table"), data.programs);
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
    ["Attached to", "text", p => p.attachments],
  ];
  if (programs.some(p => p.holders || p.pins)) {
    columns.push(["Held by", "text", p => p.holders], ["Pinned at", "text", p => p.pins]);
  }
  drawTable(table, columns, programs);
}
