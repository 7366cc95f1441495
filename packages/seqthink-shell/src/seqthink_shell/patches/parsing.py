"""Reads a patch in either form, as models really write them."""

import re

from seqthink_common.errors import ToolError
from seqthink_shell.patches.envelope import read_envelope, starts_envelope
from seqthink_shell.patches.records import FilePatch, PatchRefused
from seqthink_shell.patches.unified import read_unified

_STARTS_OF_A_PART = ("diff --git ", "@@ -", "*** Begin Patch")


def parse_patch(text: str) -> list[FilePatch]:
    """What a unified diff or a `*** Begin Patch` text does to each file, in order. Raises ToolError."""
    text = text.removeprefix("\ufeff")
    first_header = re.search(r"^(?:\*\*\* |--- |diff ).*", text, re.MULTILINE)
    header = first_header[0] if first_header else ""
    if header.endswith("\r"):  # The patch itself was saved with CRLF, which says nothing about its files.
        text = text.replace("\r\n", "\n")

    lines = text.split("\n")
    if lines[-1] and any(start.startswith(lines[-1]) for start in _STARTS_OF_A_PART):
        raise PatchRefused("the patch ends where another part begins, so it seems to be cut off. Send all of it.")
    whole_length = len(lines)
    while lines and (not lines[-1] or lines[-1].startswith("```")):
        lines.pop()

    if starts_envelope(header):
        files = read_envelope(lines)
    else:
        files = read_unified(lines, ends_with_line_feed=len(lines) < whole_length)
    if not files:
        raise ToolError(
            "The patch names no file. Give a unified diff, with --- and +++ lines before each file's @@ hunks, or "
            "*** Begin Patch with *** Update File: lines."
        )
    return files
