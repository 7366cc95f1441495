// The list of thoughts and events, and what a search of it looks at.

const ROW_CHARACTERS = 300;
const CHARACTERS_BEFORE_A_MATCH = 12;

// Everything that a row or its details show. The row's own text comes first.
function searchedTexts(view, row) {
  const assumptions = row.kind ? [] : view.assumptionsOf(row).filter((assumption) => isOwn(assumption, row));
  return [
    plainText(row.text),
    plainText(row.decision),
    plainText(row.evidence),
    ...(row.options ?? []).map((option) => `${option.outcome} ${plainText(option.text)}`),
    ...(row.citations ?? []).map((citation) => `${citation.status} ${citation.id}: ${citation.summary}`),
    ...assumptions.map((assumption) => `${assumption.label} ${assumption.verdict}: ${plainText(assumption.text)}`),
    ...(row.paths ?? []),
    ...(row.failing ?? []),
    row.output,
  ].filter(Boolean);
}

const isOwn = (assumption, step) => assumption.madeBy === step.id || assumption.settledBy === step.id;

// The words that stand beside a row's text, which can be searched too.
const labelsOf = (row) => [
  row.label ?? row.title,
  ...(row.tags ?? []).map((mark) => mark.text),
  ...(row.restsOn ?? []),
  ...(row.refutedBases ?? []),
];

// While searching, a row shows the place that matches, however far into the text that is.
function excerpt(view, row) {
  const [word] = view.words;
  const text = (word && searchedTexts(view, row).find((text) => text.toLowerCase().includes(word))) || plainText(row.text);
  const place = word ? text.toLowerCase().indexOf(word) : 0;
  if (place <= 2 * CHARACTERS_BEFORE_A_MATCH) return text.slice(0, ROW_CHARACTERS);
  const start = place - CHARACTERS_BEFORE_A_MATCH;
  return `…${text.slice(start, start + ROW_CHARACTERS)}`;
}

function listRow(view, row) {
  const item = element(
    "li",
    `${row.tone} ${row.kind ?? "thought"}`,
    element("span", "number", row.kind ? "" : String(row.number)),
    row.kind && element("span", "label", row.label),
    element("span", "text", ...highlighted(excerpt(view, row), view.words)),
    ...(row.tags ?? []).map((mark) => tag(mark.text, mark.tone)),
  );
  return Object.assign(item, { id: `row-${row.address}`, role: "option", ariaSelected: "false" });
}
