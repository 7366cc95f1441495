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
    """The tools that the caller has, as this call or an earlier one said."""
    session, given = turn.rows.session, turn.step.given
    known = turn.rows.steps[session.tools_step].given["available_tools"] if session.tools_step else []
    if given.get("available_tools", known) == known:
        given.pop("available_tools", None)  # Many callers resend a long list each time.
    else:
        known, session.tools_step = given["available_tools"], turn.step.id
    return tuple(Offer(tool["name"], tool.get("description", "")) for tool in known)


def unavailable_tools(thought: Thought, available: Sequence[Offer]) -> list[dict[str, str]]:
    """The `invalid_recommendations` of a plan."""
    names = {tool.name for tool in available}
    plans = {"recommended_tools": thought.recommended_tools}
    if thought.current_step:
        plans["current_step.recommended_tools"] = thought.current_step.recommended_tools
    missing = [
        (field, name) for place, plan in plans.items() for field, name in _names(place, plan) if name not in names
    ]
    return [
        {"field": field, "message": f"{shorten(name, 200)} is not in available_tools.{did_you_mean(name, names)}"}
        for field, name in (missing[:_MOST_PROBLEMS] if names else ())
    ]


def _names(place: str, plan: Sequence[PlannedTool]) -> Iterator[tuple[str, str]]:
    for index, tool in enumerate(plan):
        yield f"{place}.{index}.tool_name", tool.tool_name
        for position, alternative in enumerate(tool.alternatives):
            yield f"{place}.{index}.alternatives.{position}", alternative


def written_step(turn: Turn, recommendations: Sequence[Recommendation]) -> dict[str, Any]:
    best = recommendations[0] if recommendations else None
    return {
        "step_description": turn.excerpt(sentences(turn.step.text)[-1], 120),
        "recommended_tools": [
            {
                "tool_name": one.name,
                "confidence": one.confidence,
                "rationale": one.rationale,
                "priority": priority,
                "alternatives": list(one.alternatives),
            }
            for priority, one in enumerate(recommendations, 1)
        ],
        "expected_outcome": best.outcome if best else "The reasoning moves on without a tool",
        "next_step_conditions": [f"Check what {best.name} returned before you build on it"] if best else [],
    }


def track_plan(turn: Turn, written: dict[str, Any] | None) -> None:
    """The step before becomes a previous one. Earlier ones than the last few stay with their thoughts."""
    session, given = turn.rows.session, turn.step.given
    if written:
        given["current_step"] = written
    current, before = given.get("current_step"), session.plan.get("current_step")
    previous = list(given.get("previous_steps") or session.plan.get("previous_steps", []))
    moves_on = before and (current or "recommended_tools" in given)
    if moves_on and not (before in previous and "previous_steps" in given):
        previous.append(before)
    remaining = turn.thought.remaining_steps
    plan = {
        "current_step": current if current or moves_on else before,
        "previous_steps": previous[-_PREVIOUS_KEPT:],
        "remaining_steps": session.plan.get("remaining_steps") if remaining is None else remaining,
    }
    session.plan = {key: value for key, value in plan.items() if value}
