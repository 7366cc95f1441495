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
_MOST_ALTERNATIVES = 2
_LONGEST_RATIONALE = 100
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
    """Recommends tools, and caches its work. Not thread-safe.

    Raises SettingError at once when a catalogue that was asked for is not valid.
    """

    def __init__(self, catalogs: Sequence[str], user_folder: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self.is_configured = bool(catalogs)
        self._user_folder = user_folder
        self._chosen = load_catalogs(catalogs, user_folder) if catalogs else []
        self._rankings: TTLCache[tuple[Offer, ...], Ranking] = TTLCache(_CACHED_RANKINGS, CACHE_SECONDS, clock)
        self._results: TTLCache[tuple[Ranking, bytes], list[Recommendation]] = TTLCache(
            _CACHED_RESULTS, CACHE_SECONDS, clock
        )

    def recommend(self, text: str, available: tuple[Offer, ...]) -> tuple[list[Recommendation], bool]:
        """Up to three of the `available` tools for a thought's text, and whether that answer came from the cache."""
        ranking = self._rankings.get(available)
        if ranking is None:
            ranking = Ranking(self._entries(available))
            self._rankings[available] = ranking
        key = (ranking, hashlib.sha256(text.encode()).digest())
        cached = self._results.get(key)
        if cached is not None:
            return cached, True
        recommendations = _best(ranking, read_thought(text))
        self._results[key] = recommendations
        return recommendations, False

    def _entries(self, available: Sequence[Offer]) -> list[Entry]:
        """The tools to rank: the caller's, with what any catalogue knows of them, or else the chosen catalogues'."""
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
    """A tool's name without the prefix by which a client says what server it is from."""
    return name.rpartition("__")[2]


def _described(offer: Offer, known: Entry | None) -> Entry:
    if known is None:
        return Entry(offer.name, offer.description)
    return replace(known, name=offer.name, description=offer.description or known.description)


def _best(ranking: Ranking, reading: Reading) -> list[Recommendation]:
    candidates = ranking.probabilities(reading, fitted_weights())
    likely = [candidate for candidate in candidates if candidate.probability >= _LEAST_CONFIDENCE]
    recommendations = []
    for place, candidate in enumerate(likely[:_MOST_RECOMMENDED], 1):
        entry = ranking.entries[candidate.tool_index]
        runners_up = likely[place : place + _MOST_ALTERNATIVES]
        recommendations.append(
            Recommendation(
                name=entry.name,
                confidence=min(max(round(candidate.probability, 2), 0.01), 0.99),
                rationale=one_line(_rationale(ranking, candidate.tool_index, reading), _LONGEST_RATIONALE),
                alternatives=tuple(ranking.entries[other.tool_index].name for other in runners_up),
                outcome=entry.outcome or f"The result of {entry.name}",
            )
        )
    return recommendations


def _rationale(ranking: Ranking, index: int, reading: Reading) -> str:
    entry = ranking.entries[index]
    if entry.kind:
        return entry.description or entry.outcome
    shared = ranking.descriptions.shared_words(index, reading.closing_words + reading.earlier_words)
    if shared:
        return f"Matches {', '.join(shared[:4])}"
    return "Matches one of its cues"
