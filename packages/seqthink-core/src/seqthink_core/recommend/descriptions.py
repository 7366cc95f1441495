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
    """An index of the words in a list of tools."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        documents = [_term_counts(entry) for entry in entries]
        holder_counts: Counter[str] = Counter()
        for document in documents:
            holder_counts.update(document.keys())
        total_length = sum(document.total() for document in documents)
        usual_length = total_length / len(documents) if total_length else 1
        tool_count = max(len(documents), LEAST_TOOLS)

        self._scores: dict[str, dict[int, float]] = defaultdict(dict)
        """For each term, its score in each tool that has it, by the tool's index."""
        for index, document in enumerate(documents):
            relative_length = document.total() / usual_length
            for term, count in document.items():
                term_rarity = rarity(tool_count, holder_counts[term])
                self._scores[term][index] = _SCALE * term_rarity * _BM25.weight(count, relative_length)

    def matches(self, reading: Reading) -> Iterator[tuple[str, dict[int, float]]]:
        """Each term of the thought that some tool has, with its score by tool index."""
        weights = {term: weight * _EARLIER_WEIGHT for term, weight in _terms(reading.earlier_words)}
        weights.update(_terms(reading.closing_words))
        for term, weight in weights.items():
            if term in self._scores:
                yield term, {index: weight * score for index, score in self._scores[term].items()}

    def shared_words(self, index: int, thought_words: Iterable[str]) -> list[str]:
        """The words of a thought that the tool at `index` has too, in order and once each."""
        shared = []
        for word in dict.fromkeys(thought_words):
            if any(index in self._scores.get(term, ()) for term, _ in _terms_of(word)):
                shared.append(word)
        return shared


def _term_counts(entry: Entry) -> Counter[str]:
    text = f"{entry.name} {entry.name} {entry.description[:_READ_CHARACTERS]}"  # The name counts double.
    return Counter(term for term, _ in _terms(words(split_names(text))))


def _terms(text_words: Iterable[str]) -> Iterable[tuple[str, float]]:
    return chain.from_iterable(map(_terms_of, text_words))


@functools.lru_cache(maxsize=20_000)
def _terms_of(word: str) -> tuple[tuple[str, float], ...]:
    """A word's terms, each with its weight: the stem, and the stem's first letters.

    Those join what a stemmer leaves apart, such as `crypto` and `cryptocurrency`.
    """
    if word in _EMPTY_WORDS:
        return ()
    root = stem(word)
    if len(root) < _PREFIX:
        return ((root, 1),)
    return ((root, 1), (root[:_PREFIX] + "-", _PREFIX_WEIGHT))
