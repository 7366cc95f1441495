"""Turns cues, descriptions and fitted word weights into a probability for each tool, and for none of them."""

import functools
import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from seqthink_core.recommend.catalog import Entry
from seqthink_core.recommend.cues import Cues
from seqthink_core.recommend.descriptions import Descriptions
from seqthink_core.recommend.features import Reading

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
NO_TOOL = "none"
Weights = Mapping[str, Mapping[str, float]]
"""For each feature of a thought, what it adds to each kind of tool."""

_CUE_WEIGHT = 1.6
# A tool of a known kind has better signs than its description. Any other has nothing else.
_KNOWN_DESCRIPTION_WEIGHT = 0.05
_DESCRIPTION_WEIGHT = 0.42


@functools.cache
def fitted_weights() -> Weights:
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["weights"])


class Ranking:
    """A list of tools, prepared."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.descriptions = Descriptions(entries)
        self._cues = Cues(entries)

    def unfitted_scores(self, reading: Reading) -> dict[int, float]:
        """Log-odds by tool index, from the catalogue alone. A tool of no kind is there only if something matched."""
        scores = defaultdict(float, {index: 0.0 for index, entry in enumerate(self.entries) if entry.kind})
        for index, score in self.descriptions.scores(reading.closing_words, reading.earlier_words).items():
            scores[index] += score * (_KNOWN_DESCRIPTION_WEIGHT if self.entries[index].kind else _DESCRIPTION_WEIGHT)
        for index, strength in self._cues.strengths(reading).items():
            scores[index] += strength * _CUE_WEIGHT
        return scores

    def probabilities(self, reading: Reading, weights: Weights) -> list[tuple[int, float]]:
        """Tool indexes, the likeliest first. Empty when it is likelier that no tool is wanted."""
        by_kind: dict[str, float] = defaultdict(float)
        for feature in reading.features():
            for kind, weight in weights.get(feature, {}).items():
                by_kind[kind] += weight
        scores = {
            index: score + by_kind[self.entries[index].kind] for index, score in self.unfitted_scores(reading).items()
        }
        # The fit knows nothing of other tools' subjects, so only a known tool has to beat its idea of "none".
        fitting = [index for index, score in scores.items() if not self.entries[index].kind or score > by_kind[NO_TOOL]]
        if not fitting:
            return []
        knows_kinds = any(entry.kind for entry in self.entries)
        rest = by_kind[NO_TOOL] if knows_kinds else math.log(len(self.entries) - len(scores) + 1)
        top = max(*scores.values(), rest)
        total = sum(math.exp(score - top) for score in (*scores.values(), rest))
        ranked = sorted(scores, key=lambda index: -scores[index])
        return [(index, math.exp(scores[index] - top) / total) for index in ranked]
