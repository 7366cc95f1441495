"""Decides which session a call means. One process serves many chats, and models often leave the id out."""

import secrets
from dataclasses import dataclass, field
from typing import NamedTuple

from seqthink_core.records import Session
from seqthink_core.storage.sessions import Sessions
from seqthink_core.thought import Thought

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_RIVALRY_SECONDS = 5 * MINUTE
_IDLE_SECONDS = 30 * MINUTE
_MOST_REMEMBERED = 128


class Use(NamedTuple):
    time: float
    last_number: int
    created: float
    """Tells the session from one that got the same id in a store that has replaced its own."""


@dataclass
class Caller:
    """What one connection has written or resumed."""

    shares_server: bool = False
    chat: str | None = None
    """The chat that the present call comes from, where the client tells us."""
    touched: dict[int, Use] = field(default_factory=dict)
    """Session ids with their last use, the latest last."""

    def touch(self, session: Session, now: float) -> None:
        self.touched.pop(session.id, None)
        self.touched[session.id] = Use(now, session.last_number, session.created)
        if len(self.touched) > _MOST_REMEMBERED:
            del self.touched[next(iter(self.touched))]

    def current(self, sessions: Sessions) -> Session | None:
        if self.chat:
            session = sessions.of_chat(self.chat)
            return None if session is None or session.is_provisional else session
        session = sessions.by_id(next(reversed(self.touched), None))
        return session if session and self.has_used(session) else None

    def has_used(self, session: Session) -> bool:
        use = self.touched.get(session.id)
        return use is not None and use.created == session.created

    def to_read(self, sessions: Sessions, name: str | None) -> Session | None:
        if name:
            return sessions.named(name)
        if (current := self.current(sessions)) or self.shares_server:
            return current
        return next(iter(sessions.latest(1)), None)

    def to_change(self, sessions: Sessions, name: str | None) -> Session | None:
        return sessions.named(name) if name else self.current(sessions)


@dataclass(frozen=True)
class Route:
    session: Session
    rivals: tuple[Session, ...] = ()
    """Other sessions that the thought could just as well belong to."""


def route(sessions: Sessions, caller: Caller, thought: Thought, now: float) -> Route:
    """The session for a thought, which is created if need be."""
    if caller.chat:
        return Route(_in_chat(sessions, caller.chat, thought, now))
    if thought.session_id:
        return Route(sessions.named(thought.session_id) or sessions.create(thought.session_id, now))
    return _infer(sessions, caller, thought, now) or Route(new_session(sessions, now))


def new_session(sessions: Sessions, now: float, *, is_provisional: bool = False) -> Session:
    return sessions.create(f"s_{secrets.token_hex(5)}", now, is_provisional=is_provisional)


def move_chat(sessions: Sessions, chat: str, session: Session) -> None:
    """From its latest request on, the chat's work goes to this session."""
    own = sessions.of_chat(chat)
    since = None
    if own and own.id != session.id:
        for request in sessions.rows(own).activity.requests()[-1:]:
            sessions.rows(session).activity.append(request)
            since = request.time
        if own.is_provisional:
            sessions.chats.bind(chat, session, since=0)
            sessions.erase([own])
    sessions.chats.bind(chat, session, since=since)


def _in_chat(sessions: Sessions, chat: str, thought: Thought, now: float) -> Session:
    own = sessions.of_chat(chat)
    session = sessions.named(thought.session_id) if thought.session_id else None
    if session is None and own and not own.steps:
        session = own
        if thought.session_id:
            sessions.rows(own).update_session(name=thought.session_id)
    elif session is None and thought.session_id:
        session = sessions.create(thought.session_id, now)
    elif session is None and own and not _starts_task(sessions, own, thought):
        session = own
    session = session or new_session(sessions, now)
    move_chat(sessions, chat, session)
    return session


def _starts_task(sessions: Sessions, own: Session, thought: Thought) -> bool:
    if _refers_into(sessions, own, thought):
        return False
    if thought.thought_number:
        return thought.thought_number == 1
    return own.status == "concluded" and not sessions.chats.of(own)[1]


def _infer(sessions: Sessions, caller: Caller, thought: Thought, now: float) -> Route | None:
    current, number = caller.current(sessions), thought.thought_number
    if current and _refers_into(sessions, current, thought):
        return Route(current)
    if number == 1:
        return None
    if number and (continued := _continuation(sessions, caller, current, number, now)):
        return continued
    if current is None:
        if not number or caller.shares_server:
            return None
        return next(map(Route, sessions.latest(1, since=now - DAY, last_number=number - 1)), None)
    idle = now - max(current.updated, caller.touched[current.id].time)
    return Route(current) if number or (current.status != "concluded" and idle < _IDLE_SECONDS) else None


def _refers_into(sessions: Sessions, session: Session, thought: Thought) -> bool:
    starts_task = thought.thought_number == 1
    fills_every_field = thought.revises_thought != thought.revised_number
    origin = None if starts_task and (fills_every_field or not thought.branch_id) else thought.branch_from_thought
    rows = sessions.rows(session)
    if named := [number for number in (thought.revised_number, origin) if number]:
        return any(rows.steps.numbered(number, {}) for number in named)
    return bool(thought.branch_id and not starts_task and rows.branches.called(thought.branch_id))


def _continuation(sessions: Sessions, caller: Caller, current: Session | None, number: int, now: float) -> Route | None:
    recent = [session_id for session_id, use in caller.touched.items() if now - use.time <= HOUR]
    # Asking the store about all of them is slow, and only needed when another process has moved one on.
    likely = [session_id for session_id in recent if caller.touched[session_id].last_number == number - 1]
    if current and current.last_number == number - 1 and likely == [current.id]:
        return Route(current)
    fitting = sessions.ending_at(number - 1, {*likely, *recent[-1:]}) or sessions.ending_at(number - 1, recent)
    fitting = sorted(filter(caller.has_used, fitting), key=lambda session: -recent.index(session.id))
    if not fitting:
        return None
    active = [
        session
        for session in fitting
        if session.status != "concluded" and now - caller.touched[session.id].time <= _RIVALRY_SECONDS
    ]
    return Route(fitting[0], tuple(one for one in active if one is not fitting[0]) if len(active) > 1 else ())
