"""Answers the thinking tool, in the reply shape that goes with the name by which it was called."""

from typing import Any

from seqthink_common.server.logs import raw_log
from seqthink_common.server.replies import DataReply, take_within, without_empty
from seqthink_common.server.service import Call
from seqthink_common.state.settings import Settings
from seqthink_core.context import Context
from seqthink_core.operations.think import Outcome, Thinker
from seqthink_core.recommend.recommender import Recommender
from seqthink_core.settings import CATALOGS, DISABLE_THOUGHT_LOGGING, catalog_folder
from seqthink_core.thought import Thought
from seqthink_core.tools.callers import caller_of
from seqthink_core.tools.reply_limit import fitted
from seqthink_core.transfer.mirror import Mirror
from seqthink_core.views.terminal import Paint, log_record

_PLAN_FIELDS = {"current_step", "recommended_tools", "previous_steps", "remaining_steps"}
_BRANCH_CHARACTERS = 4_000


class ThinkingTool:
    """Stores each thought, draws it in the log, and writes its reply. Not thread-safe."""

    def __init__(self, settings: Settings, context: Context, mirror: Mirror | None) -> None:
        self._thinker = Thinker(context, Recommender(settings[CATALOGS], catalog_folder(settings)))
        self._paint = None if settings[DISABLE_THOUGHT_LOGGING] else Paint.for_stream()
        self._injection_filter = context.injection_filter
        self._mirror = mirror

    def answer(self, thought: Thought, call: Call, *, as_planner: bool) -> DataReply:
        outcome = self._thinker.think(thought, caller_of(call), call.deadline, as_planner=as_planner)
        call.cache_hit = outcome.from_cache
        if self._paint and not outcome.invalid_recommendations:
            raw_log.info("%s", log_record(outcome.session, outcome.step, self._paint))
        problem = self._mirror.take_problem() if self._mirror else None
        if problem:
            outcome.warnings.append({"kind": "history_file", "message": problem})

        shape = _planning_shape if as_planner else _reference_shape
        screened = self._injection_filter.outgoing
        reply = screened(shape(thought, outcome) | outcome.findings)
        if outcome.branch_count > len(reply["branches"]):
            reply["moreBranches"] = outcome.branch_count - len(reply["branches"])
        reply |= without_empty(
            invalid_recommendations=screened(outcome.invalid_recommendations),
            security_warnings=outcome.security_warnings,
            warnings=screened(outcome.warnings),
        )
        return DataReply(fitted(reply), structured=True, is_error=bool(outcome.invalid_recommendations))


def _branches(outcome: Outcome) -> list[str]:
    """The labels of the latest branches, as many as fit, oldest first."""
    return take_within(reversed(outcome.branches), _BRANCH_CHARACTERS)[::-1]


def _reference_shape(thought: Thought, outcome: Outcome) -> dict[str, Any]:
    """The reply of the reference server, with the plan when the step has one."""
    reply = {
        "thoughtNumber": outcome.step.number,
        "totalThoughts": outcome.step.total,
        "nextThoughtNeeded": thought.next_thought_needed,
        "branches": _branches(outcome),
        "thoughtHistoryLength": outcome.session.live,
        "sessionId": outcome.session.name,
    }
    given = outcome.step.given
    if not given.keys() & _PLAN_FIELDS:
        return reply
    plan = outcome.session.plan
    # A recommendation of ours needs no history beside it.
    has_own_plan = thought.current_step or thought.previous_steps
    return reply | without_empty(
        recommended_tools=given.get("recommended_tools"),
        current_step=given.get("current_step"),
        previous_steps=plan.get("previous_steps") if has_own_plan else None,
        remaining_steps=plan.get("remaining_steps"),
    )


def _planning_shape(thought: Thought, outcome: Outcome) -> dict[str, Any]:
    """The reply of the server whose tool is `sequentialthinking_tools`."""
    given, plan = outcome.step.given, outcome.session.plan
    return {
        "session_id": outcome.session.name,
        "thought_number": outcome.step.number,
        "total_thoughts": outcome.step.total,
        "next_thought_needed": thought.next_thought_needed,
        "branches": _branches(outcome),
        "history_length": outcome.session.live,
        "thought_history_length": outcome.session.live,
        **without_empty(
            needs_more_thoughts=thought.needs_more_thoughts,
            recommended_tools=given.get("recommended_tools"),
            current_step=given.get("current_step"),
        ),
        "previous_steps": plan.get("previous_steps", []),
        "remaining_steps": plan.get("remaining_steps", []),
    }
