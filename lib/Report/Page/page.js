// Lays the report out. The user's text only ever becomes text nodes.

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) element.append(child);
  return element;
}

function table(headings, rows) {
  const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  return make("table", {}, row("th", headings), ...rows.map((cells) => row("td", cells)));
}

function linesOf(text) {
  return text.replace(/^\uFEFF/, "").replace(/\r?\n$/, "").split(/\r?\n/);
}

// The generated lines as {text, origin, kind}, by their #line directives. Lines
// that overrun the next directive's number were added.
function traceLines(generated, source) {
  const stretches = [{ start: Infinity, lines: [] }];
  let ownName;
  for (const text of linesOf(generated)) {
    const directive = /^#line (\d+) (".*")$/.exec(text);
    ownName ??= directive?.[2];
    if (directive) stretches.push({ start: directive[2] === ownName ? Number(directive[1]) : Infinity, lines: [] });
    else stretches[stretches.length - 1].lines.push(text);
  }
  return stretches.flatMap(({ start, lines }, n) => {
    const resumes = Math.min(stretches[n + 1]?.start ?? Infinity, source.length + 1);
    const own = Math.max(0, resumes - start);
    // Added lines that close braces belong to the statement before them.
    let [depth, lowest, closing] = [0, 0, 0];
    lines.slice(own).forEach((text, at) => {
      depth += text.split("{").length - text.split("}").length;
      if (depth < lowest) [lowest, closing] = [depth, own + at + 1];
    });
    return lines.map((text, at) => {
      if (start === Infinity) return { text, origin: 0, kind: "added" };
      if (at >= own) return { text, origin: resumes - (at < closing), kind: "added" };
      return { text, origin: start + at, kind: text.trim() === source[start + at - 1]?.trim() ? "" : "changed" };
    });
  });
}

function selectLine(origin, clickedPane) {
  for (const line of document.querySelectorAll(".linked")) line.classList.remove("linked");
  for (const pane of document.querySelectorAll(".code")) {
    const lines = origin > 0 ? pane.querySelectorAll(`[data-origin="${origin}"]`) : [];
    for (const line of lines) line.classList.add("linked");
    if (lines.length > 0 && pane !== clickedPane) pane.scrollTop = lines[0].offsetTop - pane.clientHeight / 5;
  }
}

function showCode(id, lines) {
  const pane = document.getElementById(id);
  lines.forEach(({ text, origin, kind }, n) => {
    const line = make("div", { className: kind, onclick: () => selectLine(origin, pane) }, text);
    Object.assign(line.dataset, { number: n + 1, origin });
    pane.append(line);
  });
}

function lineLink(line) {
  return make("a", { href: "#", onclick: () => selectLine(line) }, `line ${line}`);
}

function note(text) {
  return make("p", { className: "note" }, text);
}

function showExecution(loop, execution, ranks) {
  if (!execution) return [note("Its bounds are read from memory, so the partition is known only at run time.")];
  const arrays = [...execution.arrays];
  const unknown = arrays.filter(([, array]) => !array.known).map(([name]) => name);
  const elements = arrays
    .filter(([, array]) => array.known)
    .flatMap(([name, array]) => ["read", "written"].map((use) => drawElements(name, array, use)));
  const messages = [drawMessages(execution.next ? "Before its first execution" : "Before it executes", execution.messages, ranks)];
  if (execution.next) messages.push(drawMessages("Before its next execution", execution.next, ranks));
  const parts = [make("h4", {}, "Partition of iterations and elements"), drawIterations(loop.index, execution, ranks)];
  if (elements.length > 0)
    parts.push(
      make("div", { className: "figures" }, ...elements),
      note("Grey elements are used by several ranks, and white ones by none."),
      make("h4", {}, "Transfers"),
      make("div", { className: "figures" }, ...messages),
    );
  if (unknown.length > 0) parts.push(note(`Not drawn, as the subscripts come from data: ${unknown.join(", ")}.`));
  const results = loop.scalars.concat(loop.data).filter(({ kind }) => kind === "reduction");
  if (results.length > 0) {
    const name = results.map((result) => result.name).join(", ");
    const partials = Array.from({ length: ranks - 1 }, (_, n) => ({ from: n + 1, to: 0, name, bytes: 1 }));
    parts.push(make("h4", {}, "Results"), figure(`Partial values of ${name} are combined`, drawPairs(partials, ranks)));
  }
  return parts;
}

// Returns the function that redraws the block for a rank count.
function showBlock(block, footprints, statistics, ranksInput) {
  const schedule = block.partition.split("(")[0];
  const chunks = footprints.chunks.filter((text) => !Number(text)).map((name) => ({ name, value: 2 }));
  const inputs = footprints.parameters
    .concat(chunks)
    .map(({ name, value }) => make("input", { type: "number", name, value, oninput: redraw }));
  const section = make(
    "section",
    { className: "block" },
    make("h2", {}, `Block in ${block.function}, `, lineLink(block.line)),
    make("p", { className: "model" }, "Model: ", make("b", {}, block.model), `, as ${block.model_reason}.`),
    make("p", {}, `Partition: ${block.partition}. `, block.distances.length ? `Distances: ${block.distances.join(" ")}.` : ""),
    schedule === "BLK" || schedule === "CYC" ? "" : note("Chunks are scheduled dynamically; this is one possible assignment."),
  );
  if (inputs.length > 0)
    section.append(
      make("p", { className: "parameters" }, "Draw it for ", ...inputs.map((input) => make("label", {}, `${input.name} = `, input))),
    );

  const waiting = [...footprints.loops];
  const drawings = [];
  for (const loop of block.loops) {
    const title = !loop.split ? "sequential" : loop.index ? `parallel over ${loop.index}` : "staged";
    section.append(make("h3", {}, "Loop on ", lineLink(loop.line), `: ${title}`), make("p", {}, `Reason: ${loop.reason}.`));
    if (!loop.index) continue;
    const items = loop.data.concat(loop.scalars).map(({ kind, name, detail }) => [kind, make("code", {}, name), detail]);
    const own = waiting.findIndex((each) => each?.line === loop.line);
    waiting[own] = null;
    drawings[own] = { loop, place: make("div", {}) };
    section.append(table(["access", "name", "handling"], items), drawings[own].place);
    const fileName = (path) => path.split("/").pop();
    const measured = statistics?.find(({ file, line }) => line === loop.line && fileName(file) === fileName(block.file));
    if (statistics) section.append(measured ? drawTimes(measured) : note("The statistics have no entry for this loop."));
  }
  document.getElementById("blocks").append(section);

  function redraw() {
    const ranks = ranksInput.valueAsNumber;
    const values = new Map(inputs.map((input) => [input.name, Math.trunc(input.valueAsNumber) || 0]));
    try {
      simulate(footprints, schedule, ranks, values).forEach((execution, n) =>
        drawings[n].place.replaceChildren(...showExecution(drawings[n].loop, execution, ranks)),
      );
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      for (const { place } of drawings) place.replaceChildren(note("Too many ranges to draw: choose smaller sizes."));
    }
  }
  return redraw;
}

function showFunction({ name, blocks, def_use: chains, goes_home: gathers }) {
  const section = make("section", { className: "chains" }, make("h2", {}, `Def-use chains of ${name}`));
  const heading = ({ first_line: first, last_line: last, doall }) =>
    make("span", {}, doall ? "DOALL, " : "sequential, ", lineLink(first), last > first ? `–${last}` : "");
  const cell = ({ defs, uses }, number) => {
    const use = uses.find(({ block }) => block === number);
    const words = [use && (use.needs_earlier_value ? "use ←" : "use"), defs.some(({ block }) => block === number) && "def"];
    return words.filter(Boolean).join(" ");
  };
  const rows = chains.map((each) => [
    make("code", {}, each.name + (each.array ? "[]" : "")),
    ...blocks.map((_, n) => cell(each, n + 1)),
  ]);
  if (rows.length > 0)
    section.append(
      table(["variable", ...blocks.map(heading)], rows),
      note("“use ←” needs a value from an earlier column. Where that crosses the boundary of a DOALL, data is transferred."),
    );
  for (const { line, data } of gathers) section.append(make("p", {}, "Before ", lineLink(line), `, rank 0 gathers ${data}.`));
  document.getElementById("functions").append(section);
}

function showReport(data) {
  document.title = document.getElementById("file").textContent = data.file + (data.plain ? " in plain MPI" : "");
  const source = linesOf(data.source);
  showCode("source", source.map((text, n) => ({ text, origin: n + 1, kind: "" })));
  showCode("generated", traceLines(data.generated, source));
  data.summary.functions.forEach(showFunction);

  const input = document.getElementById("ranks");
  input.value = new URLSearchParams(location.search).get("ranks") ?? data.statistics?.[0]?.iterations.length ?? input.value;
  const redraws = data.summary.blocks.map((block, n) => showBlock(block, data.footprints[n], data.statistics, input));
  if (redraws.length === 0) document.getElementById("blocks").append(make("section", {}, note("This file has no DOALL block.")));
  input.oninput = () => {
    document.getElementById("rank-count").value = input.value;
    const chips = Array.from({ length: input.valueAsNumber }, (_, rank) => make("span", { className: "chip" }, rank));
    chips.forEach((chip, rank) => (chip.style.background = rankColour(rank)));
    document.getElementById("legend").replaceChildren(...chips);
    redraws.forEach((redraw) => redraw());
  };
  input.oninput();
  selectLine(data.footprints.flatMap(({ loops }) => loops)[0]?.line ?? 0);
}
