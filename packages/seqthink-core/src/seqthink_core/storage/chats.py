"""Which session each of a client's chats writes to."""

import sqlite3
import time
from typing import NamedTuple

from seqthink_core.records import Session
from seqthink_core.storage.notes import SUBAGENT_MARK


class SessionChats(NamedTuple):
    """The chats that write to one session."""

    since: dict[str, float]
    """For each chat, the time from which its work is this session's."""
    is_hooked: bool
    """Whether hooks report on any of them."""
    worktree: str | None
    """Where the work is going on, or None for the project itself."""

    @property
    def are_subagents(self) -> bool:
        return bool(self.since) and all(SUBAGENT_MARK in chat for chat in self.since)


class Chats:
    def __init__(self, sql: sqlite3.Connection, project: str) -> None:
        self._sql = sql
        self._project = project

    def session_id(self, chat: str) -> int | None:
        query = "SELECT session FROM chats WHERE chat = ? AND project = ?"
        row = self._sql.execute(query, (chat, self._project)).fetchone()
        return int(row[0]) if row else None

    def bind(self, chat: str, session: Session, *, since: float | None = None) -> None:
        """A chat's first session takes all its work. A later one takes what is done from `since`, or from now."""
        self._sql.execute(
            """INSERT INTO chats (chat, project, session, since, is_hooked) VALUES (?1, ?2, ?3, 0, 0)
               ON CONFLICT (chat, project) DO UPDATE SET session = ?3, since = ?4 WHERE session != ?3""",
            (chat, self._project, session.id, time.time() if since is None else since),
        )

    def note_hook(self, chat: str) -> None:
        """A hook has reported something of this chat, which is bound already."""
        query = "UPDATE chats SET is_hooked = 1, has_news = 1 WHERE chat = ? AND project = ?"
        self._sql.execute(query, (chat, self._project))

    def move_to(self, chat: str, worktree: str | None) -> None:
        query = "UPDATE chats SET worktree = ? WHERE chat = ? AND project = ?"
        self._sql.execute(query, (worktree, chat, self._project))

    def note_caught_up(self, session: Session) -> None:
        self._sql.execute("UPDATE chats SET has_news = 0 WHERE session = ? AND has_news", (session.id,))

    def of(self, session: Session) -> SessionChats:
        query = "SELECT chat, since, is_hooked, worktree FROM chats WHERE session = ? ORDER BY since"
        since_by_chat = {}
        any_is_hooked = False
        latest_worktree = None
        for chat, since, is_hooked, worktree in self._sql.execute(query, (session.id,)):
            since_by_chat[chat] = since
            if is_hooked:
                any_is_hooked = True
                latest_worktree = worktree
        return SessionChats(since_by_chat, any_is_hooked, latest_worktree)

    def projects_of(self, chat: str) -> list[str]:
        return [project for (project,) in self._sql.execute("SELECT project FROM chats WHERE chat = ?", (chat,))]
