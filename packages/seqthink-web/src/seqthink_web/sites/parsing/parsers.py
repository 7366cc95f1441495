"""Parses for the crawler in a pool of its own, so that read_webpage never waits behind it."""

import asyncio
import contextlib
import time
from collections.abc import Iterator

from seqthink_web.content.pool import ParserPool
from seqthink_web.documents.document import Download
from seqthink_web.sites.addresses.scope import Scope
from seqthink_web.sites.parsing.records import Content, Kind

_PROCESSES = 2
_SECONDS_FOR_A_PAGE = 60
"""With its wait for a free process."""


class Parsers:
    def __init__(self) -> None:
        self._pool = ParserPool(_PROCESSES)
        self._users = 0

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep the processes for as long as any of these blocks lasts. Most searches need none."""
        self._users += 1
        try:
            self._pool.warm_up(_PROCESSES)
            yield
        finally:
            self._users -= 1
            if not self._users:
                asyncio.get_running_loop().run_in_executor(None, self._pool.close)
                self._pool = ParserPool(_PROCESSES)

    async def survey(self, download: Download) -> tuple[Scope, Content]:
        """The scope of the site that a page is on, and the page. Raises ToolError."""
        return await self._pool.run(_survey, download, len(download.body), time.monotonic() + _SECONDS_FOR_A_PAGE)

    async def read(self, kind: Kind, download: Download, scope: Scope) -> Content:
        """What a page or a listing gives. Raises ToolError."""
        job = (kind, download, scope)
        return await self._pool.run(_read, job, len(download.body), time.monotonic() + _SECONDS_FOR_A_PAGE)


# These two run in a worker, and import there so that the server never loads the parsers.


def _survey(download: Download) -> tuple[Scope, Content]:
    from seqthink_web.sites.parsing.page_parser import survey

    return survey(download)


def _read(job: tuple[Kind, Download, Scope]) -> Content:
    from seqthink_web.sites.parsing.listings import read_listing
    from seqthink_web.sites.parsing.page_parser import read_page

    kind, download, scope = job
    if kind == Kind.PAGE:
        return read_page(download, scope)
    return read_listing(kind, download, scope)
