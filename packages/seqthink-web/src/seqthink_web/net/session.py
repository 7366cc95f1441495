"""What a run of requests to one site shares: a pace, and open connections."""

import asyncio
import time
from collections.abc import Hashable

import httpx

_SLOWED_SECONDS = 1.05
"""Most limits that a person's searches reach are one request a second."""
_SLOWEST_SECONDS = 8
_RECOVERY_SECONDS = 60


class Pace:
    """Lets requests start in the order in which they came, further apart for a while after a 429."""

    def __init__(self, interval: float = 0) -> None:
        self._usual_interval = self._interval = interval
        self._last_start = self._slowed_at = self._paused_until = float("-inf")
        self._queue = asyncio.Lock()

    async def wait_turn(self) -> float:
        """Returns when the turn came."""
        async with self._queue:
            if time.monotonic() - self._slowed_at > _RECOVERY_SECONDS:
                self._interval = self._usual_interval
            while (wait := max(self._last_start + self._interval, self._paused_until) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            self._last_start = time.monotonic()
            return self._last_start

    def slow_down(self, started: float) -> None:
        """Refusals of requests that were sent together count as one."""
        if started > self._slowed_at:
            slower = min(max(2 * self._interval, _SLOWED_SECONDS), _SLOWEST_SECONDS)
            self._interval = max(slower, self._usual_interval)
            self._slowed_at = self._last_start = time.monotonic()

    def set_interval(self, seconds: float) -> None:
        self._usual_interval, self._interval = seconds, max(seconds, self._interval)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def longest_wait(self, requests: int) -> float:
        """For the last of this many requests, if they all came now."""
        return max(self._paused_until - time.monotonic(), 0) + requests * self._interval


class Session:
    def __init__(self, interval: float = 0, *, keeps_connections: bool = False) -> None:
        self.pace = Pace(interval)
        self.keeps_connections = keeps_connections
        self.pools: dict[Hashable, httpx.AsyncHTTPTransport] = {}
        """One for each origin. A pool knows a connection by its address, and would lend it to another name."""

    async def close(self) -> None:
        while self.pools:
            await self.pools.popitem()[1].aclose()
