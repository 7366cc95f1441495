// The selected row in full.

const citationNotes = (step) =>
  (step?.citations ?? []).map((citation) =>
    note(tag(citation.status, citation.status), `${citation.id}: ${citation.summary}`),
  );

// A link to a row, or just its label when the page does not have that row.
function rowLink(view, row, label) {
  if (!row) return label;
  const anchor = element("a", "", label);
  anchor.href = `#${row.address}`;
  anchor.onclick = (event) => {
    event.preventDefault();
    view.visit(row.address);
    byId("steps").focus({ preventScroll: true });
  };
  return anchor;
}

const stepLink = (view, stepId, label) => rowLink(view, view.steps.get(stepId), label);

function stepLinks(view, label, stepIds) {
  const steps = (stepIds ?? []).map((id) => view.steps.get(id)).filter(Boolean);
  const anchors = steps.map((step) => rowLink(view, step, step.title.toLowerCase()));
  return anchors.length > 0 && element("span", "note links", label, ...anchors);
}

// A titled part of the details, or nothing when it would be empty.
const part = (title, ...children) =>
  children.some(Boolean) && element("div", "part", element("h2", "", title), ...children);

function assumptionLine(view, assumption) {
  return element(
    "div",
    "",
    stepLink(view, assumption.madeBy, assumption.label),
    " ",
    tag(assumption.verdict, assumption.tone),
    " ",
    prose("", assumption.text, view.words),
    " ",
    stepLinks(view, "Settled in", [assumption.settledBy]),
  );
}

const optionLine = (view, option) =>
  element("div", "", tag(option.outcome, option.outcome), " ", prose("", option.text, view.words));

function stepDetails(view, step) {
  const assumptions = view.assumptionsOf(step);
  const refuted = assumptions.filter((assumption) => step.refutedBases?.includes(assumption.label));
  const refutations = refuted.map((assumption) => stepLink(view, assumption.settledBy, assumption.label));
  return [
    element(
      "div",
      "heading",
      element("strong", "", rowLink(view, step, step.title)),
      ...(step.tags ?? []).map((mark) => tag(mark.text, mark.tone)),
    ),
    refutations.length > 0 && element("span", "note links", "Rests on refuted", ...refutations),
    stepLinks(view, "Superseded by", [step.supersededBy]),
    prose("text", step.text, view.words),
    part("Decision", step.decision && prose("", step.decision, view.words)),
    part("Options", ...(step.options ?? []).map((option) => optionLine(view, option))),
    part("Assumptions", ...assumptions.map((assumption) => assumptionLine(view, assumption))),
    part("Evidence", step.evidence && prose("", step.evidence, view.words), ...citationNotes(step)),
    part("Why it is in doubt", ...(step.doubts ?? []).map((doubt) => note(doubt))),
    stepLinks(view, "Revises", [step.revises]),
    stepLinks(view, "Depends on", step.dependsOn),
    stepLinks(view, "Merges", step.merges),
  ];
}

function outputFold(view, output) {
  const hasMatch = view.words.some((word) => output.toLowerCase().includes(word));
  return fold(["Output"], hasMatch, codeBlock(output, view.words));
}

function eventDetails(view, event) {
  const tags = (event.tags ?? []).map((mark) => tag(mark.text, mark.tone));
  const files = (event.paths ?? []).map((path) => view.files.get(path) ?? { path, verb: "changed" });
  const fileLine = (file) => (file.address ? fileLink(view, file) : element("code", "line", file.path));
  return [
    element("div", "heading", element("strong", "", event.label), ...tags, note(localTime(event.time))),
    event.kind !== "file" && prose("text", event.text, view.words),
    part("Files", ...files.map(fileLine)),
    part("Failing", event.failing && codeBlock(event.failing.join("\n"), view.words)),
    event.output && outputFold(view, event.output),
    event.note && note(event.note),
  ];
}

function rowDetails(view, row) {
  const close = element("button", "close", "Close");
  close.onclick = () => document.body.classList.remove("reading");
  const details = row.kind ? eventDetails(view, row) : stepDetails(view, row);
  return [close, ...details].filter(Boolean);
}
