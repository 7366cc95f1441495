"""Serves one client over stdin and stdout."""

import asyncio
import contextlib
import os
import stat
import sys
from collections.abc import AsyncIterator
from typing import Any

import anyio
from mcp.server.stdio import stdio_server

from seqthink_common.server.dispatch import Dispatcher
from seqthink_common.server.logs import raw_log
from seqthink_common.server.service import Connection
from seqthink_common.transport.server import build_server


async def serve_stdio(dispatcher: Dispatcher) -> None:
    if os.isatty(0):
        raw_log.info("Waiting for an MCP client on stdio. `%s --help` lists other uses.", dispatcher.program.command)
    connection = Connection()
    server = build_server(dispatcher, lambda context: connection)
    async with _standard_streams() as (lines, output), stdio_server(lines, output) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


@contextlib.asynccontextmanager
async def _standard_streams() -> AsyncIterator[tuple[Any, Any]]:
    """Pipes that the event loop reads and writes itself; where it cannot, None, which leaves them to the SDK.

    The SDK hands every read and write to a thread, which is half the time of a small call.
    """
    if sys.platform == "win32" or not (_is_pipe(0) and _is_pipe(1)):
        yield _typed_lines() if sys.platform != "win32" and os.isatty(0) else None, None
        return
    wire_in, wire_out = os.dup(0), os.dup(1)
    os.set_blocking(wire_out, False)
    # Stray prints and child processes must miss the wire.
    with open(os.devnull, "r+b") as null:
        os.dup2(null.fileno(), 0)
    os.dup2(2, 1)
    reader = asyncio.StreamReader(limit=sys.maxsize // 4)
    pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(wire_in, "rb", buffering=0)
    )
    with contextlib.closing(pipe):
        yield (line.decode(errors="replace") async for line in reader), _PipeOutput(wire_out)


async def _typed_lines() -> AsyncIterator[str]:
    """The SDK's thread would wait for one more line before it let Ctrl-C end the server."""
    while True:
        await anyio.wait_readable(0)
        if not (line := os.read(0, 1 << 16)):
            return
        yield line.decode(errors="replace")


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


class _PipeOutput:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    async def write(self, text: str) -> None:
        unsent = memoryview(text.encode())
        while unsent:
            try:
                unsent = unsent[os.write(self._descriptor, unsent) :]
            except BlockingIOError:
                await anyio.wait_writable(self._descriptor)
            except ConnectionError:  # The client has gone; the end of its input stops the server.
                return

    async def flush(self) -> None:
        """Nothing is held back."""
