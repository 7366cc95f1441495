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

_NO_CURRENT_SESSION = "this connection has no current session. Pass sessionId; resume_thinking finds it."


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
        *(
            Tool(
                name,
                "Clear a thinking session, by default the current one. A new task needs no clearing. "
                f"The user can restore it for {RESTORABLE_DAYS} days.",
                Clear,
                queue.serve(partial(_clear, queue.context), writes=True),
                Effects(read_only=False, destructive=True, idempotent=True, open_world=False),
                # A misspelt sessionId would clear the current session in its place.
                refuses_unknown_arguments=True,
                listed=is_listed,
            )
            for name, is_listed in (("clear_thought_history", not snake_case), ("clear_thinking_history", snake_case))
        ),
    ]


def _get_history(context: Context, arguments: GetHistory, call: Call) -> DataReply:
    with context.store.read() as sessions:
        if (session := caller_of(call).to_read(sessions, arguments.session_id)) is None:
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
    caller, name, now = caller_of(call), arguments.session_id, time.time()
    with context.store.write() as sessions:
        if (session := caller.to_change(sessions, name)) is None:
            raise ToolError(f"Nothing was summarized: {_why_no_session(name)}")
        rows = sessions.rows(session)
        count = history.summarize(rows, arguments.start_index, arguments.end_index, screened["summary"], now)
    caller.touch(session, now)
    reply = {"sessionId": session.name, "archivedThoughts": count, "thoughtHistoryLength": session.live}
    return DataReply(reply | without_empty(security_warnings=security_warnings))


def _clear(context: Context, arguments: Clear, call: Call) -> DataReply:
    with context.store.write() as sessions:
        one = caller_of(call).to_change(sessions, arguments.session_id)
        cleared = sessions.latest() if arguments.all_sessions else [one] if one else []
        sessions.clear(cleared)
    reply: dict[str, Any] = {"cleared_sessions": len(cleared), "cleared_thoughts": sum(one.live for one in cleared)}
    if not cleared:
        why = "this project has no sessions." if arguments.all_sessions else _why_no_session(arguments.session_id)
        return DataReply(reply | {"warnings": [{"kind": "nothing_cleared", "message": f"Nothing was cleared: {why}"}]})
    if len(cleared) == 1:
        reply["session_id"] = cleared[0].name
    if arguments.all_sessions:
        reply["sessions"] = take_within((one.name for one in cleared), DEFAULT_LENGTH // 2)
    return DataReply(reply | {"undo": f"seqthink-core restore, within {RESTORABLE_DAYS} days"})


def _why_no_session(name: str | None) -> str:
    return f"this project has no session {name}." if name else _NO_CURRENT_SESSION
