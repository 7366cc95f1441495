"""Settles who changed a file, when other calls ran at the same time. Whoever ends last does so for both."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from seqthink_shell.journal import rows
from seqthink_shell.journal.records import Claim, FileChange, is_version
from seqthink_shell.recording.recordings import Recording


class _Rival(NamedTuple):
    """Another call's record of a file."""

    serial: int
    started: float
    file: FileChange


def own_share(sql: sqlite3.Connection, recording: Recording, files: Sequence[FileChange]) -> list[FileChange]:
    """What is left of the changes that a call saw, without what other calls have recorded in the same time.

    Where this call has the better claim to a file, the other call's record of it is removed.
    """
    rivals = _rivals_by_path(sql, recording)
    their_folders = {folder for path in rivals for folder in path.parents}
    own = []
    for file in files:
        if file.path in rivals:
            share = _share_of(sql, recording, file, rivals[file.path])
            if share:
                own.append(share)
        elif not (file.is_folder and file.path in their_folders):
            own.append(file)
    return own


def _rivals_by_path(sql: sqlite3.Connection, recording: Recording) -> dict[Path, list[_Rival]]:
    """The files that other calls have recorded since the recording's last look, in the order of recording."""
    query = """SELECT made, file_changes.* FROM change_sets CROSS JOIN file_changes ON change = serial
               WHERE serial IN (SELECT serial FROM change_sets WHERE recorded >= ?
                                UNION SELECT serial FROM change_sets WHERE temporary IS NOT NULL)
               AND id != ? ORDER BY serial"""
    rivals = defaultdict(list)
    for started, *row in sql.execute(query, (recording.looked, recording.change)):
        file = rows.file_from(row)
        rivals[file.path].append(_Rival(row[0], started, file))
    return rivals


def _share_of(
    sql: sqlite3.Connection, recording: Recording, file: FileChange, rivals: Sequence[_Rival]
) -> FileChange | None:
    """The part of one file's change that is this call's."""
    remaining = []
    for rival in _within(file, rivals):
        is_same_change = is_version(rival.file.before, file.before)
        if is_same_change and _beats(file.claim, recording.started, rival):
            rows.delete_file(sql, rival.serial, file.path)
        elif is_same_change and _is_tie(file, rival.file):
            query = "UPDATE file_changes SET claim = ? WHERE change = ? AND path = ?"
            sql.execute(query, (Claim.SHARED.value, rival.serial, os.fsencode(file.path)))
            file = file._replace(claim=Claim.SHARED)
        else:
            remaining.append(rival)
    if not remaining:
        return file
    first, last = remaining[0], remaining[-1]
    has_changed_after_rivals = not is_version(last.file.after, file.after)
    if has_changed_after_rivals:
        return file._replace(before=last.file.after)
    has_changed_before_rivals = first.started >= recording.looked and not is_version(first.file.before, file.before)
    if has_changed_before_rivals:
        return file._replace(after=first.file.before)
    return None


def _within(file: FileChange, rivals: Sequence[_Rival]) -> Sequence[_Rival]:
    """Those of the others' changes that lie between the two versions that this call saw."""
    start, end = 0, len(rivals)
    for index, rival in enumerate(rivals):
        if is_version(rival.file.after, file.before):
            start = index + 1
    for index, rival in enumerate(rivals[start:], start):
        if is_version(rival.file.before, file.after):
            end = index
            break
    return rivals[start:end]


def _beats(claim: Claim, started: float, rival: _Rival) -> bool:
    """Whether a call with this claim, which began at this time, is likelier than the rival to have changed a file."""
    if claim == rival.file.claim == Claim.NAMED:  # The command that ran inside the other's time is the likelier author.
        return started > rival.started
    return claim > rival.file.claim and claim >= Claim.ALONE and not _is_unnamed(claim, rival.file.claim)


def _is_tie(own: FileChange, theirs: FileChange) -> bool:
    """Whether two commands saw the same result, and nothing tells which of them made it."""
    return _is_unnamed(own.claim, theirs.claim) and is_version(own.after, theirs.after)


def _is_unnamed(*claims: Claim) -> bool:
    """Whether all of these are claims of awaited commands that do not name the file."""
    return all(claim in (Claim.SHARED, Claim.ALONE) for claim in claims)
