"""Adds what a call did in one stretch of time to its change. Each function works inside the caller's transaction."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from seqthink_common.history import contents
from seqthink_common.history.entries import StateGone
from seqthink_common.history.git import head_of
from seqthink_common.history.store import History
from seqthink_shell.journal import expiry, rows
from seqthink_shell.journal.records import Change, FileChange, Uncovered, is_version
from seqthink_shell.recording.claims import Stretch, claim_on, joined
from seqthink_shell.recording.naming import CommandText
from seqthink_shell.recording.recordings import Recording
from seqthink_shell.recording.rivals import own_share
from seqthink_shell.recording.sorting import findings_between


def add_stretch(
    sql: sqlite3.Connection, history: History, stretch: Stretch, is_hidden: Callable[[str], bool] | None
) -> None:
    recording = stretch.recording
    try:
        findings = findings_between(sql, history, recording, stretch.look.state, is_hidden)
    except StateGone:  # Nothing is known, which the change must say.
        _add_uncovered(sql, _serial_for(sql, recording), [Uncovered(recording.root / "*", is_lost=False)])
        return
    if recording.was_cut_off:  # Its end has come after all, so it is recorded anew.
        sql.execute("DELETE FROM change_sets WHERE id = ?", (recording.change,))
    earlier = _recorded_files(sql, recording)

    command = CommandText(recording.subject)
    claimed = []
    for file in findings.files.values():
        written = findings.written.get(file.path, 0)
        claim = claim_on(file, stretch, command, written=written, is_new=file.path not in earlier)
        claimed.append(file._replace(claim=claim))
    files = own_share(sql, recording, claimed)
    if not files and not findings.uncovered:
        return

    serial = _serial_for(sql, recording)
    files = _joined_with_earlier(sql, serial, files, earlier)
    old_contents = {file.before.digest for file in files if file.before}
    new_contents = {file.after.digest for file in files if file.after}
    history.copy_contents(old_contents | (new_contents & findings.shown_contents), sql)
    lost = _add_files(sql, serial, files)
    _add_uncovered(sql, serial, [*findings.uncovered, *lost])
    query = "UPDATE change_sets SET recorded = ?, head_after = ? WHERE serial = ?"
    sql.execute(query, (time.time(), rows.head_text(head_of(recording.root)), serial))
    expiry.prune(sql, serial)


def _recorded_files(sql: sqlite3.Connection, recording: Recording) -> dict[Path, FileChange]:
    serial = rows.serial_of(sql, recording.change)
    if serial is None:
        return {}
    return {file.path: file for file in rows.load_files(sql, serial)}


def _serial_for(sql: sqlite3.Connection, recording: Recording) -> int:
    """The serial number of a recording's change, which is added when the first of its files is."""
    change = Change(
        id=recording.change,
        made=recording.started,
        subject=recording.subject,
        project=recording.root,
        chat=recording.chat,
        request=recording.request,
        state=recording.state,
        head_before=recording.head,
    )
    return rows.serial_of(sql, change.id) or rows.insert_change(sql, change)


def _joined_with_earlier(
    sql: sqlite3.Connection, serial: int, files: Sequence[FileChange], earlier: Mapping[Path, FileChange]
) -> list[FileChange]:
    """The files to store. Their earlier rows are removed, and those that are back as they were get no new one."""
    result = []
    for file in files:
        if file.path in earlier:
            rows.delete_file(sql, serial, file.path)
            file = joined(earlier[file.path], file)
        if not is_version(file.before, file.after):
            result.append(file)
    return result


def _add_files(sql: sqlite3.Connection, serial: int, files: Sequence[FileChange]) -> list[Uncovered]:
    """Store the files whose old content is kept, and return the others."""
    restorable, lost = [], []
    for file in files:
        if file.before and file.before.digest and not contents.is_kept(sql, file.before.digest):
            lost.append(Uncovered(file.path, is_lost=True))
        else:
            restorable.append(file)
    rows.insert_files(sql, serial, restorable)
    return lost


def _add_uncovered(sql: sqlite3.Connection, serial: int, uncovered: Iterable[Uncovered]) -> None:
    query = """INSERT INTO uncovered VALUES (?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET is_lost = is_lost OR excluded.is_lost"""
    sql.executemany(query, [(serial, bytes(item.path), item.is_lost, item.is_moved_in) for item in uncovered])
