"""Turns files into outlines and facts, from the cache or by parsing, on every core."""

import contextlib
import math
import os
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from seqthink_codegraph.disk.sources import Unreadable, read_source
from seqthink_codegraph.index.cache import OutlineCache, facts_key, key_of
from seqthink_codegraph.index.parser import Job, Source, TimedParser
from seqthink_codegraph.index.workers import MOST_WORKERS
from seqthink_codegraph.symbols.facts import Facts
from seqthink_codegraph.symbols.model import Outline
from seqthink_codegraph.symbols.storage import facts_from_json
from seqthink_common.server.workers import Workers

T = TypeVar("T")

LARGEST_PARSED_FILE = 2 * 1024 * 1024
_SMALLEST_MINIFIED_FILE = 50_000
_MINIFIED_LINE_LENGTH = 1_000
_FILES_IN_A_BATCH = 32
_GIVEN_UP = Outline(skipped="the parser crashed or took too long")
_DAMAGED_JSON = (ValueError, TypeError, IndexError)


class Batch(NamedTuple):
    outlines: dict[str, Outline]
    parsed_count: int
    """How many of them were not in the cache."""


class Outliner:
    def __init__(self, cache: OutlineCache, workers: Workers) -> None:
        self._cache = cache
        self._parser = TimedParser(workers)

    def read(self, folder: Path, paths: Sequence[str]) -> Generator[Batch, None, None]:
        """The outlines of some source files, a batch at a time. Closing the generator stops the work."""
        return _in_batches(partial(self._read_outlines, folder), paths)

    def facts(
        self, folder: Path, outlines: Mapping[str, Outline], only_around: frozenset[str] = frozenset()
    ) -> Generator[dict[str, Facts], None, None]:
        """The facts of the files that have these outlines, a batch at a time. Closing the generator stops the work.

        With `only_around`, the facts may hold no more than the mentions of those words.
        """
        job = Job(wants_facts=True, only_around=only_around)
        return _in_batches(partial(self._read_facts, folder, outlines, job), list(outlines))

    def _read_outlines(self, folder: Path, paths: Sequence[str]) -> Batch:
        outlines: dict[str, Outline] = {}
        keys: dict[str, bytes] = {}
        sources: dict[bytes, Source] = {}
        for path in paths:
            try:
                source = _parsable_source(folder, path)
            except Unreadable as reason:
                outlines[path] = Outline(skipped=str(reason))
                continue
            keys[path] = key_of(path, source.text)
            sources[keys[path]] = source

        by_key = {}
        for key, cached in self._cache.load(sources).items():
            with contextlib.suppress(*_DAMAGED_JSON):
                by_key[key] = Outline.from_json(cached)
        missing = {key: source for key, source in sources.items() if key not in by_key}
        parsed = self._parser.parse(Job(), missing)
        if parsed:
            self._cache.save(parsed)
        new_keys = missing.keys() & parsed.keys()
        for key in new_keys:
            by_key[key] = Outline.from_json(parsed[key])

        for path, key in keys.items():
            outlines[path] = by_key.get(key, _GIVEN_UP)
        return Batch(outlines, len(new_keys))

    def _read_facts(
        self, folder: Path, outlines: Mapping[str, Outline], job: Job, paths: Sequence[str]
    ) -> dict[str, Facts]:
        keys = {path: facts_key(bytes.fromhex(outlines[path].key)) for path in paths if not outlines[path].skipped}
        json_by_key = self._cache.load(keys.values())
        missing = {}
        for path in keys:
            if keys[path] in json_by_key:
                continue
            with contextlib.suppress(Unreadable):
                source = _parsable_source(folder, path)
                key = key_of(path, source.text)  # The file may have changed since its outline was read.
                missing[key] = source
                keys[path] = facts_key(key)
        parsed = self._parser.parse(job, missing)
        if parsed and not job.only_around:
            self._cache.save(parsed)
        json_by_key |= parsed

        facts = {}
        for path in paths:
            try:
                facts[path] = facts_from_json(path, json_by_key[keys[path]])
            except (KeyError, *_DAMAGED_JSON):
                facts[path] = Facts.unreadable(path)
        return facts


def _in_batches(read: Callable[[Sequence[str]], T], paths: Sequence[str]) -> Generator[T, None, None]:
    """Call `read` on the paths a batch at a time, with a thread for each worker.

    The paths are dealt out like cards, so when the largest come first, no core is left with a long last batch.
    """
    rounds = math.ceil(len(paths) / _FILES_IN_A_BATCH / MOST_WORKERS)
    count = min(rounds * MOST_WORKERS, len(paths))  # A multiple of the cores, so that a few files are shared out too.
    batches = [paths[start::count] for start in range(count)]
    if len(batches) < 2:
        yield from map(read, batches)
        return
    with ThreadPoolExecutor(MOST_WORKERS, "outliner") as pool:
        yield from pool.map(read, batches)


def _parsable_source(folder: Path, path: str) -> Source:
    """A file's text. Raises Unreadable, also for a file that is too large or minified."""
    text = read_source(os.path.join(folder, path), LARGEST_PARSED_FILE)
    if len(text) > _SMALLEST_MINIFIED_FILE and len(text) > _MINIFIED_LINE_LENGTH * text.count(b"\n"):
        raise Unreadable("minified")
    return Source(path, text)
