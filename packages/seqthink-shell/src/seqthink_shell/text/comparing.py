"""Finds where two texts differ. difflib takes minutes on a large file with many changes; this takes linear time."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

LONGEST_BLOCK = 30
"""Lines. A longer run of lines that each changed into one other is reported line by line."""
_STRIDES = (65536, 256, 16, 1)
_LINE_STRIDES = (32, 1)
_SHORTEST_TELLING_LINE = 4


class Change(NamedTuple):
    """The old lines from `old_start` up to `old_end` became the new lines from `new_start` up to `new_end`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    """How many leading items are the same.

    >>> shared_start("carpet", "cart")
    3
    """

    def agree(start: int, end: int) -> bool:
        return first[start:end] == second[start:end]

    return _agreeing_length(min(len(first), len(second)), agree)


def shared_end(first: Sequence[object], second: Sequence[object], start: int) -> int:
    """How many trailing items are the same, of those from `start` on.

    >>> shared_end("aaa", "aa", 1)
    1
    """

    def agree(near: int, far: int) -> bool:
        return first[len(first) - far : len(first) - near] == second[len(second) - far : len(second) - near]

    return _agreeing_length(min(len(first), len(second)) - start, agree)


def _agreeing_length(most: int, agree: Callable[[int, int], bool]) -> int:
    """Compare in long strides first, since comparing slices is far quicker than comparing items."""
    length = 0
    for stride in _STRIDES:
        while length + stride <= most and agree(length, length + stride):
            length += stride
    return length


def changed_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[Change]:
    """The stretches in which two lists of lines differ, in order. They need not be the shortest possible."""
    at_old = at_new = 0
    while True:
        for stride in _LINE_STRIDES:
            while at_old + stride <= len(old) and old[at_old : at_old + stride] == new[at_new : at_new + stride]:
                at_old += stride
                at_new += stride
        if at_old == len(old) and at_new == len(new):
            return
        old_end, new_end = _next_agreement(old, at_old, new, at_new)
        length = old_end - at_old
        if length == new_end - at_new and length > LONGEST_BLOCK:  # As when one word changes in every line.
            for step in range(length):
                yield Change(at_old + step, at_old + step + 1, at_new + step, at_new + step + 1)
        else:
            yield Change(at_old, old_end, at_new, new_end)
        at_old, at_new = old_end, new_end


def _next_agreement(old: Sequence[str], at_old: int, new: Sequence[str], at_new: int) -> tuple[int, int]:
    """The nearest old line and new line from which both sides agree again, or the ends of both."""
    seen_in_old: dict[tuple[str, ...], int] = {}
    seen_in_new: dict[tuple[str, ...], int] = {}
    for step in range(max(len(old) - at_old, len(new) - at_new)):
        old_key, new_key = _key(old, at_old + step), _key(new, at_new + step)
        seen_in_old.setdefault(old_key, at_old + step)
        seen_in_new.setdefault(new_key, at_new + step)
        for key in (old_key, new_key):
            if key and key in seen_in_old and key in seen_in_new:
                return seen_in_old[key], seen_in_new[key]
    return len(old), len(new)


def _key(lines: Sequence[str], index: int) -> tuple[str, ...]:
    """What must be the same for an agreement. Blank lines and lone brackets agree by chance, so they need the next."""
    if index < len(lines) and len(lines[index].strip()) >= _SHORTEST_TELLING_LINE:
        return (lines[index],)
    return tuple(lines[index : index + 2])
