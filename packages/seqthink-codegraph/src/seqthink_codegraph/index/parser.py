"""Parses files within a time limit, which some broken ones would otherwise pass by minutes."""

import logging
from collections.abc import Mapping

from seqthink_codegraph.languages import language_of
from seqthink_codegraph.symbols.model import Outline
from seqthink_common.server.workers import WorkerLost, Workers

PARSE_SECONDS = 5.0
# So little text cannot take long, whatever it holds, and is not worth a process.
_MOST_BYTES_PARSED_HERE = 8 * 1024

Sources = Mapping[bytes, tuple[str, bytes]]
"""Each file's path and text, by its key in the cache."""

log = logging.getLogger(__name__)


class TimedParser:
    """Safe to share between threads, each of which keeps one core busy."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._given_up: set[bytes] = set()

    def parse(self, sources: Sources) -> dict[bytes, str]:
        """The outlines as JSON. A file that ran out of time or crashed its parser is left out, now and later."""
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


def _parse_all(sources: Sources) -> dict[bytes, str]:
    return {key: _parse(*file).to_json() for key, file in sources.items()}


def _parse(path: str, source: bytes) -> Outline:
    language = language_of(path)
    try:
        return language.outline(path, source) if language else Outline()
    except RecursionError:
        return Outline(skipped="nested too deeply")
    except Exception:  # One odd file must not cost the user the whole graph.
        log.exception("Reading %s failed", path)
        return Outline(skipped="a bug in seqthink-codegraph; its log has the details")
