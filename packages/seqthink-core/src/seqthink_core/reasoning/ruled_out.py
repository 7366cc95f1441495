"""Notices a thought that goes back to something refuted or rejected. Each is pointed out once."""

import functools
import re
from collections.abc import Iterator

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
_GIVING_UP = r"rul\w+ (?:\w+ )?out|reject\w*|abandon\w*|discard\w*|drop\w*|remov\w+|delet\w+|is out|are out"
_BEING_WRONG = r"refut\w+|disprov\w+|wrong|false|incorrect|mistaken|assumed"
_COMPARING = r"unlike|(?:better|faster|simpler) than"
_DISMISSAL = re.compile(rf"\b(?:{_GIVING_UP}|{_BEING_WRONG}|{_COMPARING})\b", re.IGNORECASE)
_NAME = re.compile(r"(?<=\s)[A-Z]\w+")
_LIGHT_VERBS = frozenset(("use", "add", "tri", "go", "switch", "adopt"))


def check_ruled_out(turn: Turn, staleness: Staleness) -> None:
    """Warn if the step goes back to a dead end. Call it before the step's own selection takes effect."""
    _reopen_branch(turn, staleness)
    if not turn.is_stop:
        _check_assumptions(turn)
        _check_options(turn, staleness)


def reason_given(step: Step) -> str:
    """Why a step closed something: its evidence, or else its text."""
    return str(step.given.get("evidence") or step.text)


def takes_up(text: str, item: str, besides: str = "") -> bool:
    """Whether a sentence of `text` asserts `item`, and does not just recall that it is off the table.

    The sentence must have a word of `item` that `besides`, the rival that was chosen, lacks. If that word is a name,
    it is enough.

    >>> takes_up("Let us put Redis in front.", "Cache in Redis", besides="Add an index")
    True
    >>> takes_up("We dropped the Redis cache.", "Cache in Redis", besides="Add an index")
    False
    """
    item, besides = item[:_READ_CHARACTERS], besides[:_READ_CHARACTERS]
    item_stems = _stems(item) - _LIGHT_VERBS
    only_in_item = item_stems - _stems(besides)
    only_in_choice = _stems(besides) - item_stems - _LIGHT_VERBS
    if not only_in_item:
        return False
    names: frozenset[str] = frozenset()
    if besides:
        names = only_in_item & _stems(" ".join(_NAME.findall(item)))

    for clause in _clauses(text[:_READ_CHARACTERS]):
        said = _stems(clause)
        if only_in_choice and only_in_choice <= said:
            continue  # It restates the choice, and only mentions the other option.
        has_most_words = len(item_stems & said) >= _ENOUGH_IN_COMMON * len(item_stems)
        describes_it = has_most_words and bool(only_in_item & said)
        names_it = bool(names) and names <= said
        if (describes_it or names_it) and _asserts(clause, item):
            return True
    return False


def _clauses(text: str) -> Iterator[str]:
    for sentence in sentences(text):
        yield from map(without_rivals, _CLAUSE_BREAK.split(sentence))


def _asserts(clause: str, item: str) -> bool:
    """Whether a clause about `item` is for it: it adds no negation and no word of dismissal to the item's own."""
    if is_negated(clause) != is_negated(item):
        return False
    return bool(_DISMISSAL.search(item)) or not _DISMISSAL.search(clause)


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
    selected = None
    if rejected and thought.selected_option:
        selected = find_option(rows, thought.selected_option)
    for option in rejected:
        decision = rows.steps[option.decided_by]
        if selected:
            goes_back = selected.option.id == option.id
        else:
            goes_back = takes_up(turn.step.text, option.text, besides=decision.decision or "")
        if goes_back and _binds(decision, staleness):
            rows.options.update(option, warned=True)
            _warn(turn, f'"{turn.excerpt(option.text)}"', "ruled out", decision)


def _reopen_branch(turn: Turn, staleness: Staleness) -> None:
    """A step on a closed branch opens it again, with a warning if it had been rejected."""
    rows = turn.rows
    branch = rows.branches.find(turn.step.branch) if turn.step.branch else None
    if branch is None or branch.outcome not in ("rejected", "merged"):
        return
    if branch.closed_by == turn.step.id:
        return
    decision = rows.steps[branch.closed_by]
    is_worth_a_warning = branch.outcome == "rejected" and not branch.warned and not turn.is_stop
    if is_worth_a_warning and _binds(decision, staleness):
        rows.branches.update(branch, warned=True)
        twin = find_option(rows, branch.name)
        if twin and twin.option.outcome == "rejected":  # One warning does for both.
            rows.options.update(twin.option, warned=True)
        _warn(turn, f"branch {turn.excerpt(branch.label)}", "ruled out", decision)
    rows.branches.update(branch, outcome="open", closed_by=None)


def _binds(decision: Step, staleness: Staleness) -> bool:
    """Whether a decision still stands. Once it has fallen, going back to what it rejected is the right thing to do."""
    return not decision.superseded_by and decision.id not in staleness.stale


def _warn(turn: Turn, subject: str, verb: str, by: Step) -> None:
    reason = turn.excerpt(reason_given(by), 240)
    turn.warn("ruled_out", f"This goes back to {subject}, which thought {by.number} {verb}: {reason}")
