"""Adds one thought to a session."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from seqthink_common.server.replies import take_within
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.reasoning import assumptions, choices, lines, ruled_out, stops
from seqthink_core.reasoning.staleness import Staleness
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import MAIN_LINE, Citation, Step
from seqthink_core.storage.rows import SessionRows
from seqthink_core.thought import Thought

_STALE_CHARACTERS = 7_000


def begin_turn(rows: SessionRows, thought: Thought, injection_filter: InjectionFilter, now: float) -> Turn:
    """Places and numbers the step, without storing it."""
    step_id = rows.session.steps + 1
    turn = Turn(
        rows, thought, Step(step_id, step_id, 0, 0, now, thought.thought, dict(thought.extras)), injection_filter
    )
    turn.step.score = thought.score
    lines.place(turn)
    return turn


def record(turn: Turn, staleness: Staleness, cited: Sequence[Citation], most_live: int, streak: int) -> Staleness:
    """Takes the session's staleness before the step, and returns it as it is after."""
    rows, step = turn.rows, turn.step
    merged = lines.merge(turn)
    flipped = assumptions.update_assumptions(turn, cited)
    assumptions.bind_dependencies(turn)
    step.status = stops.progress_after(turn)
    if flipped:
        before = staleness.numbers()
        staleness = staleness.after_verdicts(rows, flipped)
        staleness.add(step)
        stale_changed = staleness.numbers() != before
    else:
        stale_changed = staleness.add(step)
    if stale_changed:
        stale = staleness.numbers()
        listed = turn.findings["staleThoughts"] = take_within(stale, _STALE_CHARACTERS)
        if more := len(stale) - len(listed):
            turn.findings["moreStaleThoughts"] = more
    ruled_out.check_ruled_out(turn, staleness)
    choices.update_choices(turn, merged)

    _store(turn, most_live, streak)
    for citation in cited:
        rows.citations.add(partial(_numbered, replace(citation, step=step.id)))
    choices.rank(turn)
    if turn.is_stop:
        stops.report_stop(turn, staleness)
    return staleness


def _numbered(citation: Citation, new_id: int) -> Citation:
    return replace(citation, id=new_id)


def _store(turn: Turn, most_live: int, streak: int) -> None:
    rows, step, session = turn.rows, turn.step, turn.rows.session
    rows.append_step(step)
    surplus = rows.steps.live(0, session.live + 1 - most_live) if session.live >= most_live else []
    for oldest in surplus:
        rows.steps.update(oldest, archived=True)
    rows.update_session(
        updated=step.created,
        status=step.status,
        steps=step.id,
        live=session.live + 1 - len(surplus),
        last_number=step.number,
        total=step.total,
        main_tip=step.id if step.branch == MAIN_LINE else session.main_tip,
        tools_step=session.tools_step,
        streak=streak,
        is_provisional=False,
        plan=session.plan,
    )
