"""Scores tools by how well their names and descriptions match a thought's words (BM25)."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from seqthink_core.recommend.catalog import Entry
from seqthink_core.words import STOP_WORDS, split_names, stem, words

_SATURATION = 1.2
_LENGTH_EFFECT = 0.5
_EARLIER_WEIGHT = 0.75
_PREFIX = 4
_PREFIX_WEIGHT = 0.5
_READ_CHARACTERS = 2_000
# In a short list every word is rare, so rarity is judged as if the list were at least this long.
_LEAST_TOOLS = 40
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
        size = max(len(documents), _LEAST_TOOLS)
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for index, document in enumerate(documents):
            damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * document.total() / usual_length)
            for term, count in document.items():
                rarity = math.log(1 + (size - holders[term] + 0.5) / (holders[term] + 0.5))
                self._postings[term].append((index, rarity * count * (_SATURATION + 1) / (count + damping)))

    def scores(self, closing: Iterable[str], earlier: Iterable[str]) -> dict[int, float]:
        """By the index of each tool that shares a word."""
        weights = {term: weight * _EARLIER_WEIGHT for term, weight in _terms(earlier)} | dict(_terms(closing))
        scores: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            for index, score in self._postings.get(term, ()):
                scores[index] += weight * score
        return scores

    def shared_words(self, index: int, thought_words: Iterable[str]) -> list[str]:
        return [
            word
            for word in dict.fromkeys(thought_words)
            if any(holder == index for term, _ in _terms([word]) for holder, _ in self._postings.get(term, ()))
        ]


def _terms(text_words: Iterable[str]) -> Iterable[tuple[str, float]]:
    """Each stem, and its first letters, which join what a stemmer leaves apart: `crypto` and `cryptocurrency`."""
    for word in text_words:
        if word not in _EMPTY_WORDS:
            yield (root := stem(word)), 1
            if len(root) >= _PREFIX:
                yield root[:_PREFIX] + "-", _PREFIX_WEIGHT
