"""Notices a thought that goes back to something refuted or rejected. Each is pointed out once."""

import functools
import re

from seqthink_common.ranking.words import content_stems
from seqthink_core.reasoning.matching import without_rivals
from seqthink_core.reasoning.options import find_option
from seqthink_core.reasoning.staleness import Staleness
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import Step
from seqthink_core.words import is_negated, sentences

_MOST_ITEMS = 30
_READ_CHARACTERS = 8_000
_ENOUGH_IN_COMMON = 0.75
_CLAUSE_BREAK = re.compile(r"[,;]\s+(?:so|which|because|and so)\b|\s(?:because|since)\s")
_DISMISSAL = re.compile(
    r"\b(?:rul\w+ (?:\w+ )?out|reject\w*|refut\w+|disprov\w+|abandon\w*|discard\w*|drop\w*|remov\w+|delet\w+|wrong"
    r"|false|incorrect|mistaken|assumed|unlike|(?:better|faster|simpler) than|is out|are out)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=\s)[A-Z]\w+")
_LIGHT_VERBS = frozenset(("use", "add", "tri", "go", "switch", "adopt"))


def check_ruled_out(turn: Turn, staleness: Staleness) -> None:
    """Call it before the step's own selection takes effect."""
    _reopen_branch(turn, staleness)
    if not turn.is_stop:
        _check_assumptions(turn)
        _check_options(turn, staleness)


def reason_given(step: Step) -> str:
    return str(step.given.get("evidence") or step.text)


def takes_up(text: str, item: str, besides: str = "") -> bool:
    """Whether a sentence of `text` asserts `item`, and does not just recall that it is off the table.

    It must have a word that `besides`, the rival that was chosen, lacks. If that is a name, it is enough.
    """
    item, besides = item[:_READ_CHARACTERS], besides[:_READ_CHARACTERS]
    stems = _stems(item) - _LIGHT_VERBS
    telling = stems - _stems(besides)
    chosen = _stems(besides) - stems - _LIGHT_VERBS
    names = telling & _stems(" ".join(_NAME.findall(item))) if besides else frozenset()
    for sentence in sentences(text[:_READ_CHARACTERS]) if telling else ():
        for clause in map(without_rivals, _CLAUSE_BREAK.split(sentence)):
            said = _stems(clause)
            covers = len(stems & said) >= _ENOUGH_IN_COMMON * len(stems) and telling & said
            is_asserted = is_negated(clause) == is_negated(item) and (
                _DISMISSAL.search(item) or not _DISMISSAL.search(clause)
            )
            # A clause that also says all that is special to the chosen option only mentions the other.
            restates_choice = bool(chosen) and chosen <= said
            if (covers or (names and names <= said)) and is_asserted and not restates_choice:
                return True
    return False


@functools.lru_cache(maxsize=256)
def _stems(text: str) -> frozenset[str]:
    return frozenset(content_stems(text))


def _check_assumptions(turn: Turn) -> None:
    rows, step = turn.rows, turn.step
    for assumption in rows.assumptions.with_status("refuted", limit=_MOST_ITEMS):
        if assumption.warned or assumption.settled_by == step.id:
            continue
        if assumption.id in step.assumes or takes_up(step.text, assumption.text):
            rows.assumptions.update(assumption, warned=True)
            subject = f'{assumption.label} ("{turn.excerpt(assumption.text)}")'
            _warn(turn, subject, "refuted", rows.steps[assumption.settled_by])


def _check_options(turn: Turn, staleness: Staleness) -> None:
    rows, thought = turn.rows, turn.thought
    rejected = rows.options.rejected_without_warning(limit=_MOST_ITEMS)
    found = find_option(rows, thought.selected_option) if rejected and thought.selected_option else None
    for option in rejected:
        decision = rows.steps[option.decided_by]
        goes_back = (
            found[0].id == option.id if found else takes_up(turn.step.text, option.text, decision.decision or "")
        )
        if goes_back and _binds(decision, staleness):
            rows.options.update(option, warned=True)
            _warn(turn, f'"{turn.excerpt(option.text)}"', "ruled out", decision)


def _reopen_branch(turn: Turn, staleness: Staleness) -> None:
    rows = turn.rows
    branch = rows.branches.find(turn.step.branch) if turn.step.branch else None
    if not branch or branch.outcome not in ("rejected", "merged") or branch.closed_by == turn.step.id:
        return
    decision = rows.steps[branch.closed_by]
    if branch.outcome == "rejected" and not (branch.warned or turn.is_stop) and _binds(decision, staleness):
        rows.branches.update(branch, warned=True)
        if (found := find_option(rows, branch.name)) and found[0].outcome == "rejected":
            rows.options.update(found[0], warned=True)
        _warn(turn, f"branch {turn.excerpt(branch.label)}", "ruled out", decision)
    rows.branches.update(branch, outcome="open", closed_by=None)


def _binds(decision: Step, staleness: Staleness) -> bool:
    """Once a decision has fallen, going back to what it rejected is the right thing to do."""
    return not decision.superseded_by and decision.id not in staleness.stale


def _warn(turn: Turn, subject: str, verb: str, by: Step) -> None:
    reason = turn.excerpt(reason_given(by), 240)
    turn.warn("ruled_out", f"This goes back to {subject}, which thought {by.number} {verb}: {reason}")
