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
    return fold_space(text.casefold()).rstrip(".!;。 ")


def without_rivals(text: str) -> str:
    """`LRU instead of Redis` as `LRU`."""
    return _RIVAL.sub("", text)


def shortens(wanted: str, text: str) -> bool:
    return bool(_ORDINAL.fullmatch(fold(wanted))) or set(words(wanted)) <= set(words(text))


def best_match(wanted: str, texts: Sequence[str], *, by_position: bool = False) -> int | None:
    """The index of the one text that `wanted` spells out, shortens or paraphrases.

    With `by_position`, `B` and `option 2` mean the second, unless a text carries that label itself.
    """
    folded = [fold(text) for text in texts]
    if fold(wanted) in folded:
        return folded.index(fold(wanted))
    if ordinal := _ORDINAL.fullmatch(fold(wanted)):
        label = re.compile(rf"(?:option ?{ordinal[1]}\b|\(?{ordinal[1]} ?[:.)–-])")
        if labelled := [index for index, text in enumerate(folded) if label.match(text)]:
            return labelled[0]
        index = int(ordinal[1]) - 1 if ordinal[1].isdigit() else ord(ordinal[1]) - ord("a")
        return index if by_position and 0 <= index < len(texts) else None
    return _by_wording(without_rivals(wanted), texts)


def _by_wording(wanted: str, texts: Sequence[str]) -> int | None:
    own, stems = content_stems(wanted), [content_stems(text) for text in texts]
    telling = [one.difference(*stems[:index], *stems[index + 1 :]) for index, one in enumerate(stems)]
    named = [index for index, distinctive in enumerate(telling) if distinctive & own]
    if len(named) != 1:
        return None
    text, its = texts[named[0]], stems[named[0]]
    is_enough = len(own & its) >= _ENOUGH_IN_COMMON * min(len(own), len(its))
    other_numbers = numbers_in(text) and not set(numbers_in(wanted)) <= set(numbers_in(text))
    other_sense = is_negated(wanted) != is_negated(text) and not (is_negated(text) and shortens(wanted, text))
    return named[0] if is_enough and not other_numbers and not other_sense else None
