"""Reads the `@@` line that starts a hunk, in both forms of patch."""

import re

from seqthink_shell.patches.records import Counts, Hunk

_OLD_RANGE = r"-(?P<old_start>\d{1,12})(?:,(?P<old_count>\d{1,12}))?"
_NEW_RANGE = r"\+\d{1,12}(?:,(?P<new_count>\d{1,12}))?"
_NUMBERED = re.compile(rf"@@+ *{_OLD_RANGE} +{_NEW_RANGE} *(?:@@+|$)(?P<heading>.*)")
_PLACEHOLDER = re.compile(r"[.… ]*|-\S+ \+\S+(?: @@.*)?")  # As in `@@ ... @@` and `@@ -X,Y +X,Y @@`.


def read_hunk_header(line: str) -> Hunk:
    """An empty hunk, with what its header says about its place.

    >>> hunk = read_hunk_header("@@ -7,2 +7,3 @@ class B:")
    >>> hunk.old_start, hunk.declared, hunk.heading
    (6, Counts(old=2, new=3), 'class B:')
    >>> read_hunk_header("@@ class B:").anchors
    ['class B:']
    """
    numbered = _NUMBERED.match(line)
    if numbered is None:
        anchor = line.lstrip("@").strip().removesuffix("@@").strip()
        return Hunk(anchors=[] if _PLACEHOLDER.fullmatch(anchor) else [anchor])

    declared = Counts(int(numbered["old_count"] or 1), int(numbered["new_count"] or 1))
    lines_before = int(numbered["old_start"])
    if declared.old > 0:  # The number is that of the hunk's first line. An empty side gives the line before it.
        lines_before = max(lines_before - 1, 0)
    return Hunk(old_start=lines_before, declared=declared, heading=numbered["heading"].strip())
