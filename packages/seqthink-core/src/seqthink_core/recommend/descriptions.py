"""Scores tools by how well their names and descriptions match a thought's words (BM25)."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from seqthink_common.ranking.bm25 import Bm25, rarity
from seqthink_common.ranking.words import STOP_WORDS, split_names, stem, words
from seqthink_core.recommend.catalog import Entry
from seqthink_core.recommend.features import Reading

_BM25 = Bm25(saturation=2, length_effect=0.4)
_SCALE = 3
"""Gives one mention in a description of usual length a weight of 1, as the fitted ranking expects."""
_EARLIER_WEIGHT = 0.85
_PREFIX = 4
_PREFIX_WEIGHT = 0.4
_READ_CHARACTERS = 2_000
# In a short list every word is rare, so rarity is judged as if the list were at least this long.
LEAST_TOOLS = 40
_EMPTY_WORDS = STOP_WORDS | set(
    """able all allow allows assist best provide provides get give good help helps information know like looking make
    mcp more most need new not one other please possible really specific tell tool tools up use used using very want
    way""".split()  # noqa: SIM905
)


class Descriptions:
    def __init__(self, entries: Sequence[Entry]) -> None:
        texts = [f"{entry.name} {entry.name} {entry.description[:_READ_CHARACTERS]}" for entry in entries]
        documents = [Counter(term for term, _ in _terms(words(split_names(text)))) for text in texts]
        usual_length = sum(document.total() for document in documents) / (len(documents) or 1) or 1
        holders = Counter(term for document in documents for term in document)
        size = max(len(documents), LEAST_TOOLS)
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for index, document in enumerate(documents):
            relative_length = document.total() / usual_length
            for term, count in document.items():
                score = _SCALE * rarity(size, holders[term]) * _BM25.weight(count, relative_length)
                self._postings[term].append((index, score))

    def matches(self, reading: Reading) -> Iterator[tuple[str, dict[int, float]]]:
        """Each term of the thought that some tool has, with its score by tool index."""
        weights = {term: weight * _EARLIER_WEIGHT for term, weight in _terms(reading.earlier_words)}
        for term, weight in (weights | dict(_terms(reading.closing_words))).items():
            if postings := self._postings.get(term):
                yield term, {index: weight * score for index, score in postings}

    def shared_words(self, index: int, thought_words: Iterable[str]) -> list[str]:
        return [
            word
            for word in dict.fromkeys(thought_words)
            if any(holder == index for term, _ in _terms([word]) for holder, _ in self._postings.get(term, ()))
        ]


def _terms(text_words: Iterable[str]) -> Iterable[tuple[str, float]]:
    return chain.from_iterable(map(_terms_of, text_words))


@functools.lru_cache(maxsize=20_000)
def _terms_of(word: str) -> tuple[tuple[str, float], ...]:
    """The stem, and its first letters, which join what a stemmer leaves apart: `crypto` and `cryptocurrency`."""
    if word in _EMPTY_WORDS:
        return ()
    root = stem(word)
    return ((root, 1), (root[:_PREFIX] + "-", _PREFIX_WEIGHT)) if len(root) >= _PREFIX else ((root, 1),)
