"""Finds the one place where each hunk of a file's patch fits."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, islice, pairwise

from seqthink_common.errors import ToolError
from seqthink_shell.files.document import Document
from seqthink_shell.files.editing import lines_of, nearest_match
from seqthink_shell.files.passage import Splice
from seqthink_shell.patches.parsing import Hunk

_MOST_CANDIDATES = 10_000


def apply_hunks(document: Document, hunks: Sequence[Hunk], name: str, *, trusts_numbers: bool) -> None:
    """`trusts_numbers` is for a patch that is known to come from this very content. Raises ToolError."""
    length = document.length()
    ends_line = length == 0 or document.text(length - 1, length) == "\n"
    placed: list[tuple[int, Hunk]] = []
    for number, hunk in enumerate(hunks, 1):
        subject = f"Nothing was changed: hunk {number} of {name}"
        earliest = placed[-1][0] + len(placed[-1][1].side("-")) if placed else 0
        starts = _candidates(document, hunk, length, ends_line=ends_line)
        if trusts_numbers and hunk.old_start is not None:
            starts = [_line_start(document, hunk.old_start)]
        elif len(starts) > 1 or (hunk.anchors and not hunk.side("-")):
            starts = _narrowed(document, hunk, starts, earliest)
        if not starts and not hunk.side("-"):
            raise ToolError(f"{subject} has no context. Add the lines around the place.")
        if not starts:
            raise ToolError(f"{subject} does not fit. {nearest_match(document, hunk.side('-'))}")
        if len(starts) > 1:
            raise ToolError(f"{subject} fits at {lines_of(document, starts)}. Add context that tells them apart.")
        placed.append((starts[0], hunk))
    splices = sorted(splice for start, hunk in placed for splice in _splices(hunk, start, document, length))
    if any(one.end > other.start for one, other in pairwise(splices)):
        raise ToolError(f"Nothing was changed: two hunks of {name} change the same lines.")
    document.replace(splices)
    document.finish()


def _candidates(document: Document, hunk: Hunk, length: int, *, ends_line: bool) -> list[int]:
    """The starts of the lines from which the hunk's old text follows."""
    old = document.with_line_feeds(hunk.side("-"))
    if not old:
        return [length] if length == 0 or hunk.old_start is None else [0] if hunk.old_start == 0 else []
    starts = [0] * (document.text(0, len(old)) == old)
    starts += (start + 1 for start in islice(document.find("\n" + old, overlapping=True), _MOST_CANDIDATES))
    if not old.endswith("\n"):
        return [start for start in starts if start + len(old) == length]
    # Few who write a patch by hand know that the file's last line has no ending.
    last = length - len(old) + 1
    if not ends_line and last >= 0 and document.text(max(last - 1, 0), length) == "\n" * (last > 0) + old[:-1]:
        starts.append(last)
    return starts


def _narrowed(document: Document, hunk: Hunk, starts: list[int], earliest: int) -> list[int]:
    """By what else the patch says: the end of the file, lines above the hunk, and the order of the hunks."""
    if hunk.is_at_end:
        return starts[-1:]
    later = [start for start in starts if start >= earliest] or starts
    if not hunk.anchors:
        return later
    position = -1
    for anchor in hunk.anchors:
        found = [start for start in document.find(anchor, overlapping=False) if start > position]
        found = [start for start in found if start >= earliest] or found
        # Below a first anchor, the next one is the nearest of its name.
        if not found or (len(found) > 1 and position < 0):
            return later if hunk.side("-") else []
        position = found[0]
    if not hunk.side("-"):
        return [_line_start(document, document.line_at(position))]
    return [start for start in starts if start >= _line_start(document, document.line_at(position) - 1)][:1] or later


def _line_start(document: Document, lines_before: int) -> int:
    if lines_before <= 0:
        return 0
    feed = next(islice(document.find("\n", overlapping=False), lines_before - 1, None), None)
    return document.length() if feed is None else feed + 1


def _splices(hunk: Hunk, start: int, document: Document, length: int) -> Iterator[Splice]:
    """One for each run of changed lines, so that context keeps its bytes."""
    runs = [Hunk(list(lines)) for _, lines in groupby(hunk.lines, key=lambda line: line[0] == " ")]
    offsets = accumulate((len(run.side("-")) for run in runs), initial=start)
    for run, begin in zip(runs, offsets, strict=False):
        if run.lines[0][0] == " ":
            continue
        end, text = begin + len(run.side("-")), run.side("+")
        is_after_open_line = begin == end >= length > 0 and document.text(length - 1, length) != "\n"
        if is_after_open_line:
            yield Splice(length, length, "\n" + text.removesuffix("\n"))
        elif end > length:
            yield Splice(begin, length, text.removesuffix("\n"))
        else:
            yield Splice(begin, end, text)
