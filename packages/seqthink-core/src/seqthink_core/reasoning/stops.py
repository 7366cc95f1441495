"""What a reply says when the caller stops: what is still open, and what no longer stands."""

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
_MOST_LOOKED_AT = 10 * RECENT


def progress_after(turn: Turn) -> Progress:
    """A stop concludes the session, unless an assumption is still open. Then it only pauses."""
    if not turn.is_stop:
        return "thinking"
    if turn.rows.assumptions.with_status("open", limit=1):
        return "paused"
    return "concluded"


def report_stop(turn: Turn, staleness: Staleness) -> None:
    """Add the session's status, its loose ends and its stale decisions to the reply of a thought that stops."""
    turn.findings["status"] = turn.step.status
    if turn.step.status == "paused":
        _warn_of_open_assumptions(turn)
    _list_loose_ends(turn)
    for step in worth_spelling_out(turn.rows, staleness):
        _warn_of_stale_step(turn, step, staleness)


def worth_spelling_out(rows: SessionRows, staleness: Staleness) -> list[Step]:
    """The latest stale steps that made a decision or named what they rest on, oldest first.

    Any other step is stale only because it came while a refuted assumption was open.
    """
    latest_first = []
    for step_id in sorted(staleness.stale, reverse=True)[:_MOST_LOOKED_AT]:
        step = rows.steps[step_id]
        if not step.superseded_by and (step.names_its_basis or decision_of(step)):
            latest_first.append(step)
            if len(latest_first) == _MOST_SPELLED_OUT:
                break
    return latest_first[::-1]


def _warn_of_open_assumptions(turn: Turn) -> None:
    list_open(turn)
    labels = ", ".join(entry["id"] for entry in turn.findings["openAssumptions"][-_MOST_NAMED:])
    turn.warn(
        "open_assumptions",
        f"Still open: {labels}. Verify each with your other tools and come back with confirms or refutes, "
        "or state it as an assumption in your answer.",
    )


def _list_loose_ends(turn: Turn) -> None:
    """List the options that were never weighed, and the open branches other than those that lead to this thought."""
    rows = turn.rows
    own_line = rows.line_of(turn.step.branch)
    branches = [branch for branch in rows.branches.open() if branch.id not in own_line]
    options = rows.options.open(limit=_MOST_NAMED)
    turn.findings |= without_empty(
        unweighedOptions=[turn.excerpt(option.text) for option in options],
        openBranches=[branch.label for branch in branches[-_MOST_NAMED:]],
    )


def _warn_of_stale_step(turn: Turn, step: Step, staleness: Staleness) -> None:
    decision = decision_of(step)
    subject = f"The decision in thought {step.number}" if decision else f"Thought {step.number}"
    refuted = ", ".join(staleness.labels(step)[:_MOST_NAMED])
    turn.warn("stale", f'{subject} ("{turn.excerpt(decision or step.text)}") rests on refuted {refuted}.')
