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
    folded: str
    stems: frozenset[str]
    numbers: tuple[str, ...]


def check_repeats(turn: Turn) -> int:
    """Warns about a repeat, and returns how many steps in a row now have this text. Raises ToolError on the tenth."""
    step = turn.step
    gist = _gist_of(step.text)
    recent = [(number, branch, _gist_of(text)) for number, branch, text in turn.rows.steps.latest_texts(_WINDOW)]
    streak = turn.rows.session.streak + 1 if recent and recent[0][2].folded == gist.folded else 1
    if streak >= REFUSED_STREAK:
        raise ToolError(
            f"This is the same thought {REFUSED_STREAK} times in a row, so it was not stored. Change course: "
            "gather evidence with another tool, try another approach, or stop and say what is blocking you."
        )
    for distance, (number, branch, earlier) in enumerate(recent):
        # A revision resembles what it revises, and so do rival branches each other.
        by_design = step.revises is not None or branch != step.branch
        least = _LIKE_AN_OLDER if distance else _LIKE_THE_LAST
        if earlier.folded == gist.folded or (not by_design and _likeness(gist, earlier) >= least):
            turn.warn("repeat", f"This nearly repeats thought {number}. Add something new, or change course.")
            break
    return streak


def _likeness(one: _Gist, two: _Gist) -> float:
    """From 0 to 1. Texts that differ in their numbers, as the steps of a calculation do, have none."""
    if one.numbers and two.numbers and one.numbers != two.numbers:
        return 0
    if one.stems != two.stems and one.stems ^ two.stems <= _NEGATIONS:  # The opposite is news.
        return 0
    if one.stems == two.stems:
        return float(bool(one.stems))
    shared = len(one.stems & two.stems)
    # The extra one keeps two short thoughts from being alike by chance.
    return shared / (len(one.stems) + len(two.stems) - shared + 1)


def _gist_of(text: str) -> _Gist:
    """A long text is judged by its two ends."""
    if len(text) <= _COMPARED_CHARACTERS:
        return _short_gist(text)
    half = _COMPARED_CHARACTERS // 2
    return replace(_short_gist(f"{text[:half]} {text[-half:]}"), folded=fold_space(text))


@functools.lru_cache(maxsize=256)
def _short_gist(text: str) -> _Gist:
    telling = [word for word in words(text) if word not in STOP_WORDS]
    numbers = (*numbers_in(text), *(word for word in telling if word in _NUMBER_WORDS))
    return _Gist(fold_space(text), frozenset(map(stem, telling)), numbers)
