"""Turns files into outlines, from the cache or by parsing, on every core."""

import math
import os
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from seqthink_codegraph.index.cache import OutlineCache, key_of
from seqthink_codegraph.index.parser import TimedParser
from seqthink_codegraph.index.sources import Unreadable, read_source
from seqthink_codegraph.index.workers import MOST_WORKERS
from seqthink_codegraph.symbols.model import Outline
from seqthink_common.server.workers import Workers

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
        """The outlines a batch at a time, each with how many of them had to be parsed. Closing it stops the work.

        The paths are dealt out like cards, so when the largest come first, no core is left with a long last batch.
        """
        # A multiple of the cores, so that a few files are shared out too.
        count = min(math.ceil(len(paths) / _BATCH / MOST_WORKERS) * MOST_WORKERS, len(paths))
        batches = [paths[start::count] for start in range(count)]
        read_batch = partial(self._read_batch, os.path.join(folder, ""))
        if len(batches) < 2:
            yield from map(read_batch, batches)
            return
        with ThreadPoolExecutor(MOST_WORKERS, "outliner") as pool:
            yield from pool.map(read_batch, batches)

    def _read_batch(self, prefix: str, paths: Sequence[str]) -> tuple[dict[str, Outline], int]:
        outlines, sources = {}, {}
        for path in paths:
            try:
                sources[path] = _parsable_source(prefix + path)
            except Unreadable as reason:
                outlines[path] = Outline(skipped=str(reason))
        keys = {path: key_of(path, source) for path, source in sources.items()}
        known = self._cache.load(keys.values())
        parsed = self._parser.parse({key: (path, sources[path]) for path, key in keys.items() if key not in known})
        if parsed:
            self._cache.save(parsed)
        known |= {key: Outline.from_json(outline) for key, outline in parsed.items()}
        return outlines | {path: known.get(key, _GIVEN_UP) for path, key in keys.items()}, len(parsed)


def _parsable_source(path: str) -> bytes:
    source = read_source(path, LARGEST_PARSED_FILE)
    if len(source) > _SMALLEST_MINIFIED_FILE and len(source) > _MINIFIED_LINE_LENGTH * source.count(b"\n"):
        raise Unreadable("minified")
    return source
