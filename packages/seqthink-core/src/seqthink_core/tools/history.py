"""Answers the tools that read, summarize and clear a history."""

import time
from typing import Any

from seqthink_common.errors import ToolError
from seqthink_common.server.replies import DEFAULT_LENGTH, DataReply, take_within, without_empty
from seqthink_common.server.service import Call
from seqthink_core.context import Context
from seqthink_core.operations import history
from seqthink_core.records import RESTORABLE_DAYS
from seqthink_core.tools.arguments import Clear, GetHistory, Summarize
from seqthink_core.tools.callers import caller_of


def get_history(context: Context, arguments: GetHistory, call: Call) -> DataReply:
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


def summarize(context: Context, arguments: Summarize, call: Call) -> DataReply:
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


def clear(context: Context, arguments: Clear, call: Call) -> DataReply:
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
