"""Parses libraries' files. It is loaded when the server starts, so it imports little."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from cachetools import LRUCache

from seqthink_common.server.workers import WorkerLost, Workers

if TYPE_CHECKING:
    from seqthink_codegraph.dependencies.items import Item

_PARSE_SECONDS = 15
_CACHED_BYTES = 32 * 1024 * 1024
"""Of source. What is kept of it is smaller."""


class Parser:
    """Reads files in a worker, and keeps the results by content. Safe to share between threads."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._lock = threading.Lock()
        self._kept: LRUCache[tuple[str, bytes], tuple[Item, int]] = LRUCache(_CACHED_BYTES, lambda kept: kept[1])

    def parse(self, read: Callable[[str, bytes], Item], name: str, source: bytes) -> Item | None:
        """None if the parser crashes or hangs on it."""
        key = name, hashlib.sha256(source).digest()
        with self._lock:
            kept = self._kept.get(key)
        if kept:
            return kept[0]
        try:
            item = self._workers.run(_PARSE_SECONDS, read, name, source)
        except (WorkerLost, RecursionError):
            return None
        with self._lock:
            self._kept[key] = item, len(source) + 1
        return item
