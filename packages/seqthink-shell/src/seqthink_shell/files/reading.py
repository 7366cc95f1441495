"""What `read_file` shows of a text file, an image, a folder or anything else."""

import dataclasses
import io
import os
import re
import stat
from dataclasses import dataclass
from typing import BinaryIO

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Encoding, detect_encoding
from seqthink_common.receipts.observation import LARGEST_HASHED_FILE, Observation, SeenFile
from seqthink_common.server.replies import TextReply
from seqthink_common.text import plural, valid_unicode
from seqthink_shell.files.access import Target, kind_of
from seqthink_shell.files.document import count_endings, decode_exactly, describe_format
from seqthink_shell.files.paging import Page, Pager

_LARGEST_IMAGE = 3_750_000
"""Models take at most 5 MB of base64."""
_SAMPLE_BYTES = 256 * 1024
_IMAGES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}


@dataclass(frozen=True)
class Window:
    offset: int
    limit: int | None
    column: int


def read(target: Target, window: Window) -> TextReply:
    """Raises ToolError."""
    with target.explaining("read"), target.entry() as entry:
        if (status := entry.status()) is None:
            raise target.missing()
        if stat.S_ISDIR(status.st_mode):
            return _listing(target, window)
        if not stat.S_ISREG(status.st_mode):
            kind = kind_of(status)
            return TextReply(f"{target.name} is {kind}, so it was not read.", observed=Observation(target.name, kind))
        with entry.open() as file:
            return _file(target, file, window)


def _file(target: Target, file: BinaryIO, window: Window) -> TextReply:
    status = os.fstat(file.fileno())
    # A file small enough to hash is read once, so that its page, its encoding and its hash all agree.
    whole = file.read() if status.st_size <= LARGEST_HASHED_FILE else None
    sample = file.read(_SAMPLE_BYTES) if whole is None else whole
    size = status.st_size if whole is None else len(whole)
    if (encoding := detect_encoding(sample, partial=whole is None)) is None:
        return _binary(target, sample, size, SeenFile.of(target.path, status, codec=None, whole=whole))

    text = decode_exactly(sample[len(encoding.bom) :], encoding.codec)
    endings = count_endings(text)
    line_end = "\r" if "\r" in endings else "\n"
    source = file if whole is None else io.BytesIO(whole)
    page = Pager(source, size, encoding, line_end).page(window.offset, window.limit, window.column)
    if whole is None and sample.isascii() and valid_unicode(page.text) != page.text:
        # The start of a large file said nothing about its encoding, but this page does.
        encoding = detect_encoding(page.text.encode(errors="surrogateescape"), partial=True) or encoding
        page = Pager(source, size, encoding, line_end).page(window.offset, window.limit, window.column)

    total = None if whole is None else endings.total() + (text[-1:] not in ("", line_end))
    if total is not None and page.first_line < 0:
        page = dataclasses.replace(page, first_line=total + page.first_line)
    extent = _extent(page, window, total, "line") if text else "an empty file"
    notes = [f"{extent}; {plural(size, 'byte')}; {describe_format(encoding, endings)}", *_way_on(page, window, size)]
    if valid_unicode(page.text) != page.text:
        notes.append(f"Bytes that are not valid {encoding.codec} are shown as U+FFFD. Edits leave them as they are.")
    span = None if (page.start, page.end) == (len(encoding.bom), size) else (page.start, page.end)
    seen = SeenFile.of(target.path, status, codec=encoding.codec, whole=whole, span=span)
    return TextReply(page.text, notes, observed=Observation(target.name, extent, seen))


def _binary(target: Target, data: bytes, size: int, seen: SeenFile) -> TextReply:
    media_type = next((name for name, signature in _IMAGES.items() if re.match(signature, data)), None)
    facts = f"{media_type or 'a binary file'}, {plural(size, 'byte')}"
    observed = Observation(target.name, facts, seen)
    if media_type is None:
        text = f"{target.name} is {facts}, so it was not read as text. It starts with {data[:16]!r}."
    elif size > _LARGEST_IMAGE:
        text = f"{target.name} is {facts}. Images over {_LARGEST_IMAGE:,} bytes are not sent; scale a copy down."
    else:
        return TextReply("", [facts], observed=observed, image=(data, media_type))
    return TextReply(text, observed=observed)


def _listing(target: Target, window: Window) -> TextReply:
    with os.scandir(target.path) as entries:
        names = sorted(map(_listed_name, entries), key=str.casefold)
    data = "".join(f"{name}\n" for name in names).encode()
    page = Pager(io.BytesIO(data), len(data), Encoding("utf-8")).page(window.offset, window.limit)
    if page.first_line < 0:
        page = dataclasses.replace(page, first_line=len(names) + page.first_line)
    extent = f"a folder, {_extent(page, window, len(names), 'name')}" if names else "an empty folder"
    return TextReply(page.text, [extent, *_way_on(page, window, len(data))], observed=Observation(target.name, extent))


def _listed_name(entry: os.DirEntry[str]) -> str:
    suffix = f" -> {os.readlink(entry)}" if entry.is_symlink() else "/" if entry.is_dir() else ""
    return valid_unicode(entry.name + suffix).replace("\n", "\\n")


def _extent(page: Page, window: Window, total: int | None, noun: str) -> str:
    """`total` is None when counting would mean reading a large file to its end."""
    if not page.text:
        count = page.first_line if total is None else total
        raise ToolError(
            f"Nothing is at offset={window.offset}{f' column={window.column}' if window.column else ''}: "
            f"the end comes after {plural(count, noun)}. A negative offset counts from the end."
        )
    count = max(page.whole_lines, 1)
    if page.first_line < 0:
        return f"{plural(count, noun)}, starting {-page.first_line:,} from the end"
    return f"{noun}s {page.first_line + 1}-{page.first_line + count}{'' if total is None else f' of {total}'}"


def _way_on(page: Page, window: Window, size: int) -> list[str]:
    notes = []
    if (left := size - page.end - page.rest_of_line) > 0:
        notes.append(f"{plural(left, 'byte')} more; continue with offset={page.first_line + max(page.whole_lines, 1)}")
    if page.rest_of_line:
        notes.append(
            f"This line is cut, with {plural(page.rest_of_line, 'byte')} left. "
            f"For the rest of it, repeat this call with column={window.column + page.end - page.start}"
        )
    return notes
