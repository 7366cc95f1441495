"""Lists the checks that really tested this work, from the commands that ran."""

import dataclasses
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from seqthink_common.checks.attribution import with_result
from seqthink_common.checks.results import Check
from seqthink_common.checks.steps import split_steps
from seqthink_common.text import one_line, some_of
from seqthink_core.records import Activity

_STASHES = re.compile(r"git stash(?: push| save|$| -)")
_UNSTASHES = re.compile(r"git stash (?:pop|apply)")
_SWAPS_CODE = re.compile(r"git (?:checkout|switch|restore|apply|revert|show)|(?:sed|perl) -\w*i|(?:cp|mv|patch) ")
_COMMITS = re.compile(r"\bgit commit\b(?!.*(?:--no-verify| -n\b))")
_LONGEST_COMMAND = 120
_MOST_FAILURES_NAMED = 4


@dataclass(eq=False)
class Run:
    """A check, and the command that ran it."""

    check: Check
    activity: Activity

    @property
    def started(self) -> float:
        """When its command started. Where that is not known, when it ended."""
        return self.activity.started or self.activity.time

    @property
    def is_elsewhere(self) -> bool:
        """Whether it ran outside the project."""
        return self.check.folder.startswith(("/", ".."))

    @property
    def command(self) -> str:
        """The command, ready to be shown. Of a long one, or one that ran several checks, only this check's step."""
        text, folder = self.activity.text, self.activity.folder
        is_shared = any(check.command != self.check.command for check in self.activity.checks)
        if self.check.command and (is_shared or "\n" in text or len(text) > _LONGEST_COMMAND):
            text, folder = self.check.command, self.check.folder
        place = f" in {folder}" if folder else ""
        return f"`{one_line(text, _LONGEST_COMMAND)}`{place}"

    @property
    def description(self) -> str:
        """As in "`pytest -q`: 1 failed, 2 passed; failing: tests/test_a.py::test_b"."""
        text = f"{self.command}: {self.check.description}"
        names = self.check.failing or self.check.failing_in
        if names:
            text += f"; failing: {some_of(names, _MOST_FAILURES_NAMED)}"
        return text


def list_runs(activity: Sequence[Activity]) -> list[Run]:
    """The checks in `activity`, in order.

    A result that was read from a log, or that came when a background command ended, goes to the run that it belongs
    to. Runs on other code than the work's own, as with the fix stashed, are left out.
    """
    runs: list[Run] = []
    stashed_runs: list[Run] | None = None
    for event in activity:
        if event.kind == "request":
            stashed_runs = None  # A stash that outlasts its turn was not made for the sake of a run.
        if event.kind != "command":
            continue
        own_runs = []
        for check in event.checks:
            if check.is_replay:
                _add_logged_result(runs, check)
            else:
                own_runs.append(Run(check, event))
        if not own_runs and _COMMITS.search(event.text):
            own_runs = _hooks_run_again(runs, event)
        if own_runs:
            runs = [run for run in runs if not _is_start_of(run.activity, event)]
            runs.extend(_without_provoked_failures(own_runs))
        if stashed_runs is not None or "stash" in event.text:
            stashed_runs = _follow_stash(event, own_runs, stashed_runs, runs)
    return runs


def _hooks_run_again(runs: list[Run], commit: Activity) -> list[Run]:
    """The runs of a commit whose hooks' output was not shown, going by the latest commit for which it was.

    If this commit did not fail, the hooks that stopped that one are taken out of `runs`.
    """
    earlier = [run for run in runs if _COMMITS.search(run.check.command)]
    if not earlier or commit.exit_code:
        return []
    runs[:] = [run for run in runs if run not in earlier or run.check.verdict != "failed"]
    latest = [run.check for run in earlier if run.activity is earlier[-1].activity]
    return [
        Run(Check(check.kind, "unknown", command=check.command, languages=check.languages), commit) for check in latest
    ]


def _is_start_of(earlier: Activity, later: Activity) -> bool:
    """Whether both are reports of one command, which was still running at the first."""
    return earlier.ending == "running" and earlier.text == later.text and earlier.started == later.started


def _add_logged_result(runs: Sequence[Run], replay: Check) -> None:
    """Give what a log showed to the latest run that wrote to it, if that run's result was not seen in full."""
    for run in reversed(runs):
        if run.check.kind not in (replay.kind, "other"):
            continue
        is_same_file = posixpath.basename(run.check.log) == posixpath.basename(replay.log)
        is_background_output = run.activity.ending == "running" and replay.log.endswith(".output")
        if not is_same_file and not is_background_output:
            continue
        if run.check.verdict in ("unknown", replay.verdict) and not (run.check.passed or run.check.failed):
            run.check = with_result(dataclasses.replace(run.check, kind=replay.kind), [replay])
        return


def _without_provoked_failures(runs: Sequence[Run]) -> list[Run]:
    """Leave out a failure if its command swapped some code before the run, and again after it."""
    kept = []
    for run in runs:
        if run.check.verdict == "failed":
            steps = [step.text for step in split_steps(run.activity.text)]
            place = steps.index(run.check.command) if run.check.command in steps else 0
            if any(map(_SWAPS_CODE.match, steps[:place])) and any(map(_SWAPS_CODE.match, steps[place:])):
                continue
        kept.append(run)
    return kept


def _follow_stash(
    command: Activity, own_runs: Sequence[Run], stashed_runs: list[Run] | None, runs: list[Run]
) -> list[Run] | None:
    """Collect the runs that are made while the work is stashed, and take them out of `runs` once it is back.

    `stashed_runs` is None while nothing is stashed. Returns its value after `command`, whose runs are `own_runs`.
    """
    waiting = list(own_runs)
    for step in split_steps(command.text):
        if _STASHES.match(step.text):
            stashed_runs = []
        elif _UNSTASHES.match(step.text):
            runs[:] = [run for run in runs if run not in (stashed_runs or ())]
            stashed_runs = None
        elif waiting and waiting[0].check.command == step.text:
            run = waiting.pop(0)
            if stashed_runs is not None:
                stashed_runs.append(run)
    return stashed_runs
