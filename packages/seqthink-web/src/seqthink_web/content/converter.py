"""Converts pages in worker processes. A thread would hold up other calls, and could not be stopped when it stalls."""

import asyncio
import time

from seqthink_common.errors import ToolError
from seqthink_common.server.workers import WorkerLost, Workers
from seqthink_web.documents.document import Document, Download

PREPARATION = "import logging; logging.disable(); import seqthink_web.content.conversion"

_MOST_BUSY = 4
_MOST_IDLE = 2
_LARGE_BODY = 2_000_000
_ORPHAN_SECONDS = 60
"""A worker ends itself after this long, in case the server has been killed."""


class Converter:
    def __init__(self) -> None:
        self._workers = Workers(PREPARATION, _MOST_IDLE)
        self._room = asyncio.Semaphore(_MOST_BUSY)

    def warm_up(self) -> None:
        """Start a worker if there is none, so that its imports overlap the download."""
        self._workers.start(1)

    async def convert(self, download: Download, deadline: float) -> Document:
        """Raises ToolError."""
        try:
            async with asyncio.timeout(deadline - time.monotonic()), self._room:
                return await self._ask(download)
        except TimeoutError:
            raise ToolError("The page could not be converted in time. fetch returns it as it was sent.") from None
        except WorkerLost:
            raise ToolError("The converter crashed on this page. fetch returns it as it was sent.") from None

    def close(self) -> None:
        self._workers.close()

    async def _ask(self, download: Download) -> Document:
        # A large page leaves a large heap, which only the end of the process gives back.
        return await self._workers.run_async(_ORPHAN_SECONDS, _convert, download, keep=len(download.body) < _LARGE_BODY)


def _convert(download: Download) -> Document:
    """Runs in the worker, so that the server never loads the parsers."""
    from seqthink_web.content.conversion import convert

    return convert(download)
