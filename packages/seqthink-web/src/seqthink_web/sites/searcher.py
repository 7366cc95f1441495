"""Answers a search of a site, after a short wait for the pages that are likeliest to matter."""

import asyncio
import time
from dataclasses import dataclass

import httpx

from seqthink_web.sites.crawling.crawler import Crawler, Limits
from seqthink_web.sites.crawling.library import Library
from seqthink_web.sites.store import frontier, ranking
from seqthink_web.sites.store.frontier import Gaps, Progress
from seqthink_web.sites.store.ranking import Result

FIRST_SECONDS = 8
"""From the start of a site's first search to its answer, if there is a hit by then."""
LATER_SECONDS = 4
SECONDS_TO_SPARE = 4
"""A search without a hit stops waiting this long before the call's deadline."""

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
    gaps: Gaps
    not_refreshed: dict[int, str]
    """The results' pages that were due for a check and did not get one, each with the reason."""
    trouble: str | None
    """Why the crawl has stopped early, if it has."""


class SiteSearcher:
    def __init__(self, library: Library, limits: Limits) -> None:
        self.limits = limits
        self._library = library

    async def search(self, url: httpx.URL, query: str, count: int, deadline: float) -> Answer:
        """Search the site that `url` is on, whose reading goes on afterwards. Raises SeqthinkError."""
        began = time.monotonic()
        now = time.time()
        stale_before = now - self.limits.fresh_seconds
        async with self._library.site_of(url, deadline) as crawler:
            await crawler.index.write(frontier.expire, min(now - _DAY, stale_before))
            await crawler.index.write(frontier.expire_signs_of_change, stale_before)
            search = _Search(crawler, query, count)
            results = await search.first_results(began, latest=deadline - SECONDS_TO_SPARE)
            if await search.refresh(results, stale_before):
                results = await search.results()
            await crawler.resume()
            return await search.answer(results)

    async def close(self) -> None:
        await self._library.close()


class _Search:
    """One query on one site. Its times are those of the monotonic clock, but for `stale_before`."""

    def __init__(self, crawler: Crawler, query: str, count: int) -> None:
        self._crawler = crawler
        self._index = crawler.index
        self._query = query
        self._count = count

    async def results(self) -> list[Result]:
        """The best sections of what has been read so far."""
        return await self._index.read(ranking.search, self._crawler.scope, self._query, self._count)

    async def first_results(self, began: float, latest: float) -> list[Result]:
        """The results after the usual wait for an unread site. With no hit by then, it waits on until `latest`."""
        progress = await self._crawler.progress()
        if progress.is_finished:
            return await self.results()
        seconds = FIRST_SECONDS if progress.read < _LIKELY_PAGES else LATER_SECONDS
        usual_end = max(began + seconds, time.monotonic() + _LEAST_SECONDS)
        while True:
            # Each page that is read says more about the others, so the choice is made again and again.
            likeliest = await self._hurry_likeliest()
            progress = await self._let_it_read(until=min(latest, time.monotonic() + _CHOOSING_SECONDS))
            if progress.is_finished or self._crawler.trouble or time.monotonic() >= latest:
                return await self.results()
            has_likeliest = progress.read >= _LIKELY_PAGES and not await self._index.read(frontier.awaited, likeliest)
            if has_likeliest or time.monotonic() >= usual_end:
                results = await self.results()
                if results:
                    return results

    async def refresh(self, results: list[Result], stale_before: float) -> bool:
        """Ask the site whether the results' pages have changed, unless that was done lately. Returns whether it did."""
        pages = [result.page for result in results]
        stale = await self._index.write(frontier.hurry_stale, pages, time.time(), stale_before)
        until = time.monotonic() + _CHECKING_SECONDS
        while stale and time.monotonic() < until and await self._index.read(frontier.awaited, stale):
            await self._crawler.resume()
            await asyncio.sleep(_POLL_SECONDS)
        return bool(stale)

    async def answer(self, results: list[Result]) -> Answer:
        return Answer(
            root=self._crawler.scope.root,
            results=results,
            progress=await self._crawler.progress(),
            gaps=await self._index.read(frontier.gaps),
            not_refreshed=await self._index.read(frontier.not_refreshed, [result.page for result in results]),
            trouble=self._crawler.trouble,
        )

    async def _hurry_likeliest(self) -> list[int]:
        likeliest = await self._index.read(ranking.likeliest_pages, self._crawler.scope, self._query, _LIKELY_PAGES)
        await self._index.write(frontier.hurry_unread, likeliest, time.time())
        return likeliest

    async def _let_it_read(self, until: float) -> Progress:
        while True:
            await self._crawler.resume()
            await asyncio.sleep(_POLL_SECONDS)
            progress = await self._crawler.progress()
            if progress.is_finished or time.monotonic() >= until:
                return progress
