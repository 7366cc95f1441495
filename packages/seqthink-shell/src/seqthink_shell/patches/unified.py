"""Reads a unified diff, from git, from diff or written by hand, and notices when one was cut off."""

import re
from collections import deque
from itertools import takewhile

from seqthink_common.text import one_line
from seqthink_shell.patches.git_headers import GitHeader
from seqthink_shell.patches.git_names import (
    NO_FILE,
    Names,
    is_marked_absent,
    name_in_file_line,
    names_in_git_line,
    without_prefixes,
)
from seqthink_shell.patches.hunk_headers import read_hunk_header
from seqthink_shell.patches.records import Ending, FilePatch, Hunk, Line, PatchRefused

_USUAL_CONTEXT = 3
_MAIL_SIGNATURE = "-- "
_AFTER_A_HUNK = ("@@", "diff ", "Index: ", "Only in ", "Binary files ")
_COMMIT = re.compile(r"(?:From|commit) [0-9a-f]{7,}\b")
_OTHER_FORM = re.compile(r"\*\*\* (?:Begin Patch|(?:Add|Update|Delete) File:)")


def read_unified(lines: list[str], *, ends_with_line_feed: bool) -> list[FilePatch]:
    """Each file's patch. Words around them, such as a commit's message, are passed over. Raises PatchRefused."""
    reader = _Reader(deque(lines))
    reader.read()
    if not reader.files:
        return []
    last = reader.files[-1]
    if last.hunks:
        last.ending = _ending_of(reader.files, ends_with_line_feed=ends_with_line_feed)
        return reader.files
    if reader.git_header:
        is_cut = reader.git_header.lacks_its_end(last, ends_with_line_feed=ends_with_line_feed)
    else:
        is_cut = last.new_path is not None  # Only a deletion needs no hunk.
    if is_cut:
        raise PatchRefused("the patch ends in the header of a file, so it seems to be cut off. Send all of it.")
    return reader.files


class _Reader:
    def __init__(self, lines: deque[str]) -> None:
        self.files: list[FilePatch] = []
        self.git_header: GitHeader | None = None
        """Set from a `diff --git` line up to the file's first hunk."""
        self._lines = lines
        self._starts_commit = False

    def read(self) -> None:
        while self._lines:
            if self._is_at_file_lines():
                self._read_file_lines()
            else:
                self._read_line(self._lines.popleft())

    def _read_line(self, line: str) -> None:
        if line.startswith("diff --git "):
            self._add_file(FilePatch(*names_in_git_line(line)))
            self.git_header = GitHeader(line)
        elif line.startswith(("GIT binary patch", "Binary files ")):
            raise PatchRefused("the patch changes a binary file. Use git apply for that.")
        elif line.startswith(("diff --cc ", "diff --combined ")):
            raise PatchRefused("the patch is a combined diff of a merge. Make a diff against one parent.")
        elif _OTHER_FORM.match(line):
            raise PatchRefused(f"{one_line(line, 80)!r} follows a unified diff. Write the whole patch in one form.")
        elif line.startswith("@@"):
            if not self.files:
                raise PatchRefused("the first hunk names no file. Put --- and +++ lines before it.")
            self._read_hunk(read_hunk_header(line))
        elif _COMMIT.match(line):
            self._starts_commit = True
            self.git_header = None
        elif self.git_header:
            self.git_header.read(self.files[-1], line)

    def _add_file(self, file: FilePatch) -> None:
        file.starts_commit = self._starts_commit
        self._starts_commit = False
        self.files.append(file)

    def _is_at_file_lines(self) -> bool:
        lines = self._lines
        return len(lines) > 1 and lines[0].startswith("--- ") and lines[1].startswith("+++ ")

    def _read_file_lines(self) -> None:
        """Read a `---` and a `+++` line."""
        old_line, new_line = self._lines.popleft(), self._lines.popleft()
        names = Names(name_in_file_line(old_line), name_in_file_line(new_line))
        if self.git_header and not self.git_header.has_file_lines and _are_names_of(self.files[-1], names):
            self.git_header.has_file_lines = True
        else:
            old, new = without_prefixes(names)
            path = old if new == NO_FILE else new  # Without git's word for it, two names are a backup and its file.
            self._add_file(FilePatch(path, path, is_from_tool=bool(re.search(r"\t\d{4}-", new_line))))
            self.git_header = None

        file = self.files[-1]
        # Some build tools date every file 1970, so the hunk has to agree that a side is empty.
        first_hunk = self._lines[0] if self._lines else ""
        if names.old == NO_FILE or (is_marked_absent(old_line) and first_hunk.startswith("@@ -0,0 ")):
            file.old_path = None
        if names.new == NO_FILE or (is_marked_absent(new_line) and " +0,0 @@" in first_hunk):
            file.new_path = None
        self._read_hunk_without_header(file)

    def _read_hunk_without_header(self, file: FilePatch) -> None:
        """Read the hunk after a file's names, if whoever wrote it left out the `@@` line."""
        while self._lines and not self._lines[0]:
            self._lines.popleft()
        following = self._lines[0] if self._lines else ""
        if following.startswith((" ", "-", "+")) and not self._is_at_file_lines():
            self._read_hunk(Hunk())
        elif file.old_path == file.new_path and not following.startswith("@@"):
            raise PatchRefused(f"no hunk follows the name of {file.new_path}, so the patch seems to be cut off.")

    def _read_hunk(self, hunk: Hunk) -> None:
        self.git_header = None
        self.files[-1].add_hunk(hunk)
        old_count = new_count = 0
        while self._lines and not self._is_past_hunk(is_counted_out=hunk.declared == (old_count, new_count)):
            line = self._lines.popleft()
            hunk.add(line)
            old_count += not line.startswith(("+", "\\"))
            new_count += not line.startswith(("-", "\\"))

    def _is_past_hunk(self, *, is_counted_out: bool) -> bool:
        """Counts that are right tell a removed `-- comment` from the next file. Wrong ones are ignored."""
        line = self._lines[0]
        if line.startswith(_AFTER_A_HUNK):
            return True
        if self._is_at_file_lines():
            return is_counted_out or (len(self._lines) > 2 and self._lines[2].startswith("@@"))
        if not is_counted_out:
            return False
        if line == _MAIL_SIGNATURE:
            return True
        return not line.startswith((" ", "-", "+", "\\")) and not self._more_changes_follow()

    def _more_changes_follow(self) -> bool:
        """Whether a line is added or removed before the next header, so that the hunk's counts were too low."""
        for line in self._lines:
            if line.startswith(("@@", "diff ", "--- ")) or _COMMIT.match(line):
                return False
            if line.startswith(("-", "+")):
                return True
        return False


def _are_names_of(file: FilePatch, names: Names) -> bool:
    """Whether `---` and `+++` lines repeat what a git header said, with or without a prefix."""
    for path, name in ((file.old_path, names.old), (file.new_path, names.new)):
        if name != NO_FILE and (path or "").strip() not in (name, name.partition("/")[2]):
            return False
    return True


def _ending_of(files: list[FilePatch], *, ends_with_line_feed: bool) -> Ending:
    """A tool's counts are right. Those of a person are taken as a slip, if the hunk closes as a whole one does."""
    file = files[-1]
    hunk = file.hunks[-1]
    if not hunk.lines:
        raise PatchRefused("the patch ends with an empty hunk, so it seems to be cut off. Send all of it.")
    if _is_short(hunk) and (file.is_from_tool or not _is_miscounted(files)):
        return Ending.SHORT_HUNK
    if file.is_from_tool and not ends_with_line_feed and hunk.lines[-1].mark == "+":
        return Ending.OPEN_LINE
    return Ending.WHOLE


def _is_short(hunk: Hunk) -> bool:
    declared, counted = hunk.declared, hunk.counted
    if declared is None or declared == counted:
        return False
    return counted.old <= declared.old and counted.new <= declared.new


def _is_miscounted(files: list[FilePatch]) -> bool:
    """Whether the last hunk is short by a slip: other hunks have wrong counts too, or its closing context is there."""
    *earlier, last = (hunk for file in files for hunk in file.hunks)
    if any(hunk.declared not in (None, hunk.counted) for hunk in earlier):
        return True
    opening = _context_at_start(last.lines)
    closing = _context_at_start(last.lines[::-1])
    has_changes = opening < len(last.lines)
    return has_changes and closing >= max(min(opening, _USUAL_CONTEXT), 1)


def _context_at_start(lines: list[Line]) -> int:
    return len(list(takewhile(lambda line: line.mark == " ", lines)))
