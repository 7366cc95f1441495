"""Finds out what commands did to the files, and records it so that it can be undone.

The files are looked at whenever a command starts or is reported on. What differs from the last look goes to the
commands that ran in between. Blocking, and safe to share between threads.
"""

import contextlib
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.files.trees import Stamp
from seqthink_common.text import new_id, some_of
from seqthink_shell.files.access import Access
from seqthink_shell.undo import baseline
from seqthink_shell.undo.baseline import Baseline, Differences
from seqthink_shell.undo.journal import Journal
from seqthink_shell.undo.records import Change, FileChange
from seqthink_shell.undo.summary import change_note, summary


@dataclass(eq=False)
class Recording:
    """The change that one command makes."""

    command: str
    id: str = field(default_factory=lambda: new_id("ch_"))
    is_awaited: bool = True
    """Whether the call that started it is still waiting. After that it runs in the background."""
    unreported: Differences = field(default_factory=Differences)
    fault: str | None = None


class Tracker:
    def __init__(self, journal: Journal, access: Access, roots: Sequence[Path]) -> None:
        self._journal = journal
        self._access = access
        self._baselines = [Baseline(root, journal, access) for root in roots]
        self._lock = threading.RLock()
        self._running: list[Recording] = []

    def begin(self, command: str) -> Recording:
        """Call before the command starts."""
        with self._lock:
            recording = Recording(command)
            recording.fault = self._look(self._authors())
            self._running.append(recording)
            return recording

    def update(self, recording: Recording, *, has_ended: bool) -> None:
        with self._lock:
            if recording in self._running:
                self._look(self._authors(recording))
                recording.is_awaited = False
                if has_ended:
                    self._running.remove(recording)

    def drop(self, recording: Recording) -> None:
        """For a command that did not start. It never waits."""
        self._running.remove(recording)

    def files_of(self, folder: Path) -> Mapping[str, Stamp] | None:
        """The latest `scan_tree` of a root."""
        return next((one.files for one in self._baselines if one.root == folder), None)

    @contextlib.contextmanager
    def excluding(self, files: Sequence[FileChange]) -> Iterator[None]:
        """What a file tool does inside this block is not put down to a command that is running."""
        with self._lock:
            if self._running:
                self._look(self._authors())
            try:
                yield
            finally:
                if self._running:
                    paths = {path for file in files for path in (file.path, *file.path.parents)}
                    self._look(self._authors(), paths)

    def notes(self, recording: Recording) -> list[str]:
        """About what has not been reported yet."""
        with self._lock:
            news, recording.unreported = recording.unreported, Differences()
            fault, recording.fault = recording.fault, None
        notes = []
        if news.files:
            notes.append(f"While it ran, it or something else {summary(news.files, self._access)}")
        if news.not_kept:
            limits = f"{baseline.LARGEST_FILE // 1024**2} MB a file, {baseline.MOST_BYTES // 1024**3} GB a root"
            notes.append(
                f"Not covered by undo, being unreadable or past its limits ({limits}): {self._names(news.not_kept)}"
            )
        if news.ignored and news.files:
            notes.append(f"Also gone, and not covered by undo, being ignored: {self._names(news.ignored)}")
        if fault:
            notes.append(f"Not covered by undo: {fault}")
        return [*notes, change_note(recording.id)] if news.files else notes

    def _names(self, paths: Sequence[Path]) -> str:
        return some_of([self._access.name_of(path) for path in dict.fromkeys(paths)], 5)

    def _authors(self, reported: Recording | None = None) -> list[Recording]:
        """A server that was left running is the likely author only while no other command runs."""
        awaited = [one for one in self._running if one.is_awaited]
        return awaited or ([reported] if reported else self._running[-1:])

    def _look(self, authors: Sequence[Recording], excluded: set[Path] | None = None) -> str | None:
        """Returns what keeps a root from being covered, if anything."""
        fault = None
        for root in self._baselines:
            try:
                found = root.advance()
                found.files = [file for file in found.files if file.path not in (excluded or ())]
                for author in authors:
                    self._record(author, found, root)
            except StoreError as error:
                fault = str(error)
                for author in authors:
                    author.fault = fault
            if root.files is None:
                fault = f"{root.root} has over {baseline.MOST_FILES:,} files that are not ignored."
        return fault

    def _record(self, recording: Recording, found: Differences, root: Baseline) -> None:
        lost = (
            self._journal.extend(Change(recording.id, time.time(), recording.command, found.files))
            if found.files
            else []
        )
        if lost:
            root.forget()
        news = recording.unreported
        earlier = {file.path: file for file in news.files}
        for file in found.files:
            earlier[file.path] = FileChange(file.path, earlier.get(file.path, file).before, file.after)
        for file in lost:
            del earlier[file.path]
        news.files = [file for file in earlier.values() if file.before != file.after]
        news.not_kept += [*found.not_kept, *(file.path for file in lost)]
        news.ignored += found.ignored
