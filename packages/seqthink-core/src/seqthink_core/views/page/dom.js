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

const note = (...children) => element("span", "note", ...children);

function toneOf(row) {
  if (row.kind) return { passed: "passed", failed: "failed" }[row.verdict] ?? "plain";
  if (row.standing === "stale") return "stale";
  if (row.standing !== "stands") return "dead";
  return row.decides ? (row.doubt ?? "decision") : "step";
}

function markTags(row, shorten = (mark) => mark) {
  const tones = { stale: "stale", paused: "paused", concluded: "concluded", branch: "step", decision: toneOf(row) };
  const tags = (row.marks ?? []).map((mark) => tag(shorten(mark), tones[mark.match(/^\w+/)[0]] ?? "plain"));
  return row.doubt ? [...tags, tag(`evidence ${row.doubt}`, row.doubt)] : tags;
}

// The text, with each of the searched words marked.
function highlighted(text, words) {
  if (words.length === 0) return [text];
  const anyWord = new RegExp(`(${words.map((word) => word.replace(/[^\p{L}\p{N}]/gu, escaped)).join("|")})`, "iu");
  return text.split(anyWord).map((piece, index) => (index % 2 ? element("mark", "", piece) : piece));
}

const escaped = (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`;

const CODE = /```\w*\n?(?<block>[^]*?)\n?```\n?|(?<indented>(?:^(?: {2,}|\t)(?![-*] |\d+\. )\S.*\n?)+)|`(?<span>[^`\n]+)`/gm;
const CODE_OR_QUOTATION = new RegExp(`${CODE.source}|(?<quotation>"[^"]+")`, "gm");

// Line breaks are kept, and code is set in a fixed-width font.
function prose(className, text, words = [], code = CODE) {
  const node = element("span", `prose ${className}`);
  let end = 0;
  for (const found of text.matchAll(code)) {
    const { block, indented, span, quotation } = found.groups;
    const inner = highlighted(block ?? indented ?? span ?? quotation, words);
    node.append(...highlighted(text.slice(end, found.index), words));
    node.append(element("code", (span ?? quotation) ? "" : "block", ...inner));
    end = found.index + found[0].length;
  }
  node.append(...highlighted(text.slice(end), words));
  return node;
}
