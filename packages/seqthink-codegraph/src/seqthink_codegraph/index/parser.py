"""Parses files within a time limit, which some broken ones would otherwise pass by minutes."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from seqthink_codegraph.index.cache import facts_key
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.symbols.extractor import extract
from seqthink_codegraph.symbols.facts import Facts
from seqthink_codegraph.symbols.model import Outline
from seqthink_codegraph.symbols.trees import whole_words
from seqthink_common.server.workers import WorkerLost, Workers

PARSE_SECONDS = 5.0
_BYTES_IN_TIME = 1024 * 1024
"""Each so many bytes get that time once more."""
# So little text cannot take long, whatever it holds, and is not worth a process.
_MOST_BYTES_PARSED_HERE = 8 * 1024

Sources = Mapping[bytes, tuple[str, bytes]]
"""Each file's path and text, by its key in the cache."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """What to read from each file. The results are JSON, by their keys in the cache."""

    wants_facts: bool = False
    only_around: frozenset[str] = frozenset()
    """With these, the facts hold no more than the mentions of these words."""

    def run(self, language: Language, key: bytes, path: str, source: bytes) -> dict[bytes, str]:
        if self.wants_facts:
            return {facts_key(key): self._facts(language, path, source).to_json()}
        if language.quick_outline:
            return {key: language.quick_outline(path, source)._replace(key=key.hex()).to_json()}
        facts = extract(language.syntax, path, source)
        facts.connect()
        outline = language.syntax.outline(facts, source)._replace(key=key.hex())
        return {key: outline.to_json(), facts_key(key): facts.to_json()}

    def _facts(self, language: Language, path: str, source: bytes) -> Facts:
        mentions = [one.span() for one in whole_words(self.only_around).finditer(source)] if self.only_around else []
        end = language.syntax.likely_end_after(source, mentions[-1][1]) if mentions else len(source)
        facts = extract(language.syntax, path, source[:end], mentions)
        if facts.error_line and end < len(source):  # The cut may have been inside a string.
            return extract(language.syntax, path, source, mentions)
        return facts

    def failed(self, key: bytes, reason: str) -> dict[bytes, str]:
        return {} if self.wants_facts else {key: Outline(skipped=reason).to_json()}


class TimedParser:
    """Safe to share between threads, each of which keeps one core busy."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._given_up: set[tuple[Job, bytes]] = set()

    def parse(self, job: Job, sources: Sources) -> dict[bytes, str]:
        """A file that ran out of time or crashed its parser is left out, now and later."""
        sources = {key: file for key, file in sources.items() if (job, key) not in self._given_up}
        size = sum(len(source) for _, source in sources.values())
        if size <= _MOST_BYTES_PARSED_HERE:
            return _parse_all(job, sources)
        try:
            return self._workers.run(PARSE_SECONDS * (1 + size / _BYTES_IN_TIME), _parse_all, job, sources)
        except WorkerLost:
            if len(sources) == 1:
                self._given_up.update((job, key) for key in sources)
                return {}
        return {key: text for one in sources.items() for key, text in self.parse(job, dict([one])).items()}


def _parse_all(job: Job, sources: Sources) -> dict[bytes, str]:
    results: dict[bytes, str] = {}
    for key, (path, source) in sources.items():
        language = language_of(path)
        assert language
        try:
            results |= job.run(language, key, path, source)
        except RecursionError:
            results |= job.failed(key, "nested too deeply")
        except Exception:  # One odd file must not cost the user the whole graph.
            log.exception("Reading %s failed", path)
            results |= job.failed(key, "a bug in seqthink-codegraph; its log has the details")
    return results


def check_parser(path: str) -> None:
    """Raises what loading the grammar and queries for such a file raises."""
    if language := language_of(path):
        extract(language.syntax, path, b"sample\n")
