"""The few words that place a step, the same in every view."""

from seqthink_common.text import some_of
from seqthink_core.activity.summary import describe_files
from seqthink_core.reasoning.choices import plain_number
from seqthink_core.records import Step
from seqthink_core.views.digest import Digest

TEST_RUN = "Latest test run"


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
    activity, facts = digest.activity, {}
    last_thought = max((step.created for step in digest.record.steps if not step.is_summary), default=None)
    since = activity.changed_after(last_thought) if last_thought and digest.session.status != "concluded" else {}
    if earlier := {path: verb for path, verb in activity.changed_files.items() if path not in since}:
        facts["Files changed"] = describe_files(earlier, most_files)
    if since:
        facts["Changed since the last thought"] = describe_files(since, most_files)
    if not activity.sees_disk:
        facts["Not recorded"] = "what commands did to files, since the project has too many to watch"
    run = activity.latest_run
    if run:
        state = "Still current"
        if run.outdated_by:
            state = f"Out of date: {some_of(run.outdated_by, 5)} changed since"
        facts[TEST_RUN] = f"{run.description}. {state}."
    elif activity.changed_code and activity.of_kind("command"):
        facts[TEST_RUN] = "none on record"
    return facts
