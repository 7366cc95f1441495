"""Which session each of a client's chats writes to."""

import sqlite3
import time

from seqthink_core.records import Session


class Chats:
    def __init__(self, sql: sqlite3.Connection, project: str) -> None:
        self._sql = sql
        self._project = project

    def session_id(self, chat: str) -> int | None:
        row = self._sql.execute("SELECT session FROM chats WHERE chat = ? AND project = ?", (chat, self._project))
        return next((session for (session,) in row), None)

    def bind(self, chat: str, session: Session, *, is_hooked: bool = False, since: float | None = None) -> None:
        """A chat's first session takes all its work. A later one takes what is done from `since`, or from now."""
        self._sql.execute(
            """INSERT INTO chats VALUES (?1, ?2, ?3, 0, ?4) ON CONFLICT (chat, project) DO UPDATE
               SET since = iif(session = ?3, since, ?5), session = ?3, is_hooked = max(is_hooked, ?4)
               WHERE session != ?3 OR is_hooked < ?4""",
            (chat, self._project, session.id, is_hooked, time.time() if since is None else since),
        )

    def of(self, session: Session) -> tuple[dict[str, float], bool]:
        """Each chat with the time from which its work is this session's, and whether hooks report on any."""
        rows = self._sql.execute("SELECT chat, since, is_hooked FROM chats WHERE session = ?", (session.id,)).fetchall()
        return {chat: since for chat, since, _ in rows}, any(is_hooked for _, _, is_hooked in rows)

    def projects_of(self, chat: str) -> list[str]:
        return [project for (project,) in self._sql.execute("SELECT project FROM chats WHERE chat = ?", (chat,))]
