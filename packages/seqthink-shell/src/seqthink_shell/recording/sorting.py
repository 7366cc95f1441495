"""Sorts the differences between two states into what undo can restore, and what it cannot."""

import contextlib
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from seqthink_common.files.trees import INSTALLED, stamp_of
from seqthink_common.history.contents import digest_of
from seqthink_common.history.entries import LARGEST_FILE, Difference, Entry, Kind, Role
from seqthink_common.history.store import History
from seqthink_shell.journal.records import FileChange, Uncovered, Version
from seqthink_shell.journal.store import LARGEST_SHOWN
from seqthink_shell.recording.naming import CommandText
from seqthink_shell.recording.recordings import Recording
from seqthink_shell.recording.repositories import without_routine_git_changes

_MOST_NAMED_IN_A_FOLDER = 2
_CLOCK_TICK_SECONDS = 0.02


class Findings:
    def __init__(self) -> None:
        self.files: dict[Path, FileChange] = {}
        self.uncovered: list[Uncovered] = []
        self.shown_contents: set[bytes] = set()
        """The digests of the new contents that a diff may show."""
        self.written: dict[Path, float] = {}
        """When each file that is still there was last written."""

    def add(self, file: FileChange, after: Entry | None) -> None:
        other = self.files.get(file.path)
        if other:  # A file has become a folder, or a folder a file. The history lists those as two paths.
            file = file._replace(before=file.before or other.before, after=file.after or other.after)
        self.files[file.path] = file
        if after is None:
            return
        self.written[file.path] = after.touched_ns / 1e9
        if after.digest and after.size <= LARGEST_SHOWN and file.role == Role.PROJECT:
            self.shown_contents.add(after.digest)


def findings_between(
    sql: sqlite3.Connection, history: History, recording: Recording, state: int, is_hidden: Callable[[str], bool] | None
) -> Findings:
    """What changed from the recording's state to this one, whoever changed it. `sql` is the journal's."""
    root = history.folder
    command = CommandText(recording.subject)
    differences = history.all_changes(recording.state, state)
    differences = without_routine_git_changes(history, differences, recording.state, state, recording.subject)
    findings = Findings()
    not_restorable = []
    for difference in differences:
        path = root / difference.path
        if is_hidden and is_hidden(str(path)):
            continue
        if recording.paths is not None and not _belongs_to_edit(path, difference, recording.paths):
            continue
        file = _file_change(path, history.rescue_pack(difference, sql))
        if file:
            findings.add(file, difference.after)
        elif _is_worth_naming(difference, command):
            not_restorable.append(difference)

    findings.uncovered = _by_ignored_folder(history, recording.state, not_restorable)
    if recording.paths is not None:
        findings.uncovered += _edited_out_of_sight(history, state, recording.paths)
    elif command.moves_files:
        findings.uncovered += _moved_in(root, differences, recording.started)
    return findings


def _belongs_to_edit(path: Path, difference: Difference, edited: Sequence[Path]) -> bool:
    """Whether this is a file that an edit named, or a folder that was made for one."""
    if difference.path.endswith("/"):
        return difference.before is None and any(path in file.parents for file in edited)
    return path in edited


def _edited_out_of_sight(history: History, state: int, edited: Sequence[Path]) -> list[Uncovered]:
    """The edited files that the history does not list, such as one in `node_modules`."""
    unseen = []
    for path in edited:
        if os.path.isfile(path) and history.entry(state, path.relative_to(history.folder).as_posix()) is None:
            unseen.append(Uncovered(path, is_lost=False))
    return unseen


def _file_change(path: Path, difference: Difference) -> FileChange | None:
    """The change that undo could take back. None when one side's content is unknown."""
    _, before, after = difference
    if before and before.role == Role.UNKEPT and not before.digest:  # It has one if it was saved before it was ignored.
        return None
    if before and after and before.digest and not after.digest:
        after = _with_digest(path, after)
    elif after and after.role == Role.UNKEPT:
        return None
    for entry in (before, after):
        if entry and entry.kind != Kind.FOLDER and not entry.digest:
            return None
    role = Role.PROJECT
    if Role.GIT in difference.roles:
        role = Role.GIT
    elif difference.roles != {Role.PROJECT}:  # It was ignored before the command, or is after it.
        role = Role.IGNORED
    has_grown = after is not None and not after.is_folder and (before is None or after.size > before.size)
    return FileChange(path, _version_of(before), _version_of(after), role=role, has_grown=has_grown)


def _with_digest(path: Path, entry: Entry) -> Entry:
    """To restore the old content of a file, it is enough to know the new content by its digest."""
    if entry.kind == Kind.FILE and entry.size <= LARGEST_FILE:
        with contextlib.suppress(OSError):
            if stamp_of(os.lstat(path)) == entry.stamp:
                return entry._replace(digest=digest_of(path.read_bytes()))
    return entry


def _version_of(entry: Entry | None) -> Version | None:
    if entry is None:
        return None
    if entry.is_folder:
        return Version("folder", b"", entry.permissions)
    return Version("link" if entry.kind == Kind.LINK else "file", entry.digest or b"", entry.permissions)


def _is_worth_naming(difference: Difference, command: CommandText) -> bool:
    """All that was destroyed is named. What was only added to ignored places is not, as every build would be."""
    path, before, after = difference
    if before is None:
        return difference.roles == {Role.PROJECT}
    if before.kind == Kind.FOLDER:
        return False
    if before.kind == Kind.CLOSED_FOLDER:
        return after is None or (after.size < before.size and not _is_installed(path))
    if after is None or before.role == Role.PROJECT:
        return True
    if before.has_content_of(after):
        return False
    return after.size <= before.size or command.mentions(path.split("/"))


def is_lost(difference: Difference) -> bool:
    """Whether a file or a closed folder has gone, or lost most of its content. Installed packages do not count."""
    path, before, after = difference
    if before is None or before.size == 0 or before.role == Role.GIT or _is_installed(path):
        return False
    if after is None:
        return True
    if before.is_folder:
        return after.kind == Kind.CLOSED_FOLDER and after.size < before.size
    return after.size < before.size / 2


def _is_installed(path: str) -> bool:
    return any(part in INSTALLED for part in path.split("/"))


def _by_ignored_folder(history: History, state: int, differences: Sequence[Difference]) -> list[Uncovered]:
    """Many files of one ignored folder are named by that folder."""
    groups: dict[str, list[Difference]] = defaultdict(list)
    tops: dict[str, str | None] = {}
    for difference in differences:
        parent = difference.path.rstrip("/").rpartition("/")[0]
        if parent not in tops:
            tops[parent] = _top_ignored_folder(history, state, parent)
        groups[tops[parent] or difference.path].append(difference)
    uncovered = []
    for folder, group in groups.items():
        if len(group) > _MOST_NAMED_IN_A_FOLDER:
            uncovered.append(Uncovered(history.folder / folder, any(map(is_lost, group))))
        else:
            uncovered.extend(Uncovered(history.folder / found.path, is_lost(found)) for found in group)
    return uncovered


def _top_ignored_folder(history: History, state: int, folder: str) -> str | None:
    """The outermost ignored folder at or above a folder, if there is one."""
    path = ""
    for name in filter(None, folder.split("/")):
        path += name + "/"
        entry = history.entry(state, path)
        if entry and entry.role != Role.PROJECT:
            return path
    return None


def _moved_in(root: Path, differences: Sequence[Difference], started: float) -> list[Uncovered]:
    """The files that are older than the command, though they were nowhere in the tree before it."""
    # A move keeps a file's size and modification time.
    in_tree_before = {(found.before.size, found.before.modified_ns) for found in differences if found.before}
    moved = []
    for path, _, after in differences:
        if after is None or after.kind != Kind.FILE or after.digest is None:
            continue
        is_older = after.modified_ns / 1e9 < started - _CLOCK_TICK_SECONDS
        if is_older and (after.size, after.modified_ns) not in in_tree_before:
            moved.append(Uncovered(root / path, is_lost=False, is_moved_in=True))
    return moved
