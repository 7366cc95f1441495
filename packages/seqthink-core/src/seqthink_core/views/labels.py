"""The few words that place a step, the same in every view."""

from seqthink_core.reasoning.choices import plain_number
from seqthink_core.records import Step
from seqthink_core.views.digest import Digest


def step_marks(digest: Digest, step: Step, *, with_branch: bool = True) -> list[str]:
    branch, standing = digest.branches.get(step.branch), digest.standing(step)
    merged = [digest.branches[tip.branch].label for one in step.merges if (tip := digest.steps.get(one)) and tip.branch]
    refuted = ", ".join(digest.staleness.labels(step))
    marks = (
        with_branch and branch and f"branch {branch.label}",
        step.is_summary and "summary",
        step.revises and f"revises {digest.number(step.revises)}",
        merged and f"merges {', '.join(merged)}",
        step.score is not None and f"score {plain_number(step.score)}",
        step.decision and "decision",
        step.status != "thinking" and step.status,
        standing == "superseded" and f"superseded by {digest.number(step.superseded_by)}",
        standing == "stale" and (f"stale: rests on {refuted}" if refuted else "stale"),
        standing == "ruled_out" and "ruled out",
        step.archived and "archived",
    )
    return [mark for mark in marks if isinstance(mark, str)]
