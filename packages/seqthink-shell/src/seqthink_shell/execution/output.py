"""Keeps a command's output in a log of capped size."""

import contextlib
import tempfile
import threading
from typing import NamedTuple

KEPT_BYTES = 8 * 1024 * 1024
"""Of the start, and as many of the end."""
_IN_MEMORY_BYTES = 128 * 1024


class Stretch(NamedTuple):
    """Some of the output, and the offset at which it starts."""

    start: int
    data: bytes

    @property
    def end(self) -> int:
        return self.start + len(self.data)


class OutputLog:
    """A nameless file holds the start of the output, and after that its end, as a ring. Safe for threads.

    Offsets count every byte that was ever written, also those that have been dropped from the middle.
    """

    def __init__(self, kept: int = KEPT_BYTES) -> None:
        self.size = 0
        self.fault: str | None = None
        """Why the log stops short, if it does."""
        self._kept = kept
        self._lock = threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES, buffering=0)  # noqa: SIM115 - `close` closes it.

    def append(self, data: bytes) -> None:
        with self._lock:
            try:
                while data and not self.fault and not self._file.closed:
                    room = self._seek(self.size)
                    written = self._file.write(data[:room])
                    self.size += written
                    data = data[written:]
            except OSError as error:
                self.fault = error.strerror

    def read(self, start: int, end: int) -> Stretch:
        """One unbroken run of the bytes in a range. It starts later than asked if the first of them were dropped."""
        with self._lock:
            dropped = range(self._kept, self.size - self._kept)
            if start in dropped:
                end += dropped.stop - start
                start = dropped.stop
            elif dropped and start < dropped.start:
                end = min(end, dropped.start)
            end = min(end, self.size)

            data = b""
            while start + len(data) < end and not self._file.closed:
                position = start + len(data)
                unbroken = self._seek(position)
                piece = self._file.read(min(end - position, unbroken))
                if not piece:
                    break
                data += piece
            return Stretch(start, data)

    def close(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._file.close()

    def _seek(self, offset: int) -> int:
        """Go to an offset's place in the file, and return how many bytes can follow it there without a break."""
        within_part = offset % self._kept
        part_start = 0 if offset < self._kept else self._kept
        self._file.seek(part_start + within_part)
        return self._kept - within_part
