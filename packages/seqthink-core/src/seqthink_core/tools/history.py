"""The tools that read, summarize and clear a history."""

import time
from functools import partial
from typing import Any

from pydantic import Field

from seqthink_common.errors import ToolError
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import DEFAULT_LENGTH, MAX_LENGTH, DataReply, take_within, without_empty
from seqthink_common.server.service import READS_LOCALLY, Call, Effects, Tool
from seqthink_core.context import Context
from seqthink_core.operations import history
from seqthink_core.storage.sessions import RESTORABLE_DAYS
from seqthink_core.thought import LARGEST_THOUGHT, BranchName, Count, SessionName
from seqthink_core.tools.call_queue import CallQueue, caller_of


class GetHistory(Arguments):
    session_id: SessionName = None
    branch_id: BranchName = None
    limit: int = Field(50, ge=1, le=500, description="Default 50")
    offset: Count = Field(0, description="Latest steps to skip")
    include_archived: bool = False
    max_length: int = Field(DEFAULT_LENGTH, ge=1, le=MAX_LENGTH)


class Summarize(Arguments):
    start_index: int = Field(ge=1)
    end_index: int = Field(ge=1)
    summary: str = Field(pattern=r"\S", max_length=LARGEST_THOUGHT)
    session_id: SessionName = None


class Clear(Arguments):
    session_id: SessionName = None
    all_sessions: bool = Field(False, description="Every session of this project")


def history_tools(queue: CallQueue, *, snake_case: bool) -> list[Tool[Any]]:
    return [
        Tool(
            "get_thinking_history",
            "Read back the last steps of a thinking session, by default the current one, oldest first.",
            GetHistory,
            queue.serve(partial(_get_history, queue.context)),
            READS_LOCALLY,
        ),
        Tool(
            "summarize_history",
            "Replace a run of a thinking session's live steps with your summary. The indexes are positions from 1, "
            "inclusive, not thought numbers. The originals are archived and can still be referred to.",
            Summarize,
            queue.serve(partial(_summarize, queue.context), writes=True),
            Effects(read_only=False, destructive=False, idempotent=False, open_world=False),
        ),
        # The servers that we replace have two names for this one.
        _clear_tool(queue, "clear_thought_history", listed=not snake_case),
        _clear_tool(queue, "clear_thinking_history", listed=snake_case),
    ]


def _clear_tool(queue: CallQueue, name: str, *, listed: bool) -> Tool[Clear]:
    return Tool(
        name,
        "Clear a thinking session, by default the current one. A new task needs no clearing. "
        f"The user can restore it for {RESTORABLE_DAYS} days.",
        Clear,
        queue.serve(partial(_clear, queue.context), writes=True),
        Effects(read_only=False, destructive=True, idempotent=True, open_world=False),
        refuses_unknown_arguments=True,  # A misspelt sessionId would clear the current session in its place.
        listed=listed,
    )


def _get_history(context: Context, arguments: GetHistory, call: Call) -> DataReply:
    with context.store.read() as sessions:
        session = caller_of(call).to_read(sessions, arguments.session_id)
        if session is None:
            name = arguments.session_id or "default"
            return DataReply({"session_id": name, "branches": [], "history_length": 0, "thoughts": []})
        return DataReply(
            history.read_history(
                sessions.rows(session),
                context,
                branch=arguments.branch_id,
                archived=arguments.include_archived,
                limit=arguments.limit,
                offset=arguments.offset,
                max_length=arguments.max_length,
            )
        )


def _summarize(context: Context, arguments: Summarize, call: Call) -> DataReply:
    screened, security_warnings = context.injection_filter.incoming({"summary": arguments.summary})
    caller = caller_of(call)
    now = time.time()
    with context.store.write() as sessions:
        session = caller.to_change(sessions, arguments.session_id)
        if session is None:
            raise ToolError(f"Nothing was summarized: {_why_no_session(arguments.session_id)}")
        rows = sessions.rows(session)
        count = history.summarize(rows, arguments.start_index, arguments.end_index, screened["summary"], now)
    caller.touch(session, now)
    reply = {"sessionId": session.name, "archivedThoughts": count, "thoughtHistoryLength": session.live}
    return DataReply(reply | without_empty(security_warnings=security_warnings))


def _clear(context: Context, arguments: Clear, call: Call) -> DataReply:
    with context.store.write() as sessions:
        meant = caller_of(call).to_change(sessions, arguments.session_id)
        cleared = []
        if arguments.all_sessions:
            cleared = sessions.latest()
        elif meant:
            cleared = [meant]
        sessions.clear(cleared)
    reply: dict[str, Any] = {
        "cleared_sessions": len(cleared),
        "cleared_thoughts": sum(session.live for session in cleared),
    }
    if not cleared:
        why = "this project has no sessions." if arguments.all_sessions else _why_no_session(arguments.session_id)
        reply["warnings"] = [{"kind": "nothing_cleared", "message": f"Nothing was cleared: {why}"}]
        return DataReply(reply)
    if len(cleared) == 1:
        reply["session_id"] = cleared[0].name
    if arguments.all_sessions:
        reply["sessions"] = take_within((session.name for session in cleared), DEFAULT_LENGTH // 2)
    reply["undo"] = f"seqthink-core restore, within {RESTORABLE_DAYS} days"
    return DataReply(reply)


def _why_no_session(name: str | None) -> str:
    if name:
        return f"this project has no session {name}."
    return "this connection has no current session. Pass sessionId; resume_thinking finds it."
