"""Runs work that may crash or never end, such as a parser or a caller's regular expression, in other processes."""

import contextlib
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from typing import IO, Any, NamedTuple, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

_NO_CONSOLE_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class WorkerLost(Exception):
    """The work ran out of time, or took its process down."""


class _NeverBegunError(WorkerLost):
    """The process was gone before it took the job, so another can try."""


class _Job(NamedTuple):
    seconds: float
    work: Callable[..., object]
    arguments: tuple[object, ...]
    options: dict[str, object]


class Workers:
    """A pool of processes, which start on first use and are kept for the next. Safe to share between threads.

    Each first runs `preparation`, a line of our own Python such as a slow import.
    """

    def __init__(self, preparation: str, most_idle: int) -> None:
        # -P keeps the working directory off the import path, because that may be the user's project.
        self._command = (sys.executable, "-P", "-c", f"{preparation}\nimport {__name__}\n{__name__}.serve()")
        self._most_idle = most_idle
        self._lock = threading.Lock()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._busy: set[subprocess.Popen[bytes]] = set()
        self._is_closed = False

    def start(self, count: int) -> None:
        """Gets this many processes ready ahead of their first jobs, without waiting for them."""
        with self._lock:
            while len(self._idle) + len(self._busy) < count:
                self._idle.append(self._spawn())

    def run(self, seconds: float, work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """Call `work`, a top-level function, in a worker. Raises WorkerLost, or what `work` raises."""
        job = _Job(seconds, work, arguments, options)
        for _ in range(self._most_idle + 1):  # Every idle process may have died while it waited.
            with contextlib.suppress(_NeverBegunError):
                return cast(T, self._exchange(self._take(), job, keep=True))
        raise WorkerLost

    async def run_async(self, seconds: float, work: Callable[[Any], T], argument: object, *, keep: bool) -> T:
        """Like `run`, but cancelling it ends the work. Without `keep`, the process ends too, and frees its memory."""
        job = _Job(seconds, work, (argument,), {})
        for _ in range(self._most_idle + 1):
            with contextlib.suppress(_NeverBegunError):
                return cast(T, await self._exchange_on_a_thread(job, keep))
        raise WorkerLost

    async def _exchange_on_a_thread(self, job: _Job, keep: bool) -> object:
        import asyncio

        process = self._take()
        exchange = asyncio.ensure_future(asyncio.to_thread(self._exchange, process, job, keep))
        try:
            return await asyncio.shield(exchange)
        except asyncio.CancelledError:
            with self._lock:
                if process in self._busy and not exchange.done():
                    process.kill()
            await asyncio.gather(exchange, return_exceptions=True)
            raise

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            idle, self._idle = self._idle, []
            for process in self._busy:
                process.kill()  # The thread that waits for it does the rest.
        for process in idle:
            _end(process)

    def _exchange(self, process: subprocess.Popen[bytes], job: _Job, keep: bool) -> object:
        """Send a job to a process and wait for its outcome. With `keep`, the process is then free for another."""
        has_begun = False
        is_sound = False
        try:
            requests, replies = cast(tuple[IO[bytes], IO[bytes]], (process.stdin, process.stdout))
            pickle.dump(job, requests)
            requests.flush()
            has_begun = bool(replies.read(1))
            result, error = pickle.load(replies)
            is_sound = True
        except (OSError, EOFError, pickle.UnpicklingError) as cause:
            if has_begun:
                raise WorkerLost from cause
            raise _NeverBegunError from cause
        finally:
            self._release(process, keep and is_sound)
        if error:
            raise error
        return result

    def _spawn(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=_NO_CONSOLE_WINDOW
        )

    def _take(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_closed:
                raise WorkerLost
            process = self._idle.pop() if self._idle else self._spawn()
            self._busy.add(process)
            return process

    def _release(self, process: subprocess.Popen[bytes], keep: bool) -> None:
        with self._lock:
            self._busy.remove(process)
            if keep and not self._is_closed and len(self._idle) < self._most_idle:
                self._idle.append(process)
                return
        process.kill()
        _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    """Close a worker's pipes and wait for it. One that is between jobs leaves at the end of its input."""
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()
    process.wait()


def serve() -> None:
    """The main loop of a worker process: read a job, run it, and write its result or its error."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with (
        open(os.devnull, "wb") as nowhere,
        contextlib.suppress(EOFError, BrokenPipeError),
        open(os.dup(1), "wb") as replies,
    ):
        os.dup2(nowhere.fileno(), 1)  # A library's stray print would corrupt a reply.
        while True:
            seconds, work, arguments, options = pickle.load(sys.stdin.buffer)
            os.write(replies.fileno(), b".")  # From here on, a death is the job's doing.
            # This watchdog needs no GIL, so it ends a stuck worker even when the server itself is gone.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            outcome: tuple[object, Exception | None]
            try:
                outcome = work(*arguments, **options), None
            except Exception as error:
                outcome = None, _portable(error)
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(outcome, replies)
            replies.flush()


def _portable(error: Exception) -> Exception:
    """A copy of `error` that can be pickled, with its traceback as a note for the server's log."""
    origin = traceback.format_exc()
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(repr(error))
    error.add_note(origin)
    return error
