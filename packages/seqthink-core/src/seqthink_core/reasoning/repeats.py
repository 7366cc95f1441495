"""Notices a thought that says again what a recent one said."""

import functools
from dataclasses import dataclass, replace

from seqthink_common.errors import ToolError
from seqthink_common.ranking.words import STOP_WORDS, stem, words
from seqthink_common.text import fold_space
from seqthink_core.reasoning.turn import Turn
from seqthink_core.words import numbers_in

REFUSED_STREAK = 10
_WINDOW = 5
# Shares of word stems in common. Returning to an older point is often on purpose, so it must be closer.
_LIKE_THE_LAST = 0.52
_LIKE_AN_OLDER = 0.82
_COMPARED_CHARACTERS = 4_000
_NUMBER_WORDS = frozenset(
    """zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset(("not", "no", "never", "cannot", "isn", "doesn", "don", "aren", "wasn", "didn"))


@dataclass(frozen=True)
class _Gist:
    """What two thoughts are compared by."""

    folded: str
    stems: frozenset[str]
    numbers: tuple[str, ...]


def check_repeats(turn: Turn) -> int:
    """Warn about a repeat, and return how many steps in a row now have this text. Raises ToolError on the tenth."""
    step = turn.step
    gist = _gist_of(step.text)
    streak = 1
    for distance, (number, branch, text) in enumerate(turn.rows.steps.latest_texts(_WINDOW)):
        earlier = _gist_of(text)
        is_same = earlier.folded == gist.folded
        if is_same and distance == 0:
            streak = turn.rows.session.streak + 1
        # A revision resembles what it revises, and so do rival branches each other.
        is_alike_by_design = step.revises is not None or branch != step.branch
        threshold = _LIKE_AN_OLDER if distance else _LIKE_THE_LAST
        is_alike = not is_alike_by_design and _likeness(gist, earlier) >= threshold
        if is_same or is_alike:
            turn.warn("repeat", f"This nearly repeats thought {number}. Add something new, or change course.")
            break
    if streak >= REFUSED_STREAK:
        raise ToolError(
            f"This is the same thought {REFUSED_STREAK} times in a row, so it was not stored. Change course: "
            "gather evidence with another tool, try another approach, or stop and say what is blocking you."
        )
    return streak


def _likeness(first: _Gist, second: _Gist) -> float:
    """How alike two thoughts are, from 0 to 1."""
    if first.numbers and second.numbers and first.numbers != second.numbers:  # As the steps of a calculation do.
        return 0
    if first.stems == second.stems:
        return float(bool(first.stems))
    differing = first.stems ^ second.stems
    if differing <= _NEGATIONS:  # The opposite is news.
        return 0
    # The extra one keeps two short thoughts from being alike by chance.
    return len(first.stems & second.stems) / (len(first.stems | second.stems) + 1)


def _gist_of(text: str) -> _Gist:
    """The gist of a thought. A long one is judged by its two ends."""
    if len(text) <= _COMPARED_CHARACTERS:
        return _short_gist(text)
    half = _COMPARED_CHARACTERS // 2
    return replace(_short_gist(f"{text[:half]} {text[-half:]}"), folded=fold_space(text))


@functools.lru_cache(maxsize=256)
def _short_gist(text: str) -> _Gist:
    telling = [word for word in words(text) if word not in STOP_WORDS]
    numbers = (*numbers_in(text), *(word for word in telling if word in _NUMBER_WORDS))
    return _Gist(fold_space(text), frozenset(map(stem, telling)), numbers)
