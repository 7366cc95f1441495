"""Turns files into outlines and facts, from the cache or by parsing, on every core."""

import contextlib
import math
import os
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from seqthink_codegraph.disk.sources import Unreadable, read_source
from seqthink_codegraph.index.cache import OutlineCache, facts_key, key_of
from seqthink_codegraph.index.parser import Job, TimedParser
from seqthink_codegraph.index.workers import MOST_WORKERS
from seqthink_codegraph.symbols.facts import Facts
from seqthink_codegraph.symbols.model import Outline
from seqthink_common.server.workers import Workers

T = TypeVar("T")

LARGEST_PARSED_FILE = 2 * 1024 * 1024
_SMALLEST_MINIFIED_FILE = 50_000
_MINIFIED_LINE_LENGTH = 1_000
_BATCH = 32
_GIVEN_UP = Outline(skipped="the parser crashed or took too long")


class Outliner:
    def __init__(self, cache: OutlineCache, workers: Workers) -> None:
        self._cache = cache
        self._parser = TimedParser(workers)

    def read(self, folder: Path, paths: Sequence[str]) -> Generator[tuple[dict[str, Outline], int], None, None]:
        """The outlines a batch at a time, each with how many of them had to be parsed. Closing it stops the work."""
        return _in_batches(partial(self._read_outlines, os.path.join(folder, "")), paths)

    def facts(
        self, folder: Path, outlines: Mapping[str, Outline], only_around: frozenset[str] = frozenset()
    ) -> Generator[dict[str, Facts], None, None]:
        """Likewise. With `only_around`, the facts may hold no more than the mentions of those words."""
        job = Job(wants_facts=True, only_around=only_around)
        return _in_batches(partial(self._read_facts, os.path.join(folder, ""), outlines, job), list(outlines))

    def _read_outlines(self, prefix: str, paths: Sequence[str]) -> tuple[dict[str, Outline], int]:
        outlines, sources = {}, {}
        for path in paths:
            try:
                sources[path] = _parsable_source(prefix + path)
            except Unreadable as reason:
                outlines[path] = Outline(skipped=str(reason))
        keys = {path: key_of(path, source) for path, source in sources.items()}
        known = {}
        for key, text in self._cache.load(keys.values()).items():
            with contextlib.suppress(ValueError, TypeError, IndexError):
                known[key] = Outline.from_json(text)
        missing = {key: (path, sources[path]) for path, key in keys.items() if key not in known}
        if parsed := self._parser.parse(Job(), missing):
            self._cache.save(parsed)
        new = {key: Outline.from_json(parsed[key]) for key in missing if key in parsed}
        known |= new
        return outlines | {path: known.get(key, _GIVEN_UP) for path, key in keys.items()}, len(new)

    def _read_facts(
        self, prefix: str, outlines: Mapping[str, Outline], job: Job, paths: Sequence[str]
    ) -> dict[str, Facts]:
        keys = {path: facts_key(bytes.fromhex(outlines[path].key)) for path in paths if not outlines[path].skipped}
        texts = self._cache.load(keys.values())
        sources = {}
        for path in [path for path, key in keys.items() if key not in texts]:
            with contextlib.suppress(Unreadable):
                source = _parsable_source(prefix + path)
                key = key_of(path, source)  # It may have changed since its outline was read.
                sources[key], keys[path] = (path, source), facts_key(key)
        parsed = self._parser.parse(job, sources)
        if parsed and not job.only_around:
            self._cache.save(parsed)
        texts |= parsed
        return {path: _facts_from(path, texts.get(keys.get(path, b""), "")) for path in paths}


def _in_batches(read: Callable[[Sequence[str]], T], paths: Sequence[str]) -> Generator[T, None, None]:
    """The paths are dealt out like cards, so when the largest come first, no core is left with a long last batch."""
    # A multiple of the cores, so that a few files are shared out too.
    count = min(math.ceil(len(paths) / _BATCH / MOST_WORKERS) * MOST_WORKERS, len(paths))
    batches = [paths[start::count] for start in range(count)]
    if len(batches) < 2:
        yield from map(read, batches)
        return
    with ThreadPoolExecutor(MOST_WORKERS, "outliner") as pool:
        yield from pool.map(read, batches)


def _facts_from(path: str, text: str) -> Facts:
    try:
        return Facts.from_json(path, text)
    except (ValueError, TypeError, IndexError):
        return Facts.unreadable(path)


def _parsable_source(path: str) -> bytes:
    source = read_source(path, LARGEST_PARSED_FILE)
    if len(source) > _SMALLEST_MINIFIED_FILE and len(source) > _MINIFIED_LINE_LENGTH * source.count(b"\n"):
        raise Unreadable("minified")
    return source
