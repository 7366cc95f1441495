"""Finds the one place where each hunk of a file belongs. A hunk's old lines are always compared with the file's."""

from collections.abc import Sequence
from itertools import islice

from seqthink_common.text import one_line
from seqthink_shell.patches.anchors import Anchors
from seqthink_shell.patches.lines import Lines
from seqthink_shell.patches.records import Hunk, PatchRefused, text_of
from seqthink_shell.text.near_misses import MOST_LISTED_LINES, list_lines, nearest_match


def place_hunks(lines: Lines, hunks: Sequence[Hunk], name: str, *, is_same_file: bool) -> list[int]:
    """The line at which each hunk starts. Raises PatchRefused.

    `is_same_file` says that the patch was made from this very content. Its line numbers then decide, provided that
    every hunk fits at its own. Otherwise they are only hints.
    """
    if is_same_file:
        stated = _stated_starts(lines, hunks)
        if stated is not None:
            return stated

    finder = _Finder(lines)
    starts: list[int] = []
    for index, hunk in enumerate(hunks):
        earliest = 0
        if index > 0 and _is_in_order(hunks[index - 1], hunk):
            earliest = starts[-1] + len(hunks[index - 1].old_lines)
        starts.append(finder.place(hunk, earliest, f"hunk {index + 1} of {name}"))
    return starts


def _is_in_order(previous: Hunk, hunk: Hunk) -> bool:
    if previous.old_start is None or hunk.old_start is None:
        return True
    return previous.old_start <= hunk.old_start


def _stated_starts(lines: Lines, hunks: Sequence[Hunk]) -> list[int] | None:
    """The lines that the hunks' headers name. None unless every hunk has one, and fits there."""
    starts = []
    for hunk in hunks:
        start, old_lines = hunk.old_start, hunk.old_lines
        if start is None or not lines.fits(old_lines, start):
            return None
        if hunk.is_at_end and start + len(old_lines) != len(lines):
            return None
        starts.append(start)
    return starts


class _Finder:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._anchors = Anchors(lines)
        self._whole_file = range(len(lines) + 1)

    def place(self, hunk: Hunk, earliest: int, subject: str) -> int:
        """Where a hunk starts. A place from `earliest` on, after the hunk before it, is preferred to one above."""
        starts = self._starts(hunk, range(earliest, len(self._lines) + 1)) or self._starts(hunk, self._whole_file)
        if len(starts) == 1:
            return starts[0]
        if not starts:
            raise PatchRefused(f"{subject} {self._why_nowhere(hunk)}")
        raise PatchRefused(f"{subject} fits at {_listed(starts)}. Add context that tells them apart.")

    def _starts(self, hunk: Hunk, within: range) -> list[int]:
        """The first few places that agree with all that the hunk says."""
        if not hunk.old_lines:
            return [start for start in self._starts_without_context(hunk) if start in within]
        if hunk.is_at_end:
            within = _overlap(within, self._starts_at_end(hunk))
        if hunk.heading:
            headings = self._lines.numbers_of(hunk.heading, self._whole_file)
            if headings:  # The hunk cannot lie wholly above the first line that reads like its heading.
                within = _overlap(within, range(headings[0] - len(hunk.old_lines) + 1, within.stop))
        if hunk.anchors:
            return self._starts_under_anchors(hunk, within)
        return self._first_fits(hunk, within)

    def _first_fits(self, hunk: Hunk, within: range) -> list[int]:
        return list(islice(self._lines.places_of(hunk.old_lines, within), MOST_LISTED_LINES + 1))

    def _starts_at_end(self, hunk: Hunk) -> range:
        start = len(self._lines) - len(hunk.old_lines)
        return range(start, start + 1)

    def _starts_under_anchors(self, hunk: Hunk, within: range) -> list[int]:
        starts: set[int] = set()
        for scope in self._anchors.scopes_of(hunk.anchors):
            first = scope.anchor - len(hunk.old_lines) + 1  # The anchor may be one of the hunk's own lines.
            fits = self._first_fits(hunk, _overlap(within, range(first, scope.last + 1)))
            touches_anchor = bool(fits) and fits[0] <= scope.anchor + 1
            if touches_anchor or not scope.is_block:  # The anchor then points at the nearest place.
                fits = fits[:1]
            starts.update(fits)
            if len(starts) > MOST_LISTED_LINES:
                break
        return sorted(starts)

    def _starts_without_context(self, hunk: Hunk) -> list[int]:
        """A hunk that only adds lines goes right under its anchor, or at an end of the file."""
        if hunk.is_at_end or not self._lines:
            return [len(self._lines)]
        if hunk.anchors:
            return [scope.anchor + 1 for scope in self._anchors.scopes_of(hunk.anchors)]
        if hunk.old_start is None:
            return [len(self._lines)]
        return [0] if hunk.old_start == 0 else []

    def _why_nowhere(self, hunk: Hunk) -> str:
        anchor = one_line(" ".join(hunk.anchors) or hunk.heading, 120)
        if hunk.anchors and not self._anchors.scopes_of(hunk.anchors):
            return f"belongs under {anchor!r}, which is not in the file. After @@, put a line of the file or nothing."
        if not hunk.old_lines:
            return "has no context. Add the lines around the place."
        elsewhere = self._first_fits(hunk, self._whole_file)
        if not elsewhere:
            return f"does not fit. {nearest_match(self._lines.text, text_of(hunk.old_lines))}"
        place = "at the end of the file" if hunk.is_at_end else f"under {anchor!r}"
        return f"does not fit {place}, but only at {_listed(elsewhere)}."


def _overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


def _listed(starts: list[int]) -> str:
    return list_lines([start + 1 for start in starts])
