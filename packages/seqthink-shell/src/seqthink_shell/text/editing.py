"""Applies literal replacements to a document, or says why one does not fit."""

from array import array
from collections.abc import Sequence
from itertools import islice
from typing import Protocol

from seqthink_common.errors import ToolError
from seqthink_shell.text.comparing import shared_end, shared_start
from seqthink_shell.text.document import Document, check_size
from seqthink_shell.text.near_misses import MOST_COMPARED_CHARACTERS, MOST_LISTED_LINES, list_lines, nearest_match
from seqthink_shell.text.passage import Splice

_MOST_REPLACEMENTS = 1_000_000


class Replacement(Protocol):
    """One item of the `edits` argument."""

    @property
    def old_text(self) -> str: ...
    @property
    def new_text(self) -> str: ...
    @property
    def replace_all(self) -> bool: ...


def apply_edits(document: Document, edits: Sequence[Replacement]) -> int:
    """Make each edit in turn, and return how many places changed. Raises ToolError."""
    places = 0
    for number, edit in enumerate(edits, 1):
        label = "oldText" if len(edits) == 1 else f"oldText of edit {number} of {len(edits)}"
        old, new = _with_document_endings(document, edit)
        starts = _find_places(document, old, f"Nothing was changed: {label}", replace_all=edit.replace_all)
        check_size(len(document.data) + len(starts) * (len(edit.new_text) - len(edit.old_text)))
        # Context that the edit only repeats keeps its bytes, even those that were shown as U+FFFD.
        head = shared_start(old, new)
        tail = shared_end(old, new, head)
        text = new[head : len(new) - tail]
        document.replace(Splice(start + head, start + len(old) - tail, text) for start in starts)
        places += len(starts)
    document.finish()
    return places


def _with_document_endings(document: Document, edit: Replacement) -> tuple[str, str]:
    """The old and the new text of an edit, with line feeds where the document's text would have them."""
    old = document.with_line_feeds(edit.old_text)
    new = document.with_line_feeds(edit.new_text) if document.endings else edit.new_text
    ends_in_return = old.endswith("\r") and new.endswith("\r")
    if ends_in_return and next(document.find(old, overlapping=False), None) is None:
        return old[:-1] + "\n", new[:-1] + "\n"  # A line copied up to its line feed.
    return old, new


def _find_places(document: Document, old: str, subject: str, *, replace_all: bool) -> Sequence[int]:
    """The offsets at which `old` is to be replaced. `subject` opens the message of the ToolError that it may raise."""
    if not old:
        raise ToolError(f"{subject} is empty. Quote the text beside the place, or use write_file with append.")
    starts = array("I", islice(document.find(old, overlapping=not replace_all), _MOST_REPLACEMENTS + 1))
    if not starts:
        advice = nearest_match(document.text(0, MOST_COMPARED_CHARACTERS), old)
        raise ToolError(f"{subject} is not in the file. {advice}")
    if len(starts) > _MOST_REPLACEMENTS:
        raise ToolError(f"{subject} occurs over {_MOST_REPLACEMENTS:,} times. Use a command, such as sed.")
    if len(starts) > 1 and not replace_all:
        lines = [document.line_at(start) for start in starts[: MOST_LISTED_LINES + 1]]
        raise ToolError(
            f"{subject} occurs {len(starts):,} times, at {list_lines(lines)}. "
            "Add the text around the one you mean, or set replaceAll."
        )
    return starts
