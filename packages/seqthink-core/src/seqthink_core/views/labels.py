"""The few words that place a step, the same in every view."""

from typing import Literal, NamedTuple

from seqthink_core.activity.changes import describe_files
from seqthink_core.activity.reports import describe_checks, describe_failures
from seqthink_core.reasoning.choices import plain_number
from seqthink_core.records import Step
from seqthink_core.views.digest import Digest

Tone = Literal[
    "step", "decision", "dead", "stale", "paused", "plain", "passed", "failed", "outdated", "misquoted", "unknown"
]
"""What a view colours a thing by. Only `decision` and `passed` are green."""

_TONES_OF_DOUBT: dict[str | None, Tone] = {"misquoted": "misquoted", "unknown": "unknown", "outdated": "outdated"}


class Mark(NamedTuple):
    text: str
    tone: Tone = "plain"


def step_tone(digest: Digest, step: Step) -> Tone:
    """A step's tone.

    A decision is green only while it stands, on sound evidence, and claims no more than was checked.
    """
    standing = digest.standing(step)
    if standing == "stale":
        return "stale"
    if standing != "stands":
        return "dead"
    if not digest.decides(step):
        return "step"
    if digest.claims_too_much(step):
        return "failed"
    return _TONES_OF_DOUBT.get(digest.doubt(step), "decision")


def step_marks(digest: Digest, step: Step, *, with_branch: bool = True) -> list[Mark]:
    """What a step is, and then how it stands."""
    marks = []
    branch = digest.branches.get(step.branch)
    if with_branch and branch:
        marks.append(Mark(f"branch {branch.label}", "step"))
    if step.is_summary:
        marks.append(Mark("summary"))
    if step.revises:
        marks.append(Mark(f"revises {digest.number(step.revises)}"))
    merged = _merged_branches(digest, step)
    if merged:
        marks.append(Mark(f"merges {', '.join(merged)}"))
    if step.score is not None:
        marks.append(Mark(f"score {plain_number(step.score)}"))
    if step.decision:
        marks.append(Mark("decision", step_tone(digest, step)))
    if step.status == "paused":
        marks.append(Mark("paused", "paused"))
    if step.status == "concluded" and not digest.successor(step):
        marks.append(Mark("concluded", step_tone(digest, step)))
    marks += standing_marks(digest, step)
    if step.archived:
        marks.append(Mark("archived"))
    return marks


def standing_marks(digest: Digest, step: Step) -> list[Mark]:
    """Each reason not to rely on a step. There are none for one that stands on sound evidence."""
    marks = []
    successor = digest.successor(step)
    if successor:
        marks.append(Mark(f"superseded by {digest.number(successor)}"))
    refuted = digest.refuted_bases(step)
    if refuted:
        marks.append(Mark(f"stale: rests on {', '.join(refuted)}", "stale"))
    if digest.standing(step) == "ruled_out":
        marks.append(Mark("ruled out"))
    doubt = digest.doubt(step)
    if doubt:
        marks.append(Mark(f"evidence {doubt}", _TONES_OF_DOUBT[doubt]))
    if digest.claims_too_much(step):
        marks.append(Mark("claim not supported", "failed"))
    return marks


def joined(marks: list[Mark]) -> str:
    return ", ".join(mark.text for mark in marks)


def _merged_branches(digest: Digest, step: Step) -> list[str]:
    labels = []
    for tip in map(digest.steps.get, step.merges):
        if tip and tip.branch:
            labels.append(digest.branches[tip.branch].label)
    return labels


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
