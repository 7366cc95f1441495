"""Reads one site into its index, in the background."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from seqthink_common.errors import SeqthinkError, StoreError, ToolError
from seqthink_web.documents.document import Download
from seqthink_web.net.messages import Response
from seqthink_web.net.urls import parse_url
from seqthink_web.sites import frontier
from seqthink_web.sites.frontier import Target
from seqthink_web.sites.host import MOST_IN_FLIGHT, Forbidden, Host
from seqthink_web.sites.index import Index
from seqthink_web.sites.parsers import Parsers
from seqthink_web.sites.records import Content, Kind
from seqthink_web.sites.schema import State
from seqthink_web.sites.scope import Scope, key_of
from seqthink_web.sites.writer import Writer

T = TypeVar("T")

_AT_ONCE = MOST_IN_FLIGHT + 1
_MOST_FAILURES_IN_A_ROW = 10
_REST_SECONDS = 60
_MOST_REDIRECTS = 3
_SPELLS_BETWEEN_REFRESHES = 12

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
        self._failures = 0
        self._rests_until = 0.0

    @property
    def is_running(self) -> bool:
        return self._task is not None and not self._task.done()

    async def resume(self) -> None:
        """Starts on whatever is due, unless this or another process is at it. Raises StoreError."""
        if self.is_running or time.monotonic() < self._rests_until:
            return
        if await self.index.read(frontier.next_target, (), self._limits.pages) and not self.is_running:
            self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)
        self.index.close()

    async def write(self, work: Callable[[Writer], T]) -> T:
        """Raises StoreError."""

        def run(connection: sqlite3.Connection) -> T:
            return work(Writer(connection, self.scope, self.start, time.time()))

        return await self.index.write(run)

    async def _run(self) -> None:
        with self.index.right_to_crawl() as is_ours:
            if not is_ours:
                return
            self.trouble, self._failures = None, 0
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
        visits: dict[asyncio.Task[None], int] = {}
        try:
            while not self.trouble:
                target = None
                if len(visits) < _AT_ONCE:
                    target = await self.index.read(frontier.next_target, [*visits.values()], self._limits.pages)
                if target:
                    visits[asyncio.create_task(self._visit(target))] = target.id
                elif not visits:
                    return
                else:
                    for visit in (await asyncio.wait(visits, return_when=asyncio.FIRST_COMPLETED))[0]:
                        del visits[visit]
                        visit.result()
        finally:
            for visit in visits:
                visit.cancel()
            await asyncio.gather(*visits, return_exceptions=True)

    def _stop(self, trouble: str) -> None:
        self.trouble = trouble
        self._rests_until = time.monotonic() + min(_REST_SECONDS, max(self._limits.fresh_seconds, 1))

    async def _visit(self, target: Target) -> None:
        try:
            target, response = await self._fetch(target)
        except Forbidden:
            await self.write(lambda writer: writer.remove(target, State.FORBIDDEN))
        except SeqthinkError as error:
            await self._fail(target, str(error))
        else:
            await self._take(target, response)

    async def _fetch(self, target: Target) -> tuple[Target, Response]:
        """Follows only a redirect to another spelling of the same address. Any other is a link like the rest."""
        conditions = {"If-None-Match": target.etag, "If-Modified-Since": target.modified}
        headers = {name: value for name, value in conditions.items() if value}
        url = parse_url(target.address)
        for _ in range(_MOST_REDIRECTS):
            response = await self._host.get(url, headers)
            if not response.head.is_redirect:
                break
            url = parse_url(response.head.headers["location"], url).copy_with(fragment=None)
            is_same = key_of(str(url)) == key_of(target.address)
            if not is_same and (target.kind == Kind.PAGE or not self.scope.on_this_host(str(url))):
                break
        return replace(target, address=str(response.head.url)), response

    async def _take(self, target: Target, response: Response) -> None:
        head = response.head
        is_absent = head.status in (404, 410) or (target.kind != Kind.PAGE and head.status < 500)
        if head.status == 304:
            await self.index.write(frontier.settle, target.id, time.time())
        elif head.is_redirect:
            await self._move(target, head.headers["location"])
        elif head.is_success:
            await self._store(target, response)
        elif is_absent and head.status != 429:
            await self.write(lambda writer: writer.remove(target, State.ABSENT))
        else:
            await self._fail(target, f"{target.address} answered {head.status_line}.")
            return
        self._failures = 0

    async def _store(self, target: Target, response: Response) -> None:
        try:
            content = await self._parsers.read(target.kind, download_of(response), self.scope)
        except Exception as error:  # One odd page must not end the crawl.
            if not isinstance(error, ToolError):
                log.exception("%s could not be parsed", target.address)
            await self.index.write(frontier.settle, target.id, time.time(), State.FAILED)
        else:
            await self.keep(target, response, content)

    async def keep(self, target: Target, response: Response, content: Content) -> None:
        """Raises StoreError."""
        if content.moved_to:
            await self._move(target, content.moved_to)
        elif await self.write(lambda writer: writer.store(target, response, content)):
            # Where one page has changed, the site has been published anew.
            checked_before = time.time() - _SPELLS_BETWEEN_REFRESHES * self._limits.fresh_seconds
            await self.index.write(frontier.expire, checked_before)

    async def _move(self, target: Target, location: str) -> None:
        try:
            address = str(parse_url(location, parse_url(target.address))) if target.kind == Kind.PAGE else ""
        except ToolError:
            address = ""
        await self.write(lambda writer: writer.move(target, address))

    async def _fail(self, target: Target, reason: str) -> None:
        await self.index.write(frontier.settle, target.id, time.time(), State.FAILED)
        self._failures += 1
        if self._failures >= _MOST_FAILURES_IN_A_ROW:
            self._stop(f"{self._failures} requests in a row failed. The last: {reason}")
