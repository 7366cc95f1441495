"""Picks the part of a section that shows why it was found."""

from collections.abc import Sequence

from seqthink_web.documents.terms import WORD, terms_of, terms_of_word

LENGTH = 240
_LEAD = 60


def snippet(text: str, words: Sequence[str]) -> str:
    """The stretch with the most of the query's words; of equals, the first."""
    wanted = set(terms_of(" ".join(words)))
    matches = [(word.start(), found) for word in WORD.finditer(text) if (found := wanted & {*terms_of_word(word[0])})]

    def variety(start: int) -> int:
        return len({term for place, terms in matches if start <= place < start + LENGTH - 10 for term in terms})

    start = max([0, *(_opening(text, place) for place, _ in matches[:100])], key=variety)
    end = start + LENGTH
    if end < len(text):
        end = max(text.rfind(" ", start, end), end - 30)
    return ("…" if start else "") + text[start:end].strip() + ("…" if end < len(text) else "")


def _opening(text: str, place: int) -> int:
    """The start of the sentence, if that is near, else of a word a little earlier."""
    earliest = max(place - _LEAD, 0)
    if (stop := text.rfind(". ", earliest, place)) >= 0:
        return stop + 2
    return earliest and (text.find(" ", earliest, place) + 1 or place)
