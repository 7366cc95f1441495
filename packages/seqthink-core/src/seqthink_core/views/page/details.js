// The selected row in full. `view` gives the steps by id, the searched words, and `select`.

function citationNotes(step) {
  return (step?.citations ?? []).map((one) => note(tag(one.status, one.status), `${one.id}: ${one.summary}`));
}

function link(view, stepId, text) {
  const step = view.steps.get(stepId);
  if (!step) return text;
  const anchor = element("a", "", text ?? `thought ${step.number}`);
  anchor.href = `#${step.address}`;
  anchor.onclick = (event) => {
    event.preventDefault();
    view.select(step);
    byId("steps").focus({ preventScroll: true });
  };
  return anchor;
}

function links(view, label, ids) {
  const anchors = (ids ?? []).filter((id) => view.steps.has(id)).map((id) => link(view, id));
  return anchors.length > 0 && element("span", "note links", label, ...anchors);
}

const part = (title, ...children) => element("div", "part", element("h2", "", title), ...children);

function assumptionLine(view, assumption) {
  return element(
    "div",
    "",
    link(view, assumption.madeBy, assumption.label),
    " ",
    tag(assumption.status, assumption.status),
    " ",
    prose("", assumption.text, view.words),
    " ",
    links(view, "Settled in", [assumption.settledBy]),
  );
}

function stepDetails(view, session, step) {
  const labels = [...(step.restsOn ?? []), ...(step.refutedBases ?? [])];
  const assumptions = session.assumptions.filter((one) => labels.includes(one.label) || one.settledBy === step.id);
  const refuted = assumptions.filter((one) => step.refutedBases?.includes(one.label));
  const options = (step.options ?? []).map((one) =>
    element("div", "", tag(one.outcome, one.outcome), " ", prose("", one.text, view.words)),
  );
  const evidence = [step.evidence && prose("", step.evidence, view.words, CODE_OR_QUOTATION), ...citationNotes(step)];
  return [
    element(
      "div",
      "heading",
      element("strong", "", link(view, step.id, `Thought ${step.number}`)),
      ...markTags(step, (mark) => mark.replace(/^(stale|superseded).*/, "$1")),
    ),
    refuted.length > 0 &&
      element("span", "note links", "Rests on refuted", ...refuted.map((one) => link(view, one.settledBy, one.label))),
    links(view, "Superseded by", [step.supersededBy]),
    prose("text", step.text, view.words),
    step.decision && step.decision !== step.text && part("Decision", prose("", step.decision, view.words)),
    options.length > 0 && part("Options", ...options),
    assumptions.length > 0 && part("Assumptions", ...assumptions.map((one) => assumptionLine(view, one))),
    evidence.some(Boolean) && part("Evidence", ...evidence),
    links(view, "Revises", [step.revises]),
    links(view, "Depends on", step.dependsOn),
    links(view, "Merges", step.merges),
  ];
}

function eventDetails(view, event) {
  const code = (text) => element("code", "block", ...highlighted(text, view.words));
  const outcome = event.outcome && tag(event.outcome, toneOf(event));
  const text = event.kind === "command" ? code(event.text) : prose("text", event.text, view.words);
  return [
    element("div", "heading", element("strong", "", event.label), outcome, note(localTime(event.time))),
    event.kind !== "file" && text,
    event.lines && part(event.kind === "file" ? "Files" : "Failing tests", code(event.lines.join("\n"))),
  ];
}

const localTime = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

function rowDetails(view, session, row) {
  const close = element("button", "close", "Close");
  close.onclick = () => document.body.classList.remove("reading");
  return [close, ...(row.kind ? eventDetails(view, row) : stepDetails(view, session, row))].filter(Boolean);
}
