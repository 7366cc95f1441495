"""Converts pages in child processes. A thread would hold up other calls, and could not be stopped when it stalls."""

import asyncio
import contextlib
import pickle
import subprocess
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE, Process

from seqthink_common.errors import ToolError
from seqthink_web.content.document import Document, Download

# -P keeps the working directory, which is somebody's project, off the import path.
COMMAND = (sys.executable, "-P", "-m", "seqthink_web.content.conversion")

_MOST_BUSY = 4
_MOST_IDLE = 2
_LARGE_BODY = 2_000_000
_CRASH = (asyncio.IncompleteReadError, ConnectionError)
_NO_CONSOLE_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Workers:
    def __init__(self) -> None:
        self._idle: list[Process] = []
        self._running: set[Process] = set()
        self._room = asyncio.Semaphore(_MOST_BUSY)
        self._warming = asyncio.Lock()

    async def warm_up(self) -> None:
        """Start a worker if there is none, so that its imports overlap the download."""
        async with self._warming:
            if not self._running:
                self._idle.append(await self._start())

    async def convert(self, download: Download, deadline: float) -> Document:
        """Raises ToolError."""
        try:
            async with asyncio.timeout(deadline - time.monotonic()), self._room:
                outcome = await self._ask(download)
        except TimeoutError:
            raise ToolError("The page could not be converted in time. fetch returns it as it was sent.") from None
        except _CRASH:
            raise ToolError("The converter crashed on this page. fetch returns it as it was sent.") from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def close(self) -> None:
        for worker in list(self._running):
            await self._stop(worker)

    async def _ask(self, download: Download) -> Document | Exception:
        while self._idle:
            with contextlib.suppress(*_CRASH):  # It may have been killed while it waited.
                return await self._exchange(self._idle.pop(), download)
        return await self._exchange(await self._start(), download)

    async def _exchange(self, worker: Process, download: Download) -> Document | Exception:
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(pickle.dumps(download))
            await worker.stdin.drain()
            reply = await worker.stdout.readexactly(int.from_bytes(await worker.stdout.readexactly(8)))
        except BaseException:
            await self._stop(worker)
            raise
        # A large page leaves a large heap, which only the end of the process gives back.
        if len(self._idle) < _MOST_IDLE and len(download.body) < _LARGE_BODY:
            self._idle.append(worker)
        else:
            await self._stop(worker)
        outcome: Document | Exception = pickle.loads(reply)
        return outcome

    async def _start(self) -> Process:
        worker = await asyncio.create_subprocess_exec(
            *COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, creationflags=_NO_CONSOLE_WINDOW
        )
        self._running.add(worker)
        return worker

    async def _stop(self, worker: Process) -> None:
        self._running.discard(worker)
        with contextlib.suppress(ProcessLookupError):
            worker.kill()
        await worker.communicate(b"")  # Reaps it, and closes its pipes.
