"""Splits text into sentences, words and stems."""

import functools
import re
from collections.abc import Iterable

from seqthink_common.text import UNSPACED_LETTERS

UNSPACED_SCRIPT = re.compile(f"[{UNSPACED_LETTERS}]")

_WORD = re.compile(rf"[{UNSPACED_LETTERS}]|[^\W_{UNSPACED_LETTERS}]{{1,40}}")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without|neither)\b|n['’]t\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")

STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could d did do does for from had has have he her
    here his how i if in into is it its just let ll m may me might my of on or our re s she should so some such t than
    that the their them then there these they this those to us ve was we were what when where which while who why will
    with would you your""".split()  # noqa: SIM905
)


def sentences(text: str) -> list[str]:
    return [sentence for piece in _SENTENCE_BREAK.split(text) if (sentence := piece.strip())]


def words(text: str) -> list[str]:
    """In lower case. A letter of an unspaced script counts as a word."""
    return _WORD.findall(text.casefold())


def split_names(text: str) -> str:
    """`WebSearch` as `Web Search`."""
    return _CAMEL_HUMP.sub(" ", text)


@functools.lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    import snowballstemmer  # type: ignore[import-untyped]

    return str(snowballstemmer.stemmer("english").stemWord(word))  # A stemmer cannot be shared between threads.


def content_stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in STOP_WORDS}


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def numbers_in(text: str) -> tuple[str, ...]:
    return tuple(_NUMBER.findall(text))


def number_ranges(numbers: Iterable[int], most: int = 12) -> str:
    """`1-3, 7`, with the middle left out when there are more than `most` ranges."""
    spans: list[list[int]] = []
    for number in sorted(set(numbers)):
        if spans and spans[-1][1] == number - 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    texts = [str(first) if first == last else f"{first}-{last}" for first, last in spans]
    return ", ".join(texts if len(texts) <= most else [*texts[: most - 1], "…", texts[-1]])
