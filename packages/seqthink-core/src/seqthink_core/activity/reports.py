"""Where the checks stand, in the phrases that every view of a session uses."""

from collections.abc import Sequence

from seqthink_common.checks.results import Kind
from seqthink_common.text import some_of
from seqthink_core.activity.failures import Failure
from seqthink_core.activity.runs import Run
from seqthink_core.activity.standing import Standing
from seqthink_core.activity.summary import Summary

CHECK_LABELS: dict[Kind, str] = {
    "tests": "Latest test run",
    "lint": "Latest lint",
    "types": "Latest type check",
    "build": "Latest build",
    "other": "Latest checks",
}
_MOST_NAMED = 5


def describe_checks(summary: Summary) -> dict[str, str]:
    """A label and a phrase for the latest run of each kind, as in "`pytest`: 3 passed. Still current."."""
    phrases = {}
    for standing in summary.checks.standings:
        label = CHECK_LABELS[standing.kind]
        run = standing.latest
        if run is None:
            if summary.changed_code and summary.of_kind("command"):
                phrases[label] = "none on record"
            continue
        changed = some_of(standing.outdated_by, _MOST_NAMED)
        if not standing.outdated_by:
            state = "Still current"
        elif run in standing.current_runs:  # As when TypeScript's tests ran last, and Python code has changed.
            state = f"Still current, but earlier runs are out of date: {changed} changed since"
        else:
            state = f"Out of date: {changed} changed since"
        phrases[label] = f"{run.command}: {run.check.description}. {state}."
    return phrases


def describe_failures(summary: Summary) -> list[str]:
    """One phrase for each run that has open failures, and one for the failing tests that were silenced."""
    phrases = []
    for standing in summary.checks.standings:
        by_run: dict[Run, list[Failure]] = {}
        for failure in standing.open_failures:
            by_run.setdefault(failure.run, []).append(failure)
        for run, failures in by_run.items():
            names = _name_failures(failures, standing)
            if run is not standing.latest:
                phrases.append(f"{standing.kind}, not run again since {run.command}: {names or run.check.description}")
            elif names:  # A failure without a name is all said by the line about its run.
                phrases.append(f"{standing.kind}: {names}")
        if standing.silenced:
            labels = [failure.label for failure in standing.silenced]
            phrases.append(f"skipped or deleted while failing: {some_of(labels, _MOST_NAMED)}")
    return phrases


def _name_failures(failures: Sequence[Failure], standing: Standing) -> str:
    """The failures of one run. They are new if the previous run of that command, or else of that kind, lacked them."""
    run = failures[0].run
    labels = [failure.label for failure in failures if failure.label]
    earlier = standing.runs[: standing.runs.index(run)]
    comparable = [other for other in earlier if other.check.command == run.check.command] or earlier
    if not comparable or standing.kind != "tests":
        return some_of(labels, _MOST_NAMED)
    known = comparable[-1].check.failing + comparable[-1].check.failing_in
    new = [label for label in labels if label not in known]
    old = [label for label in labels if label in known]
    groups = []
    if new:
        groups.append(f"new: {some_of(new, _MOST_NAMED)}")
    if old:
        groups.append(f"failed before too: {some_of(old, _MOST_NAMED)}")
    return "; ".join(groups)


def describe_reverted(summary: Summary) -> list[str]:
    """One phrase for each file that was changed and put back, with how the checks ended while it was changed."""
    phrases = []
    for attempt in summary.files.reverted_attempts():
        runs = [run for run in summary.checks.runs if attempt.began < run.started < attempt.ended]
        outcome = f" (while it was changed, {runs[-1].command}: {runs[-1].check.description})" if runs else ""
        phrases.append(attempt.path + outcome)
    return phrases
