"""Cuts a page of lines out of a file of any size, in flat memory."""

from array import array
from dataclasses import dataclass
from itertools import accumulate
from typing import BinaryIO

from seqthink_common.files.decoding import Encoding
from seqthink_common.server.replies import DEFAULT_LENGTH
from seqthink_shell.files.passage import byte_length, decode_exactly

PAGE_LENGTH = DEFAULT_LENGTH - 1000
"""Characters, leaving room for the notes."""
_CHUNK = 256 * 1024


@dataclass(frozen=True)
class Page:
    text: str
    start: int
    end: int
    """Like `start`, a byte offset in the file."""
    first_line: int
    """Lines before the page; or, if negative, lines from its start to the end of the file."""
    whole_lines: int
    rest_of_line: int = 0
    """How many bytes of a line that did not fit are left."""


class Pager:
    def __init__(self, file: BinaryIO, size: int, encoding: Encoding, line_end: str = "\n", margin: int = 0) -> None:
        """`margin` characters are set aside for each line, for its number."""
        self._margin = margin
        self._file = file
        self._size = size
        self._codec = encoding.codec
        self._begin = len(encoding.bom)
        self._line_end = line_end
        self._mark = line_end.encode(encoding.codec)

    def page(self, offset: int, limit: int | None, column: int = 0) -> Page:
        """`column` skips that many bytes of the first line."""
        start, first_line = self._from_end(-offset) if offset < 0 else self._forward(self._begin, offset)
        if column:
            start = min(start + column - column % len(self._mark), self._forward(start, 1)[0])
        data = self._read(start, 4 * PAGE_LENGTH + 4)  # No character is longer than four bytes.
        text = decode_exactly(data, self._codec)
        *lines, last = text[:PAGE_LENGTH].split(self._line_end)
        if self._margin:
            lengths = accumulate(len(line) + 1 + self._margin for line in lines)
            fitting = max(sum(length <= PAGE_LENGTH for length in lengths), 1)
            limit = min(limit or fitting, fitting) if fitting < len(lines) else limit
        if limit is not None and limit <= len(lines):
            lines = lines[:limit]
        elif len(text) <= PAGE_LENGTH:
            return Page(text, start, start + len(data), first_line, len(lines) + bool(last))
        elif not lines:
            end = start + byte_length(last, self._codec)
            return Page(last, start, end, first_line, 0, self._forward(end, 1)[0] - end)
        text = self._line_end.join([*lines, ""])
        return Page(text, start, self._forward(start, len(lines))[0], first_line, len(lines))

    def lines_before(self, position: int) -> int:
        mark = self._units(self._mark)[0]
        chunks = (self._read(start, min(_CHUNK, position - start)) for start in range(self._begin, position, _CHUNK))
        return sum(self._units(chunk).count(mark) for chunk in chunks)

    def _read(self, start: int, length: int) -> bytes:
        self._file.seek(start)
        return self._file.read(max(min(length, self._size - start), 0))

    def _units(self, data: bytes) -> "bytes | array[int]":
        """In UTF-16 and UTF-32, the bytes of a line end also occur across two characters."""
        width = len(self._mark)
        return data if width == 1 else array("H" if width == 2 else "I", data[: len(data) - len(data) % width])

    def _scan(self, units: "bytes | array[int]", wanted: int) -> tuple[int, int]:
        """How many line ends there are, up to `wanted`, and how many bytes it takes to pass them."""
        mark = self._units(self._mark)[0]
        if (found := units.count(mark)) < wanted:
            return found, len(units) * len(self._mark)
        index = 0
        for _ in range(wanted):
            index = units.index(mark, index) + 1
        return wanted, index * len(self._mark)

    def _forward(self, position: int, lines: int) -> tuple[int, int]:
        """The position so many lines on, and how many line ends were passed."""
        passed = 0
        while passed < lines:
            if not (units := self._units(self._read(position, _CHUNK))):
                return self._size, passed
            found, length = self._scan(units, lines - passed)
            passed, position = passed + found, position + length
        return position, passed

    def _from_end(self, lines: int) -> tuple[int, int]:
        """The start of the last so many lines, and their negated count; or of the first line, and 0."""
        width = len(self._mark)
        position = self._size - (self._size - self._begin) % width - width  # A final line end starts no line.
        passed = 0
        while position > self._begin:
            start = max(position - _CHUNK, self._begin)
            found, length = self._scan(self._units(self._read(start, position - start))[::-1], lines - passed)
            passed += found
            if passed == lines:
                return position - length + width, -lines
            position = start
        return self._begin, 0
