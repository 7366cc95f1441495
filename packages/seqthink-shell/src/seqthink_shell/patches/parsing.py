"""Reads a unified diff, or a patch that starts with `*** Begin Patch`, as models really write them."""

import codecs
import re
from collections import deque
from dataclasses import dataclass, field

from seqthink_common.errors import ToolError
from seqthink_common.text import one_line

_RANGES = re.compile(r"@@+ *-(\d+)(?:,(\d+))? +\+(\d+)(?:,(\d+))? *@@+")
_FILE_ACTION = re.compile(r"\*\*\* (Add|Update|Delete) File: *(.+)")
_GIT_PATHS = re.compile(r'diff --git ("(?:[^"\\]|\\.)+"|.+?) ("(?:[^"\\]|\\.)+"|b/.+|\S+)$')


@dataclass
class Hunk:
    lines: list[tuple[str, str]] = field(default_factory=list)
    """Each line's mark (a space, - or +) and its text, with a line feed unless the file ends without one."""
    old_start: int | None = None
    """How many lines come before it, if the patch says."""
    anchors: list[str] = field(default_factory=list)
    """Lines that come somewhere above it, such as that of its class."""
    is_at_end: bool = False

    def side(self, mark: str) -> str:
        return "".join(text for own, text in self.lines if own in (" ", mark))


@dataclass
class FilePatch:
    old_path: str | None
    """None creates the file."""
    new_path: str | None
    """None deletes it."""
    hunks: list[Hunk] = field(default_factory=list)
    mode: int | None = None
    is_copy: bool = False
    old_blob: str | None = None
    """The start of git's hash of the content that the patch was made from."""


def parse_patch(text: str) -> list[FilePatch]:
    """Raises ToolError."""
    lines = deque(re.split(r"\r?\n", text.removeprefix("\ufeff")))
    while lines and (not lines[-1] or lines[-1].startswith("```")):
        lines.pop()
    first = next((line for line in lines if line.startswith(("*** ", "--- ", "diff "))), "")
    is_envelope = first.startswith("*** Begin Patch") or _FILE_ACTION.match(first)
    files = _read_envelope(lines) if is_envelope else _read_unified(lines)
    if not files:
        raise ToolError(
            "The patch names no file. Give a unified diff, with --- and +++ lines before each file's @@ hunks, or "
            "*** Begin Patch with *** Update File: lines."
        )
    return files


def _read_envelope(lines: deque[str]) -> list[FilePatch]:
    files: list[FilePatch] = []
    while lines and not lines[0].startswith("*** End Patch"):
        line = lines.popleft()
        if action := _FILE_ACTION.match(line):
            path = action[2].strip()
            files.append(FilePatch(None if action[1] == "Add" else path, None if action[1] == "Delete" else path))
        elif not files:
            continue
        elif line.startswith("*** Move to:"):
            files[-1].new_path = line.partition(":")[2].strip()
        elif line.startswith("*** End of File") and files[-1].hunks:
            files[-1].hunks[-1].is_at_end = True
        elif line.startswith("@@"):
            hunks = files[-1].hunks
            if not hunks or hunks[-1].lines:
                hunks.append(Hunk())
            hunks[-1].anchors += filter(None, [_RANGES.sub("", line).strip("@ \t")])
        elif line or (lines and not next(filter(None, lines), "*** ").startswith("*** ")):
            if not files[-1].hunks:
                files[-1].hunks.append(Hunk())
            _add_line(files[-1].hunks[-1], line)
    return files


def _read_unified(lines: deque[str]) -> list[FilePatch]:
    files: list[FilePatch] = []
    in_git_header = False
    while lines:
        if _starts_file(lines):
            old, new = _paths(lines.popleft()[4:], lines.popleft()[4:])
            if not in_git_header:  # Without git's word for it, two names are a backup and its file, not a move.
                files.append(FilePatch(old and (new or old), new))
            elif files[-1].old_path == files[-1].new_path:
                files[-1].old_path, files[-1].new_path = old, new
            in_git_header = False
            continue
        line = lines.popleft()
        if line.startswith("diff --git "):
            files.append(FilePatch(*_git_paths(line)))
            in_git_header = True
        elif line.startswith("@@") and files:
            files[-1].hunks.append(_read_hunk(line, lines))
            in_git_header = False
        elif line.startswith(("GIT binary patch", "Binary files ")):
            raise ToolError("Nothing was changed: the patch changes a binary file. Use git apply for that.")
        elif in_git_header:
            _read_git_header(files[-1], line)
    return files


def _starts_file(lines: deque[str]) -> bool:
    return len(lines) > 1 and lines[0].startswith("--- ") and lines[1].startswith("+++ ")


def _read_hunk(header: str, lines: deque[str]) -> Hunk:
    """Counts that are right tell a removed `-- comment` from the next file. Wrong ones are ignored."""
    hunk = Hunk()
    if ranges := _RANGES.match(header):
        old_count, new_count = int(ranges[2] or 1), int(ranges[4] or 1)
        hunk.old_start = int(ranges[1]) - (old_count > 0)
    while lines and not lines[0].startswith(("@@", "diff ", "Index: ", "Only in ")):
        may_end_here = lines[0] == "-- " or _starts_file(lines) or lines[0][:1] not in (" ", "-", "+", "\\")
        is_counted_out = bool(may_end_here and ranges and _counts(hunk) == (old_count, new_count))
        if _starts_file(lines) and (is_counted_out or (len(lines) > 2 and lines[2].startswith("@@"))):
            break
        if is_counted_out and (lines[0] == "-- " or not _more_changes_follow(lines)):
            break
        _add_line(hunk, lines.popleft())
    return hunk


def _counts(hunk: Hunk) -> tuple[int, int]:
    return sum(mark != "+" for mark, _ in hunk.lines), sum(mark != "-" for mark, _ in hunk.lines)


def _more_changes_follow(lines: deque[str]) -> bool:
    for line in lines:
        if line.startswith(("@@", "diff ", "--- ")):
            break
        if line.startswith(("-", "+")):
            return True
    return False


def _add_line(hunk: Hunk, line: str) -> None:
    mark = line[:1] or " "  # Editors strip the space from an empty line of context.
    if mark == "\\" and hunk.lines:
        hunk.lines[-1] = hunk.lines[-1][0], hunk.lines[-1][1].removesuffix("\n")
        hunk.is_at_end = True
    elif mark in " -+":
        hunk.lines.append((mark, line[1:] + "\n"))
    else:
        raise ToolError(
            f"Nothing was changed: the line {one_line(line, 80)!r} in a hunk starts with neither a space, - nor +."
        )


def _read_git_header(file: FilePatch, line: str) -> None:
    if moved := re.match(r"(rename|copy) (from|to) (.+)", line):
        file.is_copy = moved[1] == "copy"
        if moved[2] == "from":
            file.old_path = _unquoted(moved[3])
        else:
            file.new_path = _unquoted(moved[3])
    elif mode := re.match(r"(new|new file|deleted file) mode ([0-7]+)", line):
        if mode[1] == "deleted file":
            file.new_path = None
        else:
            file.mode = int(mode[2], 8)
            file.old_path = None if mode[1] == "new file" else file.old_path
    elif index := re.match(r"index ([0-9a-f]{7,})\.\.", line):
        file.old_blob = index[1]


def _git_paths(line: str) -> tuple[str | None, str | None]:
    names = _GIT_PATHS.match(line)
    if names is None:
        raise ToolError(f"Nothing was changed: {one_line(line, 200)!r} does not name two files.")
    return _paths(names[1], names[2])


def _paths(old_text: str, new_text: str) -> tuple[str | None, str | None]:
    """`a/` and `b/` are dropped only as a pair, since a project may have a folder of either name."""
    old, new = (_unquoted(text.partition("\t")[0].strip()) for text in (old_text, new_text))
    has_prefixes = old.startswith(("a/", "/dev/null")) and new.startswith(("b/", "/dev/null"))
    start = 2 if has_prefixes else 0
    return None if old == "/dev/null" else old[start:], None if new == "/dev/null" else new[start:]


def _unquoted(name: str) -> str:
    """git writes a name with special characters as a C string of UTF-8 bytes."""
    if not (len(name) > 1 and name[0] == name[-1] == '"'):
        return name
    try:
        return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode()
    except UnicodeError:
        return name
