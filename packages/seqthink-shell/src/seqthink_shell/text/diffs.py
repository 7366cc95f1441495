"""A unified diff that is short enough for a reply, however large the files and their changes are."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from seqthink_shell.text.comparing import LONGEST_BLOCK, Change, changed_lines, shared_end, shared_start
from seqthink_shell.text.document import Document
from seqthink_shell.text.passage import Passage

_CONTEXT = 2
_LONGEST_DIFF = 4000
_LONGEST_LINE = 300
_COMPARED_LENGTH = 200_000
"""Characters, from the first difference on. Split into lines, a large file would take many times its size."""
_COMPARED_BYTES = 1024 * 1024
_MARGIN_BYTES = 64 * 1024
"""Of the unchanged start and end of a file, this much is decoded, for context."""
_WIDEST_CHARACTER = 4
_CUT = "[The diff is cut here. read_file shows the file as it is.]\n"


class _Side(NamedTuple):
    lines: list[str]
    is_cut: bool


def document_diff(before: Document, after: Document) -> str:
    """The diff of two versions of a file. Only the stretch around the differences is decoded."""
    same_start = shared_start(before.data, after.data)
    same_end = shared_end(before.data, after.data, same_start)
    start = len(before.encoding.bom)
    skipped_lines = 0
    if same_start > _MARGIN_BYTES and before.encoding == after.encoding:
        line_feed = "\n".encode(before.encoding.codec)
        start = _line_start_from(before, same_start - _MARGIN_BYTES, line_feed)
        skipped_lines = before.data.count(line_feed, 0, start)
    left_out = max(same_end - _MARGIN_BYTES, 0)
    left_out -= left_out % _WIDEST_CHARACTER

    def compared_text(document: Document) -> str:
        end = min(len(document.data) - left_out, start + _COMPARED_BYTES)
        return Passage(document.encoding.codec, bytes(document.data[start:end]), document.endings).text

    is_cut = max(len(before.data), len(after.data)) - left_out - start > _COMPARED_BYTES
    return short_diff(compared_text(before), compared_text(after), skipped=skipped_lines, is_cut=is_cut)


def _line_start_from(document: Document, position: int, line_feed: bytes) -> int:
    """The byte at which a line starts soon after `position`. In a very long line, one at which a character can."""
    found = document.data.find(line_feed, position, position + _MARGIN_BYTES // 2)
    if found >= 0:
        position = found + len(line_feed)
    return position - position % len(line_feed)


def short_diff(before: str, after: str, *, skipped: int = 0, is_cut: bool = False) -> str:
    """The diff of two texts. `skipped` lines come before both. With `is_cut`, their ends are missing."""
    start, same_end = _same_lines_around(before, after)
    skipped += before.count("\n", 0, start)
    old = _side(before, start, len(before) - same_end)
    new = _side(after, start, len(after) - same_end)
    is_cut = is_cut or old.is_cut or new.is_cut
    changes = changed_lines(old.lines, new.lines)
    if is_cut:
        changes = (change for change in changes if not _comes_from_the_cut(change, old, new))

    shown: list[str] = []
    room = _LONGEST_DIFF
    for hunk in _hunks(changes):
        for line in _hunk_lines(hunk, old.lines, new.lines, skipped):
            room -= len(line)
            if room < 0:
                return "".join(shown) + _CUT
            shown.append(line)
    if is_cut:
        shown.append(_CUT)
    return "".join(shown)


def _same_lines_around(before: str, after: str) -> tuple[int, int]:
    """The lengths of the whole lines at the start and at the end that neither differ nor are needed as context."""
    start = shared_start(before, after)
    end = len(before) - shared_end(before, after, start)
    for _ in range(_CONTEXT + 1):
        start = max(before.rfind("\n", 0, start), 0)
        end = before.find("\n", end) + 1 or len(before)
    if start > 0:
        start += 1  # Past the line feed.
    return start, len(before) - end


def _side(text: str, start: int, end: int) -> _Side:
    """The lines of `text[start:end]`, or as many of them as are compared."""
    stop = text.find("\n", start + _COMPARED_LENGTH, end) + 1 or end
    *lines, unended = text[start:stop].split("\n")
    if unended:
        lines.append(unended + "\n\\ No newline at end of file")
    return _Side(lines, is_cut=stop < end)


def _comes_from_the_cut(change: Change, old: _Side, new: _Side) -> bool:
    """Two sides that were cut stop at different lines, which is no change. The first change is always a real one."""
    if change.old_start <= _CONTEXT + 1:
        return False
    return change.old_end == len(old.lines) or change.new_end == len(new.lines)


def _hunks(changes: Iterable[Change]) -> Iterator[list[Change]]:
    """Group the changes whose context would touch."""
    hunk: list[Change] = []
    for change in changes:
        is_apart = bool(hunk) and change.old_start - hunk[-1].old_end > 2 * _CONTEXT
        # A hunk of this many changes is cut when it is shown, so there is no use in finding its end.
        if is_apart or len(hunk) > _LONGEST_DIFF:
            yield hunk
            hunk = []
        hunk.append(change)
    if hunk:
        yield hunk


def _hunk_lines(hunk: Sequence[Change], old: Sequence[str], new: Sequence[str], skipped: int) -> Iterator[str]:
    first, last = hunk[0], hunk[-1]
    lines_above = min(_CONTEXT, first.old_start)
    lines_below = min(_CONTEXT, len(old) - last.old_end)
    old_range = _range(skipped + first.old_start - lines_above, skipped + last.old_end + lines_below)
    new_range = _range(skipped + first.new_start - lines_above, skipped + last.new_end + lines_below)
    yield f"@@ -{old_range} +{new_range} @@\n"

    position = first.old_start - lines_above
    for change in hunk:
        yield from _marked(" ", old[position : change.old_start])
        removed, added = old[change.old_start : change.old_end], new[change.new_start : change.new_end]
        differs_at = shared_start(removed[0], added[0]) if removed and added else 0
        yield from _marked("-", removed, differs_at)
        yield from _marked("+", added, differs_at)
        position = change.old_end
    yield from _marked(" ", old[position : position + lines_below])


def _range(start: int, end: int) -> str:
    """One side of an `@@` line. An empty side is given by the line before it."""
    first_line = start + 1 if end > start else start
    return f"{first_line},{end - start}"


def _marked(mark: str, lines: Sequence[str], focus: int = 0) -> Iterator[str]:
    """The first lines, each behind its mark. Of a long first line, the part around the column `focus` is shown."""
    for line in lines[:LONGEST_BLOCK]:
        yield f"{mark}{_shortened(line, focus)}\n"
        focus = 0
    if len(lines) > LONGEST_BLOCK:
        yield f"{mark}[and {len(lines) - LONGEST_BLOCK:,} more]\n"


def _shortened(line: str, focus: int) -> str:
    if len(line) <= _LONGEST_LINE:
        return line
    start = max(focus - _LONGEST_LINE // 3, 0)
    end = start + _LONGEST_LINE
    opening = "…" if start > 0 else ""
    closing = "…" if end < len(line) else ""
    return opening + line[start:end] + closing
