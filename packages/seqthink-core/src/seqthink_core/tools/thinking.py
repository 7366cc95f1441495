"""The thinking tool, under its three names and in their two reply shapes."""

from functools import partial
from typing import Any

from seqthink_common.cli.settings import Settings
from seqthink_common.server.logs import raw_log
from seqthink_common.server.replies import DataReply, take_within, without_empty
from seqthink_common.server.service import Call, Effects, Tool
from seqthink_core.operations.think import Outcome, Thinker
from seqthink_core.recommend.recommender import Recommender
from seqthink_core.settings import CATALOGS, DISABLE_THOUGHT_LOGGING, PROFILE, THOUGHT_DELAY_MS, catalog_folder
from seqthink_core.thought import Thought
from seqthink_core.tools.call_queue import CallQueue, caller_of
from seqthink_core.tools.reply_limit import fitted
from seqthink_core.views.terminal import Paint, log_record

_PLANNING_NAME = "sequentialthinking_tools"
_LISTED_NAMES = {"assumptions": "sequential_thinking", "tools": _PLANNING_NAME}
_NAMES = ("sequentialthinking", "sequential_thinking", _PLANNING_NAME)
_FIELDS = list(Thought.model_fields)
_MINIMAL_FIELDS = _FIELDS[: _FIELDS.index("session_id") + 1]
_DEFAULT_FIELDS = [name for name in _FIELDS if name not in ("recommended_tools", "current_step", "previous_steps")]
_LISTED_FIELDS = {"minimal": _MINIMAL_FIELDS, "tools": _FIELDS}
_PLAN_FIELDS = {"current_step", "recommended_tools", "previous_steps", "remaining_steps"}
_BRANCH_CHARACTERS = 4_000

_BASICS = (
    "Record one step of reasoning on a hard problem; steps survive a restart. Only thought is required. "
    "Pass the reply's {session_id} back on every later step. Revise a step that proves wrong, branch to try an "
    "alternative, and set {next_thought_needed} to false to stop."
)
_CHECKS = (
    " List unchecked premises in assumptions, look into them with other tools, then pass their ids in confirms or "
    "refutes: what rests on a refuted one is reported stale, and a stop is only a pause while any is open. "
    "Cite a tool result's ev_ receipt, or path:line, with a double-quoted passage in evidence: the reply says "
    "whether it was really seen and still holds."
)
_PLANS = " Give your own tool plan to have it checked against available_tools, or omit it to get recommendations."


def thinking_tools(settings: Settings, queue: CallQueue) -> list[Tool[Thought]]:
    """The tool under each of its names. All can be called, and the profile decides which one is listed."""
    profile = settings[PROFILE]
    thinker = Thinker(queue.context, Recommender(settings[CATALOGS], catalog_folder(settings)))
    paint = None if settings[DISABLE_THOUGHT_LOGGING] else Paint.for_stream()
    tools = []
    for name in _NAMES:
        think = partial(_think, queue, thinker, paint, as_planner=name == _PLANNING_NAME)
        tool = Tool(
            name,
            _description(profile),
            Thought,
            queue.serve(think, writes=True, delay=settings[THOUGHT_DELAY_MS] / 1000),
            Effects(read_only=False, destructive=False, idempotent=False, open_world=False),
            listed=name == _LISTED_NAMES.get(profile, _NAMES[0]),
            listed_fields=_LISTED_FIELDS.get(profile, _DEFAULT_FIELDS),
            snake_case=profile == "tools",
            always_loaded=True,
        )
        tools.append(tool)
    return tools


def _description(profile: str) -> str:
    if profile == "tools":
        return _BASICS.format(session_id="session_id", next_thought_needed="next_thought_needed") + _CHECKS + _PLANS
    basics = _BASICS.format(session_id="sessionId", next_thought_needed="nextThoughtNeeded")
    if profile == "minimal":
        return basics
    return basics + _CHECKS


def _think(
    queue: CallQueue, thinker: Thinker, paint: Paint | None, thought: Thought, call: Call, *, as_planner: bool
) -> DataReply:
    outcome = thinker.think(thought, caller_of(call), call.deadline, as_planner=as_planner)
    call.cache_hit = outcome.from_cache
    if paint and not outcome.invalid_recommendations:
        raw_log.info("%s", log_record(outcome.session, outcome.step, paint))
    problem = queue.mirror.take_problem() if queue.mirror else None
    if problem:
        outcome.warnings.append({"kind": "history_file", "message": problem})

    shape = _planning_shape if as_planner else _reference_shape
    screened = queue.context.injection_filter.outgoing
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
