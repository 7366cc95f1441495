// The selected thought in full, and the findings beside the graph. `view` gives the steps by id, and `select`.

const note = (...children) => element("span", "note", ...children);

function citationNotes(step) {
  return (step?.citations ?? []).map((one) => note(tag(one.status, one.status), `${one.id}: ${one.summary}`));
}

function jumps(view, label, ids) {
  const buttons = (ids ?? [])
    .filter((id) => view.steps.has(id))
    .map((id) => {
      const button = element("button", "jump", `thought ${view.steps.get(id).number}`);
      button.onclick = () => {
        view.select(id);
        byId("steps").focus({ preventScroll: true });
      };
      return button;
    });
  return buttons.length > 0 && note(label, ...buttons);
}

function stepDetails(view, session, step) {
  const assumptions = session.assumptions.filter((one) => step.restsOn?.includes(one.label) || one.settledBy === step.id);
  return [
    element("div", "heading", element("strong", "", `Thought ${step.number}`), ...markTags(step)),
    element("p", "text", step.text),
    ...assumptions.map((one) => note(tag(`${one.label} ${one.status}`, one.status), one.text)),
    ...(step.options ?? []).map((one) => note(tag(`option, ${one.outcome}`, one.outcome), one.text)),
    step.evidence && note(tag("evidence", "plain"), step.evidence),
    ...citationNotes(step),
    jumps(view, "Revises", [step.revises]),
    jumps(view, "Depends on", step.dependsOn),
    jumps(view, "Merges", step.merges),
  ].filter(Boolean);
}

function card(view, stepId, tone, status, text, ...notes) {
  const heading = element("span", "heading", status, note(`thought ${view.steps.get(stepId).number}`));
  const button = element("button", `card ${tone}`, heading, element("span", "clamped", text), ...notes);
  button.onclick = () => view.select(stepId);
  return button;
}

const reason = (text) => text && element("span", "note clamped", text);

function assumptionCard(view, assumption) {
  const settler = view.steps.get(assumption.settledBy);
  const tone = assumption.verdict.includes("outdated") ? "outdated" : assumption.status;
  const status = tag(`${assumption.label} ${assumption.verdict}`, tone);
  const grounds = settler && (settler.citations ? citationNotes(settler) : [reason(settler.evidence ?? settler.text)]);
  return card(view, settler?.id ?? assumption.madeBy, tone, status, assumption.text, ...(grounds ?? []));
}

function findings(view, session) {
  const decisionCards = (standing, tone, label) =>
    session.decisions
      .filter((one) => one.standing === standing)
      .map((one) => card(view, one.step, tone, tag(label, tone), one.text));
  const deadEnds = session.deadEnds
    .filter((one) => one.verdict !== "refuted")
    .map((one) => card(view, one.step, "dead", tag(one.verdict, "dead"), one.text, reason(one.reason)));
  const sections = {
    Decisions: decisionCards("stands", "decision", "stands"),
    Assumptions: session.assumptions.map((one) => assumptionCard(view, one)),
    "Dead ends": [
      ...decisionCards("stale", "stale", "stale decision"),
      ...decisionCards("superseded", "dead", "superseded decision"),
      ...deadEnds,
    ],
  };
  return Object.entries(sections).flatMap(([title, cards]) => [
    element("h2", "", title),
    ...(cards.length > 0 ? cards : [note("None")]),
  ]);
}
