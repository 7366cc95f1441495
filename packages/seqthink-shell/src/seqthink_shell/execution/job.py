"""One running command. Threads do its blocking work; everything else happens on the event loop."""

import asyncio
import contextlib
import queue
import secrets
import threading
import time
from collections.abc import Callable
from typing import IO

from seqthink_common.errors import ToolError
from seqthink_shell.execution.output import OutputLog
from seqthink_shell.processes.process import Invocation, Starter

LARGEST_INPUT = 50 * 1024 * 1024
_LAST_OUTPUT_SECONDS = 1
_READ_BYTES = 64 * 1024


class Job:
    def __init__(self, command: str, invocation: Invocation, starter: Starter) -> None:
        """Start the invocation of `command`. Raises OSError."""
        self.id = "job_" + secrets.token_hex(12)
        self.command = command
        self.output = OutputLog()
        self.shown = 0
        """The offset up to which the caller has had the output."""
        self.exit_code: int | None = None
        """The shell's. What it left in the background may still run."""
        self.was_killed = False
        self.takes_input = invocation.takes_input
        self.exited = asyncio.Event()
        """The shell has exited."""
        self.over = asyncio.Event()
        """Every process has ended, and all their output is in the log."""
        self._changed = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._started = time.monotonic()
        self.ended = 0.0
        """When the job was over, on the monotonic clock."""
        self.start_time = time.time()
        self.exit_time: float | None = None
        self._inputs: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        """None closes the input."""
        self._queued_bytes = 0
        self._delivered_bytes = 0
        try:
            self._tree = starter.start(invocation)
        except BaseException:
            self.output.close()
            raise
        self._reader = _start_thread(self._read_output)
        _start_thread(self._wait_for_end)
        input_pipe = self._tree.input
        if input_pipe:
            _start_thread(lambda: self._write_input(input_pipe))

    @property
    def seconds(self) -> float:
        """How long the job has run."""
        return (self.ended or time.monotonic()) - self._started

    def send(self, data: bytes) -> None:
        """Queue input, so that a command that reads slowly holds nothing up."""
        if self._queued_bytes - self._delivered_bytes + len(data) > LARGEST_INPUT:
            raise ToolError("The command has not read its earlier input, and no more than 50 MB can wait for it.")
        self._queued_bytes += len(data)
        self._inputs.put(data)

    def close_input(self) -> None:
        self.takes_input = False
        self._inputs.put(None)

    def kill(self) -> None:
        if not self.over.is_set():
            self.was_killed = True
            self._tree.end()

    async def until(self, condition: Callable[[], bool], seconds: float) -> bool:
        """Wait for something about this job to become true, and say whether it did."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    self._changed.clear()
                    if condition():
                        break
                    await self._changed.wait()
        return condition()

    def _read_output(self) -> None:
        with self._tree.output as pipe:
            while data := pipe.read(_READ_BYTES):
                self.output.append(data)
                if not self._changed.is_set():
                    self._on_loop(self._changed.set)

    def _write_input(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:  # A command need not read its input.
            while (data := self._inputs.get()) is not None:
                unsent = memoryview(data)
                while unsent:
                    written = pipe.write(unsent)
                    unsent = unsent[written:]
                self._delivered_bytes += len(data)
        self.takes_input = False

    def _wait_for_end(self) -> None:
        code = self._tree.wait_for_program()
        self._on_loop(lambda: self._note_exit(code))
        self._tree.wait_for_all()
        self.close_input()
        self._reader.join(_LAST_OUTPUT_SECONDS)  # Not for ever: the pipe may have been handed to another program.
        self._on_loop(self._note_end)

    def _note_exit(self, code: int) -> None:
        if not self.was_killed:
            self.exit_code = code
        self.exit_time = time.time()
        self.exited.set()
        self._changed.set()

    def _note_end(self) -> None:
        self.ended = time.monotonic()
        self.over.set()
        self._changed.set()

    def _on_loop(self, action: Callable[[], object]) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(action)


def _start_thread(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
