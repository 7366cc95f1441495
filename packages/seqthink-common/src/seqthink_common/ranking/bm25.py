"""BM25. A text's score is the sum, over the query's terms, of `rarity` times `weight`."""

import math
from dataclasses import dataclass


def rarity(texts: int, texts_with_term: int) -> float:
    """The inverse document frequency, in the form that is never negative."""
    return math.log(1 + (texts - texts_with_term + 0.5) / (texts_with_term + 0.5))


@dataclass(frozen=True)
class Bm25:
    saturation: float
    """Known as k1: the higher it is, the more a repeated term adds."""
    length_effect: float
    """Known as b: from 0, where length does not matter, to 1, where a count is divided by the length."""

    def weight(self, count: float, relative_length: float) -> float:
        """Between 0 and 1, for a term that occurs `count` times in a text of this length relative to the mean."""
        damping = self.saturation * (1 - self.length_effect + self.length_effect * relative_length)
        return count / (count + damping)
