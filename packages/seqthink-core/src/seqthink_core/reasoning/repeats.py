"""Notices a thought that says again what a recent one said."""

import functools
import re
from dataclasses import dataclass

from seqthink_common.errors import ToolError
from seqthink_common.text import fold_space
from seqthink_core.reasoning.turn import Turn
from seqthink_core.words import content_stems

REFUSED_STREAK = 10
_WINDOW = 5
# Shares of word stems in common. Returning to an older point is often on purpose, so it must be closer.
_LIKE_THE_LAST = 0.52
_LIKE_AN_OLDER = 0.82
_COMPARED_CHARACTERS = 4_000
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True)
class _Gist:
    stems: frozenset[str]
    numbers: tuple[str, ...]


def check_repeats(turn: Turn) -> int:
    """Warns about a repeat, and returns how many steps in a row now have this text. Raises ToolError on the tenth."""
    step = turn.step
    recent = turn.rows.steps.recent("NOT is_summary", limit=_WINDOW)[::-1]
    folded = fold_space(step.text)
    streak = turn.rows.session.streak + 1 if recent and fold_space(recent[0].text) == folded else 1
    if streak >= REFUSED_STREAK:
        raise ToolError(
            f"This is the same thought {REFUSED_STREAK} times in a row, so it was not stored. Change course: "
            "gather evidence with another tool, try another approach, or stop and say what is blocking you."
        )
    for distance, earlier in enumerate(recent):
        # A revision resembles what it revises, and so do rival branches each other.
        by_design = step.revises is not None or earlier.branch != step.branch
        least = _LIKE_AN_OLDER if distance else _LIKE_THE_LAST
        if fold_space(earlier.text) == folded or (not by_design and likeness(step.text, earlier.text) >= least):
            turn.warn("repeat", f"This nearly repeats thought {earlier.number}. Add something new, or change course.")
            break
    return streak


def likeness(text: str, other: str) -> float:
    """From 0 to 1. Texts that differ in their numbers, as the steps of a calculation do, have none."""
    one, two = _gist(_sample(text)), _gist(_sample(other))
    if one.numbers and two.numbers and one.numbers != two.numbers:
        return 0
    if one.stems == two.stems:
        return float(bool(one.stems))
    # The extra one keeps two short thoughts from being alike by chance.
    return len(one.stems & two.stems) / (len(one.stems | two.stems) + 1)


def _sample(text: str) -> str:
    half = _COMPARED_CHARACTERS // 2
    return text if len(text) <= _COMPARED_CHARACTERS else f"{text[:half]} {text[-half:]}"


@functools.lru_cache(maxsize=256)
def _gist(text: str) -> _Gist:
    return _Gist(frozenset(content_stems(text)), tuple(_NUMBER.findall(text)))
