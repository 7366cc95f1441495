"""Lists the checks that really tested this work, from the commands that ran."""

import dataclasses
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from seqthink_common.checks.attribution import with_result
from seqthink_common.checks.reading import may_run_checks
from seqthink_common.checks.results import Check
from seqthink_common.checks.steps import Step, split_steps
from seqthink_common.text import one_line, some_of
from seqthink_core.records import Activity

_STASHES = re.compile(r"git stash(?: push| save|$| -)")
_UNSTASHES = re.compile(r"git stash (?:pop|apply)")
_SWAPS_CODE = re.compile(r"git (?:checkout|switch|restore|apply|revert)|(?:sed|perl) -\w*i|(?:cp|mv|patch) ")
_COMMITS = re.compile(r"\bgit commit\b(?!.*(?:--no-verify| -n\b))")
FORMATTER = re.compile(r"(?<![\w./-])(?:\w*fmt|format|prettier|black|isort|goimports|gofumpt)(?![\w./])")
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
    collector = _Collector()
    for event in activity:
        if event.kind == "request":
            collector.forget_stash()
        elif event.kind == "command":
            collector.add(event)
    return collector.runs


class _Collector:
    """Takes in commands one by one. A later command may complete an earlier run, or show that it does not count."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self._runs_while_stashed: list[Run] | None = None
        """None while nothing is stashed."""

    def forget_stash(self) -> None:
        """A stash that outlasts its turn was not made for the sake of a run."""
        self._runs_while_stashed = None

    def add(self, command: Activity) -> None:
        self._forget_mended_layout(command)
        own_runs = []
        for check in command.checks:
            if check.is_replay:
                self._add_logged_result(check)
            else:
                own_runs.append(Run(check, command))
        if own_runs:
            self._remove([run for run in self.runs if _is_start_of(run.activity, command)])
            self.runs.extend(run for run in own_runs if not _is_provoked_within_command(run))
        elif _COMMITS.search(command.text) and not command.exit_code:
            self._add_unseen_hooks(command)
        if self._runs_while_stashed is not None or "stash" in command.text:
            self._follow_stash(command, own_runs)

    def _remove(self, unwanted: Sequence[Run]) -> None:
        if unwanted:
            self.runs = [run for run in self.runs if run not in unwanted]

    def _forget_mended_layout(self, command: Activity) -> None:
        """Running a formatter mends all that a check of the formatting found, so nobody runs that check again."""
        if command.exit_code or not FORMATTER.search(command.text):
            return
        checking_steps = {check.command for check in command.checks}
        for step in split_steps(command.text):
            if FORMATTER.search(step.text) and may_run_checks(step) and step.text not in checking_steps:
                failed = [run for run in self.runs if run.check.verdict == "failed" and run.check.kind == "lint"]
                self._remove([run for run in failed if FORMATTER.search(run.check.command)])

    def _add_logged_result(self, replay: Check) -> None:
        """Give what a log showed to the latest run that wrote to it, if that run's result was not seen in full."""
        for run in reversed(self.runs):
            if run.check.kind not in (replay.kind, "other") or not _wrote_to(run, replay.log):
                continue
            has_counts = run.check.passed or run.check.failed
            if run.check.verdict in ("unknown", replay.verdict) and not has_counts:
                run.check = with_result(dataclasses.replace(run.check, kind=replay.kind), [replay])
            return

    def _add_unseen_hooks(self, commit: Activity) -> None:
        """A commit that went through without showing its hooks ran those of the last one, and none of them failed."""
        hook_runs = [run for run in self.runs if _COMMITS.search(run.check.command)]
        self._remove([run for run in hook_runs if run.check.verdict == "failed"])
        for run in hook_runs:
            if run.activity is hook_runs[-1].activity:
                unseen = Check(run.check.kind, "unknown", command=run.check.command, languages=run.check.languages)
                self.runs.append(Run(unseen, commit))

    def _follow_stash(self, command: Activity, own_runs: Sequence[Run]) -> None:
        """Note the runs that are made while the work is stashed, and remove them once it is back."""
        waiting = list(own_runs)
        for step in split_steps(command.text):
            if _STASHES.match(step.text):
                self._runs_while_stashed = []
            elif _UNSTASHES.match(step.text):
                self._remove(self._runs_while_stashed or [])
                self._runs_while_stashed = None
                _forget_shared_failures(own_runs[: len(own_runs) - len(waiting)], waiting)
            while waiting and waiting[0].check.command == step.text:
                run = waiting.pop(0)
                if self._runs_while_stashed is not None:
                    self._runs_while_stashed.append(run)
                if waiting and waiting[0].check.kind == run.check.kind:
                    break  # The same step comes again later.


def _is_start_of(earlier: Activity, later: Activity) -> bool:
    """Whether both are reports of one command, which was still running at the first."""
    return earlier.ending == "running" and earlier.text == later.text and earlier.started == later.started


def _forget_shared_failures(stashed: Sequence[Run], later: Sequence[Run]) -> None:
    """Two runs of one command whose output cannot be told apart share a failure. It may be the stashed one's alone."""
    failed_kinds = {run.check.kind for run in stashed if run.check.verdict == "failed"}
    for run in later:
        if run.check.kind in failed_kinds and run.check.verdict == "failed" and not run.check.failed:
            run.check = dataclasses.replace(run.check, verdict="unknown", failing=(), failing_in=())


def _wrote_to(run: Run, log: str) -> bool:
    """Folders are not compared, since the log may be shown from another. Clients name a job's log `ID.output`."""
    if posixpath.basename(run.check.log) == posixpath.basename(log):
        return True
    return run.activity.ending == "running" and log.endswith(".output")


def _is_provoked_within_command(run: Run) -> bool:
    """Whether a run failed between two steps of its command that swapped code, as in `cp old a; pytest; cp new a`."""
    if run.check.verdict != "failed":
        return False
    steps = split_steps(run.activity.text)
    texts = [step.text for step in steps]
    place = texts.index(run.check.command) if run.check.command in texts else 0
    return any(map(_swaps_code, steps[:place])) and any(map(_swaps_code, steps[place:]))


def _swaps_code(step: Step) -> bool:
    return bool(_SWAPS_CODE.match(step.text) or (step.text.startswith("git show") and step.log))
