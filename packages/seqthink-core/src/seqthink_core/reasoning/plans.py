"""Checks and tracks the caller's tool plans, and writes one when the caller gives none."""

from collections.abc import Iterator, Sequence
from typing import Any

from seqthink_common.text import did_you_mean, shorten
from seqthink_core.reasoning.turn import Turn
from seqthink_core.recommend.recommender import Offer, Recommendation
from seqthink_core.thought import PlannedTool, Thought
from seqthink_core.words import sentences

_PREVIOUS_KEPT = 3
_MOST_PROBLEMS = 20


def remember_tools(turn: Turn) -> tuple[Offer, ...]:
    """The tools that the caller has, as this call or an earlier one said. The step keeps the list only if it is new."""
    session, given = turn.rows.session, turn.step.given
    tools = []
    if session.tools_step:
        tools = turn.rows.steps[session.tools_step].given["available_tools"]
    if given.get("available_tools", tools) == tools:
        given.pop("available_tools", None)  # Many callers resend a long list each time.
    else:
        tools = given["available_tools"]
        session.tools_step = turn.step.id
    return tuple(Offer(tool["name"], tool.get("description", "")) for tool in tools)


def unavailable_tools(thought: Thought, available: Sequence[Offer]) -> list[dict[str, str]]:
    """The reply's `invalid_recommendations`: each tool in the caller's plan that is not among those it has."""
    if not available:
        return []
    names = {tool.name for tool in available}
    planned = list(_planned_names("recommended_tools", thought.recommended_tools))
    if thought.current_step:
        planned += _planned_names("current_step.recommended_tools", thought.current_step.recommended_tools)
    problems: list[dict[str, str]] = []
    for field, name in planned:
        if name not in names and len(problems) < _MOST_PROBLEMS:
            message = f"{shorten(name, 200)} is not in available_tools.{did_you_mean(name, names)}"
            problems.append({"field": field, "message": message})
    return problems


def _planned_names(place: str, plan: Sequence[PlannedTool]) -> Iterator[tuple[str, str]]:
    """Each tool that a plan names, after the path of the field that names it."""
    for index, tool in enumerate(plan):
        yield f"{place}.{index}.tool_name", tool.tool_name
        for position, alternative in enumerate(tool.alternatives):
            yield f"{place}.{index}.alternatives.{position}", alternative


def written_step(turn: Turn, recommendations: Sequence[Recommendation]) -> dict[str, Any]:
    """A `current_step` made from our recommendations, for a caller that gave no plan of its own."""
    tools = []
    for priority, recommendation in enumerate(recommendations, 1):
        tools.append(
            {
                "tool_name": recommendation.name,
                "confidence": recommendation.confidence,
                "rationale": recommendation.rationale,
                "priority": priority,
                "alternatives": list(recommendation.alternatives),
            }
        )
    outcome = "The reasoning moves on without a tool"
    conditions = []
    if recommendations:
        best = recommendations[0]
        outcome = best.outcome
        conditions = [f"Check what {best.name} returned before you build on it"]
    return {
        "step_description": turn.excerpt(sentences(turn.step.text)[-1], 120),
        "recommended_tools": tools,
        "expected_outcome": outcome,
        "next_step_conditions": conditions,
    }


def track_plan(turn: Turn, written: dict[str, Any] | None) -> None:
    """Move the session's plan on to this thought's step, which is the caller's own or the one `written` for it.

    The step before becomes a previous one. The session keeps the last few; earlier ones stay with their thoughts.
    """
    session, given = turn.rows.session, turn.step.given
    if written:
        given["current_step"] = written
    current = given.get("current_step")
    before = session.plan.get("current_step")
    previous = list(given.get("previous_steps") or session.plan.get("previous_steps", []))
    if current or "recommended_tools" in given:
        is_listed_by_caller = "previous_steps" in given and before in previous
        if before and not is_listed_by_caller:
            previous.append(before)
    else:
        current = before
    remaining = turn.thought.remaining_steps
    if remaining is None:
        remaining = session.plan.get("remaining_steps")
    plan = {"current_step": current, "previous_steps": previous[-_PREVIOUS_KEPT:], "remaining_steps": remaining}
    session.plan = {key: value for key, value in plan.items() if value}
