// Draws the page of `hunch report` from its data (src/report/page.c). The program's text only ever enters text nodes.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const { strings, kinds, levels, regions, files } = data;
const SOURCE_LINES = 300, FIRST_STAKES = 10, MOST_REASONS = 16, MOST_NOTES = 8, MOST_BAND_ROWS = 200;
const state = { region: regions[0], open: new Set(), firstLine: 1, chosenLine: 0, showsAllStakes: false };
const byId = id => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    typeof value === "function" ? node.addEventListener(name.slice(2), value) : node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const cell = (...children) => html("td", {}, ...children);
const link = (text, onclick, attributes = {}) => html("button", { class: "link", onclick, ...attributes }, text);
const heading = (...names) =>
  html("tr", {}, ...names.map(name => html("th", name[0] === ">" ? { class: "number" } : {}, name.replace(/^>/, ""))));

function numberCell(text, share = 0) {
  const edge = `${100 * (1 - share)}%`;
  return html("td", { class: "number", style: `background: linear-gradient(90deg, #0000 ${edge}, var(--bar) ${edge})` }, text);
}

const milliseconds = seconds => (1e3 * seconds).toFixed(seconds < 0.01 ? 2 : 1);
const percent = share => `${(100 * share).toFixed(1)}%`;
const change = ratio => (ratio >= 1 ? "+" : "") + percent(ratio - 1);
const times = ratio => `${ratio.toFixed(2)}×`;
const interval = (ratio, show) => (ratio ? `${show(ratio[0])} (${show(ratio[1])} to ${show(ratio[2])})` : "");

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
}

function drawSummary() {
  document.title = byId("title").textContent = `hunch report: ${data.title}`;
  byId("findings").append(...data.findings.map(text => html("li", {}, text)),
                          ...data.warnings.map(text => html("li", { class: "missed" }, `Warning: ${text}`)));
  byId("findings").hidden = !byId("findings").children.length;
  byId("advice-section").hidden = !data.advice.length;
  byId("advice").append(heading("Change", ">Time with it", "Verdict"), ...data.advice.map(advice =>
    html("tr", { class: { helps: "", slower: "missed" }[advice.verdict] ?? "faint" },
      cell(advice.change), numberCell(interval(advice.ratio, times)), cell(advice.verdict))));
  const slowest = Math.max(...levels.map(level => level.seconds));
  byId("levels").append(heading("Level", ">Milliseconds", `>Over ${levels[data.focus].name}`, ">Annotation overhead"),
    ...levels.map((level, index) => html("tr", {}, cell(level.name),
      numberCell(milliseconds(level.seconds), level.seconds / slowest),
      numberCell(index === data.focus ? "" : interval(level.ratio, times)), numberCell(interval(level.overhead, change)))));
  const gain = score => (score.verdict === "slower" ? score.ratio[0] - 1 : 0), best = Math.max(1e-9, ...data.scores.map(gain));
  byId("scores-section").hidden = !data.scores.length;
  byId("scores").append(heading("Optimization", "Turned off by", ">Time without it", "Verdict"),
    ...data.scores.map(score => html("tr", { class: ["slower", "faster"].includes(score.verdict) ? "" : "faint" },
      cell(score.name), cell(html("code", {}, score.flags)),
      numberCell(interval(score.ratio, times), gain(score) / best), cell(score.verdict))));
}

// ---- The region tree

function chooseRegion(region) {
  state.region = region;
  drawRegions();
  drawSankey();
  if ("file" in region) showSource(region.file, region.line);
}

function regionRows(region, depth) {
  const isOpen = state.open.has(region);
  const toggle = () => (isOpen ? state.open.delete(region) : state.open.add(region), drawRegions());
  const row = html("tr", {},
    html("td", { style: `padding-left: ${0.6 + 1.3 * depth}rem`, class: region.marked ? "marked" : "" },
      region.children.length
        ? link(isOpen ? "▾" : "▸", toggle, { class: "link toggle", "aria-expanded": isOpen, "aria-label": `Parts of ${region.label}` })
        : html("span", { style: "margin-left: 1.3rem" }),
      link(region.label, () => chooseRegion(region), { "aria-pressed": region === state.region })),
    ...region.seconds.map((seconds, level) =>
      numberCell(region.samples[level] ? milliseconds(seconds) : "–", seconds / regions[0].seconds[level] || 0)));
  return [row, ...(isOpen ? region.children.flatMap(child => regionRows(child, depth + 1)) : [])];
}

// Drawing again replaces the focused button, so its successor takes the focus.
function drawRegions() {
  const buttons = () => [...byId("regions").querySelectorAll("button")], focused = buttons().indexOf(document.activeElement);
  byId("regions").replaceChildren(heading("Region", ...levels.map(level => `>${level.name}`)), ...regionRows(regions[0], 0));
  buttons()[focused]?.focus();
}

// ---- The Sankey diagram

const remarksOfFlow = groupBy(data.remarks, row => [row[0], row[4], row[3], ...row.slice(7, 10)].join());
const usesBy = groupBy(data.uses, ([user]) => strings[user]);
const sourceName = name => name.split(".")[0]; // of a clone
const total = paths => paths.reduce((sum, path) => sum + path.count, 0);

// Marks that do not stand in one function have no lines of their own, so what ran under them speaks for them.
const spansOf = region => (region.spans.length ? region.spans : region.children.flatMap(spansOf));

// A remark belongs to a region if it was made in its lines, in code that was inlined there, or in a function that they call.
function membership(region) {
  const spans = spansOf(region), covers = (name, line) => spans.some(span => strings[span[0]] === name && span[1] <= line && line <= span[2]);
  const callees = new Set(data.uses.filter(([user, line]) => covers(strings[user], line)).map(use => strings[use[2]]));
  for (const child of region.marked ? region.children : []) // reached through pointers, perhaps
    if ("scope" in child && !spans.some(span => strings[span[0]] === child.label)) callees.add(child.label);
  for (const name of callees) usesBy.get(name)?.forEach(use => callees.add(strings[use[2]]));
  return ([, , line, , , , context, , , , host, written]) => {
    const calls = [...strings[context].matchAll(/(\S+)@(\d+):/g)], outermost = sourceName(strings[calls.length ? host : written]);
    return covers(strings[written], line) || callees.has(outermost) ||
      calls.some((call, i) => covers(sourceName(calls[i + 1]?.[1] ?? outermost), Number(call[2])));
  };
}

// The whole program has every remark counted. A region has the listed ones that belong to it and to the marks around it.
function flowsOf(region) {
  if (region === regions[0]) return data.flows.map(flow => [flow.slice(0, 4), flow[6], remarksOfFlow.get(flow.slice(0, 6).join()) ?? []]);
  const tests = [membership(region)];
  for (let outer = regions[region.parent]; outer; outer = regions[outer.parent])
    if (outer.marked) tests.push(membership(outer));
  const keyOf = row => [row[0], row[4], row[3], row[7]];
  return [...groupBy(data.remarks.filter(row => tests.every(test => test(row))), row => keyOf(row).join()).values()]
    .map(rows => [keyOf(rows[0]), rows.length, rows]);
}

// A path is a count with four names, one for each column, and the remarks that the page lists of those.
function chosenPaths() {
  const wantedLevel = byId("flow-level").value;
  const paths = flowsOf(state.region)
    .filter(([[level, , kind]]) => (wantedLevel === "" || level === Number(wantedLevel)) &&
      (kinds[kind] !== "analysis" || byId("flow-analysis").checked))
    .map(([[level, pass, kind, reason], count, remarks]) =>
      ({ names: [levels[level].name, strings[pass], kinds[kind], strings[reason]], count, remarks }));
  const reasons = [...groupBy(paths, path => path.names[3]).values()].sort((a, b) => total(b) - total(a));
  for (const path of reasons.slice(MOST_REASONS).flat()) path.names[3] = "other reasons";
  return paths;
}

function drawBand(paths, label) {
  const remarks = paths.flatMap(path => path.remarks), shown = remarks.slice(0, MOST_BAND_ROWS);
  byId("band-caption").textContent = `${shown.length < total(paths) ? `${shown.length} of ` : ""}${total(paths)} remarks: ${label}.` +
    (remarks.length < total(paths) ? " Probabilities, and remarks on code that took no time, are only counted." : "");
  byId("band").replaceChildren(...shown.map(([level, file, line, kind, , message]) => html("tr", {}, cell(levels[level].name),
    cell(link(`${files[file].name.split("/").pop()}:${line}`, () => visit(level, file, line))),
    html("td", { class: kinds[kind] }, strings[message]))));
}

// The attributes that make a band or a node list its remarks.
function listing(paths, label) {
  const choose = event => {
    byId("sankey").querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
    event.currentTarget.setAttribute("aria-pressed", true);
    drawBand(paths, label);
  };
  return { tabindex: 0, role: "button", "aria-label": label, onclick: choose, onkeydown: event => event.key === "Enter" && choose(event) };
}

function layOutColumn(paths, column, scale) {
  const keyOf = path => (column === 3 ? `${path.names[2]} ` : "") + path.names[column];
  const nodes = [...groupBy(paths, keyOf).values()].map(own => ({ own, names: own[0].names, count: total(own) }));
  const byOutcome = (a, b) => kinds.indexOf(a.names[2]) - kinds.indexOf(b.names[2]);
  if (column) nodes.sort((a, b) => (column >= 2 && byOutcome(a, b)) || b.count - a.count);
  let y = 12;
  for (const node of nodes) {
    Object.assign(node, { y, incoming: y, outgoing: y, height: node.count * scale });
    for (const path of node.own) (path.nodes ??= [])[column] = node;
    y += Math.max(node.height + 8, 18);
  }
  return { nodes, bottom: y };
}

function ribbons(paths, column, left, right, scale) {
  const links = [...groupBy(paths, path => `${path.nodes[column].y} ${path.nodes[column + 1].y} ${path.names[2]}`).values()]
    .map(own => ({ own, from: own[0].nodes[column], to: own[0].nodes[column + 1], kind: own[0].names[2], count: total(own) }))
    .sort((a, b) => a.from.y - b.from.y || a.to.y - b.to.y || kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
  return links.map(({ own, from, to, kind, count }) => {
    const height = count * scale, start = from.outgoing, end = to.incoming, middle = (left + right) / 2;
    from.outgoing += height;
    to.incoming += height;
    const d = `M${left},${start} C${middle},${start} ${middle},${end} ${right},${end} v${height} ` +
              `C${middle},${end + height} ${middle},${start + height} ${left},${start + height} z`;
    const label = `${from.names[column]} → ${to.names[column + 1]}, ${kind}`;
    return svg("path", { d, class: kind, ...listing(own, label) }, svg("title", {}, `${label}: ${count}`));
  });
}

function drawSankey() {
  const paths = chosenPaths(), scale = 260 / (total(paths) || 1), lefts = [0, 270, 540, 810], width = 12;
  const columns = lefts.map((_, column) => layOutColumn(paths, column, scale));
  byId("flow-caption").textContent = `${total(paths)} remarks in ${state.region.label}. Choose a band or a bar to list its own.`;
  drawBand(paths, `all in ${state.region.label}`);
  byId("sankey").setAttribute("viewBox", `0 0 1100 ${Math.max(...columns.map(column => column.bottom))}`);
  byId("sankey").replaceChildren(
    ...[0, 1, 2].flatMap(column => ribbons(paths, column, lefts[column] + width, lefts[column + 1], scale)),
    ...columns.flatMap(({ nodes }, column) => nodes.flatMap(node => [
      svg("rect", { x: lefts[column], y: node.y, width, height: Math.max(node.height, 1), class: column >= 2 ? node.names[2] : "analysis",
                    ...listing(node.own, node.names[column]) }),
      svg("text", { x: lefts[column] + width + 5, y: node.y + node.height / 2 + 4 }, `${node.names[column]} ${node.count}`)])));
}

// ---- Time at stake

function drawStakes() {
  const pass = byId("stake-pass").value, stakes = data.stakes.filter(stake => !pass || stake.pass === pass);
  byId("more-stakes").hidden = state.showsAllStakes || stakes.length <= FIRST_STAKES;
  byId("stakes").replaceChildren(heading(">Milliseconds", "Where", "What happened", "What to change"),
    ...stakes.slice(0, state.showsAllStakes ? Infinity : FIRST_STAKES).map(stake => html("tr", {},
      numberCell(milliseconds(stake.seconds), stake.seconds / data.stakes[0].seconds),
      cell(link(`${files[stake.file].name.split("/").pop()}:${stake.line}`, () => visit(data.focus, stake.file, stake.line))),
      cell(stake.problem), cell(stake.advice))));
  if (!stakes.length) byId("stakes").replaceChildren(html("tr", {}, cell("Nothing was missed in code that took time.")));
}

// ---- Source

const remarksAt = groupBy(data.remarks, ([level, file, line]) => `${level} ${file} ${line}`);
const samplesAt = groupBy(data.lines, ([level, file, line]) => `${level} ${file} ${line}`);
const branchesAt = groupBy(data.branches, ([file, line]) => `${data.focus} ${file} ${line}`);

function notesAt(key) {
  const wanted = byId("source-kind").value, inside = context => (strings[context] ? ` in ${strings[context]}` : "");
  const branches = (branchesAt.get(key) ?? []).sort((a, b) => b[5] - a[5]).map(([, , column, predicted, measured, count, context]) => [
    predicted !== null && measured !== null && Math.abs(predicted - measured) >= 0.25 ? "missed" : "analysis",
    `branch at column ${column}${inside(context)}: ${predicted === null ? "not predicted" : `predicted ${percent(predicted)} true`}, ` +
      (measured === null ? "no runs counted" : `measured ${percent(measured)} of ${count.toLocaleString("en")}`)]);
  const remarks = (remarksAt.get(key) ?? [])
    .map(([, , , kind, pass, message, context]) => [kinds[kind], `${strings[pass]}: ${strings[message]}${inside(context)}`]);
  const notes = [...branches, ...remarks].filter(([kind]) => !wanted || kind === wanted)
    .map(([kind, text]) => html("div", { class: kind }, text));
  const rest = notes.splice(MOST_NOTES);
  return rest.length ? [...notes, html("details", {}, html("summary", {}, `${rest.length} more`), ...rest)] : notes;
}

function drawSource() {
  const fileId = byId("source-file").value, level = byId("source-level").value, file = files[fileId];
  if (!file) return;
  file.lines ??= file.text?.replace(/\n$/, "").split("\n");
  const length = file.lines?.length ?? Infinity, last = Math.min(state.firstLine + SOURCE_LINES - 1, length), rows = [];
  for (let line = state.firstLine; line <= last; line++) {
    const key = `${level} ${fileId} ${line}`, notes = notesAt(key);
    const share = (samplesAt.get(key)?.[0][3] ?? 0) / regions[0].samples[level] || 0;
    if (!file.lines && !notes.length && !share && line !== state.chosenLine) continue;
    rows.push(html("tr", { class: line === state.chosenLine ? "chosen" : "" }, numberCell(share ? percent(share) : "", share),
      html("td", { class: "number faint" }, line), html("td", { class: "text" }, file.lines?.[line - 1] ?? "")));
    if (notes.length) rows.push(html("tr", {}, cell(), cell(), html("td", { class: "note" }, ...notes)));
  }
  byId("source").replaceChildren(...rows);
  byId("earlier").disabled = state.firstLine === 1;
  byId("later").disabled = last === length;
  byId("source-caption").textContent =
    `Each line's share of the run, its remarks, and at ${levels[data.focus].name} its predicted and measured probabilities.` +
    (file.lines ? "" : " This file could not be read, so its text is missing.") +
    (data.unlisted_remarks ? ` ${data.unlisted_remarks} remarks on functions that took no time are counted above but not listed.` : "");
}

function showSource(file, line) {
  byId("source-file").value = file;
  Object.assign(state, { chosenLine: line, firstLine: Math.max(line - 12, 1) });
  drawSource();
}

function visit(level, file, line) {
  byId("source-level").value = level;
  showSource(file, line);
  (byId("source").querySelector(".chosen") ?? byId("source-section")).scrollIntoView({ block: "center" });
}

function turnPage(direction) {
  state.firstLine = Math.max(state.firstLine + direction * SOURCE_LINES, 1);
  drawSource();
}

function start() {
  for (const region of regions) {
    region.children = [];
    regions[region.parent]?.children.push(region);
    if (region === regions[0] || region.marked) state.open.add(region);
  }
  const byTime = (a, b) => b.seconds[data.focus] - a.seconds[data.focus] || b.seconds[0] - a.seconds[0];
  for (const region of regions) region.children.sort(byTime);
  if (regions[0].children.length <= 12 && !regions.some(region => region.marked))
    regions.forEach(region => state.open.add(region));

  const levelOptions = () => levels.map((level, index) => new Option(level.name, index));
  byId("flow-level").append(new Option("all", ""), ...levelOptions());
  byId("source-level").append(...levelOptions());
  byId("source-level").value = data.focus;
  byId("stake-pass").append(new Option("all", ""), ...[...new Set(data.stakes.map(stake => stake.pass))].map(pass => new Option(pass)));
  files.forEach((file, index) => "text" in file && byId("source-file").append(new Option(file.name, index)));
  byId("flow-level").onchange = byId("flow-analysis").onchange = drawSankey;
  byId("stake-pass").onchange = drawStakes;
  byId("more-stakes").onclick = () => ((state.showsAllStakes = true), drawStakes());
  byId("source-level").onchange = byId("source-kind").onchange = drawSource;
  byId("source-file").onchange = () => showSource(byId("source-file").value, 0);
  byId("earlier").onclick = () => turnPage(-1);
  byId("later").onclick = () => turnPage(1);

  drawSummary();
  drawRegions();
  drawSankey();
  drawStakes();
  const hottest = data.lines.filter(([level]) => level === data.focus).sort((a, b) => b[3] - a[3])[0];
  hottest ? showSource(hottest[1], hottest[2]) : drawSource();
}

start();
