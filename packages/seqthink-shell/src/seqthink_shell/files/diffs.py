"""A short unified diff. difflib's own matching takes minutes on a large file with many changes; this is linear."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from seqthink_shell.files.document import Document
from seqthink_shell.files.passage import Passage

_CONTEXT = 2
_LONGEST_DIFF = 4000
_LONGEST_LINE = 300
_MOST_LINES = 30
"""Of each side of one change."""

_COMPARED_LENGTH = 200_000
"""Characters, from the first difference on. Split into lines, a large file would take many times its size."""
_COMPARED_BYTES = 1024 * 1024
_MARGIN_BYTES = 64 * 1024
_CUT = "[The diff is cut here. read_file shows the file as it is.]\n"


class _Change(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


def document_diff(before: Document, after: Document) -> str:
    """Only the stretch from the first difference on is decoded, since the files may be large."""
    same_start = shared_start(before.data, after.data)
    same_end = shared_end(before.data, after.data, same_start)
    codec = before.encoding.codec
    feed = "\n".encode(codec)
    start, skipped = len(before.encoding.bom), 0
    if same_start > _MARGIN_BYTES and before.encoding == after.encoding:
        found = before.data.find(feed, same_start - _MARGIN_BYTES, same_start - _MARGIN_BYTES // 2)
        start = found + len(feed) if found >= 0 else same_start - _MARGIN_BYTES
        start -= start % len(feed)
        skipped = before.data.count(feed, 0, start)
    left_out = max(same_end - _MARGIN_BYTES, 0) // 4 * 4
    texts, is_cut = [], False
    for document in (before, after):
        end = len(document.data) - left_out
        is_cut = is_cut or end - start > _COMPARED_BYTES
        body = bytes(document.data[start : min(end, start + _COMPARED_BYTES)])
        texts.append(Passage(document.encoding.codec, body, document.endings).text)
    return short_diff(texts[0], texts[1], skipped=skipped, is_cut=is_cut)


def short_diff(before: str, after: str, *, skipped: int = 0, is_cut: bool = False) -> str:
    """`skipped` lines come before both texts. With `is_cut`, their ends are missing."""
    start, same_end = _same_lines_around(before, after)
    skipped += before.count("\n", 0, start)
    (old, old_is_cut), (new, new_is_cut) = (_lines(text, start, len(text) - same_end) for text in (before, after))
    is_cut = is_cut or old_is_cut or new_is_cut
    changes = _changes(old, new)
    if is_cut:  # The two sides stop at different lines, which is no change.
        changes = (
            one
            for one in changes
            if one.old_start <= _CONTEXT + 1 or (one.old_end < len(old) and one.new_end < len(new))
        )
    shown: list[str] = []
    room = _LONGEST_DIFF
    for hunk in _hunks(changes):
        for line in _hunk_lines(hunk, old, new, skipped):
            room -= len(line)
            if room < 0:
                return "".join(shown) + _CUT
            shown.append(line)
    return "".join(shown) + _CUT * is_cut


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    """How many leading characters are the same."""
    return _shared_length(min(len(one), len(other)), lambda start, end: one[start:end] == other[start:end])


def shared_end(one: Sequence[object], other: Sequence[object], start: int) -> int:
    """How many trailing characters are the same, of those from `start` on."""
    return _shared_length(
        min(len(one), len(other)) - start, lambda near, far: one[-far : -near or None] == other[-far : -near or None]
    )


def _shared_length(most: int, agree: Callable[[int, int], bool]) -> int:
    length = 0
    for stride in (65536, 256, 16, 1):
        while length + stride <= most and agree(length, length + stride):
            length += stride
    return length


def _same_lines_around(before: str, after: str) -> tuple[int, int]:
    """The lengths of the whole lines at the start and at the end that neither differ nor are needed as context."""
    start = shared_start(before, after)
    end = len(before) - shared_end(before, after, start)
    for _ in range(_CONTEXT + 1):
        start = max(before.rfind("\n", 0, start), 0)
        end = before.find("\n", end) + 1 or len(before)
    return start and start + 1, len(before) - end


def _lines(text: str, start: int, end: int) -> tuple[list[str], bool]:
    """Those of a stretch, and whether it was too long for all to be given."""
    stop = text.find("\n", start + _COMPARED_LENGTH, end) + 1 or end
    *whole, last = text[start:stop].split("\n")
    return [*whole, last + "\n\\ No newline at end of file"] if last else whole, stop < end


def _changes(old: Sequence[str], new: Sequence[str]) -> Iterator[_Change]:
    at_old = at_new = 0
    while True:
        for stride in (32, 1):
            while at_old + stride <= len(old) and old[at_old : at_old + stride] == new[at_new : at_new + stride]:
                at_old, at_new = at_old + stride, at_new + stride
        if at_old == len(old) and at_new == len(new):
            return
        old_end, new_end = _next_agreement(old, at_old, new, at_new)
        if old_end - at_old == new_end - at_new > _MOST_LINES:  # As when one word changes in every line.
            for old_line, new_line in zip(range(at_old, old_end), range(at_new, new_end), strict=True):
                yield _Change(old_line, old_line + 1, new_line, new_line + 1)
        else:
            yield _Change(at_old, old_end, at_new, new_end)
        at_old, at_new = old_end, new_end


def _next_agreement(old: Sequence[str], at_old: int, new: Sequence[str], at_new: int) -> tuple[int, int]:
    """The nearest places where both sides have the same line. Blank lines and lone brackets agree by chance."""
    in_old: dict[tuple[str, ...], int] = {}
    in_new: dict[tuple[str, ...], int] = {}
    for step in range(max(len(old) - at_old, len(new) - at_new)):
        old_key, new_key = _key(old, at_old + step), _key(new, at_new + step)
        in_old.setdefault(old_key, at_old + step)
        in_new.setdefault(new_key, at_new + step)
        for key in filter(None, (old_key, new_key)):
            if key in in_old and key in in_new:
                return in_old[key], in_new[key]
    return len(old), len(new)


def _key(lines: Sequence[str], index: int) -> tuple[str, ...]:
    is_telling = index < len(lines) and len(lines[index].strip()) > 3
    return tuple(lines[index : index + (1 if is_telling else 2)])


def _hunks(changes: Iterable[_Change]) -> Iterator[list[_Change]]:
    hunk: list[_Change] = []
    for change in changes:
        # A hunk of this many changes is cut when it is shown, so there is no use in finding its end.
        if hunk and (change.old_start - hunk[-1].old_end > 2 * _CONTEXT or len(hunk) > _LONGEST_DIFF):
            yield hunk
            hunk = []
        hunk.append(change)
    if hunk:
        yield hunk


def _hunk_lines(hunk: Sequence[_Change], old: Sequence[str], new: Sequence[str], skipped: int) -> Iterator[str]:
    first, last = hunk[0], hunk[-1]
    lead, trail = min(_CONTEXT, first.old_start), min(_CONTEXT, len(old) - last.old_end)
    old_range = _range(skipped + first.old_start - lead, skipped + last.old_end + trail)
    new_range = _range(skipped + first.new_start - lead, skipped + last.new_end + trail)
    yield f"@@ -{old_range} +{new_range} @@\n"
    position = first.old_start - lead
    for change in hunk:
        yield from _marked(" ", old[position : change.old_start])
        removed, added = old[change.old_start : change.old_end], new[change.new_start : change.new_end]
        differs_at = shared_start(removed[0], added[0]) if removed and added else 0
        yield from _marked("-", removed, differs_at)
        yield from _marked("+", added, differs_at)
        position = change.old_end
    yield from _marked(" ", old[position : position + trail])


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _marked(mark: str, lines: Sequence[str], focus: int = 0) -> Iterator[str]:
    """Of a long first line, show the part around `focus`."""
    for line in lines[:_MOST_LINES]:
        if len(line) > _LONGEST_LINE:
            start = max(focus - _LONGEST_LINE // 3, 0)
            end = start + _LONGEST_LINE
            line = "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
        yield f"{mark}{line}\n"
        focus = 0
    if len(lines) > _MOST_LINES:
        yield f"{mark}[and {len(lines) - _MOST_LINES:,} more]\n"
