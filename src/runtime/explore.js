// Draws the document of src/explore, whose files describe its rows. Text only ever enters the page as text nodes.
"use strict";
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent), strings = data.strings;
const PANES = {source: "Source", tokens: "Tokens", tree: "Syntax tree", ir: "IR", graph: "Graph", assembly: "Assembly"};
const SWITCHES = ["changes", "before", "dominators", "loops", "live", "fit"];
const PREDICTORS = {"gnn": "Network, in context", "gnn-parse": "Network", "trees": "Boosted trees", "wu-larus": "Wu and Larus"};
const MOST_ROWS = 20000, MOST_CARDS = 12, POINTS = 72;
const state = {subject: null, stage: 0, file: 0, place: null, value: null, size: 14, zoom: 1,
               on: new Set(["source", "ir", "graph", "changes"])};

function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        if (typeof value === "function")
            element.addEventListener(name, value);
        else if (value !== null)
            element.setAttribute(name, value);
    for (const child of children.flat(Infinity))
        if (child || child === 0)
            element.append(child);
    return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const span = (kind, ...children) => html("span", {class: kind}, children);
const note = text => html("p", {class: "note"}, text);
const show = (id, ...children) => { byId(id).replaceChildren(); fill(byId(id), {}, children); };
const percent = share => `${(100 * share).toFixed(share > 0.99 && share < 1 || share < 0.01 ? 1 : 0)}%`;
const shorten = (text, most) => text.length > most ? text.slice(0, most - 1) + "…" : text;

function groupBy(items, key) {
    const groups = new Map();
    for (const item of items)
        (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
    return groups;
}

// ---- The document. Every row starts with a file and a line, and "FILE:LINE" is what links the panes.

const placeOf = row => row[0] < 0 ? null : `${row[0]}:${row[1]}`;
const sourceLines = data.files.map(file => file.text?.split("\n") ?? []);
const remarksAt = groupBy(data.remarks, placeOf);
const definitions = data.tree.flatMap((row, start) => row[3] ? [] : [{file: row[0], line: row[1], start}]);
definitions.forEach((definition, i) => definition.end = definitions[i + 1]?.start);
const versionAt = (stage, subject = state.subject) => data.versions[subject?.stages[stage]];
const codeOf = version => version?.blocks.flatMap(block => block.code) ?? [];
const lastStage = subject => Math.max(...Object.keys(subject.stages));
const firstStage = subject => Math.min(...Object.keys(subject.stages));
const valueNames = names => names.map(name => `%${name}`).join(" ") || "nothing";
const originals = data.functions.filter(subject => !firstStage(subject)); // not the clones
const isEstimated = version => version.blocks.every(block => block.edges.length < 2 || block.edges[0].length > 1);

// The last of `items` that starts at or before a line.
function enclosing(items, file, line) {
    const inFile = items.filter(item => item.file === file).sort((a, b) => a.line - b.line);
    return inFile.findLast(item => item.line <= line) ?? inFile[0];
}

// The blocks of a stage, each with its instructions marked, and with those that the pass removed put back in.
function compare(stage) {
    const now = versionAt(stage), old = stage ? versionAt(stage - 1) : now;
    const oldText = new Map(codeOf(old).map(row => [row[3], row[4]])), kept = new Set(codeOf(now).map(row => row[3]));
    const markOf = row => !oldText.has(row[3]) ? "added" : oldText.get(row[3]) !== row[4] ? "changed" : "";
    const blocks = (now?.blocks ?? []).map(block => ({block, rows: block.code.map(row => ({row, mark: markOf(row)}))}));
    let last = -1;
    for (const block of old === now ? [] : old?.blocks ?? []) {
        const index = blocks.findIndex(entry => entry.block.name === block.name);
        last = index < 0 ? last + 1 : index;
        if (index < 0)
            blocks.splice(last, 0, {block, rows: [], isGone: true});
        const rows = blocks[last].rows;
        let position = 0;
        for (const row of block.code)
            if (kept.has(row[3]))
                position = rows.findIndex(entry => entry.row[3] === row[3]) + 1 || position;
            else
                rows.splice(position++, 0, {row, mark: "removed"});
    }
    return blocks.map(entry => ({...entry, oldText}));
}

// ---- Listings

const C_WORDS = new RegExp("(?<comment>//.*|/\\*[^]*?\\*/)|(?<string>\"(?:\\\\.|[^\"\\\\\\n])*\"|'(?:\\\\.|[^'\\\\\\n])*')|" +
    "(?<number>\\b\\d[\\w.]*)|(?<keyword>^[ \\t]*#\\s*\\w+|\\b(?:break|case|char|const|continue|default|do|double|else|enum|" +
    "extern|float|for|goto|if|inline|int|long|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|" +
    "void|volatile|while)\\b)", "gm");
const IR_WORDS = /(?<value>%\d+)|(?<string>@[\w.]+)|(?<faint> as \(.*| alias \d+)|(?<keyword>\b(?:phi|call|branch|switch|jump|return)\b)/g;

// Colours a text by the named groups of a pattern, and gives the pieces of each line.
function colour(text, pattern) {
    const lines = [[]];
    const add = (piece, kind) => piece.split("\n").forEach((part, i) => {
        if (i)
            lines.push([]);
        lines.at(-1).push(kind ? span(kind, part) : part);
    });
    let done = 0;
    for (const match of text.matchAll(pattern)) {
        add(text.slice(done, match.index));
        add(match[0], Object.keys(match.groups).find(kind => match.groups[kind]));
        done = match.index + match[0].length;
    }
    add(text.slice(done));
    return lines;
}

const linked = (row, attributes, ...children) => html("div", {class: "row", "data-place": placeOf(row), ...attributes}, children);

function showRows(id, rows, draw, absence) {
    show(id, rows.slice(0, MOST_ROWS).map(draw), !rows.length && note(absence),
         rows.length > MOST_ROWS && note(`${rows.length - MOST_ROWS} more rows are not shown.`));
}

function drawSource() {
    const text = data.files[state.file].text, badges = new Map();
    const badge = (place, kind, label) => badges.set(place, {...badges.get(place), [kind]: label});
    for (const subject of data.functions)
        for (const row of codeOf(versionAt(lastStage(subject), subject)))
            if (row[3] in subject.decisions)
                badge(placeOf(row), "", "branch");
    for (const row of data.remarks.filter(row => strings[row[4]] === "inline"))
        badge(placeOf(row), row[3], row[3] === "passed" ? "inlined" : "call");
    byId("file").value = state.file;
    show("source", text === null ? note("Only a #line directive names this file.") : colour(text, C_WORDS).map((pieces, i) =>
        linked([state.file, i + 1], {}, span("gutter", i + 1), pieces,
               Object.entries(badges.get(`${state.file}:${i + 1}`) ?? {}).map(([kind, label]) => span(`badge ${kind}`, label)))));
}

// Tokens and tree show the definition around the chosen line.
function drawSyntax() {
    const [file, line] = state.place?.split(":").map(Number) ?? [state.file, state.subject?.line ?? 1];
    const definition = enclosing(definitions, file, line);
    const from = definition && definition.line <= line ? definition.line : 0;
    const to = definitions.reduce((end, next) => next.file === file && next.line > from ? Math.min(end, next.line) : end, Infinity);
    if (state.syntax === `${file}:${from}`)
        return;
    state.syntax = `${file}:${from}`;
    const tokens = data.tokens.filter(row => row[0] === file && row[1] >= from && row[1] < to);
    showRows("tokens", [...groupBy(tokens, placeOf).values()], rows => linked(rows[0], {}, span("gutter", rows[0][1]),
        rows.map(row => html("span", {class: `token ${strings[row[3]]}`, title: strings[row[3]]}, strings[row[4]]))),
        "No tokens come from here.");
    const nodes = definitions.filter(next => next.file === file && next.line === from).flatMap(next => data.tree.slice(next.start, next.end));
    showRows("tree", nodes, row => {
        const [, kind, name, type] = strings[row[4]].match(/^(\S*)(.*?)( '[^']*')?$/s);
        return linked(row, {}, span("comment", "│ ".repeat(row[3])), span("keyword", kind), name, span("faint", type));
    }, "Nothing is defined here.");
}

function drawIr() {
    const version = versionAt(state.stage), marks = state.on.has("changes"), rows = [];
    const SIGNS = {added: "+", removed: "−", changed: "~"};
    const live = (word, names) => state.on.has("live") && html("div", {class: "live"}, `live ${word}: ${valueNames(names)}`);
    const nameAt = position => `b${version.blocks[position].name}`;
    byId("ir-title").textContent = `IR after ${data.stages[state.stage]}${version?.tier ? ` (${version.tier})` : ""}`;
    for (const {block, rows: code, isGone, oldText} of compare(state.stage)) {
        if (isGone && !marks)
            continue;
        const facts = isGone ? [] : [state.on.has("dominators") && "dominator" in block && `dominator ${nameAt(block.dominator)}`,
            state.on.has("loops") && block.loop && `loop of ${nameAt(block.loop[0])}, depth ${block.loop[1]}`].filter(Boolean);
        rows.push(html("div", {class: `row label ${isGone ? "removed" : ""}`}, `b${block.name}:  `, span("faint", facts.join("; "))),
                  !isGone && live("in", block.in));
        for (const {row, mark} of code.filter(entry => marks || entry.mark !== "removed"))
            rows.push(linked(row, {class: `row ${marks ? mark : ""}`, "data-value": row[3],
                                   title: mark === "changed" ? `was: ${strings[oldText.get(row[3])]}` : null},
                             span("gutter", marks && SIGNS[mark]), colour(strings[row[4]], IR_WORDS),
                             span("faint", strings[row[5]] && `  ; in ${strings[row[5]]}`),
                             span("faint variable", strings[row[6]] && `  ; ${strings[row[6]]}`)));
        rows.push(!isGone && live("out", block.out));
    }
    showRows("ir", rows.filter(Boolean), row => row, absence());
}

const absence = () => !state.subject ? "This file defines no function." :
    state.stage < firstStage(state.subject) ? `${state.subject.name} does not exist yet: the pass ${data.stages[firstStage(state.subject)]} makes it.` :
    `The pass ${data.stages[lastStage(state.subject) + 1]} removed ${state.subject.name}: nothing calls it any more.`;

// The functions whose assembly has code from a line, which is how inlined code is found.
const hostsOf = place => data.functions.filter(subject => subject.assembly.some(row => placeOf(row) === place));

function drawHosts(places) {
    const hosts = new Map(places.flatMap(place => hostsOf(place).map(host => [host, place])).reverse());
    hosts.delete(state.subject);
    const visit = (subject, place) => () => update({subject, place, stage: lastStage(subject), on: new Set([...state.on, "assembly"])});
    return hosts.size > 0 && html("div", {class: "card hosts"}, html("h3", {}, "Its assembly is in"),
        [...hosts].slice(0, MOST_CARDS).map(([host, place]) => html("button", {click: visit(host, place)}, host.name)));
}

function drawAssembly() {
    showRows("assembly", state.subject?.assembly ?? [], row => linked(row, {class: row[0] < 0 && strings[row[2]].endsWith(":") ? "row label" : "row"},
        strings[row[2]].replace(/^\t(\S+)\s*/, (_, mnemonic) => `  ${mnemonic.padEnd(7)} `)), "No code was emitted for this function.");
    if (state.subject && !state.subject.assembly.length)
        fill(byId("assembly"), {}, [drawHosts([...new Set(codeOf(versionAt(firstStage(state.subject))).map(placeOf))].filter(Boolean))]);
}

// ---- Pictures

// Reads dot's "plain" format, whose unit is the inch and whose y axis points up.
function readLayout(text) {
    const lines = text.replaceAll("\\\n", "").trim().split("\n").map(line => line.split(" "));
    const [width, height] = lines[0].slice(2).map(inches => inches * POINTS);
    const point = (words, at) => [words[at] * POINTS, height - words[at + 1] * POINTS];
    const nodes = lines.filter(words => words[0] === "node").map(words =>
        ({position: +words[1], centre: point(words, 2), width: words[4] * POINTS, height: words[5] * POINTS}));
    const edges = lines.filter(words => words[0] === "edge").map(words => ({
        from: +words[1], to: +words[2], points: Array.from({length: +words[3]}, (_, i) => point(words, 4 + 2 * i)),
        label: words.length > 6 + 2 * words[3] ? point(words, 5 + 2 * words[3]) : null}));
    return {width, height, nodes, edges};
}

function drawEdge(version, {from, to, points, label}, isFlow) {
    const block = version.blocks[from], index = block.edges.findIndex(edge => edge[0] === to);
    const chance = isFlow && label ? block.edges[index][1] : undefined, isKnown = chance !== undefined;
    const isBack = isFlow && state.on.has("loops") && to <= from && version.blocks[to].loop?.[0] === to;
    const [x, y] = points.at(-1), [lastX, lastY] = points.findLast(point => point[0] !== x || point[1] !== y) ?? [x, y - 1];
    const side = "true" in block ? index === block.true ? "T " : "F " : index ? "" : "else ";
    return svg("g", {class: `edge ${!isKnown ? "" : chance * block.edges.length > 1 ? "likely" : "unlikely"} ${isBack ? "back" : ""}`},
        svg("path", {d: `M${points[0]}C${points.slice(1).join(" ")}`, "stroke-width": isKnown ? 0.8 + 5 * chance : 1.4}),
        svg("polygon", {points: "-1,-5.5 10,0 -1,5.5", transform: `translate(${x} ${y}) rotate(${Math.atan2(y - lastY, x - lastX) * 180 / Math.PI})`}),
        label && svg("text", {class: "chance", x: label[0] + 3, y: label[1] + 4}, side, isKnown && percent(chance)));
}

function drawBlock(version, {position, centre, width, height}, showsRuns) {
    const block = version.blocks[position], located = block.code.filter(row => row[0] >= 0);
    // A block goes by the line of its branch or return, or else by the line that gave it the most code.
    const lines = [...groupBy(located.filter(next => next !== block.code.at(-1)), placeOf).values()];
    const row = block.edges.length === 1 ? lines.sort((a, b) => a.length - b.length).at(-1)?.[0] : located.at(-1);
    const snippet = row && sourceLines[row[0]][row[1] - 1]?.trim().replace(/\s+/g, " ") || strings[block.code.at(-1)[4]];
    const kinds = ["block", row && strings[row[5]] && "inlined", state.on.has("loops") && block.loop &&
                   `depth-${block.loop[1] % 3} ${block.loop[0] === position ? "header" : ""}`];
    const live = state.on.has("live") && `in: ${valueNames(block.in)}`;
    const folded = version.blocks.filter(other => other.folded === position);
    const places = new Set([block, ...folded].flatMap(next => next.code.map(placeOf)).filter(Boolean));
    return svg("g", {class: kinds.filter(Boolean).join(" "), transform: `translate(${centre[0] - width / 2} ${centre[1] - height / 2})`,
                     "data-place": row ? placeOf(row) : null, "data-value": row ? row[3] : null, "data-places": [...places].join(" "),
                     "data-block": block.name},
        svg("title", {}, block.code.map(next => strings[next[4]]).join("\n")), svg("rect", {width, height, rx: 6}),
        svg("text", {class: "name", x: 7, y: 15}, `b${block.name}`, folded.length > 0 && ` +${folded.length}`),
        svg("text", {class: "aside", x: width - 7, y: 15}, [row && `line ${row[1]}`, showsRuns && `×${+block.runs.toPrecision(2)}`].filter(Boolean).join("  ·  ")),
        svg("text", {class: live ? "snippet live" : "snippet", x: 7, y: 32}, shorten(live || snippet, 22)));
}

function drawFigure(stage, kind, caption) {
    const version = versionAt(stage), layout = version && readLayout(data.pictures[version[kind]]);
    const showsRuns = version && isEstimated(version);
    const picture = layout && svg("svg", {viewBox: `-6 -6 ${layout.width + 12} ${layout.height + 12}`, role: "img", "aria-label": caption},
        layout.edges.map(edge => drawEdge(version, edge, kind === "flow")), layout.nodes.map(node => drawBlock(version, node, showsRuns)));
    return html("figure", {style: `flex-grow: ${Math.min(Math.max(layout?.width || 0, 300), 900)}`}, 
        html("figcaption", {}, caption, version?.blocks.some(block => "folded" in block) && " (+N: blocks folded into this one)"),
        html("div", {class: "canvas", tabindex: 0},
        picture || note(absence())));
}

// A picture shrinks to its pane, but only as far as it can be read, unless "Fit" is on.
function scalePictures() {
    for (const picture of document.querySelectorAll("#graph svg")) {
        const {width, height} = picture.viewBox.baseVal, room = picture.parentNode, zoom = state.size / 14;
        const fitting = Math.min((room.offsetWidth - 16) / width, (room.offsetHeight - 4) / height, 1.3 * zoom);
        const scale = Math.max(fitting, state.on.has("fit") ? 0.01 : 0.9 * zoom) * state.zoom;
        fill(picture, {width: width * scale, height: height * scale}, []);
    }
}

// The middle of each pane stays where it is.
function zoomBy(factor) {
    const old = state.zoom;
    state.zoom = Math.min(Math.max(old * factor, 0.1), 4);
    const centres = [...document.querySelectorAll(".canvas")].map(pane =>
        [pane, pane.scrollLeft + pane.clientWidth / 2, pane.scrollTop + pane.clientHeight / 2]);
    scalePictures();
    for (const [pane, x, y] of centres)
        pane.scrollTo(x * state.zoom / old - pane.clientWidth / 2, y * state.zoom / old - pane.clientHeight / 2);
    keepInAddress();
}

function makeGraphMovable() {
    const graph = byId("graph");
    byId("zoom-in").addEventListener("click", () => zoomBy(1.25));
    byId("zoom-out").addEventListener("click", () => zoomBy(0.8));
    graph.addEventListener("wheel", event => event.ctrlKey && (event.preventDefault(), zoomBy(event.deltaY < 0 ? 1.1 : 1 / 1.1)), {passive: false});
    graph.addEventListener("pointerdown", event => state.drag = {x: event.clientX, y: event.clientY, distance: 0});
    graph.addEventListener("pointermove", event => {
        if (!event.buttons || !state.drag)
            return;
        const [right, down] = [event.clientX - state.drag.x, event.clientY - state.drag.y];
        event.target.closest(".canvas")?.scrollBy(-right, -down);
        state.drag = {x: event.clientX, y: event.clientY, distance: state.drag.distance + Math.hypot(right, down)};
    });
    // The end of a drag is no choice of a block.
    graph.addEventListener("click", event => {
        if (state.drag?.distance > 4)
            event.stopPropagation();
        state.drag = null;
    });
}

function drawGraph() {
    const before = data.stages.indexOf("inline") - 1;
    const figures = [state.on.has("before") && before >= 0 && drawFigure(before, "flow", "Before inlining"),
                     drawFigure(state.stage, "flow", `After ${data.stages[state.stage]}`),
                     state.on.has("dominators") && drawFigure(state.stage, "dominators", "Dominator tree")].filter(Boolean);
    byId("graph-pane").classList.toggle("double", figures.length > 1);
    show("graph", figures);
    scalePictures();
}

// ---- What was decided at the chosen line

const meter = (name, share, figure, kind = "") =>
    [span("", name), html("div", {class: "meter"}, html("i", {class: kind, style: `width: ${100 * share}%`})), html("b", {}, figure)];
const meters = (heading, rows) => html("div", {class: "meters"}, span("faint", heading), rows);

function drawPushes(heading, {pushes, facts}) {
    if (!pushes)
        return html("p", {class: "faint"}, "This function is past the limit for explanations.");
    const largest = Math.max(1, ...Object.values(pushes).map(Math.abs));
    const topics = Object.keys(pushes).filter(feature => !facts.includes(feature)).map(feature => data.phrases[feature]);
    const reasons = facts.map(feature => [data.phrases[feature], pushes[feature]]).map(([phrase, push]) =>
        meter(phrase, Math.abs(push) / largest, `${push > 0 ? "+" : "−"}${Math.abs(push).toFixed(2)}`, push > 0 ? "for" : "against"));
    return html("div", {}, meters(heading, reasons), !facts.length && html("p", {}, "No single fact about this branch stands out."),
        topics.length > 0 && html("p", {class: "faint"}, `It also weighed, across the function: ${topics.join("; ")}.`));
}

function drawDecision(version, block) {
    const row = block.code.at(-1), latest = data.explanations[state.subject.decisions[row[3]]], isBranch = "true" in block;
    const own = state.stage < data.stages.indexOf("predict-context") && data.explanations[latest?.original] || latest;
    // A switch's likeliest edge may be another after inlining, and then the earlier answers are to another question.
    const earlier = data.explanations[own?.original], original = isBranch || earlier?.edge === own?.edge ? earlier : undefined;
    const [target, chance] = block.edges[isBranch ? block.true : own?.edge ?? 0] ?? block.edges[0];
    const answers = Object.entries({...original?.answers, ...own?.answers}), isHinted = own?.hinted ?? original?.hinted;
    const isInContext = !isHinted && own && !own.answers["gnn-parse"];
    return html("div", {class: "card"},
        html("h3", {}, `${isBranch ? "Branch" : "Switch"} at ${row[1]}:${row[2]}, in b${block.name} `, span("faint", strings[row[5]])),
        html("div", {class: "columns"},
            meters(isBranch ? "Chance that the condition is true" : `Chance of going to b${version.blocks[target].name}`, [
                answers.map(([name, answer]) => meter(PREDICTORS[name], answer, percent(answer))),
                chance !== undefined && meter("In the IR now", chance, percent(chance), "for")]),
            isHinted ? html("p", {}, "The source gives this chance itself, with a hint such as __builtin_expect. No predictor decides it.") :
                (original || own && !isInContext) && drawPushes("What moved the network, for and against this side", original ?? own),
            isInContext && drawPushes("What moved its correction in context", own)));
}

function drawRemark([, line, column, kind, pass, , context, message]) {
    const [, what, vote, features] = strings[message].match(/^(.*): forest's vote \((\d+)% for(.*)\)$/s) ?? [];
    return html("div", {class: "card"},
        html("h3", {}, `${strings[pass] === "inline" ? "Call" : strings[pass]} at ${line}:${column} `, span("faint", strings[context])),
        html("p", {}, what ?? strings[message]),
        vote && [html("div", {class: "meters"}, meter("Trees that vote to inline", vote / 100, `${vote}%`, kind === "passed" ? "for" : "against")),
                 html("div", {class: "faint"}, "What moved the forest"), features.split("; ").slice(1).map(text => html("div", {}, text))]);
}

function drawDetails() {
    const version = versionAt(state.stage);
    const blocks = version?.blocks.filter(block => block.edges.length > 1 && state.place && placeOf(block.code.at(-1)) === state.place) ?? [];
    blocks.sort((a, b) => (b.code.at(-1)[3] === state.value) - (a.code.at(-1)[3] === state.value));
    const remarks = [...remarksAt.get(state.place) ?? []], isOwn = row => strings[row[5]] === state.subject?.name;
    remarks.sort((a, b) => isOwn(b) - isOwn(a));
    const cards = [...blocks.slice(0, MOST_CARDS).map(block => drawDecision(version, block)), ...remarks.slice(0, MOST_CARDS).map(drawRemark)];
    const more = blocks.length + remarks.length - cards.length;
    const isHere = state.subject?.assembly.some(row => placeOf(row) === state.place);
    show("details", state.place && !isHere && drawHosts([state.place]), cards, more > 0 && note(`And ${more} more.`), !blocks.length && cards.length < 3 && note(
        "Choose a line in any pane to find it in the others. A branch shows each predictor's answer, and a call shows " +
        "the forest's vote. The keys [ and ] step through the passes, and ↑ and ↓ through a pane's lines."));
}

// ---- Controls

function drawStages() {
    show("stages", data.stages.map((name, stage) => {
        const isIdle = stage > 0 && versionAt(stage) === versionAt(stage - 1);
        const marks = isIdle ? [] : compare(stage).flatMap(block => block.rows.map(entry => entry.mark));
        const counts = [["added", "+"], ["removed", "−"], ["changed", "~"]].map(([kind, sign]) =>
            [sign, marks.filter(mark => mark === kind).length]).filter(([, count]) => count).map(pair => pair.join(""));
        const title = [data.purposes[name], isIdle && "leaves this function as it is"].filter(Boolean).join("; ");
        return html("button", {class: isIdle ? "idle" : "", title,
                               click: () => update({stage})}, name, counts.length > 0 && html("small", {}, counts.join(" ")));
    }));
}

// Marks the chosen line everywhere, and brings it into view except where it was clicked.
function highlight(origin, settled) {
    document.querySelectorAll(".chosen").forEach(element => element.classList.remove("chosen"));
    for (const pane of document.querySelectorAll(".listing, .canvas")) {
        const found = [...pane.querySelectorAll(`[data-place="${state.place}"], [data-places~="${state.place}"]`)];
        found.forEach(element => element.classList.add("chosen"));
        const first = found.find(element => element.dataset.value === String(state.value)) ?? found[0] ?? pane.querySelector(".block");
        if (!first || pane.contains(origin) || settled.includes(pane))
            continue;
        const box = first.getBoundingClientRect(), room = pane.getBoundingClientRect();
        if (box.top < room.top || box.bottom > room.bottom)
            pane.scrollTop += box.top - room.top - room.height / 3;
        if (pane.matches(".canvas") && (box.left < room.left || box.right > room.right))
            pane.scrollLeft += box.left + box.width / 2 - room.left - room.width / 2;
    }
}

// Notes where the blocks and instructions in view lie. The result puts them back there, and gives the panes where it could.
function notePlaces() {
    const panes = () => [byId("ir"), ...document.querySelectorAll(".canvas")], keyOf = ({dataset}) => dataset.block ?? dataset.value;
    const partsOf = pane => [...pane.querySelectorAll("[data-block], .row[data-value]")];
    const noted = panes().map(pane => {
        const room = pane.getBoundingClientRect();
        const distance = box => Math.hypot(box.top - room.top - room.height / 2, box.left + box.width / 2 - room.left - room.width / 2);
        return partsOf(pane).map(part => [keyOf(part), part.getBoundingClientRect()])
            .filter(([, box]) => box.bottom > room.top && box.top < room.bottom).sort(([, a], [, b]) => distance(a) - distance(b));
    });
    return () => panes().filter((pane, i) => {
        const parts = new Map(partsOf(pane).map(part => [keyOf(part), part])), [key, old] = noted[i]?.find(([key]) => parts.has(key)) ?? [];
        const box = parts.get(key)?.getBoundingClientRect();
        if (box)
            pane.scrollBy(box.left - old.left, box.top - old.top);
        return box;
    });
}

function keepInAddress() {
    history.replaceState(null, "", "#" + new URLSearchParams({
        function: state.subject?.name ?? "", stage: state.stage, line: state.place ?? "", show: [...state.on].join(" "),
        value: Number.isInteger(state.value) ? state.value : "", zoom: +state.zoom.toFixed(3), size: state.size}));
}

// Changes the state and draws what depends on it. The address keeps the view, so that it can be linked to.
function update(changes, origin = null) {
    const old = {...state}, differs = (...names) => !old.isDrawn || names.some(name => old[name] !== state[name]);
    const focused = document.activeElement, stageHadFocus = byId("stages").contains(focused);
    const figure = [...document.querySelectorAll(".canvas")].indexOf(focused);
    const restorePlaces = old.isDrawn && Object.keys(changes).join() === "stage" && notePlaces();
    Object.assign(state, changes, {isDrawn: true});
    document.documentElement.style.fontSize = `${state.size}px`;
    for (const name of Object.keys(PANES))
        byId(`${name}-pane`).hidden = !state.on.has(name);
    for (const name of [...Object.keys(PANES), ...SWITCHES])
        byId(name in PANES ? `show-${name}` : name).setAttribute("aria-pressed", state.on.has(name));
    byId("function").value = data.functions.indexOf(state.subject);
    if (differs("file"))
        drawSource();
    if (differs("subject"))
        drawStages(), drawAssembly();
    [...byId("stages").children].forEach((button, stage) => button.setAttribute("aria-pressed", stage === state.stage));
    if (differs("subject", "stage", "on", "size", "zoom"))
        drawIr(), drawGraph();
    drawSyntax();
    drawDetails();
    highlight(origin, restorePlaces ? restorePlaces() : []);
    if (focused !== document.body && !focused.isConnected) // it was drawn anew
        (stageHadFocus ? byId("stages").children[state.stage] : document.querySelectorAll(".canvas")[figure] ?? byId("source")).focus();
    keepInAddress();
}

// A line of another function brings that function up, unless its code has been inlined into this one.
function chooseLine(target) {
    const element = target.closest("[data-place]");
    if (!element)
        return;
    const place = element.dataset.place, [file, line] = place.split(":").map(Number);
    const stays = element.closest("#ir, #graph, #assembly") || codeOf(versionAt(state.stage)).some(row => placeOf(row) === place);
    const subject = stays ? state.subject : enclosing(originals, file, line) ?? state.subject;
    update({...subject !== state.subject && entering(subject), place, file, value: Number(element.dataset.value), row: element}, element);
}

const entering = subject => ({subject, stage: Math.max(Math.min(state.stage, lastStage(subject)), firstStage(subject)),
                              file: subject.file, place: `${subject.file}:${subject.line}`});

// Chooses the next or the previous row of a pane that has another line.
function stepLine(pane, step) {
    const rows = [...pane.querySelectorAll("[data-place]")], isChosen = row => row.dataset.place === state.place;
    // One source line can have rows all over the assembly, so the row that was chosen counts before any other of them.
    const own = rows.findIndex(row => row === state.row && isChosen(row));
    let index = own >= 0 ? own : rows.findIndex(row => isChosen(row) && row.dataset.value === String(state.value));
    for (index = index < 0 ? rows.findIndex(isChosen) : index; rows[index] && isChosen(rows[index]);)
        index += step;
    const row = rows[index] ?? (rows.some(isChosen) ? null : rows[0]);
    if (row) {
        row.scrollIntoView({block: "nearest"});
        chooseLine(row);
    }
}

function followAddress() {
    const asked = new URLSearchParams(location.hash.slice(1)), stage = asked.get("stage"), line = asked.get("line")?.match(/^(\d+):\d+$/);
    const subject = data.functions.find(next => next.name === asked.get("function")) ?? enclosing(data.functions, 0, 0) ?? data.functions[0];
    const number = (name, least, most, fallback) => asked.get(name) && +asked.get(name) >= least && +asked.get(name) <= most ? +asked.get(name) : fallback;
    update({value: number("value", 0, Infinity, null), zoom: number("zoom", 0.1, 4, 1), size: number("size", 10, 32, state.size),
            ...subject && entering(subject), ...line && line[1] in data.files && {place: line[0], file: +line[1]},
            stage: /^\d+$/.test(stage) && stage in data.stages ? +stage : Math.max(data.stages.indexOf(stage), subject ? firstStage(subject) : 0),
            on: asked.has("show") ? new Set(asked.get("show").split(" ")) : state.on});
}

function toggle(name) {
    const on = new Set(state.on);
    const refits = name === "fit" && state.zoom !== 1;
    if (!on.delete(name) || refits)
        on.add(name);
    const isTooEarly = name === "before" && on.has(name) && state.stage < data.stages.indexOf("inline");
    update({on, zoom: refits ? 1 : state.zoom, stage: isTooEarly ? data.stages.length - 1 : state.stage});
}

function start() {
    document.title = byId("title").textContent = `hunch explore ${data.files[0].name}`;
    show("function", data.functions.map((subject, value) => html("option", {value}, subject.name)));
    show("file", data.files.map((file, value) => html("option", {value}, file.name)));
    byId("file").hidden = data.files.length < 2;
    show("views", Object.entries(PANES).map(([name, label]) => html("button", {id: `show-${name}`, click: () => toggle(name)}, label)));
    SWITCHES.forEach(name => byId(name).addEventListener("click", () => toggle(name)));
    byId("function").addEventListener("change", event => update(entering(data.functions[event.target.value])));
    byId("file").addEventListener("change", event => update({file: +event.target.value, place: `${event.target.value}:1`}));
    byId("smaller").addEventListener("click", () => update({size: Math.max(state.size - 2, 10)}));
    byId("larger").addEventListener("click", () => update({size: Math.min(state.size + 2, 32)}));
    document.querySelector("main").addEventListener("click", event => chooseLine(event.target));
    addEventListener("resize", scalePictures);
    addEventListener("keydown", event => {
        const scrollsSideways = event.target.matches?.(".listing, .canvas") && event.target.scrollWidth > event.target.clientWidth;
        const stage = state.stage + ({"[": -1, "]": 1, ...!scrollsSideways && {ArrowLeft: -1, ArrowRight: 1}}[event.key] ?? NaN);
        if (stage in data.stages && !event.altKey && !(event.target instanceof HTMLSelectElement))
            event.preventDefault(), update({stage});
        const step = {ArrowUp: -1, ArrowDown: 1}[event.key], pane = event.target === document.body ? byId("source") : event.target.closest?.(".listing");
        if (step && pane)
            event.preventDefault(), stepLine(pane, step);
    });
    document.querySelectorAll(".listing").forEach(pane => pane.tabIndex = 0);
    makeGraphMovable();
    addEventListener("hashchange", followAddress);
    followAddress();
}
start();
