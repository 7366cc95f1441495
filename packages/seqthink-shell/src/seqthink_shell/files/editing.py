"""Applies literal replacements to a document, or says why one does not fit."""

import difflib
import heapq
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Protocol

from seqthink_common.errors import ToolError
from seqthink_common.text import fold_space, shorten
from seqthink_shell.files.diffs import shared_end, shared_start
from seqthink_shell.files.document import Document
from seqthink_shell.files.passage import Splice

LARGEST_FILE = 50 * 1024 * 1024
_MOST_REPLACEMENTS = 1_000_000
_MOST_PLACES = 10
_MOST_COMPARED_LINES = 50_000
_MOST_COMPARED_CHARACTERS = 4_000_000
_LONGEST_QUOTATION = 1500


class Replacement(Protocol):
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
        old, new = _as_in_the_text(document, edit)
        starts = _starts(document, old, edit.replace_all, f"Nothing was changed: {label}")
        check_size(len(document.data) + len(starts) * (len(edit.new_text) - len(edit.old_text)))
        # Context that the edit only repeats keeps its bytes, even those that were shown as U+FFFD.
        head = shared_start(old, new)
        tail = shared_end(old, new, head)
        text = new[head : len(new) - tail]
        document.replace(Splice(start + head, start + len(old) - tail, text) for start in starts)
        places += len(starts)
    document.finish()
    return places


def check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise ToolError("Nothing was changed: files of over 50 MB are too large to write or edit. Use a command.")


def _as_in_the_text(document: Document, edit: Replacement) -> tuple[str, str]:
    """Both sides of an edit, with the line endings of the document's text."""
    old = document.with_line_feeds(edit.old_text)
    new = document.with_line_feeds(edit.new_text) if document.endings else edit.new_text
    ends_in_return = old.endswith("\r") and new.endswith("\r")
    if ends_in_return and next(document.find(old, overlapping=False), None) is None:
        return old[:-1] + "\n", new[:-1] + "\n"  # A line copied up to its line feed.
    return old, new


def _starts(document: Document, old: str, replace_all: bool, subject: str) -> Sequence[int]:
    if not old:
        raise ToolError(f"{subject} is empty. Quote the text beside the place, or use write_file with append.")
    starts = array("I", islice(document.find(old, overlapping=not replace_all), _MOST_REPLACEMENTS + 1))
    if not starts:
        raise ToolError(f"{subject} is not in the file. {nearest_match(document, old)}")
    if len(starts) > _MOST_REPLACEMENTS:
        raise ToolError(f"{subject} occurs over {_MOST_REPLACEMENTS:,} times. Use a command, such as sed.")
    if len(starts) > 1 and not replace_all:
        raise ToolError(
            f"{subject} occurs {len(starts):,} times, at {lines_of(document, starts)}. "
            "Add the text around the one you mean, or set replaceAll."
        )
    return starts


def lines_of(document: Document, starts: Sequence[int]) -> str:
    lines = ", ".join(str(document.line_at(start)) for start in starts[:_MOST_PLACES])
    return f"lines {lines}{' and further on' if len(starts) > _MOST_PLACES else ''}"


def nearest_match(document: Document, old: str) -> str:
    """A sentence about the passage that is most like a text which is not in the file."""
    lines = document.text(0, _MOST_COMPARED_CHARACTERS).split("\n", _MOST_COMPARED_LINES)[:_MOST_COMPARED_LINES]
    wanted = [fold_space(line) for line in old.strip("\n").split("\n")]
    start = _aligned_start([fold_space(line[:1000]) for line in lines], wanted)
    if start is None:
        return "Nothing like it was found; read the file again."
    passage = "\n".join(lines[start : start + len(wanted)])
    differs_in_space = "".join(old.split()) in "".join(passage.split())
    remark = ", and differs only in white space or indentation" if differs_in_space else ""
    remark += _subtle_difference(passage, old.strip("\n"))
    return f"The nearest match starts at line {start + 1}{remark}:\n{shorten(passage, _LONGEST_QUOTATION)}"


def _subtle_difference(passage: str, old: str) -> str:
    """A special space, a curly quote or a separate accent looks just like what the caller typed."""
    old, passage = old[:_LONGEST_QUOTATION], passage[:_LONGEST_QUOTATION]
    for kind, in_old, _, in_passage, _ in difflib.SequenceMatcher(None, old, passage).get_opcodes():
        if kind == "replace":
            typed, found = old[in_old], passage[in_passage]
            is_plain = (typed + found).isascii()
            return "" if is_plain else f" (where yours has U+{ord(typed):04X}, the file has U+{ord(found):04X})"
    return ""


def _aligned_start(lines: Sequence[str], wanted: Sequence[str]) -> int | None:
    """Where the wanted lines fit best: by the lines that are the same, else by the one most like the longest."""
    places = defaultdict(list)
    for index, line in enumerate(lines):
        places[line].append(index)
    votes: Counter[int] = Counter()
    for offset, line in enumerate(wanted[:200]):
        for index in places.get(line, ())[:100] if len(line) > 3 else ():
            votes[index - offset] += len(line)
    if votes:
        return max(votes.most_common(1)[0][0], 0)

    longest = max(wanted, key=len)
    fragments = {longest[index : index + 3] for index in range(0, min(len(longest), 80), 2)}
    shortlist = heapq.nlargest(30, places, key=lambda line: sum(fragment in line for fragment in fragments))
    holding = [line for line in shortlist if longest and longest in line]
    alike = holding or difflib.get_close_matches(longest[:1000], filter(None, shortlist), n=1, cutoff=0.5)
    return max(places[alike[0]][0] - wanted.index(longest), 0) if alike else None
