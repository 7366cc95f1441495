"""Answers a search of a site, after a short wait for the pages that are likeliest to matter."""

import asyncio
import time
from dataclasses import dataclass

import httpx

from seqthink_web.sites import frontier, ranking
from seqthink_web.sites.crawler import Crawler, Limits
from seqthink_web.sites.frontier import Progress
from seqthink_web.sites.library import Library
from seqthink_web.sites.ranking import Result

FIRST_SECONDS = 8
"""From the start of a site's first search to its answer."""
LATER_SECONDS = 4
_CHECKING_SECONDS = 2
_LEAST_SECONDS = 1
_POLL_SECONDS = 0.05
_CHOOSING_SECONDS = 0.5
_LIKELY_PAGES = 40
_DAY = 86_400


@dataclass(frozen=True)
class Answer:
    root: str
    results: list[Result]
    progress: Progress
    trouble: str | None


class SiteSearcher:
    def __init__(self, library: Library, limits: Limits) -> None:
        self.limits = limits
        self._library = library

    async def search(self, url: httpx.URL, query: str, count: int, deadline: float) -> Answer:
        """Raises SeqthinkError."""
        began = time.monotonic()
        async with self._library.site_of(url, deadline) as crawler:
            index = crawler.index
            await index.write(frontier.expire, time.time() - max(_DAY, self.limits.fresh_seconds))
            await index.write(frontier.expire_signs_of_change, self._stale_before(began))
            progress = await self._progress(crawler)
            if not progress.is_finished:
                seconds = FIRST_SECONDS if progress.read < _LIKELY_PAGES else LATER_SECONDS
                until = max(began + seconds, time.monotonic() + _LEAST_SECONDS)
                await self._read_likeliest(crawler, query, min(until, deadline))
            results = await index.read(ranking.search, crawler.scope, query, count)
            if progress.is_finished and await self._check_again(crawler, results, began):
                results = await index.read(ranking.search, crawler.scope, query, count)
            await crawler.resume()
            return Answer(crawler.scope.root, results, await self._progress(crawler), crawler.trouble)

    async def close(self) -> None:
        await self._library.close()

    async def _read_likeliest(self, crawler: Crawler, query: str, until: float) -> None:
        """Each page that is read says more about the others, so the choice is made again and again."""
        while time.monotonic() < until:
            likeliest = await crawler.index.read(ranking.likeliest_pages, crawler.scope, query, _LIKELY_PAGES)
            await crawler.index.write(frontier.hurry, likeliest, time.time(), 1)
            progress = await self._wait(crawler, min(until, time.monotonic() + _CHOOSING_SECONDS))
            if progress.is_finished or crawler.trouble:
                return
            if progress.read >= _LIKELY_PAGES and not await crawler.index.read(frontier.awaited, likeliest):
                return

    async def _wait(self, crawler: Crawler, until: float) -> Progress:
        while True:
            await crawler.resume()
            await asyncio.sleep(_POLL_SECONDS)
            progress = await self._progress(crawler)
            if progress.is_finished or time.monotonic() >= until:
                return progress

    async def _check_again(self, crawler: Crawler, results: list[Result], began: float) -> bool:
        """Asks whether the pages of an answer have changed, unless that was done lately. Returns whether it asked."""
        pages = [result.page for result in results]
        await crawler.index.write(frontier.hurry, pages, time.time(), self._stale_before(began))
        has_asked, until = False, time.monotonic() + _CHECKING_SECONDS
        while time.monotonic() < until and await crawler.index.read(frontier.awaited, pages):
            has_asked = True
            await crawler.resume()
            await asyncio.sleep(_POLL_SECONDS)
        return has_asked

    def _stale_before(self, began: float) -> float:
        return time.time() - (time.monotonic() - began) - self.limits.fresh_seconds

    async def _progress(self, crawler: Crawler) -> Progress:
        return await crawler.index.read(frontier.progress, self.limits.pages)
