"""Picks a session up again."""

import contextlib
import time
from dataclasses import dataclass

from seqthink_common.errors import StoreError, ToolError
from seqthink_common.text import did_you_mean, shorten
from seqthink_core.activity.nearby import nearby_sessions
from seqthink_core.context import Context
from seqthink_core.operations.digests import digest_of
from seqthink_core.operations.routing import DAY, Caller, move_chat
from seqthink_core.records import Session
from seqthink_core.storage.sessions import Sessions
from seqthink_core.views.brief import brief, session_list
from seqthink_core.views.digest import Digest

_LATEST_STEPS = 1_000
_MOST_LISTED = 20


@dataclass(frozen=True)
class Resumed:
    text: str
    digest: Digest | None = None
    """None when no session was taken."""


def resume(
    context: Context, caller: Caller, name: str | None, query: str | None, max_length: int, deadline: float
) -> Resumed:
    """The brief of the session that the caller means, which becomes its current one; or a list to choose from."""
    now = time.time()
    _catch_up(context, caller)
    searches = bool(query) and not name
    transaction = context.store.write() if searches else context.store.read()  # A search updates the index.
    with transaction as sessions:
        session = _asked_for(sessions, caller, name, query)
        lead = ""
        if session is None:
            if query:
                lead = f"No thought matches {shorten(query, 60)!r}. "
            active = sessions.latest(_MOST_LISTED, since=now - DAY)
            latest = active or sessions.latest(_MOST_LISTED)
            if not latest:
                return Resumed("This project has no thinking sessions yet.")
            if len(active) > 1 or caller.shares_server:
                return Resumed(session_list(lead, _with_goals(context, sessions, latest), max_length, now))
            session = latest[0]
            if query:
                lead += "This is the latest session."
    resumed = brief_of(context, session, lead, max_length, deadline)
    if session.project == context.store.project:  # One from elsewhere in the repository is only read.
        _make_current(context, caller, session, now)
    return resumed


def brief_of(context: Context, session: Session, lead: str, max_length: int, deadline: float) -> Resumed:
    """A session's brief for a model, opening with the words `lead`."""
    digest = digest_of(context, session, _LATEST_STEPS, deadline).cleaned(context.injection_filter.outgoing)
    return Resumed(brief(digest, lead, max_length, time.time()), digest)


def _catch_up(context: Context, caller: Caller) -> None:
    """The caller's chat may have changed files since its last turn, and so have earned a session."""
    context.tracker.catch_up_with_hooks()
    if not caller.chat:
        return
    with context.store.read() as sessions:
        own = sessions.of_chat(caller.chat)
    if own:
        with contextlib.suppress(StoreError):
            context.tracker.update(own)


def _asked_for(sessions: Sessions, caller: Caller, name: str | None, query: str | None) -> Session | None:
    if name:
        return _named(sessions, name)
    if query:
        return _best_match(sessions, query)
    if caller.chat:
        return caller.current(sessions)
    return None


def _with_goals(context: Context, sessions: Sessions, listed: list[Session]) -> list[tuple[Session, str]]:
    return [(session, context.injection_filter.outgoing(sessions.rows(session).goal())) for session in listed]


def _make_current(context: Context, caller: Caller, session: Session, now: float) -> None:
    caller.touch(session, now)
    if caller.chat:
        with contextlib.suppress(StoreError), context.store.write() as sessions:
            move_chat(sessions, caller.chat, session)


def _named(sessions: Sessions, name: str) -> Session:
    """The session of that name, in this project or elsewhere in its repository. Raises ToolError."""
    session = sessions.named(name)
    if session:
        return session
    for nearby in nearby_sessions(sessions):
        if nearby.name == name:
            return nearby
    hint = did_you_mean(name, [recent.name for recent in sessions.latest(200)])
    raise ToolError(f"This project has no session {name}.{hint} Leave sessionId out, or give a query.")


def _best_match(sessions: Sessions, query: str) -> Session | None:
    """The session that has the query as its name, or else the one whose thoughts or activity match it best."""
    session = sessions.named(query.strip())
    if session:
        return session
    hits = sessions.search(query, limit=1) or sessions.search_activity(query, limit=1)
    if not hits:
        return None
    session_id, _ = hits[0]
    return sessions.by_id(session_id)
