"""Answers kept in memory: for everyone while they are fresh, and for one client while it pages through them."""

import re
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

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
    """When, on the cache's clock."""
    seconds: float
    """How long it stays."""


class Cached(NamedTuple, Generic[T]):
    value: T
    age: int
    """In seconds."""


class Cache(Generic[T]):
    """Entries expire, and the least recently used make room. For the event loop's thread alone."""

    def __init__(self, capacity: int = CACHED_BYTES, clock: Callable[[], float] = time.time) -> None:
        # The wall clock, because the monotonic one stands still while a laptop sleeps.
        self._clock = clock
        self._entries: cachetools.TLRUCache[Hashable, Entry[T]] = cachetools.TLRUCache(
            maxsize=capacity,
            ttu=lambda key, entry, now: now + entry.seconds,
            timer=clock,
            getsizeof=lambda entry: entry.size,
        )

    def get(self, key: Hashable) -> Cached[T] | None:
        entry = self._entries.get(key)
        if entry is None:
            return None
        return Cached(entry.value, age=max(round(self._clock() - entry.stored), 0))

    def put(self, key: Hashable, value: T, size: int, seconds: float) -> None:
        """Keep a value of `size` bytes for some seconds. What the key held is gone, even if the value is not kept."""
        self.remove(key)
        if seconds > 0 and size + _LEAST_BYTES <= self._entries.maxsize:
            self._entries[key] = Entry(value, size + _LEAST_BYTES, self._clock(), seconds)

    def remove(self, key: Hashable) -> None:
        self._entries.pop(key, None)

    def drop(self, is_outdated: Callable[[T], bool]) -> None:
        """Remove every value that `is_outdated` picks."""
        for key in list(self._entries):
            entry = self._entries.get(key)
            if entry and is_outdated(entry.value):
                self.remove(key)


def lifetime(cache_control: str, longest: int) -> int:
    """The seconds for which a response with this Cache-Control header may be reused."""
    directives = cache_control.lower()
    if "no-store" in directives or "no-cache" in directives:
        return 0
    max_age = re.search(r'\bmax-age\s*=\s*"?([0-9]{1,12})', directives)
    return min(int(max_age[1]), longest) if max_age else longest
