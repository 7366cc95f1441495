"""Reads one site into its index, in the background."""

import asyncio
import contextlib
import logging
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from seqthink_common.errors import SeqthinkError, StoreError, ToolError
from seqthink_common.text import one_line
from seqthink_web.documents.document import Download
from seqthink_web.net.messages import Response
from seqthink_web.net.urls import parse_url
from seqthink_web.sites.addresses.scope import Scope, key_of
from seqthink_web.sites.crawling.host import MOST_IN_FLIGHT, Forbidden, Host
from seqthink_web.sites.parsing.parsers import Parsers
from seqthink_web.sites.parsing.records import Content, Kind
from seqthink_web.sites.store import frontier
from seqthink_web.sites.store.frontier import Progress, Target
from seqthink_web.sites.store.index import Index
from seqthink_web.sites.store.schema import State
from seqthink_web.sites.store.writer import Writer

T = TypeVar("T")

_VISITS_AT_ONCE = MOST_IN_FLIGHT + 1
"""One more than may be in flight, since a visit also parses and stores."""
_MOST_FAILURES_IN_A_ROW = 10
_REST_SECONDS = 60
_MOST_REDIRECTS = 3
_LONGEST_PROBLEM = 200
_SPELLS_BETWEEN_REFRESHES = 12
"""When a site has changed, the pages that were checked over this many times `fresh_seconds` ago are read again."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    pages: int
    fresh_seconds: int
    """For how long a page is not asked for again."""


def download_of(response: Response) -> Download:
    head = response.head
    return Download(str(head.url), response.body, head.media_type, head.charset)


class Crawler:
    def __init__(self, scope: Scope, index: Index, host: Host, parsers: Parsers, limits: Limits) -> None:
        self.scope = scope
        self.index = index
        self.start = scope.root
        """The latest address that was given. Pages near it are read sooner."""
        self.trouble: str | None = None
        """Why the crawl has stopped early, if it has."""
        self._host = host
        self._parsers = parsers
        self._limits = limits
        self._task: asyncio.Task[None] | None = None
        self._failures_in_a_row = 0
        self._rests_until = 0.0

    @property
    def is_running(self) -> bool:
        return self._task is not None and not self._task.done()

    async def resume(self) -> None:
        """Start on whatever is due, unless this or another process is at it. Raises StoreError."""
        if self.is_running or time.monotonic() < self._rests_until:
            return
        target = await self.index.read(frontier.next_target, (), self._limits.pages)
        if target and not self.is_running:  # Another search may have started it meanwhile.
            self._task = asyncio.create_task(self._run())

    async def progress(self) -> Progress:
        """How far any process has come with this site. Raises StoreError."""
        return await self.index.read(frontier.progress, self._limits.pages)

    async def write(self, work: Callable[[Writer], T]) -> T:
        """Run `work` with a writer for this site, in one transaction. Raises StoreError."""

        def run(connection: sqlite3.Connection) -> T:
            return work(Writer(connection, self.scope, self.start, time.time()))

        return await self.index.write(run)

    async def keep(self, target: Target, response: Response, content: Content) -> None:
        """Put a page that has been parsed into the index. Raises StoreError."""
        if content.moved_to:
            await self._move(target, content.moved_to)
            return
        has_changed = await self.write(lambda writer: writer.store(target, response, content))
        if has_changed:  # Where one page has changed, the site has been published anew.
            checked_before = time.time() - _SPELLS_BETWEEN_REFRESHES * self._limits.fresh_seconds
            await self.index.write(frontier.expire, checked_before)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)
        self.index.close()

    async def _run(self) -> None:
        with self.index.right_to_crawl() as is_ours:
            if not is_ours:
                return
            self.trouble = None
            self._failures_in_a_row = 0
            try:
                with self._parsers.in_use():
                    async with self._host.connected():
                        await self._crawl()
            except StoreError as error:
                self._stop(str(error))
            except Exception:
                log.exception("The crawl of %s failed", self.scope.root)
                self._stop("It met a bug in seqthink-web, whose log has the details.")
        await asyncio.to_thread(self.index.make_room)

    async def _crawl(self) -> None:
        """Visit what is due, a few at a time, until nothing is or there is trouble."""
        page_of_visit: dict[asyncio.Task[None], int] = {}
        try:
            while not self.trouble:
                target = None
                if len(page_of_visit) < _VISITS_AT_ONCE:
                    busy = list(page_of_visit.values())
                    target = await self.index.read(frontier.next_target, busy, self._limits.pages)
                if target:
                    page_of_visit[asyncio.create_task(self._visit(target))] = target.id
                    continue
                if not page_of_visit:
                    return
                finished, _ = await asyncio.wait(page_of_visit, return_when=asyncio.FIRST_COMPLETED)
                for visit in finished:
                    del page_of_visit[visit]
                    visit.result()
        finally:
            for visit in page_of_visit:
                visit.cancel()
            await asyncio.gather(*page_of_visit, return_exceptions=True)

    def _stop(self, trouble: str) -> None:
        self.trouble = trouble
        self._rests_until = time.monotonic() + min(_REST_SECONDS, max(self._limits.fresh_seconds, 1))

    async def _visit(self, target: Target) -> None:
        try:
            response = await self._fetch(target)
        except Forbidden:
            await self.write(lambda writer: writer.remove(target, State.FORBIDDEN))
        except SeqthinkError as error:
            await self._fail(target, str(error))
        else:
            await self._take(replace(target, address=str(response.head.url)), response)

    async def _fetch(self, target: Target) -> Response:
        """Request a target, conditionally if it has been read. Raises SeqthinkError."""
        conditions = {"If-None-Match": target.etag, "If-Modified-Since": target.modified}
        headers = {name: value for name, value in conditions.items() if value}
        url = parse_url(target.address)
        for _ in range(_MOST_REDIRECTS):
            response = await self._host.get(url, headers)
            if not response.head.is_redirect:
                break
            url = parse_url(response.head.headers["location"], url).copy_with(fragment=None)
            if not self._follows(target, str(url)):
                break
        return response

    def _follows(self, target: Target, location: str) -> bool:
        """Whether a redirect is followed at once. That of a page to another page is a link like the rest."""
        if key_of(location) == key_of(target.address):
            return True
        return target.kind != Kind.PAGE and self.scope.on_this_host(location) is not None

    async def _take(self, target: Target, response: Response) -> None:
        """Act on the site's answer for a target."""
        head = response.head
        # Listings are asked for on the off chance, and sites refuse those that they lack in many ways.
        is_refused_listing = target.kind != Kind.PAGE and head.status < 500 and head.status != 429
        if head.status == 304:
            await self.index.write(frontier.note_unchanged, target.id, time.time())
        elif head.is_redirect:
            await self._move(target, head.headers["location"])
        elif head.is_success:
            await self._parse_and_keep(target, response)
        elif head.status in (404, 410) or is_refused_listing:
            await self.write(lambda writer: writer.remove(target, State.ABSENT))
        else:
            await self._fail(target, f"The site answered {head.status_line}.")
            return
        self._failures_in_a_row = 0

    async def _parse_and_keep(self, target: Target, response: Response) -> None:
        try:
            content = await self._parsers.read(target.kind, download_of(response), self.scope)
        except ToolError as error:
            await self._note_failure(target, str(error))
        except Exception:  # One odd page must not end the crawl.
            log.exception("%s could not be parsed", target.address)
            await self._note_failure(target, "It could not be parsed.")
        else:
            await self.keep(target, response, content)

    async def _move(self, target: Target, location: str) -> None:
        """Record that a page leads to `location`. A listing that leads off the host is simply absent."""
        address = ""
        if target.kind == Kind.PAGE:
            with contextlib.suppress(ToolError):
                address = str(parse_url(location, parse_url(target.address)))
        await self.write(lambda writer: writer.move(target, address))

    async def _fail(self, target: Target, problem: str) -> None:
        """Record a request that failed, and stop when many in a row have."""
        await self._note_failure(target, problem)
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            self._stop(f"{self._failures_in_a_row} requests in a row failed. The last, for {target.address}: {problem}")

    async def _note_failure(self, target: Target, problem: str) -> None:
        await self.index.write(frontier.note_failure, target.id, time.time(), one_line(problem, _LONGEST_PROBLEM))
