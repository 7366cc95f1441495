"""Finds the parts of a document that best match a query, by BM25."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from seqthink_common.ranking.bm25 import Bm25, rarity
from seqthink_web.documents.document import Document, Heading
from seqthink_web.documents.outline import CodeBlock, code_blocks, place_to_cut, plain_links
from seqthink_web.documents.terms import WORD, query_terms, terms_of, terms_of_word

MOST_PASSAGES = 5

_USUAL_LENGTH = 2_500
_LONGEST_UNCUT = 3_750
_LONGEST = 8_000
_LONGEST_EXAMPLE = 16_000
_SHARE_OF_BEST_SCORE = 0.55
_TITLE_BONUS = 0.7
_BM25 = Bm25(saturation=1.2, length_effect=0.5)


@dataclass(frozen=True)
class Passage:
    start: int
    end: int
    under: tuple[Heading, ...]
    """The headings above it, outermost first."""
    title: str = ""
    """Its own first line, when that is a heading or names an entry."""
    opening: str = ""
    """The fence of the code block that it starts inside, if it does."""
    closing: str = ""
    """The fence of the code block that it ends inside."""
    matched: Mapping[str, float] = field(default_factory=dict)
    """The terms of the query that it has, each with its rarity in the document."""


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


def _scored(document: Document, query: str) -> Iterator[tuple[float, Passage]]:
    wanted = query_terms(query, document.text)
    passages = list(_passages(document))
    counted = [_count(document, passage, wanted) for passage in passages]
    spread = Counter(term for counts, _ in counted for term in counts)
    rarities = {term: rarity(len(passages), seen) for term, seen in spread.items()}
    mean_length = sum(length for _, length in counted) / max(len(counted), 1) or 1
    for passage, (counts, length) in zip(passages, counted, strict=True):
        score = sum(rarities[term] * _BM25.weight(count, length / mean_length) for term, count in counts.items())
        # "read_text" should find the entry for Path.read_text before a section that mentions it often.
        score += _TITLE_BONUS * sum(rarities.get(term, 0) for term in wanted.intersection(terms_of(passage.title)))
        if not wanted:  # An operator has no words, and is looked for as it is.
            score = document.text.count(query, passage.start, passage.end)
        if score:
            yield score, replace(passage, matched={term: rarities[term] for term in counts} or {query: 1})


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
        code = code_blocks(text, start, end) if end - start > _LONGEST_UNCUT else []
        for first, last in _pieces(text, start, end, code):
            place = (under, title) if first == start else (inside, "")
            yield Passage(first, last, *place, _fence_around(first, code), _fence_around(last, code))
        under = inside


def _fence_around(offset: int, code: list[CodeBlock]) -> str:
    """Empty outside the blocks."""
    following = bisect_left(code, (offset,))
    return code[following - 1].fence if following and offset < code[following - 1].end else ""


def _pieces(text: str, start: int, end: int, code: list[CodeBlock]) -> Iterator[tuple[int, int]]:
    """A long section is cut at blank lines, but not inside an example or between it and the sentence before it."""
    cuts, offset, after_blank = [start], start, False
    for line in text[start:end].split("\n") if end - start > _LONGEST_UNCUT else ():
        is_gap = after_blank and line and not line.startswith(("```", " "))
        is_due = offset - cuts[-1] >= (_USUAL_LENGTH if is_gap else _LONGEST / 2)
        if is_due and offset < end and not _fence_around(offset, code):
            cuts.append(offset)
        offset, after_blank = offset + len(line) + 1, not line
    for first, last in zip(cuts, [*cuts[1:], end], strict=True):
        # What is still too long is one line, as of JSON, or one code block, as a whole RFC or source file is.
        is_example = last - first <= _LONGEST_EXAMPLE and "```" in text[first:last]
        while last - first > _LONGEST and not is_example:
            cut = place_to_cut(text, first + _USUAL_LENGTH, first + _LONGEST // 2)
            yield first, cut
            first = cut
        if first < last:
            yield first, last


def _count(document: Document, passage: Passage, wanted: set[str]) -> tuple[dict[str, float], int]:
    """How often each wanted term occurs, and the number of words."""
    words = Counter(WORD.findall(plain_links(document.text[passage.start : passage.end])))
    counts: dict[str, float] = {}
    for word, occurrences in words.items():
        for term in wanted.intersection(terms_of_word(word)):
            counts[term] = counts.get(term, 0) + occurrences
    if counts:  # A heading further up narrows a match down, but does not make one.
        for term in wanted.intersection(terms_of(" ".join(heading.title for heading in passage.under[1:]))):
            counts[term] = counts.get(term, 0) + 1
    return counts, words.total()
