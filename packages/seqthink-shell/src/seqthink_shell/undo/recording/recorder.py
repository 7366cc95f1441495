"""Begins and ends recordings, for servers and for hooks alike."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from seqthink_common.history import contents
from seqthink_common.history.entries import Keep, SharedEvent, StateGone, TreeTooLarge
from seqthink_common.history.expiry import DAY_SECONDS
from seqthink_common.history.git import head_of
from seqthink_common.history.store import History
from seqthink_shell.undo import expiry, rows
from seqthink_shell.undo.journal import Journal
from seqthink_shell.undo.milestones import current_request, tests_passed
from seqthink_shell.undo.recording import owners, recordings
from seqthink_shell.undo.recording.naming import CommandText
from seqthink_shell.undo.recording.recordings import Phase, Recording
from seqthink_shell.undo.recording.rivals import own_share
from seqthink_shell.undo.recording.sorting import Findings, findings_between
from seqthink_shell.undo.records import Change, Claim, FileChange, PassingRun, Uncovered, is_version

READING_SECONDS = 15
_LONGEST_COMMAND = 20_000
_CUT_OFF_PHASES = (Phase.ABANDONED, Phase.OUTLIVED)


class Look(NamedTuple):
    """One look at one root."""

    root: Path
    state: int
    unread: int
    began: float
    waited_until: float = 0
    """When the command really started, if it is known to have waited for the user's approval."""


class Recorder:
    """Safe to share between threads. Every method raises StoreError."""

    def __init__(self, journal: Journal, is_hidden: Callable[[str], bool] | None = None) -> None:
        """Files whose full path `is_hidden` are never read or named."""
        self.journal = journal
        self._is_hidden = is_hidden
        self._histories: dict[Path, History] = {}

    def history(self, root: Path) -> History:
        history = History(self.journal.home, root, patience=self.journal.patience, is_hidden=self._is_hidden)
        return self._histories.setdefault(root, history)

    def look(
        self, root: Path, seconds: float = READING_SECONDS, event: SharedEvent | None = None, *, command: str = ""
    ) -> Look:
        """Save the present state of a root, beginning with the files that a command names. Raises TreeTooLarge."""
        began = time.time()
        text = CommandText(command[:_LONGEST_COMMAND])
        state = self.history(root).look(
            Keep.EVERYTHING, seconds=seconds, event=event, is_urgent=lambda path: text.mentions(path.split("/"))
        )
        return Look(root, state.id, state.unread, began)

    def begin(self, recording: Recording, look: Look) -> Recording:
        """Note that a call is about to start. What killed servers and background commands did is recorded first."""
        for earlier in self.open_recordings():
            if earlier.root != look.root or earlier.phase in _CUT_OFF_PHASES:
                continue
            if earlier.key == recording.key or self._has_dead_owner(earlier):
                self.cut_off(earlier, look, then=None)
            elif earlier.phase == Phase.BACKGROUND and earlier.chat and earlier.chat == recording.chat:
                self.advance(earlier, look, then=Phase.BACKGROUND)
        with self.journal.database.write() as sql:
            begun = recording._replace(
                subject=rows.storable(recording.subject, _LONGEST_COMMAND),
                request=current_request(sql, look.root, recording.chat),
                head=head_of(look.root),
                started=time.time(),
                state=look.state,
                looked=look.began,
            )
            recordings.save(sql, begun)
        return begun

    def open_recordings(self, key: str | None = None) -> list[Recording]:
        if not self.journal.exists:
            return []
        with self.journal.database.read() as sql:
            return recordings.select(sql, "key = ?", key) if key else recordings.select(sql)

    def advance(self, recording: Recording, look: Look, *, then: Phase | None) -> None:
        """Record what a call has done up to a look. `then` is its next phase, or None when it has ended."""
        self._record(recording, look, then, is_cut_off=False)

    def cut_off(self, recording: Recording, look: Look, *, then: Phase | None) -> None:
        """Record what has changed since the start of a call whose end was not seen."""
        self._record(recording, look, then, is_cut_off=True)

    def discard(self, recording: Recording) -> None:
        """End the recording of a call that is known to have changed nothing."""
        with self.journal.database.write() as sql:
            recordings.delete(sql, recording)

    def note_result(self, recording: Recording, output: str, exit_code: int | None, *, in_background: bool) -> None:
        """Remember a command that has ended, if it ran tests and they passed.

        What was edited while it ran in the background was not tested, so such a run counts from its start.
        """
        if tests_passed(recording.subject, output, exit_code, recording.root):
            moment = recording.started if in_background else time.time()
            self.journal.milestones.note_passing_run(recording.root, PassingRun(moment, recording.subject))

    def rename(self, recording: Recording, key: str) -> None:
        """Give a recording the key by which its end will be reported."""
        with self.journal.database.write() as sql:
            sql.execute("UPDATE OR REPLACE recordings SET key = ? WHERE key = ?", (key, recording.key))

    def catch_up(self, folders: Sequence[Path], seconds: float = READING_SECONDS) -> None:
        """Record what all the open calls in and around these folders have done so far."""
        looks: dict[Path, Look] = {}
        for recording in self.open_recordings():
            root = recording.root
            is_near = any(root.is_relative_to(folder) or folder.is_relative_to(root) for folder in folders)
            if not is_near or recording.phase in _CUT_OFF_PHASES or not root.is_dir():
                continue
            try:
                looks[root] = looks.get(root) or self.look(root, seconds)
            except TreeTooLarge:
                continue
            if self._has_dead_owner(recording):
                self.cut_off(recording, looks[root], then=None)
            elif recording.owner:
                self.advance(recording, looks[root], then=recording.phase)
            elif recording.phase == Phase.AWAITED:  # A client cannot be asked whether it is alive.
                self.cut_off(recording, looks[root], then=Phase.ABANDONED)
            else:  # Some clients never report the end of a background command.
                is_old = recording.started < time.time() - DAY_SECONDS
                self.advance(recording, looks[root], then=None if is_old else Phase.BACKGROUND)

    def close(self) -> None:
        for history in self._histories.values():
            history.close()

    def _has_dead_owner(self, recording: Recording) -> bool:
        return recording.owner is not None and not owners.is_alive(self.journal.home, recording.owner)

    def _record(self, given: Recording, look: Look, then: Phase | None, *, is_cut_off: bool) -> None:
        database = self.journal.database if look.state == given.state else self.journal.synced
        with database.write() as sql:
            # Another process may have moved it on, or ended it.
            stored = recordings.select(sql, "key = ? AND change = ?", given.key, given.change)
            recording = next((found for found in stored if found.root == look.root), None)
            if recording is None:
                return
            if look.state > recording.state or recording.paths:
                try:
                    self._add_to_change(sql, recording, look, has_ended=then is None, is_cut_off=is_cut_off)
                except StateGone:
                    then = None
                    self._add_uncovered(sql, _serial_for(sql, recording), [Uncovered(look.root, is_lost=False)])
            if then is None:
                recordings.delete(sql, recording)
            elif then in _CUT_OFF_PHASES or look.state < recording.state:
                recordings.save(sql, recording._replace(phase=then))
            else:
                recordings.save(sql, recording._replace(phase=then, state=look.state, looked=look.began))

    def _add_to_change(
        self, sql: sqlite3.Connection, recording: Recording, look: Look, *, has_ended: bool, is_cut_off: bool
    ) -> None:
        history = self.history(look.root)
        findings = findings_between(history, recording, look.state, self._is_hidden)
        if recording.phase in _CUT_OFF_PHASES:  # Its end has come after all.
            sql.execute("DELETE FROM change_sets WHERE id = ?", (recording.change,))
        earlier_serial = rows.serial_of(sql, recording.change)
        earlier = {file.path: file for file in rows.load_files(sql, earlier_serial)} if earlier_serial else {}

        command = CommandText(recording.subject)
        claimed = []
        for file in findings.files:
            if is_cut_off and recording.phase == Phase.AWAITED:
                claim = Claim.CUT_OFF
            elif recording.started < findings.written.get(file.path, 0) < look.waited_until:
                claim = Claim.IDLE
            elif recording.phase in (Phase.AWAITED, Phase.ABANDONED):
                claim = _awaited_claim(recording, command, file)
            elif file.path in earlier:
                claim = Claim.IDLE
            else:
                claim = _background_claim(command, file, has_ended=has_ended, is_cut_off=is_cut_off)
            claimed.append(file._replace(claim=claim))
        files = own_share(sql, recording, claimed)
        if not files and not findings.uncovered:
            return

        serial = _serial_for(sql, recording)
        lost = self._add_files(sql, serial, history, findings._replace(files=files), earlier)
        self._add_uncovered(sql, serial, [*findings.uncovered, *lost])
        query = "UPDATE change_sets SET recorded = ?, head_after = ? WHERE serial = ?"
        sql.execute(query, (time.time(), rows.head_text(head_of(look.root)), serial))
        expiry.prune(sql, serial)

    def _add_files(
        self,
        sql: sqlite3.Connection,
        serial: int,
        history: History,
        findings: Findings,
        earlier: dict[Path, FileChange],
    ) -> list[Uncovered]:
        """Store files with their contents. Returns those whose old content the history does not have."""
        lost = []
        added = []
        for found in findings.files:
            file = _joined(earlier[found.path], found) if found.path in earlier else found
            if found.path in earlier:
                rows.delete_file(sql, serial, found.path)
            if not is_version(file.before, file.after):
                added.append(file)
        needed = {file.before.digest for file in added if file.before}
        needed |= findings.shown_contents.intersection(file.after.digest for file in added if file.after)
        history.copy_contents(needed, sql)
        for file in added:
            if file.before and file.before.digest and not contents.is_kept(sql, file.before.digest):
                lost.append(Uncovered(file.path, is_lost=True))
            else:
                rows.insert_files(sql, serial, [file])
        return lost

    def _add_uncovered(self, sql: sqlite3.Connection, serial: int, uncovered: Iterable[Uncovered]) -> None:
        query = """INSERT INTO uncovered VALUES (?, ?, ?, ?)
                   ON CONFLICT DO UPDATE SET is_lost = is_lost OR excluded.is_lost"""
        sql.executemany(query, [(serial, bytes(item.path), item.is_lost, item.is_moved_in) for item in uncovered])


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


def _awaited_claim(recording: Recording, command: CommandText, file: FileChange) -> Claim:
    if recording.paths is not None:
        return Claim.WRITTEN
    if command.mentions(file.path.parts[len(recording.root.parts) :]):
        return Claim.NAMED
    return Claim.ALONE


def _background_claim(command: CommandText, file: FileChange, *, has_ended: bool, is_cut_off: bool) -> Claim:
    """Only the command's own words can tell its work from the user's. That it reads or runs a file is not enough."""
    name = file.path.name
    if file.verb != "changed" and command.spells_out(name):
        return Claim.NAMED
    if has_ended and not is_cut_off and command.writes_to(name):
        return Claim.NAMED
    return Claim.CUT_OFF if is_cut_off else Claim.IDLE


def _joined(earlier: FileChange, later: FileChange) -> FileChange:
    """One record for a file that changed in two stretches of one command. It never spans what may be the user's."""
    is_earlier_sure, is_later_sure = earlier.claim >= Claim.SHARED, later.claim >= Claim.SHARED
    if is_earlier_sure and not is_later_sure:
        return earlier
    if is_earlier_sure and is_version(earlier.after, later.before):
        claim = min(earlier.claim, later.claim)
        return later._replace(before=earlier.before, claim=claim, has_grown=earlier.has_grown or later.has_grown)
    if not is_later_sure and later.after and is_version(earlier.after, later.before):
        return later._replace(before=earlier.before)
    return later
