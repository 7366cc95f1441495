"""Finds which option a caller's words mean. In doubt it finds none: a wrong match would rule out the real choice."""

import re
from collections.abc import Sequence

from seqthink_common.ranking.words import content_stems, words
from seqthink_common.text import fold_space
from seqthink_core.words import is_negated, numbers_in

_ORDINAL = re.compile(r"(?:option ?|#)?([a-z]|\d{1,2})")
_RIVAL = re.compile(r"\b(?:instead of|rather than|in place of)\b[^,;.]*|, not\b[^,;.]*", re.IGNORECASE)
_ENOUGH_IN_COMMON = 0.6


def fold(text: str) -> str:
    """`text` without its case, extra spaces and closing punctuation, for telling whether two texts are the same."""
    return fold_space(text.casefold()).rstrip(".!;。 ")


def without_rivals(text: str) -> str:
    """`text` without the alternatives that it sets aside.

    >>> without_rivals("LRU instead of Redis")
    'LRU '
    """
    return _RIVAL.sub("", text)


def shortens(wanted: str, text: str) -> bool:
    """Whether `wanted` only points at `text`, as "B" or a few of its words do, and adds nothing to it."""
    return bool(_ORDINAL.fullmatch(fold(wanted))) or set(words(wanted)) <= set(words(text))


def best_match(wanted: str, texts: Sequence[str], *, by_position: bool = False) -> int | None:
    """The index of the one text that `wanted` spells out, shortens or paraphrases.

    With `by_position`, `B` and `option 2` mean the second, unless a text carries that label itself.

    >>> best_match("the Redis cache", ["Add an index", "Cache in Redis"])
    1
    """
    folded = [fold(text) for text in texts]
    if fold(wanted) in folded:
        return folded.index(fold(wanted))
    ordinal = _ORDINAL.fullmatch(fold(wanted))
    if ordinal:
        return _by_ordinal(ordinal[1], folded, by_position)
    return _by_wording(without_rivals(wanted), texts)


def _by_ordinal(ordinal: str, folded_texts: Sequence[str], by_position: bool) -> int | None:
    """The index of the text that a letter or a number stands for."""
    label = re.compile(rf"option ?{ordinal}\b|\(?{ordinal} ?[:.)–-]")
    for index, text in enumerate(folded_texts):
        if label.match(text):
            return index
    position = int(ordinal) - 1 if ordinal.isdigit() else ord(ordinal) - ord("a")
    if by_position and 0 <= position < len(folded_texts):
        return position
    return None


def _by_wording(wanted: str, texts: Sequence[str]) -> int | None:
    """The index of the only text whose own, distinctive words `wanted` uses, if the two also agree."""
    wanted_stems = content_stems(wanted)
    stems_by_text = [content_stems(text) for text in texts]
    named = []
    for index, stems in enumerate(stems_by_text):
        distinctive = stems.difference(*stems_by_text[:index], *stems_by_text[index + 1 :])
        if distinctive & wanted_stems:
            named.append(index)
    if len(named) == 1 and _agrees(wanted, texts[named[0]]):
        return named[0]
    return None


def _agrees(wanted: str, text: str) -> bool:
    """Whether the two share most of their words, and differ neither in a number nor by a negation."""
    wanted_stems, stems = content_stems(wanted), content_stems(text)
    if len(wanted_stems & stems) < _ENOUGH_IN_COMMON * min(len(wanted_stems), len(stems)):
        return False
    numbers = set(numbers_in(text))
    if numbers and not numbers.issuperset(numbers_in(wanted)):
        return False
    if is_negated(text):
        return is_negated(wanted) or shortens(wanted, text)
    return not is_negated(wanted)
