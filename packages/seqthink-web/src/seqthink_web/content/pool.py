"""Runs parsers in worker processes. A thread would hold up other calls, and could not be stopped when it stalls."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from seqthink_common.errors import ToolError
from seqthink_common.server.workers import WorkerLost, Workers
from seqthink_web.documents.document import Document, Download

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

PREPARATION = "import logging; logging.disable(); import seqthink_web.content.conversion"

_MOST_IDLE = 2
_LARGE_BODY = 2_000_000
"""A larger page leaves a large heap, which only the end of the process gives back."""
_ORPHAN_SECONDS = 60
"""A worker ends itself after this long at one job, in case the server has been killed."""


class ParserPool:
    """At most `size` processes, which start when they are first needed."""

    def __init__(self, size: int) -> None:
        self._workers = Workers(PREPARATION, _MOST_IDLE)
        self._room = asyncio.Semaphore(size)

    def warm_up(self, count: int = 1) -> None:
        """Start this many processes now, so that their imports overlap a download."""
        self._workers.start(count)

    async def convert(self, download: Download, deadline: float) -> Document:
        """The download as a document. Raises ToolError."""
        return await self.run(_convert, download, len(download.body), deadline)

    async def run(self, parser: Callable[[Job], Outcome], job: Job, body_size: int, deadline: float) -> Outcome:
        """Call `parser`, a top-level function, in a worker. Raises ToolError, or what the parser raises."""
        try:
            async with asyncio.timeout(deadline - time.monotonic()), self._room:
                return await self._ask(parser, job, keeps_process=body_size < _LARGE_BODY)
        except TimeoutError:
            raise ToolError("The page could not be converted in time. fetch returns it as it was sent.") from None
        except WorkerLost:
            raise ToolError("The converter crashed on this page. fetch returns it as it was sent.") from None

    def close(self) -> None:
        self._workers.close()

    async def _ask(self, parser: Callable[[Job], Outcome], job: Job, *, keeps_process: bool) -> Outcome:
        return await self._workers.run_async(_ORPHAN_SECONDS, parser, job, keep=keeps_process)


def _convert(download: Download) -> Document:
    from seqthink_web.content.conversion import convert  # In the worker, so that the server never loads the parsers.

    return convert(download)
