"""Reads the sentences, negations and numbers of a thought, and writes lists of thought numbers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without|neither)\b|n['’]t\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass
class _Range:
    first: int
    last: int

    def __str__(self) -> str:
        if self.first == self.last:
            return str(self.first)
        return f"{self.first}-{self.last}"


def sentences(text: str) -> list[str]:
    """The sentences of `text`. A line break ends one too.

    >>> sentences("It uses v1.2. Is that old?")
    ['It uses v1.2.', 'Is that old?']
    """
    pieces = map(str.strip, _SENTENCE_BREAK.split(text))
    return [piece for piece in pieces if piece]


def is_negated(text: str) -> bool:
    """Whether `text` holds an English word of denial, such as "never" or "isn't"."""
    return bool(_NEGATION.search(text))


def numbers_in(text: str) -> tuple[str, ...]:
    """The numbers in `text`, as they are written."""
    return tuple(_NUMBER.findall(text))


def number_ranges(numbers: Iterable[int], most: int = 12) -> str:
    """A short list of `numbers`. The middle is left out when there are more than `most` ranges.

    >>> number_ranges([7, 1, 2, 3])
    '1-3, 7'
    """
    ranges: list[_Range] = []
    for number in sorted(set(numbers)):
        if ranges and ranges[-1].last == number - 1:
            ranges[-1].last = number
        else:
            ranges.append(_Range(number, number))
    texts = [str(span) for span in ranges]
    if len(texts) > most:
        texts = [*texts[: most - 1], "…", texts[-1]]
    return ", ".join(texts)
