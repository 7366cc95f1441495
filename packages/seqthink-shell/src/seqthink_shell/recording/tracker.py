"""Follows the commands of one server, and words what they did. Blocking, and safe to share between threads.

Nothing here raises StoreError: a command runs even when it cannot be covered, and its notes say so.
"""

import contextlib
import threading
from collections.abc import Sequence
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.text import new_id, plural
from seqthink_shell.journal.records import FileChange, Uncovered
from seqthink_shell.journal.summary import NameOf, change_note, summary, uncovered_note
from seqthink_shell.recording.owners import Owner
from seqthink_shell.recording.recorder import Recorder
from seqthink_shell.recording.recordings import Phase, Recording


class Tracker:
    def __init__(self, recorder: Recorder, roots: Sequence[Path], name_of: NameOf) -> None:
        self._recorder = recorder
        self._roots = roots
        self._name_of = name_of
        self._owner = Owner(recorder.journal.home)

    def begin(self, text: str) -> "TrackedCommand":
        """Call before the command starts."""
        command = TrackedCommand(text, self._recorder, self._name_of)
        for root in self._roots:
            command.begin(root, self._owner)
        return command

    def close(self) -> None:
        self._owner.close()


class TrackedCommand:
    """One command. It has a recording in each root, and they make one change together."""

    def __init__(self, text: str, recorder: Recorder, name_of: NameOf) -> None:
        self.states: dict[Path, int] = {}
        """For each root, the state of its history at the latest look."""
        self._text = text
        self._recorder = recorder
        self._name_of = name_of
        self._change_id = new_id("ch_")
        self._begun: list[Recording] = []
        self._lock = threading.Lock()
        self._unreported_faults: list[str] = []
        self._reported: set[FileChange | Uncovered] = set()

    def begin(self, root: Path, owner: Owner) -> None:
        try:
            owner.show_alive()
            look = self._recorder.look(root, command=self._text)
            recording = Recording(self._change_id, root, self._change_id, self._text, owner=owner.id)
            self._begun.append(self._recorder.begin(recording, look))
        except StoreError as error:
            self._unreported_faults.append(str(error))
            return
        if look.unread:
            self._unreported_faults.append(f"{plural(look.unread, 'file')} that there was no time to save yet.")

    def update(self, *, then: Phase | None) -> None:
        """Record what the command has done so far. `then` is its next phase, or None when it has ended."""
        with self._lock:
            try:
                for recording in self._recorder.open_recordings(self._change_id):
                    look = self._recorder.look(recording.root)
                    self._recorder.advance(recording, look, then=then)
                    self.states[recording.root] = look.state
            except StoreError as error:
                self._unreported_faults.append(str(error))

    def discard(self) -> None:
        """Forget a command that did not start."""
        with contextlib.suppress(StoreError):
            for recording in self._begun:
                self._recorder.discard(recording)

    def note_success(self, root: Path, output: str, *, in_background: bool) -> None:
        with contextlib.suppress(StoreError):
            for recording in self._begun:
                if recording.root == root:
                    self._recorder.note_result(recording, output, 0, in_background=in_background)

    def notes(self) -> list[str]:
        """The notes for a reply, about what has not been reported yet."""
        with self._lock:
            files, uncovered = self._unreported()
            self._reported.update(files, uncovered)
            faults, self._unreported_faults = self._unreported_faults, []
        notes = []
        if files:
            notes.append(f"While it ran, it or something else {summary(files, self._name_of)}")
        notes += uncovered_note(uncovered, self._name_of)
        notes += [f"Not covered by undo: {fault}" for fault in dict.fromkeys(faults)]
        if files:
            notes.append(change_note(self._change_id))
        return notes

    def _unreported(self) -> tuple[list[FileChange], list[Uncovered]]:
        try:
            change = self._recorder.journal.find(self._change_id)
        except StoreError as error:
            self._unreported_faults.append(str(error))
            return [], []
        if change is None:
            return [], []
        files = [file for file in change.files if file not in self._reported]
        return files, [item for item in change.uncovered if item not in self._reported]
