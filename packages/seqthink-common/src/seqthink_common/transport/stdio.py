"""Serves one client over stdin and stdout."""

import asyncio
import contextlib
import os
import stat
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any, cast

import anyio
import anyio.to_thread
from mcp import types
from mcp.os.win32.utilities import rebind_std_handle_to_fd
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from seqthink_common.server.dispatch import Dispatcher
from seqthink_common.server.logs import raw_log
from seqthink_common.server.service import Connection
from seqthink_common.transport.requests import (
    LineSplitter,
    OversizedRequest,
    without_abandoned_probe,
    without_lone_surrogates,
)
from seqthink_common.transport.server import build_server

LONGEST_LINE = 100 * 1024 * 1024
"""Twice the largest argument that a tool accepts, since JSON's escapes make text longer."""
_CHUNK_BYTES = 256 * 1024
_Read = Callable[[], Awaitable[bytes]]
"""Gives the next bytes of the input, and none at its end."""


async def serve_stdio(dispatcher: Dispatcher) -> None:
    if os.isatty(0):
        raw_log.info("Waiting for an MCP client on stdio. `%s --help` lists other uses.", dispatcher.program.command)
    connection = Connection()
    server = build_server(dispatcher, lambda context: connection)
    async with _standard_input() as read:
        requests = _Requests(read)
        # The SDK asks for files, but only iterates over the one and writes to the other.
        async with stdio_server(cast(Any, requests), cast(Any, _standard_output())) as (incoming, outgoing):
            requests.send_reply = outgoing.send
            await server.run(incoming, outgoing, server.create_initialization_options())


class _Requests:
    """The lines of the input. One that is too long is answered here, without ever being held whole."""

    send_reply: Callable[[SessionMessage], Awaitable[None]]

    def __init__(self, read: _Read) -> None:
        self._read = read

    async def __aiter__(self) -> AsyncIterator[str]:
        splitter = LineSplitter(LONGEST_LINE)
        is_first_chunk = True
        while True:
            chunk = await self._read()
            lines = list(splitter.feed(chunk) if chunk else splitter.finish())
            if is_first_chunk:
                lines = list(without_abandoned_probe(lines))
                is_first_chunk = False
            for line in lines:
                if isinstance(line, OversizedRequest):
                    await self._refuse(line)
                else:
                    yield without_lone_surrogates(line).decode(errors="replace")
            if not chunk:
                return

    async def _refuse(self, request: OversizedRequest) -> None:
        reason = (
            f"This request has {request.size:,} bytes, and the limit is {LONGEST_LINE:,}. "
            "Nothing was done. Send less in one call."
        )
        error = types.ErrorData(code=types.INVALID_REQUEST, message=reason)
        await self.send_reply(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request.id, error=error)))


@contextlib.asynccontextmanager
async def _standard_input() -> AsyncIterator[_Read]:
    """Take over stdin, and give a function that reads it.

    The event loop reads where it can, because handing each read and write to a thread is half the time of a small call.
    """
    wire = os.dup(0)
    # Child processes must not read from the wire.
    with open(os.devnull, "rb") as null:
        os.dup2(null.fileno(), 0)
    rebind_std_handle_to_fd(0)
    if sys.platform != "win32" and _is_pipe(wire):
        reader = asyncio.StreamReader(limit=_CHUNK_BYTES)
        pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(wire, "rb", buffering=0)
        )
        with contextlib.closing(pipe):
            yield partial(reader.read, _CHUNK_BYTES)
    elif sys.platform != "win32" and os.isatty(wire):
        yield partial(_read_terminal, wire)
    else:
        yield partial(anyio.to_thread.run_sync, os.read, wire, _CHUNK_BYTES)


async def _read_terminal(descriptor: int) -> bytes:
    """Read what is typed without a thread, which would wait for one more line before it let Ctrl-C end the server."""
    await anyio.wait_readable(descriptor)
    return os.read(descriptor, _CHUNK_BYTES)


def _standard_output() -> "_PipeOutput | None":
    """Take over stdout if the event loop can write to it. None leaves the output to the SDK."""
    if sys.platform != "win32" and _is_pipe(1):
        wire = os.dup(1)
        os.set_blocking(wire, False)
        os.dup2(2, 1)  # Stray prints and child processes must miss the wire.
        return _PipeOutput(wire)
    return None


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
