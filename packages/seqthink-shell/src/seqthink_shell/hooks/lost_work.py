"""Finds uncommitted work that was there before the chat touched it, and that a command has deleted or reset.

A false alarm would teach the model to ignore them all, so a file counts only when nothing else is known to hold it.
"""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from seqthink_common.files.trees import repository_of
from seqthink_common.history.entries import Role
from seqthink_common.history.git import ask_git
from seqthink_common.hooks.events import Reply
from seqthink_common.text import some_of
from seqthink_shell.journal.records import Change, Claim, FileChange
from seqthink_shell.journal.store import Journal
from seqthink_shell.journal.summary import NameOf, names
from seqthink_shell.recording.naming import CommandText
from seqthink_shell.recording.recorder import Recorder
from seqthink_shell.recording.recordings import Look

_RECENT_COMMITS = 12
_MOST_LOOKUPS = 20_000
_RESETS_FILES = re.compile(r"\bgit\b.*\b(?:checkout|restore|switch|checkout-index|read-tree|reset)\b")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:%b\nsize %d\n"


def warning_about(change: Change, recorder: Recorder, look: Look, name_of: NameOf) -> Reply | None:
    """One line for the model and the user, if the change has destroyed such work."""
    lost = _lost_files(change, recorder, look)
    if lost:
        deeds = []
        for verb, words in (("deleted", "deleted {}"), ("changed", "reset {} to git's version")):
            if files := [file for file in lost if file.verb == verb]:
                deeds.append(words.format(names(files, name_of)))
        line = (
            f"seqthink: this command {' and '.join(deeds)}, with uncommitted work that was there before this chat. "
            f"If that was not meant, `seqthink-shell undo {change.id}` or undo_edit brings it back."
        )
        return Reply(context=line, notice=line)

    history = recorder.history(look.root)
    beyond_undo = []
    for item in change.uncovered:
        if item.is_lost and change.state:
            entry = history.entry(change.state, item.path.relative_to(look.root).as_posix())
            if entry and entry.role == Role.PROJECT:
                beyond_undo.append(name_of(item.path))
    if beyond_undo:
        return Reply(notice=f"seqthink: this command destroyed {some_of(beyond_undo, 6)}, which undo does not cover.")
    return None


def _lost_files(change: Change, recorder: Recorder, look: Look) -> list[FileChange]:
    journal = recorder.journal
    command = CommandText(change.subject)
    created_names = {file.path.name for file in change.files if file.verb == "created"}
    by_repository: dict[Path | None, list[FileChange]] = defaultdict(list)
    for file in change.files:
        if not _may_hold_work(file):
            continue
        if file.after is None:
            is_moved = file.path.name in created_names or command.moves(file.path.relative_to(look.root).parts)
            if is_moved:
                continue
        elif "git" not in change.subject:
            continue
        by_repository[repository_of(file.path.parent)].append(file)
    if not by_repository:
        return []

    still_there = {entry.digest for entry in recorder.history(look.root).files(look.state).values()}
    still_there.update(file.after.digest for file in change.files if file.after)
    lost = []
    for repository, files in by_repository.items():
        files = [file for file in files if file.before and file.before.digest not in still_there]
        git = _GitVersions(repository, files, change)
        for file in files:
            if _is_lost(file, change, journal, git):
                lost.append(file)
    return lost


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
    if file.after:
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
        if file.after is None and file.before and file.before.digest == created.after.digest:
            return _versions_from_others(file.path, change, journal)
    return set()


class _GitVersions:
    """The versions of some files that git has in its index, its stashes and its recent commits."""

    def __init__(self, repository: Path | None, files: Sequence[FileChange], change: Change) -> None:
        self._now: dict[Path, set[bytes]] = defaultdict(set)
        self._before: dict[Path, set[bytes]] = defaultdict(set)
        if repository is None or not files:
            return
        sources = _sources(repository, change)[: max(_MOST_LOOKUPS // len(files), 4)]
        asked = [(file.path, *source) for file in files for source in sources if "\n" not in str(file.path)]
        lines = [f"{revision}:{path.relative_to(repository).as_posix()}\n" for path, revision, _ in asked]
        answers = ask_git(repository, ["cat-file", "--batch-check=%(objectname)"], os.fsencode("".join(lines)))
        for (path, _, is_old), blob in zip(asked, answers.split(b"\n"), strict=False):
            self._now[path].add(blob)
            if is_old:
                self._before[path].add(blob)

    def has(self, path: Path, content: bytes) -> bool:
        return not self._now[path].isdisjoint(_blob_ids(content))

    def had(self, path: Path, content: bytes) -> bool:
        """Whether git had this version before the command, which therefore did not commit it."""
        return not self._before[path].isdisjoint(_blob_ids(content))


def _sources(repository: Path, change: Change) -> list[tuple[str, bool]]:
    """Revisions to look in, the likeliest first, each with whether it was there before the command."""
    is_reset = _RESETS_FILES.search(change.subject) is not None
    sources = [("", is_reset)]  # The index.
    if change.head_before and change.head_before.commit:
        sources.append((change.head_before.commit, True))
    sources += [("stash", False), ("stash^3", False)]  # The third parent of a stash has its untracked files.
    for walk in (["-1"], ["--all", "--reflog", f"-{_RECENT_COMMITS}"]):
        log = ask_git(repository, ["rev-list", "--timestamp", *walk, "HEAD"]).decode()
        for line in log.splitlines():
            committed, commit = line.split()
            sources.append((commit, int(committed) < int(change.made)))
    return sources


def _blob_ids(content: bytes) -> set[bytes]:
    """The ids that git may have given to a file: as it is, with its line endings converted, or through Git LFS."""
    pointer = _LFS_POINTER % (hashlib.sha256(content).hexdigest().encode(), len(content))
    ids = set()
    for stored in (content, content.replace(b"\r\n", b"\n"), pointer):
        blob = b"blob %d\0%b" % (len(stored), stored)
        ids.add(hashlib.sha1(blob, usedforsecurity=False).hexdigest().encode())
        ids.add(hashlib.sha256(blob).hexdigest().encode())
    return ids
