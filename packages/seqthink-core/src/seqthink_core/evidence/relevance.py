"""Whether it matters that evidence is out of date. Fixing a bug outdates the evidence of that bug, which is no news."""

from typing import Literal

from seqthink_core.activity.summary import Summary
from seqthink_core.records import Activity, Citation

Weight = Literal["expected", "unclear", "alarming"]


def weight_of(citation: Citation, summary: Summary, *, sees_work: bool) -> Weight:
    """How much it matters that `citation` is out of date.

    Without `sees_work`, nothing tells this work's changes from those of others.
    """
    for command in summary.of_kind("command"):
        if command.receipt == citation.source and _vouches_for_the_code(command):
            return "expected" if _was_checked_again(command, summary) else "alarming"
    if not sees_work:
        return "unclear"
    own_paths = {change.text for change in summary.of_kind("file") if change.is_own and change.receipt}
    if citation.changed_paths and own_paths.issuperset(citation.changed_paths):
        return "expected"
    return "alarming"


def _vouches_for_the_code(command: Activity) -> bool:
    """Whether it ran checks, and none failed. Even this work's own edit takes away what such evidence showed."""
    return bool(command.checks) and all(check.verdict != "failed" for check in command.checks)


def _was_checked_again(command: Activity, summary: Summary) -> bool:
    """Whether each kind of check that `command` ran has run since, on the code as it is now."""
    for check in command.checks:
        current_runs = summary.checks.standing(check.kind).current_runs
        if not any(run.activity.time > command.time for run in current_runs):
            return False
    return True
