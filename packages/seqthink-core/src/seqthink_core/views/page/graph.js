// One row for each thought or event and one lane for each branch, as in a commit graph.

const ROW = 36;
const LANE = 20;
const MARGIN = 30;
const MOST_LANES = 12;

// A branch holds its lane from its origin to its last step or its merge. Then another may have it.
function assignLanes(steps, rowOf) {
  const spans = new Map();
  for (const [row, step] of steps.entries()) {
    if (step.kind) continue;
    if (!spans.has(step.branch)) spans.set(step.branch, { from: rowOf.get(step.parent) ?? row });
    spans.get(step.branch).to = row;
    for (const tip of step.merges ?? []) {
      if (rowOf.has(tip)) spans.get(steps[rowOf.get(tip)].branch).to = row;
    }
  }
  const lanes = new Map([[0, 0]]);
  const busyUntil = [Infinity];
  for (const [branch, span] of [...spans].sort(([, one], [, two]) => one.from - two.from)) {
    if (branch === 0) continue;
    const free = busyUntil.findIndex((row) => row < span.from);
    const lane = free < 0 ? Math.min(busyUntil.length, MOST_LANES) : free;
    busyUntil[lane] = span.to;
    lanes.set(branch, lane);
  }
  return lanes;
}

function fork(from, to) {
  const bend = from.y + ROW;
  return `M${from.x} ${from.y}C${from.x} ${bend - ROW / 3} ${to.x} ${from.y + ROW / 3} ${to.x} ${bend}V${to.y}`;
}

function join(from, to) {
  const bend = to.y - ROW;
  return `M${from.x} ${from.y}V${bend}C${from.x} ${to.y - ROW / 3} ${to.x} ${bend + ROW / 3} ${to.x} ${to.y}`;
}

function arc(from, to) {
  const side = Math.min(from.x, to.x) - Math.min(14 + (to.y - from.y) / 12, 32);
  return `M${from.x} ${from.y}C${side} ${from.y} ${side} ${to.y} ${to.x} ${to.y}`;
}

function drawGraph(steps) {
  const rowOf = new Map(steps.map((step, row) => [step.kind ? step.address : step.id, row]));
  const lanes = assignLanes(steps, rowOf);
  const pointOf = (id) => ({ x: MARGIN + LANE * lanes.get(steps[rowOf.get(id)].branch), y: ROW * (rowOf.get(id) + 0.5) });
  const edges = [];
  const nodes = [];
  for (const [row, step] of steps.entries()) {
    const tone = toneOf(step);
    if (step.kind) {
      nodes.push(shape("rect", { x: MARGIN - 3, y: ROW * (row + 0.5) - 3, width: 6, height: 6, class: `event ${tone}` }));
      continue;
    }
    const here = pointOf(step.id);
    const connect = (ids, path, className) => {
      for (const id of (ids ?? []).filter((one) => rowOf.has(one))) {
        edges.push(shape("path", { d: path(pointOf(id), here), class: className }));
      }
    };
    connect([step.parent], fork, tone === "dead" ? "dead" : "step");
    connect(step.merges, join, "step");
    connect([step.revises], arc, "link dead");
    connect(step.dependsOn, arc, `link ${tone}`);
    const { x, y } = here;
    nodes.push(
      step.decides
        ? shape("polygon", { points: `${x},${y - 7} ${x + 7},${y} ${x},${y + 7} ${x - 7},${y}`, class: `node ${tone}` })
        : shape("circle", { cx: x, cy: y, r: 4, class: `node ${tone}` }),
    );
  }
  const width = MARGIN + LANE * Math.max(...lanes.values()) + 16;
  const group = shape("g", {});
  for (const part of [...edges, ...nodes]) group.append(part);
  byId("edges").setAttribute("width", width);
  byId("edges").setAttribute("height", ROW * steps.length);
  byId("edges").replaceChildren(group);
  byId("steps").style.setProperty("--gutter", `${width}px`);
}

const ROW_CHARACTERS = 300;

const searchedTexts = (row) => [
  row.text,
  row.decision,
  row.evidence,
  ...(row.options ?? []).map((one) => one.text),
  ...(row.citations ?? []).map((one) => one.summary),
  ...(row.assumed ?? []),
  ...(row.lines ?? []),
].filter(Boolean);

// While searching, a row shows the place that matches, however far into the text that is.
function excerpt(row, words) {
  const texts = searchedTexts(row);
  const placeIn = (text) => (words.length > 0 ? text.toLowerCase().indexOf(words[0]) : 0);
  const text = texts.find((one) => placeIn(one) >= 0) ?? row.text;
  const start = placeIn(text) > 20 ? placeIn(text) - 12 : 0;
  return (start > 0 ? "…" : "") + text.slice(start, start + ROW_CHARACTERS);
}

function listRow(row, words) {
  const item = element(
    "li",
    `${toneOf(row)} ${row.kind ?? "thought"}`,
    element("span", "number", row.kind ? "" : String(row.number)),
    row.kind && element("span", "label", row.label),
    element("span", "text", ...highlighted(excerpt(row, words), words)),
    row.outcome && tag(row.outcome, toneOf(row)),
    ...markTags(row, (mark) => mark.replace(/^stale:.*/, "stale")),
  );
  Object.assign(item, { id: `row-${row.address}`, role: "option", ariaSelected: "false" });
  return item;
}
