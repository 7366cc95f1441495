"""Keeps a command's output in a log of capped size."""

import contextlib
import tempfile
import threading

KEPT_BYTES = 8 * 1024 * 1024
"""Of the start, and as many of the end."""
_IN_MEMORY_BYTES = 128 * 1024


class OutputLog:
    """The start lies first in a nameless file, and after it the end, as a ring. Offsets count all bytes written."""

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
                while data and not (self.fault or self._file.closed):
                    written = self._file.write(data[: self._seek(self.size)])
                    self.size, data = self.size + written, data[written:]
            except OSError as error:
                self.fault = error.strerror

    def read(self, start: int, end: int) -> tuple[int, bytes]:
        """One unbroken run of the bytes in a range, and where it starts: later than asked, if those were dropped."""
        with self._lock:
            resumes = max(self.size - self._kept, self._kept)
            if start >= self._kept:
                start, end = max(start, resumes), end + max(resumes - start, 0)
            elif resumes > self._kept:
                end = min(end, self._kept)
            data = b""
            while (left := min(end, self.size) - start - len(data)) > 0 and not self._file.closed:
                if not (piece := self._file.read(min(left, self._seek(start + len(data))))):
                    break
                data += piece
            return start, data

    def close(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._file.close()

    def _seek(self, offset: int) -> int:
        """Go to an offset's place, and say how many bytes follow it there without a break."""
        within = offset % self._kept
        self._file.seek(within + self._kept * (offset >= self._kept))
        return self._kept - within
