// What a reviewer reads first: what was done, decided, assumed and given up.

function card(view, stepId, tone, status, text, ...notes) {
  const step = view.steps.get(stepId);
  const heading = element("span", "heading", status, note(`thought ${step.number}`));
  const button = element("button", `card ${tone}`, heading, prose("", text), ...notes);
  button.onclick = () => view.select(step);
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

function decisionCard(view, decision) {
  const step = view.steps.get(decision.step);
  const faulty = (step.citations ?? []).find((one) => one.status === step.doubt);
  const status = step.doubt ? tag(`evidence ${step.doubt}`, step.doubt) : tag("stands", "decision");
  return card(view, step.id, toneOf(step), status, decision.text, reason(faulty?.summary));
}

function findings(view, session) {
  const decided = (standing) => session.decisions.filter((one) => one.standing === standing);
  const fallen = (standing, tone) =>
    decided(standing).map((one) => card(view, one.step, tone, tag(`${standing} decision`, tone), one.text));
  const deadEnds = session.deadEnds
    .filter((one) => one.verdict !== "refuted")
    .map((one) => card(view, one.step, "dead", tag(one.verdict, "dead"), one.text, reason(one.reason)));
  const sections = {
    "What was done": session.facts.map((one) =>
      element("div", `card fact ${one.tone}`, element("span", "heading", tag(one.label, one.tone)), prose("", one.text)),
    ),
    Decisions: [
      ...decided("stands").map((one) => decisionCard(view, one)),
      note("Only decisions that the model marked, or whose wording was recognised, are listed. The thoughts may hold others."),
    ],
    Assumptions: session.assumptions.map((one) => assumptionCard(view, one)),
    "Dead ends": [...fallen("stale", "stale"), ...fallen("superseded", "dead"), ...deadEnds],
  };
  return Object.entries(sections).flatMap(([title, cards]) => (cards.length > 0 ? [element("h2", "", title), ...cards] : []));
}
