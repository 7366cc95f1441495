"""Answers kept in memory: for everyone while they are fresh, and for one client while it pages through them."""

import re
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

import cachetools

CACHED_BYTES = 48 * 1024 * 1024
_LEAST_BYTES = 2_000
"""What an entry costs besides its text, so that many tiny ones are bounded too."""

T = TypeVar("T")


@dataclass(frozen=True)
class Entry(Generic[T]):
    value: T
    size: int
    stored: float
    seconds: float


class Cache(Generic[T]):
    """Entries expire, and the least recently used make room. For the event loop's thread alone."""

    def __init__(self, capacity: int = CACHED_BYTES, clock: Callable[[], float] = time.time) -> None:
        # The wall clock, because the monotonic one stands still while a laptop sleeps.
        self._clock = clock
        self._entries: cachetools.TLRUCache[Hashable, Entry[T]] = cachetools.TLRUCache(
            capacity, lambda key, entry, now: now + entry.seconds, clock, lambda entry: entry.size
        )

    def get(self, key: Hashable) -> tuple[T, int] | None:
        """The value, and its age in seconds."""
        entry = self._entries.get(key)
        return None if entry is None else (entry.value, max(round(self._clock() - entry.stored), 0))

    def put(self, key: Hashable, value: T, size: int, seconds: float) -> None:
        """Whatever the key held is gone, even when the new value cannot be kept."""
        self.remove(key)
        if seconds > 0 and size + _LEAST_BYTES <= self._entries.maxsize:
            self._entries[key] = Entry(value, size + _LEAST_BYTES, self._clock(), seconds)

    def remove(self, key: Hashable) -> None:
        self._entries.pop(key, None)

    def drop(self, is_outdated: Callable[[T], bool]) -> None:
        for key in list(self._entries):
            if (entry := self._entries.get(key)) and is_outdated(entry.value):
                self.remove(key)


def lifetime(cache_control: str, longest: int) -> int:
    """The seconds for which a response with this Cache-Control header may be reused."""
    directives = cache_control.lower()
    if "no-store" in directives or "no-cache" in directives:
        return 0
    max_age = re.search(r'\bmax-age\s*=\s*"?([0-9]{1,12})', directives)
    return min(int(max_age[1]), longest) if max_age else longest
