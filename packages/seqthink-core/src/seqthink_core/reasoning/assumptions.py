"""Opens and settles assumptions, and binds what a step says that it depends on."""

import re
from collections.abc import Sequence

from seqthink_common.server.replies import take_within
from seqthink_core.reasoning.lines import bind
from seqthink_core.reasoning.matching import fold
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import Assumption, Citation, Verdict

_LABEL = re.compile(r"[Aa](\d{1,9})")
_LEADING_LABEL = re.compile(r"^A\d+\s*[:.)]\s+")
_REFERENCE = re.compile(r"[Aa]?(?P<alone>\d{1,9})$|A(?P<before_text>\d{1,9}):")
_THOUGHT_NUMBER = re.compile(r"(?:thought|step|t|#)? ?(\d{1,9})", re.IGNORECASE)

# What models write when they have no assumption but feel that they must fill in the field.
_NOTHING = r"none|nothing|n/?a|null|no (?:new |further )?assumptions?"
_NO_ASSUMPTION = re.compile(rf"(?:{_NOTHING})(?: (?:so far|yet|made|here))?|\W*")

_FAULTY = ("misquoted", "outdated", "unknown")
_LISTED_CHARACTERS = 6_000
_LONGEST_LISTED_TEXT = 500
_MOST_NAMED_IN_A_WARNING = 5


def update_assumptions(turn: Turn, cited: Sequence[Citation]) -> list[Assumption]:
    """Open, confirm and refute assumptions as the thought says, given the evidence that it `cited`.

    Returns those that became refuted or stopped being so, since they change which steps are stale.
    """
    thought = turn.thought
    opens_any = False
    for text in thought.assumptions:
        opens_any |= _open(turn, text)

    confirmed, refuted = _verdicts(turn, cited)
    closes_any = any(assumption.status == "open" for assumption in confirmed + refuted)
    flipped = [assumption for assumption in confirmed if assumption.status == "refuted"]
    flipped += [assumption for assumption in refuted if assumption.status != "refuted"]

    is_verified = bool(cited) and all(citation.status == "verified" for citation in cited)
    for assumption in confirmed:
        _settle(turn, assumption, "confirmed", is_verified)
    for assumption in refuted:
        _settle(turn, assumption, "refuted", is_verified)

    if confirmed:
        status = "verified" if is_verified else "unchecked"
        turn.findings["confirmed"] = [{"id": assumption.label, "status": status} for assumption in confirmed]
    if opens_any or closes_any:
        list_open(turn)
    if thought.evidence and not (thought.confirms or thought.refutes or turn.step.assumes):
        _say_how_to_settle(turn)
    return flipped


def list_open(turn: Turn) -> None:
    """Put the open assumptions in the reply: the latest, when they are very many."""
    latest_first = reversed(turn.rows.assumptions.with_status("open"))
    entries = (_entry(turn, assumption) for assumption in latest_first)
    listed = take_within(entries, _LISTED_CHARACTERS)
    turn.findings["openAssumptions"] = listed[::-1]
    left_out = turn.rows.assumptions.open_count() - len(listed)
    if left_out:
        turn.findings["moreOpenAssumptions"] = left_out


def bind_dependencies(turn: Turn) -> None:
    """Link the step to the thoughts and assumptions that its `dependsOn` names."""
    for reference in turn.thought.depends_on:
        number = _THOUGHT_NUMBER.fullmatch(reference)
        if number is None:
            turn.step.depends_on_assumptions += _named(turn, "dependsOn", [reference]).keys()
            continue
        step = bind(turn, "dependsOn", int(number[1]))
        if step:
            turn.step.depends_on.append(step.id)


def _entry(turn: Turn, assumption: Assumption) -> dict[str, str]:
    return {"id": assumption.label, "text": turn.excerpt(assumption.text, _LONGEST_LISTED_TEXT)}


def _open(turn: Turn, text: str) -> bool:
    """Make the step assume `text`, which may restate or label an earlier assumption. Returns whether it is new."""
    text = _LEADING_LABEL.sub("", text)
    if _NO_ASSUMPTION.fullmatch(fold(text)):
        return False
    rows = turn.rows.assumptions
    label = _LABEL.fullmatch(text)
    known = rows.find(int(label[1])) if label else None
    known = known or rows.with_text(fold(text))
    assumption = known or rows.add(lambda new_id: Assumption(new_id, text, fold(text), made_by=turn.step.id))
    if assumption.id not in turn.step.assumes:
        turn.step.assumes.append(assumption.id)
    return known is None


def _verdicts(turn: Turn, cited: Sequence[Citation]) -> tuple[list[Assumption], list[Assumption]]:
    """The assumptions to confirm and those to refute. Warns about each verdict that cannot be taken."""
    confirmed = _named(turn, "confirms", turn.thought.confirms)
    refuted = _named(turn, "refutes", turn.thought.refutes)
    for assumption_id in confirmed.keys() & refuted.keys():
        del confirmed[assumption_id]
        del refuted[assumption_id]
        turn.warn("conflicting_verdict", f"A{assumption_id} is in both confirms and refutes, so it stays as it was.")
    return _upheld(turn, list(confirmed.values()), cited), list(refuted.values())


def _upheld(turn: Turn, confirmed: list[Assumption], cited: Sequence[Citation]) -> list[Assumption]:
    """The confirmations that stand: none, if some of the evidence is faulty and none of it is verified."""
    faulty = [citation for citation in cited if citation.status in _FAULTY]
    if not confirmed or not faulty:
        return confirmed
    reasons = ", ".join(f"{citation.source} is {citation.status}" for citation in faulty[:_MOST_NAMED_IN_A_WARNING])
    if any(citation.status == "verified" for citation in cited):
        turn.warn("faulty_citation", f"Confirmed on the other evidence, but {reasons}.")
        return confirmed
    states = ", ".join(f"{assumption.label} stays {assumption.status}" for assumption in confirmed)
    turn.warn("not_confirmed", f"{states}, because {reasons}. Look again, and confirm with what you then see.")
    return []


def _named(turn: Turn, argument: str, references: Sequence[str]) -> dict[int, Assumption]:
    """The assumptions that `references` name by label, bare number or text. Warns about each that names none."""
    named = {}
    for reference in references:
        assumption = _find(turn, reference)
        if assumption:
            named[assumption.id] = assumption
        else:
            existing = _label_range(turn.rows.assumptions.count())
            message = f"{argument} names {turn.excerpt(reference, 60)}, but this session has {existing}."
            turn.warn("unknown_assumption", message)
    return named


def _find(turn: Turn, reference: str) -> Assumption | None:
    label = _REFERENCE.match(reference)
    if label:
        return turn.rows.assumptions.find(int(label["alone"] or label["before_text"]))
    return turn.rows.assumptions.with_text(fold(reference))


def _label_range(count: int) -> str:
    if count == 0:
        return "no assumptions"
    if count == 1:
        return "A1"
    return f"A1 to A{count}"


def _settle(turn: Turn, assumption: Assumption, verdict: Verdict, is_verified: bool) -> None:
    # A second refutation keeps the first one's place: the steps in between already knew.
    is_better_confirmation = verdict == "confirmed" and is_verified
    if assumption.status != verdict or is_better_confirmation:
        turn.rows.assumptions.update(
            assumption, status=verdict, settled_by=turn.step.id, verified=is_verified, warned=False
        )


def _say_how_to_settle(turn: Turn) -> None:
    still_open = turn.rows.assumptions.with_status("open", limit=_MOST_NAMED_IN_A_WARNING)
    if still_open:
        labels = ", ".join(assumption.label for assumption in still_open)
        turn.warn(
            "unsettled_evidence",
            f"Evidence alone settles nothing. If it bears on {labels}, pass that id in confirms or refutes.",
        )
