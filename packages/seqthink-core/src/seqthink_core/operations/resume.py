"""Picks a session up again."""

import contextlib
import math
import time
from dataclasses import dataclass

from seqthink_common.errors import StoreError, ToolError
from seqthink_common.text import did_you_mean, shorten
from seqthink_core.activity.nearby import nearby_sessions
from seqthink_core.activity.summary import Summary
from seqthink_core.context import Context
from seqthink_core.evidence.upkeep import refresh
from seqthink_core.operations.routing import DAY, Caller, move_chat
from seqthink_core.reasoning.staleness import Staleness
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
    now = time.time()
    context.tracker.catch_up_with_hooks()
    with context.store.read() as sessions:
        own = sessions.of_chat(caller.chat) if caller.chat else None
    if own:
        with contextlib.suppress(StoreError):
            context.tracker.update(own)  # It may have changed files since its last turn, and so have a session.
    with context.store.write() if query and not name else context.store.read() as sessions:
        session = _named(sessions, name) if name else _best_match(sessions, query) if query else None
        lead = f"No thought matches {shorten(query, 60)!r}. " if query and not session else ""
        if session is None and caller.chat and not query:
            session = caller.current(sessions)
        if session is None:
            active = sessions.latest(_MOST_LISTED, since=now - DAY)
            if not (latest := active or sessions.latest(_MOST_LISTED)):
                return Resumed("This project has no thinking sessions yet.")
            if len(active) > 1 or caller.shares_server:
                goals = [(one, context.injection_filter.outgoing(sessions.rows(one).goal())) for one in latest]
                return Resumed(session_list(lead, goals, max_length, now))
            session, lead = latest[0], lead and lead + "This is the latest session."
    resumed = brief_of(context, session, lead, max_length, deadline)
    if session.project != context.store.project:  # It was started elsewhere in the repository, and is only read.
        return resumed
    caller.touch(session, now)
    if caller.chat:
        with contextlib.suppress(StoreError), context.store.write() as sessions:
            move_chat(sessions, caller.chat, session)
    return resumed


def brief_of(context: Context, session: Session, lead: str, max_length: int, deadline: float) -> Resumed:
    digest = digest_of(context, session, _LATEST_STEPS, deadline).screened(context.injection_filter)
    return Resumed(brief(digest, lead, max_length, time.time()), digest)


def digest_of(context: Context, session: Session, latest: int | None = None, deadline: float = math.inf) -> Digest:
    """The session with its evidence checked again: whole, or its `latest` steps and its landmarks."""
    with contextlib.suppress(StoreError):  # A full disk must not keep the record from being read.
        context.tracker.update(session)
    citations = {citation.id: citation for citation in refresh(context.store, context.checker, session, deadline)}
    with context.store.read() as sessions:
        if (fresh := sessions.by_id(session.id)) is None:
            raise ToolError(f"Session {session.name} has just been cleared.")
        rows = sessions.rows(fresh)
        record = rows.record() if latest is None else rows.landmarks(latest)
        record.citations = [citations.get(citation.id, citation) for citation in record.citations]
        activity = Summary(record.activity, sees_disk=not rows.has_too_many_files())
        return Digest(record, Staleness.of(rows), activity)  # Not the cache: resources are read on other threads.


def _named(sessions: Sessions, name: str) -> Session:
    if session := sessions.named(name):
        return session
    for nearby in nearby_sessions(sessions):
        if nearby.name == name:
            return nearby
    hint = did_you_mean(name, [one.name for one in sessions.latest(200)])
    raise ToolError(f"This project has no session {name}.{hint} Leave sessionId out, or give a query.")


def _best_match(sessions: Sessions, query: str) -> Session | None:
    if session := sessions.named(query.strip()):
        return session
    hits = sessions.search(query, limit=1) or sessions.search_activity(query, limit=1)
    return sessions.by_id(hits[0][0]) if hits else None
