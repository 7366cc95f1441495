"""Adds one thought to a session."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from seqthink_common.server.replies import take_within
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.reasoning import assumptions, choices, lines, ruled_out, stops
from seqthink_core.reasoning.staleness import Staleness
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import MAIN_LINE, Assumption, Citation, Step
from seqthink_core.storage.rows import SessionRows
from seqthink_core.thought import Thought

_STALE_CHARACTERS = 7_000


def begin_turn(rows: SessionRows, thought: Thought, injection_filter: InjectionFilter, now: float) -> Turn:
    """Make the thought's step, and place and number it, without storing it."""
    step_id = rows.session.steps + 1
    step = Step(
        id=step_id,
        position=step_id,
        number=0,
        total=0,
        created=now,
        text=thought.thought,
        given=dict(thought.extras),
        score=thought.score,
    )
    turn = Turn(rows, thought, step, injection_filter)
    lines.place(turn)
    return turn


def record(turn: Turn, staleness: Staleness, cited: Sequence[Citation], most_live: int, streak: int) -> Staleness:
    """Apply the turn's step to its session and store it, with the evidence that it `cited`.

    Takes the session's staleness before the step, and returns it as it is after. The oldest steps are archived so that
    at most `most_live` stay. `streak` is how many steps in a row now have this text.
    """
    rows, step = turn.rows, turn.step
    merged = lines.merge(turn)
    flipped = assumptions.update_assumptions(turn, cited)
    assumptions.bind_dependencies(turn)
    step.status = stops.progress_after(turn)
    staleness = _update_staleness(turn, staleness, flipped)
    ruled_out.check_ruled_out(turn, staleness)
    choices.update_choices(turn, merged)

    _store(turn, most_live, streak)
    for citation in cited:
        rows.citations.add(partial(_numbered, replace(citation, step=step.id)))
    choices.rank(turn)
    if turn.is_stop:
        stops.report_stop(turn, staleness)
    return staleness


def _update_staleness(turn: Turn, staleness: Staleness, flipped: Sequence[Assumption]) -> Staleness:
    """Take in the step and the verdicts that it `flipped`. The reply lists the stale thoughts if they changed."""
    if flipped:
        before = staleness.numbers()
        staleness = staleness.after_verdicts(turn.rows, flipped)
        staleness.add(turn.step)
        has_changed = staleness.numbers() != before
    else:
        has_changed = staleness.add(turn.step)
    if has_changed:
        stale = staleness.numbers()
        listed = take_within(stale, _STALE_CHARACTERS)
        turn.findings["staleThoughts"] = listed
        if len(stale) > len(listed):
            turn.findings["moreStaleThoughts"] = len(stale) - len(listed)
    return staleness


def _numbered(citation: Citation, new_id: int) -> Citation:
    return replace(citation, id=new_id)


def _store(turn: Turn, most_live: int, streak: int) -> None:
    rows, step, session = turn.rows, turn.step, turn.rows.session
    rows.append_step(step)
    surplus = []
    if session.live >= most_live:
        surplus = rows.steps.live(count=session.live + 1 - most_live)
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
