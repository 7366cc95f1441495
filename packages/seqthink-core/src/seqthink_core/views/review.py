"""What a reviewer asks about the work itself: how each check stands, and all that happened, in its true order."""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field

from seqthink_common.checks.results import Kind
from seqthink_core.activity.changes import net_changes
from seqthink_core.activity.runs import Run
from seqthink_core.activity.standing import STATE_WORDS, Standing, State
from seqthink_core.activity.summary import Summary
from seqthink_core.records import Activity
from seqthink_core.views.digest import Digest
from seqthink_core.views.labels import Mark, Tone

WITHHELD_OUTPUT = "Its output is withheld, because it may show an ignored file."

_KIND_NAMES: dict[Kind, str] = {"tests": "Tests", "lint": "Lint", "types": "Types", "build": "Build", "other": "Checks"}
_STATE_TONES: dict[State, Tone] = {"passed": "passed", "failed": "failed"}


@dataclass(frozen=True)
class CheckReport:
    """How one kind of check stands."""

    name: str
    state: Mark
    runs: list[Run]
    """The runs that this state rests on."""
    lists: dict[str, list[str]]
    """The tests and files that speak against it, under a heading for each reason."""


@dataclass
class Event:
    """One row of what happened: a request, a command, a message, an objection, or a stretch of changes to files."""

    activity: Activity
    order: float
    marks: list[Mark] = field(default_factory=list)
    changes: list[Activity] = field(default_factory=list)
    """For files, every change in the stretch."""


def check_reports(summary: Summary) -> list[CheckReport]:
    """The tests, and each other kind of check that has run."""
    return [_report(standing) for standing in summary.checks.standings]


def events_of(digest: Digest) -> list[Event]:
    """The session's activity, in order. Changes to files with nothing else between them are one event."""
    thought_times = sorted(step.created for step in digest.record.steps)
    events: list[Event] = []
    for event in sorted(_single_events(digest), key=lambda event: event.order):
        if events and _continues(events[-1], event, thought_times):
            events[-1].changes += event.changes
        else:
            events.append(event)
    return [event for event in events if event.activity.kind != "file" or net_changes(event.changes)]


def _report(standing: Standing) -> CheckReport:
    lists = {
        "Open failures": [failure.label for failure in standing.open_failures if failure.label],
        "Skipped or deleted while failing": [failure.label for failure in standing.silenced],
        "Changed since it ran": list(standing.outdated_by),
    }
    if standing.runs and standing.kind == "tests":
        lists["Changed, and covered by no run"] = list(standing.never_covered)

    if standing.state == "failed":
        runs = list(dict.fromkeys(failure.run for failure in standing.open_failures))
    elif standing.state == "passed":
        runs = standing.widest_passes
    else:
        runs = list(standing.runs[-1:])

    words = STATE_WORDS[standing.state] if standing.runs else "no run was seen"
    tone = _STATE_TONES.get(standing.state, "outdated")
    if standing.kind == "tests" and standing.state == "passed" and standing.has_passed_in_part:
        words = "passed, in a partial run"
    if standing.silenced and tone == "passed":
        words, tone = "passed without its failing tests", "outdated"
    filled_lists = {heading: items for heading, items in lists.items() if items}
    return CheckReport(_KIND_NAMES[standing.kind], Mark(words, tone), runs, filled_lists)


def _single_events(digest: Digest) -> Iterator[Event]:
    summary = digest.activity
    first_change_times: dict[str | None, float] = {}
    for change in summary.of_kind("file"):
        first_change_times.setdefault(change.receipt, change.time)
    runs_by_command: dict[int, list[Run]] = {}
    for run in summary.checks.runs:
        runs_by_command.setdefault(run.activity.id, []).append(run)

    # A command that went on in the background has several reports. The last one stands for them all.
    last_reports = {(command.started or command.time, command.text): command for command in summary.of_kind("command")}
    for (started, _), command in last_reports.items():
        if command.receipt:  # It comes before what it changed, also when only its end is known.
            started = min(started, first_change_times.get(command.receipt, started))
        yield Event(command, started, _command_marks(command, runs_by_command.get(command.id, []), summary))

    for activity in summary.activity:
        if activity.kind == "file":
            yield Event(activity, activity.time, changes=[activity])
        elif activity.kind == "message" and digest.is_unsupported(activity.text, activity.time):
            yield Event(activity, activity.time, [Mark("claim not supported", "failed")])
        elif activity.kind != "command":
            yield Event(activity, activity.time)


def _command_marks(command: Activity, runs: list[Run], summary: Summary) -> list[Mark]:
    """How a command ended, and what its checks found. A pass is green only while it is current."""
    marks = [_ending(command)]
    if not runs:  # Any check in it tried other code, such as that of another worktree.
        return marks + [Mark(f"{check.kind}: {check.description}") for check in command.checks if not check.is_replay]
    for run in runs:
        result = f"{run.check.kind}: {run.check.description}"
        if run.check.verdict == "failed":
            marks.append(Mark(result, "failed"))
        elif run.check.verdict != "passed" or run.is_elsewhere:
            marks.append(Mark(result))
        elif run in summary.checks.standing(run.check.kind).current_runs:
            marks.append(Mark(result, "passed"))
        else:
            marks += [Mark(result), Mark("out of date", "outdated")]
    return marks


def _ending(command: Activity) -> Mark:
    if command.ending == "running":
        return Mark("last seen running")
    if command.ending == "interrupted":
        return Mark("interrupted", "failed")
    if command.exit_code is None:
        return Mark("exit code not seen")
    return Mark(f"exit code {command.exit_code}", "failed" if command.exit_code else "plain")


def _continues(earlier: Event, later: Event, thought_times: list[float]) -> bool:
    """Whether both are changes to files by the same hand, with no thought between them."""
    if not earlier.changes or not later.changes:
        return False
    if earlier.activity.is_own != later.activity.is_own:
        return False
    return bisect.bisect(thought_times, earlier.order) == bisect.bisect(thought_times, later.order)
