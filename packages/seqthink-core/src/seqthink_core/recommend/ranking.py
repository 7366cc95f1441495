"""Turns cues, descriptions and fitted word weights into a probability for each tool, and for none of them."""

import functools
import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from seqthink_core.recommend.catalog import Entry
from seqthink_core.recommend.cues import Cues
from seqthink_core.recommend.descriptions import LEAST_TOOLS, Descriptions
from seqthink_core.recommend.features import Reading

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
NO_TOOL = "none"

_LEAST_SHARE = 0.2
_CUE_WEIGHT = 1.6
# A tool of a known kind has better signs than its description. Any other has nothing else.
_KNOWN_DESCRIPTION_WEIGHT = 0.05
_DESCRIPTION_WEIGHT = 0.65


@dataclass(frozen=True)
class Weights:
    kinds: Mapping[str, Mapping[str, float]]
    """For each feature of a thought, what it adds to each kind of tool."""
    vague: Mapping[str, float]
    """The terms that requests and descriptions often share by chance, each with how much of a match is left."""


@functools.cache
def fitted_weights() -> Weights:
    fitted = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return Weights(fitted["kinds"], fitted["vague"])


class Candidate(NamedTuple):
    tool_index: int
    probability: float


class Ranking:
    """Ranks one list of tools for any thought."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.descriptions = Descriptions(entries)
        self._cues = Cues(entries)

    def catalog_scores(self, reading: Reading, vague: Mapping[str, float]) -> dict[int, float]:
        """Log-odds by tool index, from the catalogue alone. A tool of no kind is there only if something matched."""
        scores = defaultdict(float, {index: 0.0 for index, entry in enumerate(self.entries) if entry.kind})
        for term, matches in self.descriptions.matches(reading):
            for index, score in matches.items():
                weight = _KNOWN_DESCRIPTION_WEIGHT if self.entries[index].kind else _DESCRIPTION_WEIGHT
                scores[index] += score * weight * vague.get(term, 1)
        for index, strength in self._cues.strengths(reading).items():
            scores[index] += strength * _CUE_WEIGHT
        return scores

    def probabilities(self, reading: Reading, weights: Weights) -> list[Candidate]:
        """The tools that might serve, the likeliest first. Empty when it is likelier that no tool is wanted."""
        by_kind = _scores_by_kind(reading, weights)
        scores = self.catalog_scores(reading, weights.vague)
        for index in scores:
            scores[index] += by_kind[self.entries[index].kind]
        if any(entry.kind for entry in self.entries):
            no_tool = by_kind[NO_TOOL]
        else:
            no_tool = math.log(max(len(self.entries) - len(scores), LEAST_TOOLS))

        # A softmax. Taking the top score away first keeps the powers from overflowing.
        every_score = [*scores.values(), no_tool]
        top = max(every_score)
        total = sum(math.exp(score - top) for score in every_score)
        best_first = sorted(scores, key=lambda index: -scores[index])
        candidates = [Candidate(index, math.exp(scores[index] - top) / total) for index in best_first]

        for index, probability in candidates:
            # The fit knows nothing of other tools' subjects, so only a tool of a known kind has to beat its "none".
            if not self.entries[index].kind:
                return candidates
            if scores[index] > no_tool and probability >= _LEAST_SHARE:
                return candidates
        return []


def _scores_by_kind(reading: Reading, weights: Weights) -> dict[str, float]:
    scores: dict[str, float] = defaultdict(float)
    for feature in reading.features():
        for kind, weight in weights.kinds.get(feature, {}).items():
            scores[kind] += weight
    return scores
