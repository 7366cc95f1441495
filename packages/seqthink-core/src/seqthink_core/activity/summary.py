"""What a session's activity comes to: the files changed, and where the checks stand."""

from collections.abc import Iterable
from functools import cached_property

from seqthink_common.checks.coverage import is_code
from seqthink_core.activity.changes import FileHistory, net_changes, own_net_changes
from seqthink_core.activity.runs import list_runs
from seqthink_core.activity.standing import CheckRecord
from seqthink_core.records import Activity, ActivityKind


class Summary:
    """Worked out from the activity alone, without I/O, and only as far as is asked for."""

    def __init__(self, activity: Iterable[Activity], *, sees_disk: bool = True) -> None:
        """`sees_disk` is False when the project has too many files to watch, so that only edits are known."""
        self.activity = sorted(activity, key=lambda event: (event.time, event.id))
        self.sees_disk = sees_disk

    def of_kind(self, kind: ActivityKind) -> list[Activity]:
        return [event for event in self.activity if event.kind == kind]

    def until(self, time: float) -> "Summary":
        """The summary as it was at `time`."""
        return Summary([event for event in self.activity if event.time <= time], sees_disk=self.sees_disk)

    @cached_property
    def _in_present_tree(self) -> list[Activity]:
        """Without what happened in other git worktrees than the one that the chat's own model last worked in."""
        work = [event for event in self.activity if event.kind in ("command", "file") and event.is_own]
        own_work = [event for event in work if event.agent is None] or work
        worktree = own_work[-1].worktree if own_work else None
        return [event for event in self.activity if event.worktree == worktree or event.kind == "request"]

    @cached_property
    def files(self) -> FileHistory:
        return FileHistory(event for event in self._in_present_tree if event.kind == "file")

    @cached_property
    def checks(self) -> CheckRecord:
        return CheckRecord(list_runs(self._in_present_tree), self.files, self.of_kind("command"))

    @cached_property
    def turn_start(self) -> float:
        """The time of the user's latest request, or 0 if there was none."""
        requests = self.of_kind("request")
        return requests[-1].time if requests else 0

    @cached_property
    def changed_files(self) -> dict[str, str]:
        """Each file that this work has changed, with `changed`, `created` or `deleted`."""
        return own_net_changes(self.of_kind("file"))

    @property
    def changed_this_turn(self) -> dict[str, str]:
        """Like `changed_files`, but only since the user's latest request."""
        return own_net_changes(change for change in self.of_kind("file") if change.time > self.turn_start)

    @property
    def changed_code(self) -> list[str]:
        return list(filter(is_code, self.changed_files))

    def changed_after(self, time: float) -> dict[str, str]:
        """Each file that anyone has changed since `time`, with `changed`, `created` or `deleted`."""
        return net_changes(change for change in self.of_kind("file") if change.time > time)
