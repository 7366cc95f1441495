"""The few words that place a step, the same in every view."""

from seqthink_core.activity.changes import describe_files
from seqthink_core.activity.reports import CHECK_LABELS, describe_checks, describe_failures
from seqthink_core.reasoning.choices import plain_number
from seqthink_core.records import Step
from seqthink_core.views.digest import Digest

TEST_RUN = CHECK_LABELS["tests"]


def step_marks(digest: Digest, step: Step, *, with_branch: bool = True) -> list[str]:
    branch, standing = digest.branches.get(step.branch), digest.standing(step)
    merged = [digest.branches[tip.branch].label for one in step.merges if (tip := digest.steps.get(one)) and tip.branch]
    refuted = ", ".join(digest.staleness.labels(step))
    successor = step.superseded_by if standing == "superseded" else digest.taken_back.get(step.id)
    marks = (
        with_branch and branch and f"branch {branch.label}",
        step.is_summary and "summary",
        step.revises and f"revises {digest.number(step.revises)}",
        merged and f"merges {', '.join(merged)}",
        step.score is not None and f"score {plain_number(step.score)}",
        step.decision and "decision",
        step.status != "thinking" and step.id not in digest.taken_back and step.status,
        successor and f"superseded by {digest.number(successor)}",
        standing == "stale" and (f"stale: rests on {refuted}" if refuted else "stale"),
        standing == "ruled_out" and "ruled out",
        step.archived and "archived",
    )
    return [mark for mark in marks if isinstance(mark, str)]


def activity_facts(digest: Digest, most_files: int) -> dict[str, str]:
    """What really happened, as a label and a phrase for each kind."""
    facts = file_facts(digest, most_files) | describe_checks(digest.activity)
    failures = describe_failures(digest.activity)
    if failures:
        facts["Open failures"] = ". ".join(failures)
    return facts


def file_facts(digest: Digest, most_files: int) -> dict[str, str]:
    """The part of `activity_facts` that is about changes to files."""
    activity = digest.activity
    thought_times = [step.created for step in digest.record.steps if not step.is_summary]
    since: dict[str, str] = {}
    if thought_times and digest.session.status != "concluded":
        since = activity.changed_after(max(thought_times))
    earlier = {path: verb for path, verb in activity.changed_files.items() if path not in since}
    facts = {}
    if earlier:
        facts["Files changed"] = describe_files(earlier, most_files)
    if since:
        facts["Changed since the last thought"] = describe_files(since, most_files)
    if not activity.sees_disk:
        facts["Not recorded"] = "what commands did to files, since the project has too many to watch"
    return facts
