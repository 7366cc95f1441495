"""What a series of changes to files comes to."""

import bisect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from seqthink_common.text import some_of
from seqthink_core.records import Activity


@dataclass(frozen=True)
class RevertedAttempt:
    """Changes to a file that were taken back, leaving it as it was."""

    path: str
    began: float
    ended: float


class FileHistory:
    """Each file's changes, by anyone."""

    def __init__(self, changes: Iterable[Activity]) -> None:
        """`changes` are in the order in which they happened."""
        self._changes: dict[str, list[Activity]] = {}
        self._in_order = list(changes)
        for change in self._in_order:
            self._changes.setdefault(change.text, []).append(change)

    @property
    def paths(self) -> list[str]:
        """Every file that was ever touched, the most recently changed first."""
        return sorted(self._changes, key=lambda path: self._changes[path][-1].time, reverse=True)

    def since(self, path: str, time: float) -> Sequence[Activity]:
        """The changes to a file after `time`. Empty if they have left it as it was then."""
        changes = self._changes.get(path, [])
        later = changes[bisect.bisect_right(changes, time, key=lambda change: change.time) :]
        if not later or _cancel_out(later[0], later[-1]):
            return []
        return later

    def changed_between(self, start: float, end: float) -> set[str]:
        first = bisect.bisect_right(self._in_order, start, key=lambda change: change.time)
        last = bisect.bisect_right(self._in_order, end, key=lambda change: change.time)
        return {change.text for change in self._in_order[first:last]}

    @cached_property
    def deleted_paths(self) -> list[str]:
        return [path for path in self._changes if self.is_deleted(path)]

    def has_come_back(self, path: str) -> bool:
        """Whether a file is now as it was before one of its changes."""
        changes = self._changes[path]
        return any(_cancel_out(change, changes[-1]) for change in changes)

    def is_deleted(self, path: str) -> bool:
        return self._changes[path][-1].outcome == "deleted"

    def is_scratch(self, path: str) -> bool:
        """Whether this work made the file and has removed it again."""
        return self._changes[path][0].outcome == "created" and self.is_deleted(path)

    def reverted_attempts(self) -> list[RevertedAttempt]:
        """The files that this work changed and that are now as they were, in the order in which they were put back."""
        attempts = []
        for path, changes in self._changes.items():
            first, last = changes[0], changes[-1]
            if first is not last and first.is_own and first.outcome != "created" and _cancel_out(first, last):
                attempts.append(RevertedAttempt(path, first.time, last.time))
        return sorted(attempts, key=lambda attempt: attempt.ended)


def net_changes(changes: Iterable[Activity]) -> dict[str, str]:
    """Each file with `changed`, `created` or `deleted`. A file that has been put back as it was is left out."""
    first: dict[str, Activity] = {}
    last: dict[str, Activity] = {}
    for change in changes:
        first.setdefault(change.text, change)
        last[change.text] = change
    verbs = {}
    for path, change in last.items():
        if _cancel_out(first[path], change):
            continue
        if change.outcome == "deleted":
            verbs[path] = "deleted"
        elif first[path].outcome == "created":
            verbs[path] = "created"
        else:
            verbs[path] = "changed"
    return verbs


def own_net_changes(changes: Iterable[Activity]) -> dict[str, str]:
    """As `net_changes`, for this work's own. A file that someone else has put back, as by an undo, is left out too."""
    own: list[Activity] = []
    since_first_own: dict[str, list[Activity]] = {}
    for change in changes:
        if change.is_own:
            own.append(change)
            since_first_own.setdefault(change.text, [])
        if change.text in since_first_own:
            since_first_own[change.text].append(change)
    return {path: verb for path, verb in net_changes(own).items() if net_changes(since_first_own[path])}


def _cancel_out(first: Activity, last: Activity) -> bool:
    """Whether the last change to a file left it as it was before the first."""
    if first.outcome == "created" and last.outcome == "deleted":
        return True
    return last.digest is not None and last.digest == first.earlier_digest


def describe_files(verbs: Mapping[str, str], most: int) -> str:
    """The result of `net_changes` in words, with the latest changes first.

    >>> describe_files({"a.py": "changed", "b.py": "changed", "c.py": "created"}, 2)
    'c.py (created), b.py and 1 more'
    """
    names = []
    for path, verb in verbs.items():
        names.append(path if verb == "changed" else f"{path} ({verb})")
    return some_of(names[::-1], most)
