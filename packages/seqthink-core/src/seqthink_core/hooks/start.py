"""What the model is told when a chat begins or goes on."""

import time

from seqthink_common.hooks.events import Event, Reply
from seqthink_common.text import inert, one_line
from seqthink_core.activity.nearby import nearby_sessions
from seqthink_core.context import Context
from seqthink_core.dates import time_ago
from seqthink_core.hooks.opening import hooked_session
from seqthink_core.operations.resume import brief_of
from seqthink_core.operations.routing import DAY
from seqthink_core.records import Session

_BRIEF_LENGTH = 2_900
_CHECK_SECONDS = 10
_UNFINISHED_SECONDS = 7 * DAY


def answer(context: Context, event: Event) -> Reply:
    assert event.start
    if event.start.cause == "new":
        return Reply(context=_unfinished_work(context))
    return Reply(context=_brief(context, hooked_session(context, event.chat)))


def _brief(context: Context, session: Session) -> str:
    resumed = brief_of(context, session, "", _BRIEF_LENGTH, time.monotonic() + _CHECK_SECONDS)
    if resumed.digest and (resumed.digest.steps or resumed.digest.record.activity):
        return resumed.text
    return ""


def _unfinished_work(context: Context) -> str:
    """One line about the latest session on these files, if that is recent and was not concluded."""
    context.tracker.catch_up_with_hooks()
    now = time.time()
    with context.store.read() as sessions:
        recent = nearby_sessions(sessions, since=now - _UNFINISHED_SECONDS)
        session = next((session for session in recent if not sessions.chats.of(session).are_subagents), None)
        if session is None or session.status == "concluded":
            return ""
        goal = one_line(context.injection_filter.outgoing(sessions.rows(session).goal()), 100)
    ago = time_ago(now - session.updated)
    return inert(
        f'seqthink: session {one_line(session.name, 60)} was left unfinished {ago}: "{goal}". '
        "If you are asked to go on with it, call resume_thinking with that sessionId."
    )
