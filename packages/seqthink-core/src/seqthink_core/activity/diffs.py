"""The net diff of each file that a session changed, for a reviewer."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from seqthink_common.checks.coverage import is_test_code
from seqthink_common.files.decoding import decode_text
from seqthink_common.receipts.trees import Trees
from seqthink_common.secrets import mask
from seqthink_core.activity.changes import own_net_changes
from seqthink_core.activity.contents import Content, TreeContents
from seqthink_core.activity.summary import Summary
from seqthink_core.records import Activity

_CONTEXT_LINES = 3
_LONGEST_UNFOLDED = 300
_MOST_COMPARED_LINES = 50_000
_MOST_CHARACTERS = 5_000_000
"""For all the diffs together, so that a page stays small enough to open."""

_LOCK_FILE = r"[^/]*[.-]lock(?:\.json|\.yaml|b)?|go\.sum|npm-shrinkwrap\.json"
_BUILT_FILE = r"[^/]*(?:\.min\.(?:js|css)|\.map|\.pb\.go|_pb2\.pyi?|\.generated\.\w+)"
_GENERATED_NAME = re.compile(rf"(?:.*/)?(?:{_LOCK_FILE}|{_BUILT_FILE})")
_GENERATED_HEADER = re.compile(r"@generated|\bgenerated\b.*\bdo not (?:edit|modify)", re.IGNORECASE)
_HEADER_LINES = 5


@dataclass(frozen=True)
class FileDiff:
    """All that a session did to one file."""

    path: str
    verb: str
    """`changed`, `created` or `deleted`."""
    text: str = ""
    """The hunks of a unified diff, with secrets masked. When it is empty, a note says why."""
    added: int = 0
    removed: int = 0
    notes: tuple[str, ...] = ()
    folded_as: Literal["large", "generated"] | None = None

    @property
    def is_test(self) -> bool:
        return is_test_code(self.path)


def net_diffs(summary: Summary, project: Path | None, trees: Trees) -> list[FileDiff]:
    """Each file from before this work's first change to after its last. Tests come first, and generated files last."""
    changes_by_tree: dict[str | None, list[Activity]] = {}
    for change in summary.of_kind("file"):
        changes_by_tree.setdefault(change.worktree, []).append(change)

    diffs = []
    for worktree, changes in changes_by_tree.items():
        contents = TreeContents(trees, project, worktree)
        changes_by_path: dict[str, list[Activity]] = {}
        for change in changes:
            changes_by_path.setdefault(change.text, []).append(change)
        for path, verb in own_net_changes(changes).items():
            diff = _diff_of(FileDiff(path, verb), changes_by_path[path], contents)
            if worktree:
                diff = _with_note(diff, f"It is in the worktree {Path(worktree).name}.")
            diffs.append(diff)
    diffs.sort(key=lambda diff: (diff.folded_as == "generated", not diff.is_test, diff.path))
    return _within_size(diffs)


def _diff_of(diff: FileDiff, changes: Sequence[Activity], contents: TreeContents) -> FileDiff:
    """Fill in `diff` from the file's `changes`, which may be anyone's."""
    if contents.is_ignored(diff.path):
        return _with_note(diff, "It is an ignored file, so its content is left out.")
    own = [change for change in changes if change.is_own]
    first, last = own[0], own[-1]
    before = Content(b"") if diff.verb == "created" else contents.before(first)
    after = Content(b"") if diff.verb == "deleted" else contents.after(last)
    if before is None or after is None:
        missing = "earlier" if before is None else "later"
        return _with_note(diff, f"There is no diff: neither the file history nor git has its {missing} content.")

    diff = _with_note(diff, before.caveat, after.caveat)
    others_times = [change.time for change in changes if not change.is_own]
    if any(first.time < time < last.time for time in others_times):
        diff = _with_note(diff, "Someone else changed it too during this work, and the diff includes that.")
    if any(time > last.time for time in others_times) and not after.caveat:
        diff = _with_note(diff, "Someone else has changed it since.")
    return _compared(diff, before.data, after.data)


def _compared(diff: FileDiff, before: bytes, after: bytes) -> FileDiff:
    old_text, new_text = decode_text(before), decode_text(after)
    if old_text is None or new_text is None:
        return _with_note(diff, f"It is not text. It went from {len(before):,} to {len(after):,} bytes.")
    if max(old_text.count("\n"), new_text.count("\n")) > _MOST_COMPARED_LINES:
        return _with_note(diff, f"There is no diff: it has over {_MOST_COMPARED_LINES:,} lines.")
    lines = unified_lines(old_text, new_text)
    if not lines and not (before and after):
        return _with_note(diff, "It is empty.")
    if not lines:
        return _with_note(diff, "Its lines are the same. At most their endings or their encoding changed.")

    added = sum(line.startswith("+") for line in lines)
    removed = sum(line.startswith("-") for line in lines)
    diff = replace(diff, text="\n".join(lines), added=added, removed=removed)
    # A header counts only if it was there before, so that adding one cannot put a change out of sight.
    if _is_generated(diff.path, old_text or new_text):
        return replace(diff, folded_as="generated")
    if len(lines) > _LONGEST_UNFOLDED:
        return replace(diff, folded_as="large")
    return diff


def unified_lines(old_text: str, new_text: str) -> list[str]:
    r"""The hunks between two texts, with secrets masked.

    The texts are compared as they are, so that a changed secret still shows as a changed line. They are masked whole,
    because a hunk may hold the middle of a key without the line that names it.

    >>> unified_lines("a\nb\n", "a\nc\n")
    ['@@ -1,2 +1,2 @@', ' a', '-b', '+c']
    """
    old_shown, new_shown = _lines(mask(old_text)), _lines(mask(new_text))
    matcher = difflib.SequenceMatcher(None, _lines(old_text), _lines(new_text))
    lines = []
    for hunk in matcher.get_grouped_opcodes(_CONTEXT_LINES):
        _, old_start, _, new_start, _ = hunk[0]
        _, _, old_end, _, new_end = hunk[-1]
        lines.append(f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@")
        for operation, old_start, old_end, new_start, new_end in hunk:
            if operation == "equal":
                lines += [f" {line}" for line in new_shown[new_start:new_end]]
            else:
                lines += [f"-{line}" for line in old_shown[old_start:old_end]]
                lines += [f"+{line}" for line in new_shown[new_start:new_end]]
    return lines


def _lines(text: str) -> list[str]:
    if not text:
        return []
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def _range(start: int, end: int) -> str:
    """A range of lines as a hunk's header gives it. An empty one is named by the line before it."""
    first_line = start + 1 if end > start else start
    return f"{first_line},{end - start}"


def _is_generated(path: str, text: str) -> bool:
    header = text.split("\n", _HEADER_LINES)[:_HEADER_LINES]
    return bool(_GENERATED_NAME.fullmatch(path)) or any(map(_GENERATED_HEADER.search, header))


def _with_note(diff: FileDiff, *notes: str) -> FileDiff:
    return replace(diff, notes=(*diff.notes, *filter(None, notes)))


def _within_size(diffs: Sequence[FileDiff]) -> list[FileDiff]:
    kept = []
    room = _MOST_CHARACTERS
    for diff in diffs:
        if len(diff.text) > room:
            diff = _with_note(replace(diff, text=""), "Its diff is left out, because the diffs are too large together.")
        room -= len(diff.text)
        kept.append(diff)
    return kept
