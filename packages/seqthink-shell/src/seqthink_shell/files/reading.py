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
from seqthink_common.files.globs import TooManyChoices, selector
from seqthink_common.files.trees import scan_tree
from seqthink_common.receipts.observation import LARGEST_HASHED_FILE, Observation, SeenFile
from seqthink_common.server.replies import TextReply
from seqthink_common.text import plural, valid_unicode
from seqthink_shell.files import images
from seqthink_shell.files.access import Access, Target, kind_of
from seqthink_shell.files.named_encoding import encoding_of
from seqthink_shell.files.paging import Page, Pager
from seqthink_shell.files.passage import count_endings, decode_exactly, describe_format

_SAMPLE_BYTES = 256 * 1024
_NUMBER_WIDTH = 10
_MOST_LISTED_FILES = 500_000


@dataclass(frozen=True)
class Window:
    offset: int
    limit: int | None
    column: int
    encoding: str | None = None
    line_numbers: bool = False
    glob: str | None = None


def read(access: Access, path: str, window: Window) -> TextReply:
    """Raises ToolError."""
    target = access.to_show(path)
    with target.explaining("read"), target.entry() as entry:
        if (status := entry.status()) is None:
            raise target.missing()
        if stat.S_ISDIR(status.st_mode):
            return _listing(target, window, access)
        if window.glob:
            raise ToolError(f"glob lists a folder, and {target.name} is not one.")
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
    whole_lines = sample if whole is not None else sample[: sample.rfind(b"\n") + 1 or None]
    if (encoding := encoding_of(whole_lines, window.encoding)) is None:
        return _binary(target, file, sample, size, SeenFile.of(target.path, status, codec=None, whole=whole))

    text = decode_exactly(sample[len(encoding.bom) :], encoding.codec)
    endings = count_endings(text)
    line_end = "\r" if "\r" in endings else "\n"
    source = file if whole is None else io.BytesIO(whole)
    margin = _NUMBER_WIDTH * window.line_numbers
    pager = Pager(source, size, encoding, line_end, margin)
    page = pager.page(window.offset, window.limit, window.column)
    if whole is None and not window.encoding and sample.isascii() and valid_unicode(page.text) != page.text:
        # The start of a large file said nothing about its encoding, but this page does.
        encoding = detect_encoding(page.text.encode(errors="surrogateescape")) or encoding
        page = Pager(source, size, encoding, line_end, margin).page(window.offset, window.limit, window.column)

    total = None if whole is None else endings.total() + (text[-1:] not in ("", line_end))
    if total is None and window.line_numbers and page.first_line < 0:
        page = dataclasses.replace(page, first_line=pager.lines_before(page.start))
    if total is not None and page.first_line < 0:
        page = dataclasses.replace(page, first_line=total + page.first_line)
    extent = _extent(page, window, total, "line") if text else "an empty file"
    notes = [f"{extent}; {plural(size, 'byte')}; {describe_format(encoding, endings)}", *_way_on(page, window, size)]
    if valid_unicode(page.text) != page.text:
        notes.append(f"Bytes that are not valid {encoding.codec} are shown as U+FFFD. Edits leave them as they are.")
    if encoding.is_guess:
        notes.append("If the text looks wrong, name the right one with the argument encoding.")
    span = None if (page.start, page.end) == (len(encoding.bom), size) else (page.start, page.end)
    seen = SeenFile.of(target.path, status, codec=encoding.codec, whole=whole, span=span)
    shown = _numbered(page, line_end) if window.line_numbers else page.text
    return TextReply(shown, notes, observed=Observation(target.name, extent, seen))


def _numbered(page: Page, line_end: str) -> str:
    lines = re.findall(f"[^{line_end}]*{line_end}|[^{line_end}]+", page.text)
    return "".join(f"{number}\t{line}" for number, line in enumerate(lines, page.first_line + 1))


def _binary(target: Target, file: BinaryIO, data: bytes, size: int, seen: SeenFile) -> TextReply:
    media_type = images.media_type_of(data)
    facts = f"{media_type or 'a binary file'}, {plural(size, 'byte')}"
    observed = Observation(target.name, facts, seen)
    if media_type is None:
        text = f"{target.name} is {facts}, so it was not read as text. It starts with {data[:16]!r}."
        return TextReply(text, observed=observed)
    if size <= images.LARGEST_SENT:
        return TextReply("", [facts], observed=observed, image=(data, media_type))
    scaled = images.scale_down(file, target.name)
    return TextReply("", [facts, scaled.note], observed=observed, image=(scaled.jpeg, "image/jpeg"))


def _listing(target: Target, window: Window, access: Access) -> TextReply:
    if window.glob:
        names, remarks = _matching_files(target, window.glob, access)
    else:
        with os.scandir(target.path) as entries:
            names, remarks = sorted(map(_listed_name, entries), key=str.casefold), []
    data = "".join(valid_unicode(name).replace("\n", "\\n") + "\n" for name in names).encode()
    page = Pager(io.BytesIO(data), len(data), Encoding("utf-8")).page(window.offset, window.limit)
    if page.first_line < 0:
        page = dataclasses.replace(page, first_line=len(names) + page.first_line)
    nothing = "no file matches, among those that are not ignored" if window.glob else "an empty folder"
    extent = f"a folder, {_extent(page, window, len(names), 'name')}" if names else nothing
    notes = [extent, *_way_on(page, window, len(data)), *remarks]
    return TextReply(page.text, notes, observed=Observation(target.name, extent))


def _matching_files(target: Target, glob: str, access: Access) -> tuple[list[str], list[str]]:
    """Their paths from the folder on, and remarks."""
    try:
        is_wanted = selector(glob)
    except TooManyChoices as error:
        raise ToolError(f"glob {error}.") from error
    files = scan_tree(target.path, _MOST_LISTED_FILES)
    names = [name for name in files if is_wanted(name) and not access.is_hidden(target.path / name)]
    is_cut = len(files) > _MOST_LISTED_FILES
    remarks = [f"Only {_MOST_LISTED_FILES:,} files were looked at. List a folder further down."] * is_cut
    return sorted(names, key=str.casefold), remarks


def _listed_name(entry: os.DirEntry[str]) -> str:
    suffix = f" -> {os.readlink(entry)}" if entry.is_symlink() else "/" if entry.is_dir() else ""
    return entry.name + suffix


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
