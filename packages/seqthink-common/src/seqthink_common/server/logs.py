"""Logging to stderr that never holds up a call, even when the client does not read it."""

import contextlib
import logging
import os
import queue
import threading
from collections.abc import Callable, Iterator

from seqthink_common.text import inert

_BACKLOG = 256
_LONGEST_RECORD = 32_000
_FLUSH_SECONDS = 0.5

raw_log = logging.getLogger("seqthink.raw")
"""Records are written as they are, so they may hold colour. The caller makes any user text inert."""


class _DroppingHandler(logging.Handler):
    """Writes records from a thread of its own, and drops new ones while too many are waiting."""

    def __init__(self, mask: Callable[[str], str]) -> None:
        super().__init__()
        self._mask = mask
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write, name="stderr", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        if self._lines.qsize() >= _BACKLOG:
            return
        is_raw = record.name == raw_log.name
        line = record.getMessage() if is_raw else inert(self.format(record))
        self._lines.put(self._mask(line)[:_LONGEST_RECORD] + "\n")

    def _write(self) -> None:
        # Not sys.stderr: a thread stuck inside its lock would abort the interpreter's exit.
        for line in iter(self._lines.get, None):
            with contextlib.suppress(OSError):
                os.write(2, line.encode(errors="replace"))

    def finish(self) -> None:
        self._lines.put(None)
        self._writer.join(_FLUSH_SECONDS)


@contextlib.contextmanager
def logging_to_stderr(command: str, mask: Callable[[str], str]) -> Iterator[None]:
    """Send every log record to stderr while the block runs, with its secrets hidden by `mask`."""
    handler = _DroppingHandler(mask)
    handler.setFormatter(logging.Formatter(f"{command}: %(levelname)s: %(message)s"))
    raw_log.setLevel(logging.INFO)
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        handler.finish()
