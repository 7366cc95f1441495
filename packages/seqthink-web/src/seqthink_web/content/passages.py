"""Finds the parts of a document that best match a query, by BM25."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from seqthink_common.ranking.bm25 import Bm25, rarity
from seqthink_common.text import UNSPACED_LETTERS
from seqthink_web.content.document import Document, Heading
from seqthink_web.content.outline import lines_outside_code, open_fence, plain_links

MOST_PASSAGES = 5

_USUAL_LENGTH = 2_500
_LONGEST = 8_000
_LONGEST_EXAMPLE = 16_000
_SHARE_OF_BEST_SCORE = 0.55
_TITLE_BONUS = 0.7
_BM25 = Bm25(saturation=1.2, length_effect=0.5)
_WORD = re.compile(rf"[{UNSPACED_LETTERS}]+|[^\W{UNSPACED_LETTERS}]+")
_IS_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}]")
_WORD_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_FILLER = re.compile(
    "an?|and|are|can|do|does|for|from|how|i|in|is|it|my|of|on|or|should|the|this|to|what|when|where|which|why|with"
)


@dataclass(frozen=True)
class Passage:
    start: int
    end: int
    under: tuple[Heading, ...]
    """The headings above it, outermost first."""
    title: str = ""
    """Its own first line, when that is a heading or names an entry."""


def best_passages(document: Document, query: str) -> list[Passage]:
    """Best first; empty when no word of the query is in the document."""
    scored = sorted(_scored(document, query), key=lambda pair: -pair[0])
    best: list[Passage] = []
    for score, passage in scored:
        if len(best) == MOST_PASSAGES or score < _SHARE_OF_BEST_SCORE * scored[0][0]:
            break
        if all(passage.end <= other.start or other.end <= passage.start for other in best):
            best.append(passage)
    return best


def excerpt(document: Document, passages: list[Passage]) -> str:
    """The passages, each under those of its headings that the one before it does not share."""
    pieces: list[str] = []
    shown: tuple[Heading, ...] = ()
    for passage in passages:
        above = [heading for heading in passage.under if heading not in shown]
        if pieces and not above and not passage.title:
            pieces.append("…")
        pieces += [f"{'#' * heading.level} {heading.title}" for heading in above]
        pieces.append(_text_of(document, passage))
        shown = passage.under
    return "\n\n".join(pieces) + "\n"


def _text_of(document: Document, passage: Passage) -> str:
    """A part of a code block gets the fences that it lacks."""
    section = passage.under[-1].offset if passage.under else 0
    opening = open_fence(document.text[section : passage.start])
    text = f"{opening}\n{document.text[passage.start : passage.end]}".strip("\n")
    return f"{text}\n{open_fence(text)}".rstrip("\n")


def _scored(document: Document, query: str) -> Iterator[tuple[float, Passage]]:
    words = _WORD.findall(query)
    wanted = set(_terms(" ".join([word for word in words if not _FILLER.fullmatch(word.lower())] or words)))
    passages = list(_passages(document))
    counted = [_count(document, passage, wanted) for passage in passages]
    spread = Counter(term for counts, _ in counted for term in counts)
    rarities = {term: rarity(len(passages), seen) for term, seen in spread.items()}
    mean_length = sum(length for _, length in counted) / max(len(counted), 1) or 1
    for passage, (counts, length) in zip(passages, counted, strict=True):
        score = sum(rarities[term] * _BM25.weight(count, length / mean_length) for term, count in counts.items())
        # "read_text" should find the entry for Path.read_text before a section that mentions it often.
        score += _TITLE_BONUS * sum(rarities.get(term, 0) for term in wanted.intersection(_terms(passage.title)))
        if not wanted:  # An operator has no words, and is looked for as it is.
            score = document.text.count(query, passage.start, passage.end)
        if score:
            yield score, passage


def _passages(document: Document) -> Iterator[Passage]:
    text = document.text
    headings = {heading.offset: heading for heading in document.headings}
    entries = set(document.entries)
    starts = [*sorted({0, *headings, *entries}), len(text)]
    under: tuple[Heading, ...] = ()
    for index, (start, end) in enumerate(pairwise(starts)):
        if heading := headings.get(start):
            under = tuple(outer for outer in under if outer.level < heading.level)
        first_line, _, body = text[start : min(end, start + 2000)].partition("\n")
        title = heading.title if heading else plain_links(first_line) if start in entries else ""
        if heading and not body.strip():  # A heading alone answers nothing, so it takes in what follows.
            end = starts[min(index + 2, len(starts) - 1)]
        inside = (*under, heading) if heading else under
        for first, last in _pieces(text, start, end):
            yield Passage(first, last, under, title) if first == start else Passage(first, last, inside)
        under = inside


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A long section is cut at blank lines, but not inside an example or between it and the sentence before it."""
    cuts, after_blank = [start], False
    for offset, line in lines_outside_code(text, start, end) if end - start > 1.5 * _USUAL_LENGTH else ():
        is_gap = after_blank and line and not line.startswith(("```", " "))
        if offset - cuts[-1] >= (_USUAL_LENGTH if is_gap else _LONGEST / 2) and offset < end:
            cuts.append(offset)
        after_blank = not line
    for first, last in zip(cuts, [*cuts[1:], end], strict=True):
        # What is still too long is one line, as of JSON, or one code block, as a whole RFC or source file is.
        is_example = last - first <= _LONGEST_EXAMPLE and "```" in text[first:last]
        while last - first > _LONGEST and not is_example:
            window = first + _USUAL_LENGTH, first + _LONGEST // 2
            gaps = (text.rfind(gap, *window) + 1 for gap in ("\n\n", "\n", " "))
            cut = next(filter(None, gaps), window[1])
            yield first, cut
            first = cut
        if first < last:
            yield first, last


def _count(document: Document, passage: Passage, wanted: set[str]) -> tuple[dict[str, float], int]:
    """How often each wanted term occurs, and the number of words."""
    words = Counter(_WORD.findall(plain_links(document.text[passage.start : passage.end])))
    counts: dict[str, float] = {}
    for word, occurrences in words.items():
        for term in wanted.intersection(_terms_of_word(word)):
            counts[term] = counts.get(term, 0) + occurrences
    if counts:  # A heading further up narrows a match down, but does not make one.
        for term in wanted.intersection(_terms(" ".join(heading.title for heading in passage.under[1:]))):
            counts[term] = counts.get(term, 0) + 1
    return counts, words.total()


def _terms(text: str) -> list[str]:
    return [term for word in _WORD.findall(text) for term in _terms_of_word(word)]


@lru_cache(maxsize=5_000)
def _terms_of_word(word: str) -> tuple[str, ...]:
    """`readFile` is also `read` and `file`. Scripts without spaces are matched by pairs of characters."""
    if _IS_UNSPACED.match(word):
        return tuple(word[index : index + 2] for index in range(max(len(word) - 1, 1)))
    parts = _WORD_PART.findall(word) if word.isascii() else []
    forms = {word.replace("_", "") or word, *parts}
    return tuple({_ENDING.sub("", form.casefold()) for form in forms})
