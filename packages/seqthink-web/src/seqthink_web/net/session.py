"""What a run of requests to one site shares: a pace, and open connections."""

import asyncio
import time
from collections.abc import Hashable

import httpx

_SLOWED_SECONDS = 1.05
"""Most limits that a person's searches reach are one request a second."""
_SLOWEST_SECONDS = 8
_RECOVERY_SECONDS = 60
_NEVER = float("-inf")


class Pace:
    """Lets requests start in the order in which they came, further apart for a while after a 429."""

    def __init__(self, interval: float = 0) -> None:
        """`interval` is the least number of seconds between two starts."""
        self._usual_interval = interval
        self._interval = interval
        self._last_start = _NEVER
        self._slowed_at = _NEVER
        self._paused_until = _NEVER
        self._queue = asyncio.Lock()

    async def wait_turn(self) -> float:
        """Wait until a request may start, and return that time."""
        async with self._queue:
            if time.monotonic() - self._slowed_at > _RECOVERY_SECONDS:
                self._interval = self._usual_interval
            while (wait := self._next_start() - time.monotonic()) > 0:  # It may move while we sleep.
                await asyncio.sleep(wait)
            self._last_start = time.monotonic()
            return self._last_start

    def slow_down(self, started: float) -> None:
        """Note a 429 for the request that began at `started`. Those for requests sent together count as one."""
        if started > self._slowed_at:
            slower = min(max(2 * self._interval, _SLOWED_SECONDS), _SLOWEST_SECONDS)
            self._interval = max(slower, self._usual_interval)
            self._slowed_at = self._last_start = time.monotonic()

    def set_interval(self, seconds: float) -> None:
        """Change the usual interval. A longer present one stays until it has recovered."""
        self._usual_interval = seconds
        self._interval = max(seconds, self._interval)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def longest_wait(self, requests: int) -> float:
        """The seconds that the last of so many requests would wait, if they all came now."""
        return max(self._paused_until - time.monotonic(), 0) + requests * self._interval

    def _next_start(self) -> float:
        return max(self._last_start + self._interval, self._paused_until)


class Session:
    def __init__(self, interval: float = 0, *, keeps_connections: bool = False) -> None:
        self.pace = Pace(interval)
        self.keeps_connections = keeps_connections
        self.pools: dict[Hashable, httpx.AsyncHTTPTransport] = {}
        """One for each origin. A pool knows a connection by its address, and would lend it to another name."""

    async def close(self) -> None:
        while self.pools:
            _, pool = self.pools.popitem()
            await pool.aclose()
