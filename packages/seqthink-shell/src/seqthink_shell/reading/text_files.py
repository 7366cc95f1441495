"""Shows a page of a text file, with notes on its place and the file's format."""

import dataclasses
import io
import os
import re
from typing import BinaryIO

from seqthink_common.files.decoding import Encoding, detect_encoding
from seqthink_common.receipts.observation import LARGEST_HASHED_FILE, Observation, SeenFile
from seqthink_common.server.replies import TextReply
from seqthink_common.text import plural, valid_unicode
from seqthink_shell.files.access import Target
from seqthink_shell.reading.paging import Page, Pager
from seqthink_shell.reading.window import Window, describe_extent, ways_on
from seqthink_shell.text.spelling import count_endings, decode_exactly, describe_format

_HEAD_BYTES = 256 * 1024
_NUMBER_WIDTH = 10


class OpenFile:
    """A file that is small enough to hash is read once, so that its page, its encoding and its hash all agree."""

    def __init__(self, target: Target, stream: BinaryIO, status: os.stat_result) -> None:
        self.target = target
        self.status = status
        self.whole: bytes | None = None
        """All of a small file."""
        if status.st_size <= LARGEST_HASHED_FILE:
            self.whole = stream.read()
            self.head = self.whole
            self.size = len(self.whole)
            self.stream: BinaryIO = io.BytesIO(self.whole)
        else:
            self.head = stream.read(_HEAD_BYTES)
            self.size = status.st_size
            self.stream = stream

    @property
    def whole_lines_of_head(self) -> bytes:
        """The bytes to judge the encoding by. Half a character at their end would mislead."""
        end = self.head.rfind(b"\n") + 1
        if self.whole is not None or end == 0:
            return self.head
        return self.head[:end]


def read_text(file: OpenFile, encoding: Encoding, window: Window) -> TextReply:
    """Raises ToolError or OSError."""
    head = decode_exactly(file.head[len(encoding.bom) :], encoding.codec)
    endings = count_endings(head)
    line_end = "\r" if "\r" in endings else "\n"
    total_lines = None
    if file.whole is not None:
        total_lines = endings.total()
        if head and not head.endswith(line_end):
            total_lines += 1

    page = _page(file, encoding, line_end, window, total_lines)
    if file.whole is None and not window.encoding and file.head.isascii() and _has_invalid_bytes(page):
        # The start of a large file said nothing about its encoding, but this page does.
        encoding = detect_encoding(page.text.encode(errors="surrogateescape")) or encoding
        page = _page(file, encoding, line_end, window, total_lines)

    extent = describe_extent(page, window, total_lines, "line") if head else "an empty file"
    notes = [f"{extent}; {plural(file.size, 'byte')}; {describe_format(encoding, endings)}"]
    notes += ways_on(page, window, file.size)
    if _has_invalid_bytes(page):
        notes.append(f"Bytes that are not valid {encoding.codec} are shown as U+FFFD. Edits leave them as they are.")
    if encoding.is_guess:
        notes.append("If the text looks wrong, name the right one with the argument encoding.")

    is_all = page.start == len(encoding.bom) and page.end == file.size
    span = None if is_all else (page.start, page.end)
    seen = SeenFile.of(file.target.path, file.status, codec=encoding.codec, whole=file.whole, span=span)
    shown = _numbered(page, line_end) if window.line_numbers else page.text
    return TextReply(shown, notes, observed=Observation(file.target.name, extent, seen))


def _page(file: OpenFile, encoding: Encoding, line_end: str, window: Window, total_lines: int | None) -> Page:
    """The page for a window. Its first line is counted from the start, unless that means reading a large file."""
    margin = _NUMBER_WIDTH if window.line_numbers else 0
    pager = Pager(file.stream, file.size, encoding, line_end, margin)
    page = pager.page(window.offset, window.limit, window.column)
    if total_lines is not None:
        return page.counted_from_start(total_lines)
    if window.line_numbers and page.line_offset < 0:
        return dataclasses.replace(page, line_offset=pager.lines_before(page.start))
    return page


def _has_invalid_bytes(page: Page) -> bool:
    return valid_unicode(page.text) != page.text


def _numbered(page: Page, line_end: str) -> str:
    lines = re.findall(f"[^{line_end}]*{line_end}|[^{line_end}]+", page.text)
    return "".join(f"{number}\t{line}" for number, line in enumerate(lines, page.line_offset + 1))
