"""Begins and ends recordings, for servers and for hooks alike."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from seqthink_common.history.entries import Keep, SharedEvent, TreeTooLarge
from seqthink_common.history.expiry import DAY_SECONDS
from seqthink_common.history.git import head_of
from seqthink_common.history.store import History
from seqthink_shell.journal import rows
from seqthink_shell.journal.milestones import current_request, tests_passed
from seqthink_shell.journal.records import PassingRun
from seqthink_shell.journal.store import Journal
from seqthink_shell.recording import owners, recordings
from seqthink_shell.recording.adding import add_stretch
from seqthink_shell.recording.claims import Stretch
from seqthink_shell.recording.naming import CommandText
from seqthink_shell.recording.recordings import Look, Phase, Recording

READING_SECONDS = 15
_LONGEST_COMMAND = 20_000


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
            if earlier.root != look.root or earlier.was_cut_off:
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
            if not is_near or recording.was_cut_off or not root.is_dir():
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
        # Only what replaces content is worth a sync.
        database = self.journal.database if look.state == given.state else self.journal.synced
        with database.write() as sql:
            # Another process may have moved it on, or ended it.
            stored = recordings.select(sql, "key = ? AND change = ?", given.key, given.change)
            recording = next((found for found in stored if found.root == look.root), None)
            if recording is None:
                return
            if look.state > recording.state or recording.paths:  # An edit may be out of the history's sight.
                stretch = Stretch(recording, look, is_last=then is None, is_cut_off=is_cut_off)
                add_stretch(sql, self.history(look.root), stretch, self._is_hidden)
            if then is None:
                recordings.delete(sql, recording)
            elif is_cut_off or look.state < recording.state:
                recordings.save(sql, recording._replace(phase=then))
            else:
                recordings.save(sql, recording._replace(phase=then, state=look.state, looked=look.began))
