"""Cuts a page of lines out of a file of any size, in flat memory."""

import dataclasses
from array import array
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple, Self, TypeAlias

from seqthink_common.files.decoding import Encoding
from seqthink_common.server.replies import DEFAULT_LENGTH
from seqthink_shell.text.spelling import byte_length, decode_exactly

PAGE_LENGTH = DEFAULT_LENGTH - 1000
"""Characters, leaving room for the notes."""
_CHUNK = 256 * 1024
_WIDEST_CHARACTER = 4

_Units: TypeAlias = "bytes | array[int]"
"""Bytes in groups of the width of a line end. In UTF-16 and UTF-32, its bytes also occur across two characters."""


@dataclass(frozen=True)
class Page:
    text: str
    start: int
    end: int
    """Like `start`, a byte offset in the file."""
    line_offset: int
    """The `offset` that gives this page: the lines before it, or, if negative, those from its start to the end."""
    whole_lines: int
    rest_of_line: int = 0
    """How many bytes are left of a line that did not fit."""

    @property
    def line_count(self) -> int:
        """A part of a line counts as one."""
        return max(self.whole_lines, 1)

    def counted_from_start(self, total_lines: int) -> Self:
        """The same page, with a `line_offset` that is not negative."""
        if self.line_offset >= 0:
            return self
        return dataclasses.replace(self, line_offset=total_lines + self.line_offset)


class _Place(NamedTuple):
    """The result of moving by some lines."""

    position: int
    """A byte offset."""
    lines: int


class Pager:
    def __init__(self, file: BinaryIO, size: int, encoding: Encoding, line_end: str = "\n", margin: int = 0) -> None:
        """`margin` characters are set aside for each line, for its number."""
        self._file = file
        self._size = size
        self._codec = encoding.codec
        self._begin = len(encoding.bom)
        self._line_end = line_end
        self._margin = margin
        encoded_line_end = line_end.encode(encoding.codec)
        self._unit_width = len(encoded_line_end)
        self._line_end_unit = self._units(encoded_line_end)[0]

    def page(self, offset: int, limit: int | None, column: int = 0) -> Page:
        """Up to `limit` lines after `offset` lines, which count from the end if negative. `column` skips bytes."""
        if offset < 0:
            start, line_offset = self._from_end(-offset)
        else:
            start, line_offset = self._forward(self._begin, offset)
        if column:
            next_line = self._forward(start, 1).position
            start = min(start + column - column % self._unit_width, next_line)
        data = self._read(start, _WIDEST_CHARACTER * (PAGE_LENGTH + 1))
        text = decode_exactly(data, self._codec)
        *lines, unended = text[:PAGE_LENGTH].split(self._line_end)

        limit = self._limit_with_margins(lines, limit)
        if limit is not None and limit <= len(lines):
            lines = lines[:limit]
        elif len(text) <= PAGE_LENGTH:  # All the rest of the file fits.
            line_count = len(lines) + 1 if unended else len(lines)
            return Page(text, start, start + len(data), line_offset, line_count)
        elif not lines:  # Not even one line does.
            end = start + byte_length(unended, self._codec)
            return Page(unended, start, end, line_offset, 0, rest_of_line=self._forward(end, 1).position - end)
        end = self._forward(start, len(lines)).position
        return Page(self._line_end.join([*lines, ""]), start, end, line_offset, len(lines))

    def lines_before(self, position: int) -> int:
        """How many lines end before a byte offset. It reads the file up to there."""
        count = 0
        for start in range(self._begin, position, _CHUNK):
            chunk = self._read(start, min(_CHUNK, position - start))
            count += self._units(chunk).count(self._line_end_unit)
        return count

    def _limit_with_margins(self, lines: list[str], limit: int | None) -> int | None:
        """Lower a limit to the lines that still fit in a page with their margins. One line always does."""
        if not self._margin:
            return limit
        length = 0
        for count, line in enumerate(lines):
            length += len(line) + 1 + self._margin
            if length > PAGE_LENGTH and count > 0:
                return min(limit or count, count)
        return limit

    def _read(self, start: int, length: int) -> bytes:
        """Nothing is read past the size that the file had when it was opened."""
        self._file.seek(start)
        return self._file.read(max(min(length, self._size - start), 0))

    def _units(self, data: bytes) -> _Units:
        if self._unit_width == 1:
            return data
        whole_units = data[: len(data) - len(data) % self._unit_width]
        return array("H" if self._unit_width == 2 else "I", whole_units)

    def _pass_lines(self, units: _Units, wanted: int) -> _Place:
        """Move past `wanted` line ends in some units, or to their end if they have fewer."""
        found = units.count(self._line_end_unit)
        if found < wanted:
            return _Place(len(units) * self._unit_width, found)
        index = 0
        for _ in range(wanted):
            index = units.index(self._line_end_unit, index) + 1
        return _Place(index * self._unit_width, wanted)

    def _forward(self, position: int, lines: int) -> _Place:
        """The position so many lines on, and how many line ends were passed. That is fewer at the end of the file."""
        passed = 0
        while passed < lines:
            units = self._units(self._read(position, _CHUNK))
            if not units:
                return _Place(self._size, passed)
            step = self._pass_lines(units, lines - passed)
            position += step.position
            passed += step.lines
        return _Place(position, passed)

    def _from_end(self, lines: int) -> _Place:
        """The start of the last so many lines, and their negated count. In a shorter file, its start and 0."""
        width = self._unit_width
        end_of_units = self._size - (self._size - self._begin) % width
        position = end_of_units - width  # A final line end starts no line.
        passed = 0
        while position > self._begin:
            start = max(position - _CHUNK, self._begin)
            backwards = self._units(self._read(start, position - start))[::-1]
            step = self._pass_lines(backwards, lines - passed)
            passed += step.lines
            if passed == lines:
                return _Place(position - step.position + width, -lines)
            position = start
        return _Place(self._begin, 0)
