"""The DevTools protocol on a pipe: JSON messages, each ended by NUL."""

import asyncio
import contextlib
import itertools
import json
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from seqthink_common.errors import ToolError
from seqthink_web.browser.process import BrowserProcess

Message = dict[str, Any]

_READ_BYTES = 64 * 1024
_READER_SECONDS = 5


class BrowserError(ToolError):
    """The browser refused a command, or has ended."""


class Connection:
    """Threads read and write, since an event loop on Windows cannot wait on such pipes."""

    def __init__(self, process: BrowserProcess) -> None:
        self.on_event: Callable[[Message], None] | None = None
        self.is_open = True
        self._process = process
        self._loop = asyncio.get_running_loop()
        self._numbers = itertools.count(1)
        self._awaited: dict[int, asyncio.Future[Message]] = {}
        self._writer = ThreadPoolExecutor(1)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    async def call(self, method: str, session: str | None = None, **parameters: object) -> Message:
        """Send a command to the browser, or to the tab of `session`, and return its result. Raises BrowserError."""
        if not self.is_open:
            raise BrowserError("The browser has ended.")
        number = next(self._numbers)
        command = {"id": number, "method": method, "params": parameters}
        if session:
            command["sessionId"] = session
        self._awaited[number] = self._loop.create_future()
        self._writer.submit(self._write, command)
        try:
            reply = await self._awaited[number]
        finally:
            del self._awaited[number]
        if "error" in reply:
            raise BrowserError(f"The browser failed: {reply['error'].get('message')}")
        return dict(reply["result"])

    async def close(self) -> None:
        self.is_open = False
        await asyncio.to_thread(self._close)

    def _close(self) -> None:
        self._process.end()
        self._writer.shutdown(cancel_futures=True)
        self._reader.join(_READER_SECONDS)
        self._process.release()

    def _write(self, command: Message) -> None:
        rest = memoryview(json.dumps(command).encode() + b"\0")
        while rest:  # A broken pipe ends this job alone. The reader reports it.
            written = self._process.commands.write(rest)
            rest = rest[written:]

    def _read(self) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            with contextlib.suppress(OSError, ValueError):
                for message in self._messages():
                    self._loop.call_soon_threadsafe(self._deliver, message)
            self._loop.call_soon_threadsafe(self._fail_awaited_calls)

    def _messages(self) -> Iterator[Message]:
        """Each message from the browser, until its pipe closes. Blocks."""
        unfinished = bytearray()
        while chunk := self._process.messages.read(_READ_BYTES):
            *endings, beginning = chunk.split(b"\0")
            for ending in endings:
                yield json.loads((unfinished + ending).decode(errors="replace"))
                unfinished.clear()
            unfinished += beginning

    def _deliver(self, message: Message) -> None:
        """A message with an id answers a call. Any other is an event."""
        if "id" in message:
            answer = self._awaited.get(message["id"])
            if answer and not answer.done():
                answer.set_result(message)
        elif self.on_event:
            self.on_event(message)

    def _fail_awaited_calls(self) -> None:
        said = self._process.last_words() if self.is_open else ""
        self.is_open = False
        for number in list(self._awaited):
            self._deliver({"id": number, "error": {"message": f"it has ended. {said}".strip()}})
