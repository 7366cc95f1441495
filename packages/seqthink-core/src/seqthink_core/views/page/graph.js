// The lines and dots beside the rows: one lane for each branch, as in a commit graph.

const ROW = 36;
const LANE = 20;
const MARGIN = 30;
const MOST_LANES = 12;
const MAIN_LINE = 0;

// A branch holds its lane from its origin to its last step or its merge. Then another may have it.
function assignLanes(rows, placeOf) {
  const spans = new Map();
  for (const [place, row] of rows.entries()) {
    if (row.kind) continue;
    if (!spans.has(row.branch)) spans.set(row.branch, { from: placeOf.get(row.parent) ?? place });
    spans.get(row.branch).to = place;
    for (const tip of row.merges ?? []) {
      if (placeOf.has(tip)) spans.get(rows[placeOf.get(tip)].branch).to = place;
    }
  }
  const lanes = new Map([[MAIN_LINE, 0]]);
  const busyUntil = [Infinity];
  for (const [branch, span] of [...spans].sort(([, first], [, second]) => first.from - second.from)) {
    if (branch === MAIN_LINE) continue;
    const free = busyUntil.findIndex((place) => place < span.from);
    const lane = free < 0 ? Math.min(busyUntil.length, MOST_LANES) : free;
    busyUntil[lane] = span.to;
    lanes.set(branch, lane);
  }
  return lanes;
}

// The three kinds of edge, as SVG paths. A fork bends at its start, a join at its end, and an arc goes round the side.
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

function stepNode(step, { x, y }) {
  const className = `node ${step.tone}`;
  if (!step.decides) return shape("circle", { cx: x, cy: y, r: 4, class: className });
  return shape("polygon", { points: `${x},${y - 7} ${x + 7},${y} ${x},${y + 7} ${x - 7},${y}`, class: className });
}

const eventNode = (event, place) =>
  shape("rect", { x: MARGIN - 3, y: ROW * (place + 0.5) - 3, width: 6, height: 6, class: `event ${event.tone}` });

function drawGraph(rows) {
  const placeOf = new Map(rows.map((row, place) => [row.kind ? row.address : row.id, place]));
  const lanes = assignLanes(rows, placeOf);
  const pointOf = (stepId) => {
    const place = placeOf.get(stepId);
    return { x: MARGIN + LANE * lanes.get(rows[place].branch), y: ROW * (place + 0.5) };
  };
  const edges = [];
  const nodes = [];
  for (const [place, row] of rows.entries()) {
    if (row.kind) {
      nodes.push(eventNode(row, place));
      continue;
    }
    const here = pointOf(row.id);
    const connect = (stepIds, path, className) => {
      for (const id of stepIds ?? []) {
        if (placeOf.has(id)) edges.push(shape("path", { d: path(pointOf(id), here), class: className }));
      }
    };
    connect([row.parent], fork, row.tone === "dead" ? "dead" : "step");
    connect(row.merges, join, "step");
    connect([row.revises], arc, "link dead");
    connect(row.dependsOn, arc, `link ${row.tone}`);
    nodes.push(stepNode(row, here));
  }
  const width = MARGIN + LANE * Math.max(...lanes.values()) + 16;
  byId("edges").setAttribute("width", width);
  byId("edges").setAttribute("height", ROW * rows.length);
  fill(byId("edges"), [...edges, ...nodes]);
  byId("steps").style.setProperty("--gutter", `${width}px`);
}
