// What the model decided, assumed and gave up, each as a card that leads to its thought.

function card(view, stepId, tone, status, text, ...notes) {
  const step = view.steps.get(stepId);
  const heading = element("span", "heading", tag(status, tone), note(step.title.toLowerCase()));
  const button = element("button", `card ${tone}`, heading, prose("", text), ...notes);
  button.onclick = () => view.visit(step.address);
  return button;
}

const reason = (text) => text && element("span", "note clamped", text);

function assumptionCard(view, assumption) {
  const settler = view.steps.get(assumption.settledBy);
  let grounds = [];
  if (settler?.citations) grounds = citationNotes(settler);
  else if (settler) grounds = [reason(plainText(settler.evidence ?? settler.text))];
  const status = `${assumption.label} ${assumption.verdict}`;
  return card(view, settler?.id ?? assumption.madeBy, assumption.tone, status, assumption.text, ...grounds);
}

function decisionCard(view, decision) {
  const step = view.steps.get(decision.step);
  const rejected = decision.rejected.map((text) => note(tag("rejected", "rejected"), text));
  return card(view, step.id, step.tone, decision.status, decision.text, ...rejected, reason(step.doubts?.[0]));
}

const deadEndCard = (view, end) => card(view, end.step, "dead", end.verdict, end.text, reason(end.reason));

function findings(view, session) {
  const standing = session.decisions.filter((decision) => decision.stands);
  const fallen = session.decisions.filter((decision) => !decision.stands);
  const sections = {
    Decisions: [
      ...standing.map((decision) => decisionCard(view, decision)),
      note("Only decisions that the model marked, or whose wording was recognised, are listed. The thoughts may hold others."),
    ],
    Assumptions: session.assumptions.map((assumption) => assumptionCard(view, assumption)),
    "Dead ends": [
      ...fallen.map((decision) => decisionCard(view, decision)),
      ...session.deadEnds.map((end) => deadEndCard(view, end)),
    ],
  };
  const filled = Object.entries(sections).filter(([, cards]) => cards.length > 0);
  return filled.flatMap(([title, cards]) => [element("h2", "", title), ...cards]);
}
