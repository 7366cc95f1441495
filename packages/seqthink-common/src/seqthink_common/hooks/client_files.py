"""Reads the files in which clients keep what a payload leaves out: transcripts, and the output of long commands.

None of these has a promised format, and each may be missing or half written. Then nothing is found.
"""

import json
import os
from collections.abc import Iterator
from typing import Any

KEPT_START = 20_000
KEPT_END = 60_000
"""Of a long output we keep more of the end, because that is where a test runner gives its verdict."""
_GAP = "\n…\n"
_SEARCHED_BYTES = 4 * 1024 * 1024


def clip_output(output: str) -> str:
    """A command's output, without its middle if it is long."""
    if len(output) <= KEPT_START + len(_GAP) + KEPT_END:
        return output
    return _joined(output[:KEPT_START], output[-KEPT_END:])


def read_output_file(path: str | None) -> str | None:
    """The start and the end of a file to which a client sent a command's output. None if it cannot be read."""
    if not path or not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            if os.path.getsize(path) <= KEPT_START + KEPT_END:
                return file.read().decode(errors="replace")
            start = file.read(KEPT_START)
            file.seek(-KEPT_END, os.SEEK_END)
            return _joined(start.decode(errors="replace"), file.read(KEPT_END).decode(errors="replace"))
    except OSError:
        return None


def first_record(transcript: str | None) -> dict[str, Any]:
    """The first line of a transcript of JSON lines, or an empty object."""
    if not transcript or not os.path.isfile(transcript):
        return {}
    try:
        with open(transcript, "rb") as file:
            return _parse(file.readline(_SEARCHED_BYTES))
    except OSError:
        return {}


def latest_records(transcript: str | None, containing: str) -> Iterator[dict[str, Any]]:
    """The lines near the end of a transcript of JSON lines that hold this text, the latest first."""
    if not transcript or not os.path.isfile(transcript):
        return
    try:
        with open(transcript, "rb") as file:
            file.seek(max(os.path.getsize(transcript) - _SEARCHED_BYTES, 0))
            end_of_file = file.read()
    except OSError:
        return
    wanted = containing.encode(errors="replace")
    for line in reversed(end_of_file.split(b"\n")):
        if wanted in line:
            yield _parse(line)


def _joined(start: str, end: str) -> str:
    r"""Drops the two lines that were cut, because half of a secret would not be recognised and masked.

    >>> _joined("one\nTOKEN=ab", "cd\nlast")
    'one\n…\nlast'
    """
    whole_lines_of_start = start.rpartition("\n")[0]
    whole_lines_of_end = end.partition("\n")[2]
    return (whole_lines_of_start or start) + _GAP + (whole_lines_of_end or end)


def _parse(line: bytes) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}
