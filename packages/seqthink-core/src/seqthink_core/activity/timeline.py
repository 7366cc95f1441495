"""Reads from a tree's history which files changed, and when."""

import bisect
import functools
import math
import os
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from seqthink_common.history.entries import Entry, Role, StateGone
from seqthink_common.history.store import History
from seqthink_common.hooks.worktrees import working_root
from seqthink_common.receipts.trees import FILE_CLOCK_SECONDS, last_change

_MICROSECONDS = 1_000_000
"""A state's number is the time when it was first seen, in microseconds."""
_CLAUDE_WORKTREES = ".claude/worktrees/"


class Version(NamedTuple):
    """What is at a path."""

    exists: bool
    digest: str | None = None

    @classmethod
    def of(cls, entry: Entry | None) -> "Version":
        if entry is None:
            return cls(exists=False)
        return cls(exists=True, digest=entry.digest.hex() if entry.digest else None)


class Change(NamedTuple):
    path: str
    time: float
    after: Version
    before: Version | None = None
    """None when it is not known."""
    seen: float = math.inf
    """When a look found it. Unlike a file's own time, this never lags behind the clock."""


class Timeline:
    """The states of one tree, as they were when this was made. Raises StoreError."""

    def __init__(self, history: History) -> None:
        self.folder = history.folder
        self._history = history
        self._is_in_worktree = functools.cache(self._folder_is_in_worktree)
        try:
            self._states = history.states_after(0)
        except StateGone:
            self._states = []

    def has(self, state: int | None) -> bool:
        return state in self._states

    def state_at(self, time: float) -> int | None:
        """The latest state that had been seen by this time."""
        count = bisect.bisect_right(self._states, time * _MICROSECONDS)
        return self._states[count - 1] if count else None

    def state_before(self, time: float) -> int | None:
        """The state before the one that `state_at` gives."""
        count = bisect.bisect_right(self._states, time * _MICROSECONDS)
        return self._states[count - 2] if count > 1 else None

    def version_in(self, state: int, path: str) -> Version:
        return Version.of(self._history.entry(state, path))

    @functools.cached_property
    def ignored_files(self) -> set[str]:
        """The ignored files outside ignored folders, such as `.env`, at the latest look."""
        if not self._states:
            return set()
        return set(self._history.files(self._states[-1], Role.IGNORED))

    def is_in_ignored_folder(self, path: str) -> bool:
        """Whether there is a file at `path` that the latest look did not take for one of the project's."""
        if not self._states or not os.path.isfile(self.folder / path):
            return False
        entry = self._history.entry(self._states[-1], path)
        return entry is None or entry.role != Role.PROJECT

    def changes_through(self, states: Iterable[int]) -> Iterator[Change]:
        """What changed from each of these states to the next."""
        for earlier, later in pairwise(states):
            for difference in reversed(self._history.changes(earlier, later)):
                if not self._is_in_worktree(difference.path.rpartition("/")[0]):
                    time = self._time_of(difference.path, difference.after, earlier, later)
                    after, before = Version.of(difference.after), Version.of(difference.before)
                    yield Change(difference.path, time, after, before, seen=later / _MICROSECONDS)

    def written_since(self, time: float, state: int) -> Iterator[Change]:
        """The files of a state that were written after a time. This is all that can be told without an older state."""
        for path, entry in self._history.files(state).items():
            written = _written(entry)
            if written > time and not self._is_in_worktree(path.rpartition("/")[0]):
                yield Change(path, min(written, state / _MICROSECONDS), Version.of(entry))

    def _time_of(self, path: str, entry: Entry | None, earlier: int, later: int) -> float:
        """The file's own time where that lies between the two looks, and else the time of the later look."""
        own_time = _written(entry) if entry else last_change(self.folder / path)
        first_possible, last_possible = earlier / _MICROSECONDS, later / _MICROSECONDS
        if first_possible - FILE_CLOCK_SECONDS <= own_time <= last_possible:
            return max(own_time, first_possible)
        return last_possible

    def _folder_is_in_worktree(self, folder: str) -> bool:
        """A worktree may lie inside the project without being ignored. Its files are no part of this tree."""
        if (folder + "/").startswith(_CLAUDE_WORKTREES):
            return True
        return working_root(str(self.folder), os.path.join(self.folder, folder)) != str(self.folder)


def _written(entry: Entry) -> float:
    _, modified, changed = entry.stamp
    return max(modified, changed) / 1e9
