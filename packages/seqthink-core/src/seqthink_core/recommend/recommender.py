"""Recommends tools for a thought, from those that the caller has."""

import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from cachetools import TTLCache

from seqthink_common.errors import SettingError
from seqthink_common.text import one_line
from seqthink_core.recommend.catalog import DEFAULT, Entry, catalog_files, load_catalogs, read_catalog
from seqthink_core.recommend.features import Reading, read_thought
from seqthink_core.recommend.ranking import Ranking, fitted_weights

CACHE_SECONDS = 600
_CACHED_RANKINGS = 16
_CACHED_RESULTS = 512
_MOST_RECOMMENDED = 3
_LEAST_CONFIDENCE = 0.005
_THINKING_TOOLS = ("sequentialthinking", "sequential_thinking", "sequentialthinking_tools")

log = logging.getLogger(__name__)


class Offer(NamedTuple):
    """A tool that the caller says it has."""

    name: str
    description: str


@dataclass(frozen=True)
class Recommendation:
    name: str
    confidence: float
    rationale: str
    alternatives: tuple[str, ...]
    outcome: str


class Recommender:
    """It serves one call at a time. Raises SettingError at once when a catalogue that was asked for is not valid."""

    def __init__(self, catalogs: Sequence[str], user_folder: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self.is_configured = bool(catalogs)
        self._user_folder = user_folder
        self._chosen = load_catalogs(catalogs, user_folder) if catalogs else []
        self._rankings: TTLCache[tuple[Offer, ...], Ranking] = TTLCache(_CACHED_RANKINGS, CACHE_SECONDS, clock)
        self._results: TTLCache[tuple[Ranking, bytes], list[Recommendation]] = TTLCache(
            _CACHED_RESULTS, CACHE_SECONDS, clock
        )

    def recommend(self, text: str, available: tuple[Offer, ...]) -> tuple[list[Recommendation], bool]:
        """Up to three tools, and whether they came from the cache."""
        if (ranking := self._rankings.get(available)) is None:
            ranking = self._rankings[available] = Ranking(self._entries(available))
        key = ranking, hashlib.sha256(text.encode()).digest()
        if (cached := self._results.get(key)) is not None:
            return cached, True
        recommendations = self._results[key] = _best(ranking, read_thought(text))
        return recommendations, False

    def _entries(self, available: Sequence[Offer]) -> list[Entry]:
        if not available:
            return self._chosen or load_catalogs(DEFAULT, self._user_folder)
        known: dict[str, Entry] = {}
        for path in catalog_files(self._user_folder).values():
            try:
                known |= {_bare(entry.name): entry for entry in read_catalog(path)}
            except SettingError as error:  # Nobody asked for this one, so it must not fail the call.
                log.warning("%s", error)
        known |= {_bare(entry.name): entry for entry in self._chosen}
        offers = {offer.name: offer for offer in available if _bare(offer.name) not in _THINKING_TOOLS}
        return [_described(offer, known.get(_bare(offer.name))) for offer in offers.values()]


def _bare(name: str) -> str:
    """Without the prefix by which a client says what server a tool is from."""
    return name.rpartition("__")[2]


def _described(offer: Offer, known: Entry | None) -> Entry:
    if known is None:
        return Entry(offer.name, offer.description)
    return replace(known, name=offer.name, description=offer.description or known.description)


def _best(ranking: Ranking, reading: Reading) -> list[Recommendation]:
    ranked = [one for one in ranking.probabilities(reading, fitted_weights()) if one[1] >= _LEAST_CONFIDENCE]
    recommendations = []
    for place, (index, probability) in enumerate(ranked[:_MOST_RECOMMENDED]):
        entry = ranking.entries[index]
        recommendations.append(
            Recommendation(
                entry.name,
                min(max(round(probability, 2), 0.01), 0.99),
                _rationale(ranking, index, reading),
                tuple(ranking.entries[other].name for other, _ in ranked[place + 1 : place + 3]),
                entry.outcome or f"The result of {entry.name}",
            )
        )
    return recommendations


def _rationale(ranking: Ranking, index: int, reading: Reading) -> str:
    entry = ranking.entries[index]
    if entry.kind:
        return one_line(entry.description or entry.outcome, 100)
    shared = ranking.descriptions.shared_words(index, reading.closing_words + reading.earlier_words)
    return one_line(f"Matches {', '.join(shared[:4])}" if shared else "Matches one of its cues", 100)
