"""Opens and settles assumptions, and binds what a step says that it depends on."""

import re
from collections.abc import Sequence

from seqthink_common.server.replies import take_within
from seqthink_core.reasoning.lines import bind
from seqthink_core.reasoning.matching import fold
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import Assumption, Citation, Verdict
from seqthink_core.words import number_ranges

_LABEL = re.compile(r"[Aa](\d{1,9})")
_NUMBER = re.compile(r"(?:thought|step|t|#)? ?(\d{1,9})", re.IGNORECASE)
_LEADING_LABEL = re.compile(r"^A\d+\s*[:.)]\s+")
_NO_ASSUMPTION = re.compile(
    r"(?:none|nothing|n/?a|null|no (?:new |further )?assumptions?)(?: (?:so far|yet|made|here))?|\W*"
)
_FAULTY = ("misquoted", "outdated", "unknown")
_LISTED_CHARACTERS = 6_000


def update_assumptions(turn: Turn, cited: Sequence[Citation]) -> list[Assumption]:
    """Returns the assumptions that became refuted, or stopped being so."""
    thought = turn.thought
    opened = [text for text in thought.assumptions if _open(turn, text)]
    confirmed, refuted = _named(turn, "confirms", thought.confirms), _named(turn, "refutes", thought.refutes)
    for assumption_id in confirmed.keys() & refuted.keys():
        del confirmed[assumption_id], refuted[assumption_id]
        turn.warn("conflicting_verdict", f"A{assumption_id} is in both confirms and refutes, so it stays as it was.")
    if confirmed and (faulty := [citation for citation in cited if citation.status in _FAULTY]):
        reasons = ", ".join(f"{citation.source} is {citation.status}" for citation in faulty[:5])
        if any(citation.status == "verified" for citation in cited):
            turn.warn("faulty_citation", f"Confirmed on the other evidence, but {reasons}.")
        else:
            states = ", ".join(f"{one.label} stays {one.status}" for one in confirmed.values())
            turn.warn("not_confirmed", f"{states}, because {reasons}. Look again, and confirm with what you then see.")
            confirmed = {}

    verified = bool(cited) and all(citation.status == "verified" for citation in cited)
    closes_one = any(one.status == "open" for one in (*confirmed.values(), *refuted.values()))
    flipped = [one for one in confirmed.values() if one.status == "refuted"]
    flipped += [one for one in refuted.values() if one.status != "refuted"]
    for assumption in confirmed.values():
        _settle(turn, assumption, "confirmed", verified)
    for assumption in refuted.values():
        _settle(turn, assumption, "refuted", verified)
    if confirmed:
        status = "verified" if verified else "unchecked"
        turn.findings["confirmed"] = [{"id": one.label, "status": status} for one in confirmed.values()]
    if opened or closes_one:
        list_open(turn)
    if thought.evidence and not (thought.confirms or thought.refutes or turn.step.assumes):
        _say_how_to_settle(turn)
    return flipped


def list_open(turn: Turn) -> None:
    """Put the open assumptions in the reply: the latest, when they are very many."""
    latest_first = reversed(turn.rows.assumptions.with_status("open"))
    entries = ({"id": one.label, "text": turn.excerpt(one.text, 500)} for one in latest_first)
    listed = turn.findings["openAssumptions"] = take_within(entries, _LISTED_CHARACTERS)[::-1]
    if more := turn.rows.assumptions.open_count() - len(listed):
        turn.findings["moreOpenAssumptions"] = more


def bind_dependencies(turn: Turn) -> None:
    for reference in turn.thought.depends_on:
        if number := _NUMBER.fullmatch(reference):
            if step := bind(turn, "dependsOn", int(number[1])):
                turn.step.depends_on.append(step.id)
        else:
            turn.step.depends_on_assumptions += _named(turn, "dependsOn", [reference])


def _with_text(turn: Turn, text: str) -> Assumption | None:
    return turn.rows.assumptions.with_text(fold(text))


def _open(turn: Turn, text: str) -> bool:
    """Returns whether the assumption is new."""
    text = _LEADING_LABEL.sub("", text)
    if _NO_ASSUMPTION.fullmatch(fold(text)):
        return False
    label = _LABEL.fullmatch(text)
    known = (turn.rows.assumptions.find(int(label[1])) if label else None) or _with_text(turn, text)
    assumption = known or turn.rows.assumptions.add(lambda new_id: Assumption(new_id, text, fold(text), turn.step.id))
    if assumption.id not in turn.step.assumes:
        turn.step.assumes.append(assumption.id)
    return known is None


def _named(turn: Turn, argument: str, references: Sequence[str]) -> dict[int, Assumption]:
    """By id, bare number or text. Warns about each reference that names none."""
    named = {}
    for reference in references:
        label = re.match(r"[Aa]?(\d{1,9})$|A(\d{1,9}):", reference)
        found = turn.rows.assumptions.find(int(label[1] or label[2])) if label else _with_text(turn, reference)
        if found:
            named[found.id] = found
            continue
        count = turn.rows.assumptions.count()
        known = f"A{number_ranges(range(1, count + 1)).replace('-', ' to A')}" if count else "no assumptions"
        turn.warn(
            "unknown_assumption", f"{argument} names {turn.excerpt(reference, 60)}, but this session has {known}."
        )
    return named


def _settle(turn: Turn, assumption: Assumption, verdict: Verdict, verified: bool) -> None:
    # A second refutation keeps the first one's place: the steps in between already knew.
    if assumption.status != verdict or (verdict == "confirmed" and verified):
        turn.rows.assumptions.update(
            assumption, status=verdict, settled_by=turn.step.id, verified=verified, warned=False
        )


def _say_how_to_settle(turn: Turn) -> None:
    if still_open := turn.rows.assumptions.with_status("open", limit=5):
        labels = ", ".join(assumption.label for assumption in still_open)
        turn.warn(
            "unsettled_evidence",
            f"Evidence alone settles nothing. If it bears on {labels}, pass that id in confirms or refutes.",
        )
