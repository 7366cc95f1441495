"""Finds the parts of a document that best match a query, by BM25."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from seqthink_common.ranking.bm25 import Bm25, rarity
from seqthink_common.ranking.words import WORD
from seqthink_web.documents.document import Document, Heading
from seqthink_web.documents.markdown import plain_links
from seqthink_web.documents.sections import pieces_of, sections_of
from seqthink_web.documents.terms import query_terms, terms_of, terms_of_word

MOST_PASSAGES = 5

_USUAL_LENGTH = 2_500
_SHARE_OF_BEST_SCORE = 0.55
_TITLE_BONUS = 0.7
_BM25 = Bm25(saturation=1.2, length_effect=0.5)


@dataclass(frozen=True)
class Passage:
    """A section, or a piece of a long one."""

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

    def overlaps(self, other: "Passage") -> bool:
        return self.start < other.end and other.start < self.end


class _Scored(NamedTuple):
    score: float
    passage: Passage


class _Counted(NamedTuple):
    occurrences: Counter[str]
    """Of each term of the query."""
    words: int


def best_passages(document: Document, query: str) -> list[Passage]:
    """The passages that match nearly as well as the best, best first. Empty when no word of the query is there."""
    passages = list(_passages(document))
    wanted = query_terms(query, document.text)
    scored = _by_terms(document, passages, wanted) if wanted else _by_signs(document, passages, query)
    ranked = sorted(scored, key=lambda found: found.score, reverse=True)
    best: list[Passage] = []
    for score, passage in ranked:
        if len(best) == MOST_PASSAGES or score < _SHARE_OF_BEST_SCORE * ranked[0].score:
            break
        if not any(map(passage.overlaps, best)):
            best.append(passage)
    return best


def _passages(document: Document) -> Iterator[Passage]:
    text = document.text
    sections = sections_of(document)
    for section, following in zip(sections, [*sections[1:], sections[-1]], strict=True):
        end = section.end
        if section.heading and not section.has_body(text):  # A heading alone answers nothing.
            end = following.end
        for piece in pieces_of(text, section.start, end, _USUAL_LENGTH):
            passage = Passage(piece.start, piece.end, section.around_body, "", piece.opening, piece.closing)
            if piece.start == section.start:
                passage = replace(passage, under=section.under, title=section.title)
            yield passage


def _by_terms(document: Document, passages: list[Passage], wanted: set[str]) -> Iterator[_Scored]:
    counted = [_count(document, passage, wanted) for passage in passages]
    passages_with = Counter(term for count in counted for term in count.occurrences)
    rarities = {term: rarity(len(passages), number) for term, number in passages_with.items()}
    mean_words = sum(count.words for count in counted) / len(counted) or 1
    for passage, count in zip(passages, counted, strict=True):
        score = 0.0
        for term, occurrences in count.occurrences.items():
            score += rarities[term] * _BM25.weight(occurrences, count.words / mean_words)
        # "read_text" should find the entry for Path.read_text before a section that mentions it often.
        for term in wanted & terms_of(passage.title):
            score += _TITLE_BONUS * rarities.get(term, 0)
        if score:
            yield _Scored(score, replace(passage, matched={term: rarities[term] for term in count.occurrences}))


def _by_signs(document: Document, passages: list[Passage], query: str) -> Iterator[_Scored]:
    """Look for a query without words, such as an operator, as it is."""
    for passage in passages:
        occurrences = document.text.count(query, passage.start, passage.end)
        if occurrences:
            yield _Scored(occurrences, replace(passage, matched={query: 1}))


def _count(document: Document, passage: Passage, wanted: set[str]) -> _Counted:
    words = Counter(WORD.findall(plain_links(document.text[passage.start : passage.end])))
    occurrences: Counter[str] = Counter()
    for word, times in words.items():
        for term in wanted & terms_of_word(word):
            occurrences[term] += times
    if occurrences:  # A heading further up narrows a match down, but does not make one.
        subheadings = " ".join(heading.title for heading in passage.under[1:])
        occurrences.update(wanted & terms_of(subheadings))
    return _Counted(occurrences, words.total())
