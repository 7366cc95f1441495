"""Finds uncommitted work that was there before the chat touched it, and that a command has deleted or reset.

A false alarm would teach the model to ignore them all, so a file counts only when nothing else is known to hold it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from seqthink_common.files.trees import repository_of
from seqthink_common.history.entries import Role
from seqthink_common.history.git import ask_git, blob_ids
from seqthink_common.hooks.events import Reply
from seqthink_common.text import some_of
from seqthink_shell.journal.records import Change, Claim, FileChange
from seqthink_shell.journal.store import Journal
from seqthink_shell.journal.summary import NameOf, names
from seqthink_shell.recording.naming import ARCHIVE_SUFFIXES, CommandText
from seqthink_shell.recording.recorder import Recorder
from seqthink_shell.recording.recordings import Look, Recording

_RECENT_COMMITS = 12
_MOST_LOOKUPS = 20_000
_LEAST_SOURCES = 4
_RESETS_FILES = re.compile(r"\bgit\b.*\b(?:checkout|restore|switch|checkout-index|read-tree|reset)\b")
_DROPS_STASHES = re.compile(r"\bgit\b.*\bstash\s+(?:drop|clear)\b")
_MOST_CHANGES_SINCE_A_STASH = 200


def warning_about(recording: Recording, recorder: Recorder, look: Look, name_of: NameOf) -> Reply | None:
    """One line for the model and the user, if a command has destroyed such work. No change is told of twice."""
    change = recorder.journal.find(recording.change)
    if change and (lost := _lost_files(change, recorder, look)):
        deeds = []
        deleted = [file for file in lost if _is_removed(file)]
        if deleted:
            deeds.append(f"deleted {names(deleted, name_of)}")
        reset = [file for file in lost if not _is_removed(file)]
        if reset:
            deeds.append(f"reset {names(reset, name_of)} to git's version")
        return _warning(" and ".join(deeds), change, recorder, look)
    if _DROPS_STASHES.search(recording.subject):
        for stashing in _unrestored_stashings(recording, recorder, look):
            if lost := _lost_files(stashing, recorder, look):
                warning = _warning(f"dropped the stash of {names(lost, name_of)}", stashing, recorder, look)
                if warning:
                    return warning
    return _notice_of_uncovered(change, recorder, look, name_of) if change else None


def _warning(deed: str, change: Change, recorder: Recorder, look: Look) -> Reply | None:
    if not recorder.journal.milestones.is_news(look.root, change.chat or "", topic=change.id):
        return None
    command = f"seqthink-shell undo {change.id}"
    if _needs_paths(change):
        command += " PATH..."
    line = (
        f"seqthink: this command {deed}, with uncommitted work that was there before this chat. "
        f"If that was not meant, `{command}` or undo_edit brings it back."
    )
    return Reply(context=line, notice=line)


def _needs_paths(change: Change) -> bool:
    """Whether a plain undo might refuse to remove an only copy, or leave what a parallel command may have changed."""
    has_lost_originals = any(item.is_lost or item.is_moved_in for item in change.uncovered)
    for file in change.files:
        if has_lost_originals and file.before is None and file.has_grown:
            return True
        if file.claim == Claim.SHARED and file.after:
            return True
    return False


def _notice_of_uncovered(change: Change, recorder: Recorder, look: Look, name_of: NameOf) -> Reply | None:
    """Tells the user of the project's own files that were destroyed unsaved, being too large or too new."""
    history = recorder.history(look.root)
    beyond_undo = []
    for item in change.uncovered:
        if item.is_lost and change.state:
            entry = history.entry(change.state, item.path.relative_to(look.root).as_posix())
            if entry and entry.role == Role.PROJECT:
                beyond_undo.append(name_of(item.path))
    if not beyond_undo:
        return None
    return Reply(notice=f"seqthink: this command destroyed {some_of(beyond_undo, 6)}, which undo does not cover.")


def _unrestored_stashings(recording: Recording, recorder: Recorder, look: Look) -> Iterator[Change]:
    """The chat's earlier `git stash` commands, each with only the files that nothing has changed since."""
    changed_later: set[Path] = set()
    for change in islice(recorder.journal.recent([look.root]), _MOST_CHANGES_SINCE_A_STASH):
        if change.chat == recording.chat and change.project == look.root and "stash" in change.subject:
            yield change._replace(files=[file for file in change.files if file.path not in changed_later])
        changed_later.update(file.path for file in change.files)


def _lost_files(change: Change, recorder: Recorder, look: Look) -> list[FileChange]:
    suspects = _removed_or_reset(change, look.root)
    if not suspects:
        return []
    still_there = {entry.digest for entry in recorder.history(look.root).files(look.state).values()}
    still_there.update(file.after.digest for file in change.files if file.after)
    by_repository: dict[Path | None, list[FileChange]] = defaultdict(list)
    for file in suspects:
        if file.before and file.before.digest not in still_there:
            by_repository[repository_of(file.path.parent)].append(file)
    lost = []
    for repository, files in by_repository.items():
        git = _GitVersions(repository, files, change)
        lost += [file for file in files if _is_lost(file, change, recorder.journal, git)]
    return lost


def _removed_or_reset(change: Change, root: Path) -> list[FileChange]:
    """The files that may have held work, and that the command deleted without moving them, or let git change."""
    command = CommandText(change.subject)
    new_names = {_unpacked_name(file.path) for file in change.files if file.before is None and not file.is_folder}
    found = []
    for file in filter(_may_hold_work, change.files):
        if file.claim == Claim.WRITTEN:  # A patch deletes files too, but can also rename one and edit it.
            if _is_removed(file) and not new_names:
                found.append(file)
        elif _is_removed(file):
            is_moved = _unpacked_name(file.path) in new_names or command.moves(file.path.relative_to(root).as_posix())
            if not is_moved:
                found.append(file)
        elif "git" in change.subject:
            found.append(file)
    return found


def _is_removed(file: FileChange) -> bool:
    """Whether a file has gone, even if a folder or a link has taken its name."""
    return file.after is None or file.after.kind != "file"


def _unpacked_name(path: Path) -> str:
    """Packing `a.csv` into `a.csv.gz` is a move, and so is unpacking it."""
    return path.stem if path.suffix in ARCHIVE_SUFFIXES else path.name


def _may_hold_work(file: FileChange) -> bool:
    """Of the ignored files only `.env` and its kin count, since nearly all others are generated."""
    if file.claim < Claim.SHARED or file.before is None or file.before.kind != "file":
        return False
    return file.role == Role.PROJECT or (file.role == Role.IGNORED and file.path.name.startswith(".env"))


def _is_lost(file: FileChange, change: Change, journal: Journal, git: "_GitVersions") -> bool:
    assert file.before
    destroyed = journal.content(file.before.digest)
    if not destroyed.strip() or git.has(file.path, destroyed):
        return False
    if file.after and not _is_removed(file):
        present = journal.content_if_kept(file.after.digest)
        if present is None or not git.had(file.path, present):
            return False
    for digest in _versions_from_others(file.path, change, journal):
        content = journal.content_if_kept(digest)
        if content and not git.has(file.path, content):
            return True
    return False


def _versions_from_others(path: Path, change: Change, journal: Journal) -> set[bytes]:
    """The digests of the versions of a file that the chat found there, and had not written itself."""
    written, found = set(), set()
    for earlier, file in reversed(journal.changes_to(path)):
        if earlier.chat != change.chat or earlier.made > change.made:
            continue
        if file.before and file.before.digest not in written:
            found.add(file.before.digest)
        if file.after and (file.before is None or not file.may_be_the_users):
            written.add(file.after.digest)
        if file.after and file.before is None and earlier.id != change.id:
            found |= _versions_before_a_move(file, earlier.id, journal)
    return found


def _versions_before_a_move(created: FileChange, change_id: str, journal: Journal) -> set[bytes]:
    """If a change created this file by moving another, the versions of that one which were not the chat's own."""
    change = journal.find(change_id)
    if change is None or created.after is None or change.chat is None:
        return set()
    for file in change.files:
        if file.after or file.before is None:
            continue
        is_packed = file.path != created.path and _unpacked_name(file.path) == _unpacked_name(created.path)
        if is_packed or file.before.digest == created.after.digest:
            return _versions_from_others(file.path, change, journal)
    return set()


class _Source(NamedTuple):
    """A place in git where a version of a file may be."""

    revision: str
    """Empty for the index."""
    is_older: bool
    """Whether it was there before the command."""


class _GitVersions:
    """The versions of some files that git has in its index, its stashes and its recent commits."""

    def __init__(self, repository: Path | None, files: Sequence[FileChange], change: Change) -> None:
        self._now: dict[Path, set[bytes]] = defaultdict(set)
        self._before: dict[Path, set[bytes]] = defaultdict(set)
        if repository is None:
            return
        paths = [file.path for file in files if "\n" not in str(file.path)]  # Git reads one question to a line.
        source_count = max(_MOST_LOOKUPS // len(files), _LEAST_SOURCES)
        asked = list(product(paths, _sources(repository, change)[:source_count]))
        lines = [f"{source.revision}:{path.relative_to(repository).as_posix()}\n" for path, source in asked]
        answers = ask_git(repository, ["cat-file", "--batch-check=%(objectname)"], os.fsencode("".join(lines)))
        for (path, source), blob in zip(asked, answers.split(b"\n"), strict=False):
            self._now[path].add(blob)
            if source.is_older:
                self._before[path].add(blob)

    def has(self, path: Path, content: bytes) -> bool:
        return not self._now[path].isdisjoint(blob_ids(content))

    def had(self, path: Path, content: bytes) -> bool:
        """Whether git had this version before the command, which therefore did not commit it."""
        return not self._before[path].isdisjoint(blob_ids(content))


def _sources(repository: Path, change: Change) -> list[_Source]:
    """The places to look in, the likeliest first."""
    sources = [_Source("", is_older=_RESETS_FILES.search(change.subject) is not None)]
    if change.head_before and change.head_before.commit:
        sources.append(_Source(change.head_before.commit, is_older=True))
    sources.append(_Source("stash", is_older=False))
    sources.append(_Source("stash^3", is_older=False))  # The third parent of a stash has its untracked files.
    for walk in (["-1"], ["--all", "--reflog", f"-{_RECENT_COMMITS}"]):
        log = ask_git(repository, ["rev-list", "--timestamp", *walk, "HEAD"]).decode()
        for line in log.splitlines():
            committed, commit = line.split()
            sources.append(_Source(commit, is_older=int(committed) < int(change.made)))
    return sources
