// Text only ever enters the page as text nodes, through these helpers.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function shape(tag, attributes) {
  const node = document.createElementNS(byId("edges").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

const tag = (text, tone) => element("span", `tag ${tone}`, text);

function toneOf(step) {
  if (step.standing === "stale") return "stale";
  if (step.standing !== "stands") return "dead";
  return step.decides ? "decision" : "step";
}

function markTags(step, shorten = (mark) => mark) {
  const tones = { stale: "stale", paused: "paused", concluded: "concluded", branch: "step", decision: toneOf(step) };
  return (step.marks ?? []).map((mark) => tag(shorten(mark), tones[mark.match(/^\w+/)[0]] ?? "plain"));
}
