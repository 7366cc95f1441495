"""The tools and resources as they are listed.

A client waits for this list, so nothing here imports what does the work.
"""

from typing import Any

from seqthink_common.server.service import READS_LOCALLY, Effects, Resource, ResourceFamily, Tool
from seqthink_common.state.settings import Settings
from seqthink_core.records import RESTORABLE_DAYS
from seqthink_core.settings import PROFILE, THOUGHT_DELAY_MS
from seqthink_core.thought import Thought
from seqthink_core.tools.arguments import Clear, GetHistory, Resume, Search, Summarize
from seqthink_core.tools.call_queue import CallQueue

_PLANNING_NAME = "sequentialthinking_tools"
_LISTED_NAMES = {"assumptions": "sequential_thinking", "tools": _PLANNING_NAME}
_NAMES = ("sequentialthinking", "sequential_thinking", _PLANNING_NAME)
_FIELDS = list(Thought.model_fields)
_MINIMAL_FIELDS = _FIELDS[: _FIELDS.index("session_id") + 1]
_DEFAULT_FIELDS = [name for name in _FIELDS if name not in ("recommended_tools", "current_step", "previous_steps")]
_LISTED_FIELDS = {"minimal": _MINIMAL_FIELDS, "tools": _FIELDS}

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


def _app_page() -> str:
    from seqthink_core.views.html import as_html

    return as_html(None)


APP = Resource(
    "ui://seqthink/session",
    "session view",
    "Draws a thinking session",
    "text/html;profile=mcp-app",
    _app_page,
)


def thinking_tools(settings: Settings, queue: CallQueue) -> list[Tool[Thought]]:
    """The tool under each of its names. All can be called, and the profile decides which one is listed."""
    profile = settings[PROFILE]
    delay = settings[THOUGHT_DELAY_MS] / 1000
    think = queue.serve(lambda handlers: handlers.think, writes=True, delay=delay)
    think_and_plan = queue.serve(lambda handlers: handlers.think_and_plan, writes=True, delay=delay)
    tools = []
    for name in _NAMES:
        tool = Tool(
            name,
            _description(profile),
            Thought,
            think_and_plan if name == _PLANNING_NAME else think,
            Effects(read_only=False, destructive=False, idempotent=False, open_world=False),
            listed=name == _LISTED_NAMES.get(profile, _NAMES[0]),
            listed_fields=_LISTED_FIELDS.get(profile, _DEFAULT_FIELDS),
            snake_case=profile == "tools",
            always_loaded=True,
        )
        tools.append(tool)
    return tools


def history_tools(queue: CallQueue, *, snake_case: bool) -> list[Tool[Any]]:
    return [
        Tool(
            "get_thinking_history",
            "Read back the last steps of a thinking session, by default the current one, oldest first.",
            GetHistory,
            queue.serve(lambda handlers: handlers.get_history),
            READS_LOCALLY,
        ),
        Tool(
            "summarize_history",
            "Replace a run of a thinking session's live steps with your summary. The indexes are positions from 1, "
            "inclusive, not thought numbers. The originals are archived and can still be referred to.",
            Summarize,
            queue.serve(lambda handlers: handlers.summarize, writes=True),
            Effects(read_only=False, destructive=False, idempotent=False, open_world=False),
        ),
        # The servers that we replace have two names for this one.
        _clear_tool(queue, "clear_thought_history", listed=not snake_case),
        _clear_tool(queue, "clear_thinking_history", listed=snake_case),
    ]


def recall_tools(queue: CallQueue) -> list[Tool[Any]]:
    return [
        Tool(
            "resume_thinking",
            "Pick up earlier reasoning after a restart or lost context. Returns a brief of the goal, decisions, dead "
            "ends, stale steps, outdated evidence and what remains, and makes that session current.",
            Resume,
            queue.serve(lambda handlers: handlers.resume),
            READS_LOCALLY,
            app_uri=APP.uri,
        ),
        Tool(
            "search_thoughts",
            "Search the thoughts of this project's earlier sessions. Each hit says whether it still stands.",
            Search,
            queue.serve(lambda handlers: handlers.search),
            READS_LOCALLY,
        ),
    ]


def session_resources(queue: CallQueue) -> ResourceFamily:
    """The project's sessions, each as a resource that reads like its Markdown export."""
    return ResourceFamily(
        "seqthink://sessions/",
        "session",
        "A thinking session as a decision record",
        "text/markdown",
        recent=lambda: queue.handlers.recent_sessions(),
        read=lambda key: queue.handlers.read_session(key),
    )


def _description(profile: str) -> str:
    if profile == "tools":
        return _BASICS.format(session_id="session_id", next_thought_needed="next_thought_needed") + _CHECKS + _PLANS
    basics = _BASICS.format(session_id="sessionId", next_thought_needed="nextThoughtNeeded")
    if profile == "minimal":
        return basics
    return basics + _CHECKS


def _clear_tool(queue: CallQueue, name: str, *, listed: bool) -> Tool[Clear]:
    return Tool(
        name,
        "Clear a thinking session, by default the current one. A new task needs no clearing. "
        f"The user can restore it for {RESTORABLE_DAYS} days.",
        Clear,
        queue.serve(lambda handlers: handlers.clear, writes=True),
        Effects(read_only=False, destructive=True, idempotent=True, open_world=False),
        refuses_unknown_arguments=True,  # A misspelt sessionId would clear the current session in its place.
        listed=listed,
    )
