"""What a reply says when the caller stops: what is still open, and what no longer stands."""

from itertools import islice

from seqthink_common.server.replies import without_empty
from seqthink_core.reasoning.assumptions import list_open
from seqthink_core.reasoning.decision_cues import decision_of
from seqthink_core.reasoning.staleness import Staleness
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import Progress, Step
from seqthink_core.storage.queries import RECENT
from seqthink_core.storage.rows import SessionRows

_MOST_NAMED = 20
_MOST_SPELLED_OUT = 5


def progress_after(turn: Turn) -> Progress:
    if not turn.is_stop:
        return "thinking"
    return "paused" if turn.rows.assumptions.with_status("open", limit=1) else "concluded"


def report_stop(turn: Turn, staleness: Staleness) -> None:
    rows = turn.rows
    turn.findings["status"] = turn.step.status
    if turn.step.status == "paused":
        list_open(turn)
        labels = ", ".join(entry["id"] for entry in turn.findings["openAssumptions"][-_MOST_NAMED:])
        turn.warn(
            "open_assumptions",
            f"Still open: {labels}. Verify each with your other tools and come back with confirms or refutes, "
            "or state it as an assumption in your answer.",
        )
    line = rows.line_of(turn.step.branch)
    branches = [branch for branch in rows.branches.open() if branch.id not in line]
    options = rows.options.open(limit=_MOST_NAMED)
    turn.findings |= without_empty(
        unweighedOptions=[turn.excerpt(option.text) for option in options],
        openBranches=[branch.label for branch in branches[-_MOST_NAMED:]],
    )
    for step in worth_spelling_out(rows, staleness):
        decision = decision_of(step)
        subject = f"The decision in thought {step.number}" if decision else f"Thought {step.number}"
        refuted = ", ".join(staleness.labels(step)[:_MOST_NAMED])
        turn.warn("stale", f'{subject} ("{turn.excerpt(decision or step.text)}") rests on refuted {refuted}.')


def worth_spelling_out(rows: SessionRows, staleness: Staleness) -> list[Step]:
    """The latest stale decisions and explicit dependants. Other stale steps only happened to come in between."""
    latest_first = (rows.steps[step_id] for step_id in sorted(staleness.stale, reverse=True)[: 10 * RECENT])
    telling = (step for step in latest_first if not step.superseded_by and (step.names_its_basis or decision_of(step)))
    return list(islice(telling, _MOST_SPELLED_OUT))[::-1]
