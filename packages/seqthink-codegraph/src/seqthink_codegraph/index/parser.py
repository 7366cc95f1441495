"""Parses files within a time limit, which some broken ones would otherwise pass by minutes."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from seqthink_codegraph.index.cache import facts_key
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.symbols.extractor import extract
from seqthink_codegraph.symbols.facts import Facts
from seqthink_codegraph.symbols.model import Outline
from seqthink_codegraph.symbols.storage import facts_to_json
from seqthink_codegraph.symbols.trees import whole_words
from seqthink_common.server.workers import WorkerLost, Workers

PARSE_SECONDS = 5.0
_BYTES_IN_TIME = 1024 * 1024
"""Each so many bytes get that time once more."""
_MOST_BYTES_PARSED_HERE = 8 * 1024
"""So little text cannot take long, whatever it holds, and is not worth a process."""

log = logging.getLogger(__name__)


class Source(NamedTuple):
    path: str
    text: bytes


Sources = Mapping[bytes, Source]
"""Files by their keys in the cache."""
Results = dict[bytes, str]
"""Outlines and facts as JSON, by their keys in the cache."""


@dataclass(frozen=True)
class Job:
    """What to read from each file: its outline, or else its facts."""

    wants_facts: bool = False
    only_around: frozenset[str] = frozenset()
    """With these, the facts hold no more than the mentions of these words."""


class TimedParser:
    """Safe to share between threads, each of which keeps one core busy."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._given_up: set[tuple[Job, bytes]] = set()

    def parse(self, job: Job, sources: Sources) -> Results:
        """Do a job for some files. One that runs out of time or crashes its parser is left out, now and later."""
        sources = {key: source for key, source in sources.items() if (job, key) not in self._given_up}
        size = sum(len(source.text) for source in sources.values())
        if size <= _MOST_BYTES_PARSED_HERE:
            return _parse_all(job, sources)
        try:
            return self._workers.run(PARSE_SECONDS * (1 + size / _BYTES_IN_TIME), _parse_all, job, sources)
        except WorkerLost:
            if len(sources) == 1:
                self._given_up.update((job, key) for key in sources)
                return {}
        # Only one at a time shows which file is to blame.
        results: Results = {}
        for key, source in sources.items():
            results |= self.parse(job, {key: source})
        return results


def check_parser(path: str) -> None:
    """Load the grammar and queries for such a file, and raise what that raises."""
    language = language_of(path)
    if language:
        extract(language.syntax, path, b"sample\n")


def _parse_all(job: Job, sources: Sources) -> Results:
    results: Results = {}
    for key, source in sources.items():
        try:
            results |= _parse(job, key, source)
            continue
        except RecursionError:
            reason = "nested too deeply"
        except Exception:  # One odd file must not cost the user the whole graph.
            log.exception("Reading %s failed", source.path)
            reason = "a bug in seqthink-codegraph; its log has the details"
        if not job.wants_facts:
            results[key] = Outline(skipped=reason).to_json()
    return results


def _parse(job: Job, key: bytes, source: Source) -> Results:
    language = language_of(source.path)
    assert language
    if job.wants_facts:
        return {facts_key(key): facts_to_json(_facts(language, source, job.only_around))}
    if language.quick_outline:
        outline = language.quick_outline(source.path, source.text)
        return {key: outline._replace(key=key.hex()).to_json()}
    # The outline is made from the facts, so those are kept too.
    facts = extract(language.syntax, source.path, source.text)
    facts.connect()
    outline = language.syntax.outline(facts, source.text)
    return {key: outline._replace(key=key.hex()).to_json(), facts_key(key): facts_to_json(facts)}


def _facts(language: Language, source: Source, only_around: frozenset[str]) -> Facts:
    """A file's facts. With `only_around`, parsing stops after the last statement that has one of those words."""
    path, text = source
    mentions = []
    if only_around:
        mentions = [match.span() for match in whole_words(only_around).finditer(text)]
    if not mentions:
        return extract(language.syntax, path, text)
    _, last_mention_end = mentions[-1]
    end = language.syntax.likely_end_after(text, last_mention_end)
    facts = extract(language.syntax, path, text[:end], mentions)
    if facts.error_line and end < len(text):  # The cut may have been inside a string.
        return extract(language.syntax, path, text, mentions)
    return facts
