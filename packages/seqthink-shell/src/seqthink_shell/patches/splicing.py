"""Turns hunks that have been placed into splices of a document."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from seqthink_shell.patches.lines import Lines
from seqthink_shell.patches.records import Hunk, PatchRefused, text_of
from seqthink_shell.text.passage import Splice


def splices_of(lines: Lines, hunks: Sequence[Hunk], starts: Sequence[int], name: str) -> list[Splice]:
    """One splice for each run of changed lines, in the file's order. Context keeps its bytes. Raises PatchRefused."""
    splices: list[Splice] = []
    for hunk, start in zip(hunks, starts, strict=True):
        for number, run in _changed_runs(hunk, start):
            _check_keeps_endings(run, name)
            splices.append(_splice(lines, run, number))
    splices.sort(key=lambda splice: (splice.start, splice.end))
    for earlier, later in pairwise(splices):
        if earlier.end > later.start:
            raise PatchRefused(f"two hunks of {name} change the same lines.")
    return splices


def _changed_runs(hunk: Hunk, start: int) -> Iterator[tuple[int, Hunk]]:
    """Each stretch of a hunk that has no context in it, with the number of its first line."""
    number = start
    for is_context, lines in groupby(hunk.lines, key=lambda line: line.mark == " "):
        run = Hunk(list(lines))
        if not is_context:
            yield number, run
        number += len(run.old_lines)


def _check_keeps_endings(run: Hunk, name: str) -> None:
    """New text takes the file's line endings, so a patch that converts them would be applied only in part."""
    old_endings = {line.ending for line in run.old_lines} - {""}
    new_endings = {line.ending for line in run.new_lines} - {""}
    shares_lines = {line.text for line in run.old_lines} & {line.text for line in run.new_lines}
    if old_endings and new_endings and old_endings.isdisjoint(new_endings) and shares_lines:
        raise PatchRefused(f"the patch converts line endings in {name}. Use git apply for that.")


def _splice(lines: Lines, run: Hunk, number: int) -> Splice:
    old_lines = run.old_lines
    start, end = lines.offset_of(number), lines.offset_of(number + len(old_lines))
    text = text_of(run.new_lines)
    if not lines.lacks_last_ending or end < len(lines.text):
        return Splice(start, end, text)

    # The file ends without a line ending. It goes on doing so, unless the patch speaks of that.
    if not old_lines:
        return Splice(start, end, "\n" + text.removesuffix("\n"))
    if old_lines[-1].ending:
        return Splice(start, end, text.removesuffix("\n"))
    return Splice(start, end, text)
