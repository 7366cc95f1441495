// Text only ever enters the page as text nodes, through these helpers.

const byId = (id) => document.getElementById(id);

// Children that are false, null or empty are left out, so that a caller can write `condition && child`.
function element(name, className, ...children) {
  const node = document.createElement(name);
  node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function shape(name, attributes) {
  const node = document.createElementNS(byId("edges").namespaceURI, name);
  for (const [attribute, value] of Object.entries(attributes)) node.setAttribute(attribute, value);
  return node;
}

// Replaces a node's children. They are added one by one, since there may be too many for a call's arguments.
function fill(parent, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
  return parent;
}

const tag = (text, tone) => element("span", `tag ${tone}`, text);

const note = (...children) => element("span", "note", ...children);

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const localTime = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

// Content that the reader opens on demand.
function fold(summary, isOpen, ...children) {
  const node = element("details", "", element("summary", "", ...summary), ...children);
  node.open = isOpen;
  return node;
}

// The text, with each of the searched words marked.
function highlighted(text, words) {
  if (words.length === 0) return [text];
  const anyWord = new RegExp(`(${words.map(asPattern).join("|")})`, "iu");
  return text.split(anyWord).map((piece, index) => (index % 2 ? element("mark", "", piece) : piece));
}

const asPattern = (word) => word.replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`);

const codeBlock = (text, words = []) => fill(element("code", "block"), highlighted(text, words));

// Prose comes as a list of pieces: plain text, spans of code, and blocks of code.
function prose(className, pieces, words = []) {
  const node = element("span", `prose ${className}`);
  for (const piece of pieces) {
    if (piece.caption) node.append(element("code", "caption", ...highlighted(piece.caption, words)));
    if (!piece.text) continue;
    if (piece.kind === "block") node.append(codeBlock(piece.text, words));
    else node.append(fill(element(piece.kind === "span" ? "code" : "span", ""), highlighted(piece.text, words)));
  }
  return node;
}

function plainText(pieces) {
  const textOf = (piece) => (piece.kind === "block" ? `\n${piece.caption ?? ""}\n${piece.text ?? ""}\n` : piece.text);
  return (pieces ?? []).map(textOf).join("");
}
