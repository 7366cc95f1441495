"""A short unified diff. difflib's own matching takes minutes on a large file with many changes; this is linear."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_CONTEXT = 2
_LONGEST_DIFF = 4000
_LONGEST_LINE = 300
_MOST_LINES = 30
"""Of each side of one change."""


class _Change(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


def short_diff(before: str, after: str) -> str:
    old, new = _lines(before), _lines(after)
    shown: list[str] = []
    room = _LONGEST_DIFF
    for hunk in _hunks(old, new):
        for line in _hunk_lines(hunk, old, new):
            room -= len(line)
            if room < 0:
                return "".join(shown) + "[The diff is cut here. read_file shows the file as it is.]\n"
            shown.append(line)
    return "".join(shown)


def shared_start(one: str, other: str) -> int:
    """How many leading characters are the same."""
    return bisect_left(range(1, len(one) + 1), True, key=lambda length: not other.startswith(one[:length]))


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [*whole, last + "\n\\ No newline at end of file"] if last else whole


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


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[list[_Change]]:
    hunk: list[_Change] = []
    for change in _changes(old, new):
        # A hunk of this many changes is cut when it is shown, so there is no use in finding its end.
        if hunk and (change.old_start - hunk[-1].old_end > 2 * _CONTEXT or len(hunk) > _LONGEST_DIFF):
            yield hunk
            hunk = []
        hunk.append(change)
    if hunk:
        yield hunk


def _hunk_lines(hunk: Sequence[_Change], old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    first, last = hunk[0], hunk[-1]
    lead, trail = min(_CONTEXT, first.old_start), min(_CONTEXT, len(old) - last.old_end)
    old_range = _range(first.old_start - lead, last.old_end + trail)
    yield f"@@ -{old_range} +{_range(first.new_start - lead, last.new_end + trail)} @@\n"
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
