"""Keeps two servers from changing files under one root at once, even when they share no state folder."""

import contextlib
import os
import random
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from seqthink_common.errors import ToolError

_PATIENCE_SECONDS = 20
_BUSY = "Nothing was changed, because another program has held a lock on the root folder for too long. Try again."

if sys.platform == "win32":
    import win32event  # type: ignore[import-untyped]

    @contextlib.contextmanager
    def roots_locked(roots: Sequence[Path]) -> Iterator[None]:
        """Windows cannot lock a folder, so all the servers of a login session share one mutex."""
        mutex = win32event.CreateMutex(None, False, "Local\\seqthink-shell")
        if win32event.WaitForSingleObject(mutex, _PATIENCE_SECONDS * 1000) == win32event.WAIT_TIMEOUT:
            raise ToolError(_BUSY)
        try:
            yield
        finally:
            win32event.ReleaseMutex(mutex)

else:
    import fcntl

    @contextlib.contextmanager
    def roots_locked(roots: Sequence[Path]) -> Iterator[None]:
        """The folders themselves are locked, so nothing is written in them. The folders above each root are locked
        for sharing, which makes a server with one of those as its root wait."""
        modes = {folder: fcntl.LOCK_SH for root in roots for folder in root.parents}
        modes |= dict.fromkeys(roots, fcntl.LOCK_EX)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with contextlib.ExitStack() as stack:
            for folder in sorted(modes):  # The same order everywhere, so that no two wait for each other.
                with contextlib.suppress(OSError):  # It cannot be read, or its file system has no such locks.
                    descriptor = os.open(folder, os.O_RDONLY)
                    stack.callback(os.close, descriptor)
                    _lock(descriptor, modes[folder], deadline)
            yield

    def _lock(descriptor: int, mode: int, deadline: float) -> None:
        """Poll for the lock, since `flock` itself cannot be given a time limit."""
        while time.monotonic() < deadline:
            with contextlib.suppress(BlockingIOError):
                return fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
            time.sleep(random.uniform(0.0005, 0.005))
        raise ToolError(_BUSY)
