"""Parses files within a time limit, which some broken ones would otherwise pass by minutes."""

import json
import logging
from collections.abc import Mapping

from seqthink_codegraph.languages import language_of
from seqthink_codegraph.model import Binding, Import, Outline, Symbol
from seqthink_codegraph.workers import WorkerLost, Workers

PARSE_SECONDS = 5.0
# So little text cannot take long, whatever it holds, and is not worth a process.
_MOST_BYTES_PARSED_HERE = 8 * 1024

Sources = Mapping[bytes, tuple[str, bytes]]
"""Each file's path and text, by its key in the cache."""

log = logging.getLogger(__name__)


class Parser:
    """Safe to share between threads, each of which keeps one core busy."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._given_up: set[bytes] = set()

    def parse(self, sources: Sources) -> dict[bytes, str]:
        """The encoded outlines. A file that ran out of time or crashed its parser is left out, now and later."""
        sources = {key: file for key, file in sources.items() if key not in self._given_up}
        if sum(len(source) for _, source in sources.values()) <= _MOST_BYTES_PARSED_HERE:
            return _parse_all(sources)
        try:
            return self._workers.run(PARSE_SECONDS, _parse_all, sources)
        except WorkerLost:
            if len(sources) == 1:
                self._given_up.update(sources)
                return {}
        return {key: outline for one in sources.items() for key, outline in self.parse(dict([one])).items()}


def encoded(outline: Outline) -> str:
    """As it leaves a worker and lies in the cache."""
    return json.dumps(outline, separators=(",", ":"))


def decoded(text: str) -> Outline:
    """Raises ValueError or TypeError."""
    imports, symbols, *rest = json.loads(text)
    return Outline(
        tuple(Import._make((*row[:3], tuple(map(Binding._make, row[3])), *row[4:])) for row in imports),
        tuple(map(Symbol._make, symbols)),
        *rest,
    )


def _parse_all(sources: Sources) -> dict[bytes, str]:
    return {key: encoded(_parse(*file)) for key, file in sources.items()}


def _parse(path: str, source: bytes) -> Outline:
    language = language_of(path)
    try:
        return language.outline(path, source) if language else Outline()
    except RecursionError:
        return Outline(skipped="nested too deeply")
    except Exception:  # One odd file must not cost the user the whole graph.
        log.exception("Reading %s failed", path)
        return Outline(skipped="a bug in seqthink-codegraph; its log has the details")
