"""Applies literal replacements to a document, or says why one does not fit."""

import difflib
import heapq
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Protocol

from seqthink_common.errors import ToolError
from seqthink_common.text import fold_space, shorten
from seqthink_shell.files.diffs import shared_end, shared_start
from seqthink_shell.files.document import Document

LARGEST_FILE = 50 * 1024 * 1024
_MOST_REPLACEMENTS = 1_000_000
_MOST_PLACES = 10
_MOST_COMPARED_LINES = 50_000
_LONGEST_QUOTATION = 1500


class Replacement(Protocol):
    @property
    def old_text(self) -> str: ...
    @property
    def new_text(self) -> str: ...
    @property
    def replace_all(self) -> bool: ...


def apply_edits(document: Document, edits: Sequence[Replacement]) -> tuple[Document, int]:
    """The result of each edit in turn, and how many places changed. Raises ToolError."""
    places = 0
    for number, edit in enumerate(edits, 1):
        label = "oldText" if len(edits) == 1 else f"oldText of edit {number} of {len(edits)}"
        old, new = _as_in_the_text(document, edit)
        starts = _starts(document.text, old, edit.replace_all, f"Nothing was changed: {label}")
        check_size(len(document.body) + len(starts) * (len(edit.new_text) - len(edit.old_text)))
        # Context that the edit only repeats keeps its bytes, even those that were shown as U+FFFD.
        head = shared_start(old, new)
        tail = shared_end(old, new, head)
        spans = ((start + head, start + len(old) - tail) for start in starts)
        document = document.replace(spans, new[head : len(new) - tail])
        places += len(starts)
    return document, places


def check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise ToolError("Nothing was changed: files of over 50 MB are too large to write or edit. Use a command.")


def _as_in_the_text(document: Document, edit: Replacement) -> tuple[str, str]:
    """Both sides of an edit, with the line endings of `document.text`."""
    old = document.with_line_feeds(edit.old_text)
    new = document.with_line_feeds(edit.new_text) if "\n" in document.text else edit.new_text
    if old.endswith("\r") and new.endswith("\r") and old not in document.text:  # A line copied up to its line feed.
        return old[:-1] + "\n", new[:-1] + "\n"
    return old, new


def _starts(text: str, old: str, replace_all: bool, subject: str) -> Sequence[int]:
    if not old:
        raise ToolError(f"{subject} is empty. Quote the text beside the place, or use write_file with append.")
    if replace_all:
        if text.count(old) > _MOST_REPLACEMENTS:
            raise ToolError(f"{subject} occurs over {_MOST_REPLACEMENTS:,} times. Use a command, such as sed.")
        starts = array("I", _occurrences(text, old, step=len(old)))
    else:
        starts = array("I", islice(_occurrences(text, old, step=1), _MOST_PLACES + 1))
    if not starts:
        raise ToolError(f"{subject} is not in the file. {_nearest(text, old)}")
    if len(starts) > 1 and not replace_all:
        lines = ", ".join(str(text.count("\n", 0, start) + 1) for start in starts[:_MOST_PLACES])
        raise ToolError(
            f"{subject} occurs {max(text.count(old), len(starts)):,} times, at lines {lines}"
            f"{' and further on' if len(starts) > _MOST_PLACES else ''}. "
            "Add the text around the one you mean, or set replaceAll."
        )
    return starts


def _occurrences(text: str, old: str, step: int) -> Iterator[int]:
    start = text.find(old)
    while start >= 0:
        yield start
        start = text.find(old, start + step)


def _nearest(text: str, old: str) -> str:
    lines = text.split("\n", _MOST_COMPARED_LINES)[:_MOST_COMPARED_LINES]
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
            return "" if is_plain else f" (where oldText has U+{ord(typed):04X}, the file has U+{ord(found):04X})"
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
