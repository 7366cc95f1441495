"""Decides which session a call means. One process serves many chats, and models often leave the id out."""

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
    """A connection's last use of a session."""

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
            oldest = next(iter(self.touched))
            del self.touched[oldest]

    def current(self, sessions: Sessions) -> Session | None:
        """The chat's session where the chat is known, and else the one that this connection used last."""
        if self.chat:
            session = sessions.of_chat(self.chat)
            return session if session and not session.is_provisional else None
        session = sessions.by_id(next(reversed(self.touched), None))
        return session if session and self.has_used(session) else None

    def has_used(self, session: Session) -> bool:
        use = self.touched.get(session.id)
        return use is not None and use.created == session.created

    def seconds_since_use(self, session: Session, now: float) -> float:
        return now - self.touched[session.id].time

    def to_read(self, sessions: Sessions, name: str | None) -> Session | None:
        """With no name and no current session, it is the project's latest, unless others share this server."""
        session = self.to_change(sessions, name)
        if session or name or self.shares_server:
            return session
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
        session = _session_in_chat(sessions, caller.chat, thought, now)
        move_chat(sessions, caller.chat, session)
        return Route(session)
    if thought.session_id:
        return Route(sessions.named(thought.session_id) or sessions.create(thought.session_id, now))
    return _infer(sessions, caller, thought, now) or Route(sessions.create_unnamed(now))


def move_chat(sessions: Sessions, chat: str, session: Session) -> None:
    """From its latest request on, the chat's work goes to this session."""
    old_session = sessions.of_chat(chat)
    if old_session is None or old_session.id == session.id:
        sessions.chats.bind(chat, session)
        return
    requests = sessions.rows(old_session).activity.requests()
    if requests:
        sessions.rows(session).activity.append(requests[-1])
    if old_session.is_provisional:  # It has nothing worth keeping, so all the chat's work moves.
        sessions.chats.bind(chat, session, since=0)
        sessions.erase([old_session])
    else:
        sessions.chats.bind(chat, session, since=requests[-1].time if requests else None)


def _session_in_chat(sessions: Sessions, chat: str, thought: Thought, now: float) -> Session:
    named = sessions.named(thought.session_id) if thought.session_id else None
    if named:
        return named
    own = sessions.of_chat(chat)
    if own and not own.steps:  # Hooks made it, and this is its first thought.
        if thought.session_id:
            sessions.rows(own).update_session(name=thought.session_id)
        return own
    if thought.session_id:
        return sessions.create(thought.session_id, now)
    if own and not _starts_task(sessions, own, thought):
        return own
    return sessions.create_unnamed(now)


def _starts_task(sessions: Sessions, own: Session, thought: Thought) -> bool:
    """Whether a thought begins something new, in a chat that has a session with thoughts."""
    if _refers_into(sessions, own, thought):
        return False
    if thought.thought_number:
        return thought.thought_number == 1
    return own.status == "concluded" and not sessions.chats.of(own).is_hooked


def _infer(sessions: Sessions, caller: Caller, thought: Thought, now: float) -> Route | None:
    """The session of a thought that names none, from a chat that is not known. None means a new one."""
    current = caller.current(sessions)
    number = thought.thought_number
    if current and _refers_into(sessions, current, thought):
        return Route(current)
    if number == 1:
        return None
    if not number:
        return Route(current) if current and _is_under_way(caller, current, now) else None
    continued = _continuation(sessions, caller, current, number, now)
    if continued:
        return continued
    if current:
        return Route(current)
    if caller.shares_server:
        return None
    # The server may have been started again in the middle of a task.
    interrupted = sessions.latest(1, since=now - DAY, last_number=number - 1)
    return Route(interrupted[0]) if interrupted else None


def _is_under_way(caller: Caller, session: Session, now: float) -> bool:
    idle_seconds = min(now - session.updated, caller.seconds_since_use(session, now))
    return session.status != "concluded" and idle_seconds < _IDLE_SECONDS


def _refers_into(sessions: Sessions, session: Session, thought: Thought) -> bool:
    """Whether a thought revises a step of this session, branches from one, or goes on with one of its branches."""
    is_first = thought.thought_number == 1
    branch_origin = thought.branch_from_thought
    # Some models fill in every field, even for a first thought, where they can mean nothing.
    fills_every_field = thought.revises_thought != thought.revised_number
    if is_first and (fills_every_field or not thought.branch_id):
        branch_origin = None

    rows = sessions.rows(session)
    named_numbers = [number for number in (thought.revised_number, branch_origin) if number]
    if named_numbers:
        return any(rows.steps.numbered(number, {}) for number in named_numbers)
    if is_first or not thought.branch_id:
        return False
    return bool(rows.branches.called(thought.branch_id))


def _continuation(sessions: Sessions, caller: Caller, current: Session | None, number: int, now: float) -> Route | None:
    """The session, among those that the connection has used lately, whose last thought has the number before."""
    previous = number - 1
    recent_ids = [session_id for session_id, use in caller.touched.items() if now - use.time <= HOUR]
    # Asking the store about all of them is slow, and only needed when another process has moved one on.
    likely_ids = [session_id for session_id in recent_ids if caller.touched[session_id].last_number == previous]
    if current and current.last_number == previous and likely_ids == [current.id]:
        return Route(current)
    found = sessions.ending_at(previous, {*likely_ids, *recent_ids[-1:]}) or sessions.ending_at(previous, recent_ids)
    fitting = sorted(filter(caller.has_used, found), key=lambda session: recent_ids.index(session.id), reverse=True)
    if not fitting:
        return None

    latest = fitting[0]
    active = []
    for session in fitting:
        if session.status != "concluded" and caller.seconds_since_use(session, now) <= _RIVALRY_SECONDS:
            active.append(session)
    if len(active) < 2:
        return Route(latest)
    return Route(latest, tuple(session for session in active if session is not latest))
