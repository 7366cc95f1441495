"""Picks the part of a section that shows why it was found."""

from collections.abc import Sequence

from seqthink_common.ranking.words import WORD
from seqthink_web.documents.terms import terms_of, terms_of_word

LENGTH = 240

_LONGEST_LEAD = 60
_LONGEST_WORD = 30
_ROOM_FOR_A_MATCH = 10
_MOST_PLACES_TRIED = 100


def snippet(text: str, words: Sequence[str]) -> str:
    """The stretch of `text` that has the most of the query's words, and of equal ones the first."""
    wanted = terms_of(" ".join(words))
    terms_at = {}
    for word in WORD.finditer(text):
        terms = wanted & terms_of_word(word[0])
        if terms:
            terms_at[word.start()] = terms

    def count_terms(start: int) -> int:
        shown = [terms for place, terms in terms_at.items() if start <= place < start + LENGTH - _ROOM_FOR_A_MATCH]
        return len(set().union(*shown))

    openings = [_opening(text, place) for place in list(terms_at)[:_MOST_PLACES_TRIED]]
    start = max([0, *openings], key=count_terms)
    before = "…" if start else ""
    end = start + LENGTH
    if end >= len(text):
        return before + text[start:].strip()
    end = max(text.rfind(" ", start, end), end - _LONGEST_WORD)
    return f"{before}{text[start:end].strip()}…"


def _opening(text: str, place: int) -> int:
    """Where a snippet for the word at `place` starts: with its sentence if that is near, else a few words earlier."""
    earliest = max(place - _LONGEST_LEAD, 0)
    full_stop = text.rfind(". ", earliest, place)
    if full_stop >= 0:
        return full_stop + len(". ")
    if earliest == 0:
        return 0
    space = text.find(" ", earliest, place)
    return space + 1 if space >= 0 else place
