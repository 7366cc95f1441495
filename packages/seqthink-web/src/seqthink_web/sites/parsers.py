"""Parses for the crawler in worker processes of its own, so that read_webpage never waits behind it."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from seqthink_common.errors import ToolError
from seqthink_common.server.workers import WorkerLost, Workers
from seqthink_web.documents.document import Download
from seqthink_web.sites.records import Content, Kind
from seqthink_web.sites.scope import Scope

T = TypeVar("T")

_PREPARATION = "import logging; logging.disable(); import seqthink_web.sites.page_parser"
_PROCESSES = 2
_SECONDS_FOR_A_PAGE = 30
_LARGE_BODY = 5_000_000


class Parsers:
    def __init__(self) -> None:
        self._workers = Workers(_PREPARATION, _PROCESSES)
        self._room = asyncio.Semaphore(_PROCESSES)
        self._users = 0

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """The processes end with their last user, since most searches need none."""
        self._users += 1
        try:
            self._start()
            yield
        finally:
            self._users -= 1
            if not self._users:
                idle, self._workers = self._workers, Workers(_PREPARATION, _PROCESSES)
                asyncio.get_running_loop().run_in_executor(None, idle.close)

    async def survey(self, download: Download) -> tuple[Scope, Content]:
        """Raises ToolError."""
        return await self._run(_survey, download, download)

    async def read(self, kind: Kind, download: Download, scope: Scope) -> Content:
        """Raises ToolError."""
        return await self._run(_read, (kind, download, scope), download)

    def _start(self) -> None:
        self._workers.start(_PROCESSES)

    async def _run(self, work: Callable[[Any], T], argument: object, download: Download) -> T:
        try:
            async with self._room:
                keep = len(download.body) < _LARGE_BODY
                return await self._workers.run_async(_SECONDS_FOR_A_PAGE, work, argument, keep=keep)
        except WorkerLost:
            raise ToolError("The page could not be converted.") from None


# These two run in the worker, so that the server never loads the parsers.


def _survey(download: Download) -> tuple[Scope, Content]:
    from seqthink_web.sites.page_parser import survey

    return survey(download)


def _read(job: tuple[Kind, Download, Scope]) -> Content:
    from seqthink_web.sites.listings import read_listing
    from seqthink_web.sites.page_parser import read_page

    kind, download, scope = job
    return read_page(download, scope) if kind == Kind.PAGE else read_listing(kind, download, scope)
