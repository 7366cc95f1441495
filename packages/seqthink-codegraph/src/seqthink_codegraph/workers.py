"""Runs work that may crash or never end, such as a parser or a caller's regular expression, in other processes."""

import contextlib
import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

MOST_WORKERS = min(os.cpu_count() or 1, 4)
# The parsers load before the first job, which a worker that starts early has time for.
# -P keeps the working directory off the import path, because that may be the user's project.
_COMMAND = (sys.executable, "-P", "-c", f"import {__package__}.index.parser, {__name__}; {__name__}.serve()")


class WorkerLost(Exception):
    """The work ran out of time, or took its process down."""


class Workers:
    """Processes start on first use, or on `start`, and are kept for the next. Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._busy: set[subprocess.Popen[bytes]] = set()
        self._is_closed = False

    def start(self) -> None:
        """Gets the processes ready ahead of their first jobs, without waiting for them."""
        with self._lock:
            self._idle += [_spawn() for _ in range(MOST_WORKERS - len(self._idle))]

    def run(self, seconds: float, work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """`work` must be a top-level function. Raises WorkerLost, or what `work` raises."""
        process, is_sound = self._take(), False
        try:
            requests, replies = cast(tuple[IO[bytes], IO[bytes]], (process.stdin, process.stdout))
            pickle.dump((seconds, work, arguments, options), requests)
            requests.flush()
            result, error = pickle.load(replies)
            is_sound = True
        except (OSError, EOFError, pickle.UnpicklingError) as cause:
            raise WorkerLost from cause
        finally:
            self._release(process, is_sound)
        if error:
            raise error
        return cast(T, result)

    def close(self) -> None:
        with self._lock:
            idle, self._idle, self._is_closed = self._idle, [], True
            for process in self._busy:
                process.kill()  # The thread that waits for it does the rest.
        for process in idle:
            _end(process)

    def _take(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_closed:
                raise WorkerLost
            while self._idle and self._idle[-1].poll() is not None:
                _end(self._idle.pop())
            process = self._idle.pop() if self._idle else _spawn()
            self._busy.add(process)
            return process

    def _release(self, process: subprocess.Popen[bytes], is_sound: bool) -> None:
        with self._lock:
            self._busy.remove(process)
            if is_sound and not self._is_closed and len(self._idle) < MOST_WORKERS:
                self._idle.append(process)
                return
        process.kill()
        _end(process)


def _spawn() -> subprocess.Popen[bytes]:
    return subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _end(process: subprocess.Popen[bytes]) -> None:
    """A worker that is between jobs leaves at the end of its input."""
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()
    process.wait()


def collect_garbage_rarely() -> None:
    """A graph is millions of small objects without cycles. At the usual pace the collector visits them over and over,
    which makes a large build slower than linear.
    """
    gc.set_threshold(100_000, 50, 100)


def serve() -> None:
    collect_garbage_rarely()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with open(os.devnull, "wb") as nowhere, contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            seconds, work, arguments, options = pickle.load(sys.stdin.buffer)
            # This watchdog needs no GIL, so it ends a stuck worker even when the server itself is gone.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            outcome: tuple[object, Exception | None]
            try:
                outcome = work(*arguments, **options), None
            except Exception as error:
                outcome = None, error
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(outcome, sys.stdout.buffer)
            sys.stdout.buffer.flush()
