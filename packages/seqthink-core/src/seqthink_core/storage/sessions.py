"""Finds, creates, clears and erases sessions, inside a transaction."""

import itertools
import sqlite3
import time
from collections.abc import Collection

from seqthink_common.text import compact_json
from seqthink_core.records import Record, Session
from seqthink_core.storage import search_index
from seqthink_core.storage.chats import Chats
from seqthink_core.storage.history_files import HistoryFiles
from seqthink_core.storage.rows import SessionRows
from seqthink_core.storage.tables import IN_LIST, SESSIONS

RESTORABLE_DAYS = 30
_PROVISIONAL_DAYS = 7


class Sessions:
    def __init__(self, sql: sqlite3.Connection, project: str) -> None:
        self._sql = sql
        self.project = project
        self.history_files = HistoryFiles(sql)
        self.chats = Chats(sql, project)

    def rows(self, session: Session) -> SessionRows:
        return SessionRows(self._sql, session)

    def by_id(self, session_id: int | None) -> Session | None:
        return next(SESSIONS.select(self._sql, "id = ? AND cleared IS NULL", (session_id,)), None)

    def named(self, name: str) -> Session | None:
        return next(
            SESSIONS.select(self._sql, "project = ? AND name = ? AND cleared IS NULL", (self.project, name)), None
        )

    def of_chat(self, chat: str) -> Session | None:
        return self.by_id(self.chats.session_id(chat))

    def neighbours(self, session: Session) -> tuple[float | None, float | None]:
        """When the project's work before this session ended, and when that after it began."""
        earlier, later = self._sql.execute(
            """SELECT max(updated) FILTER (WHERE updated < ?3), min(created) FILTER (WHERE created > ?4)
               FROM sessions WHERE project = ?1 AND id != ?2 AND NOT is_provisional""",
            (session.project, session.id, session.created, session.updated),
        ).fetchone()
        return earlier, later

    def recorded_receipts(self, among: list[str]) -> set[str]:
        rows = self._sql.execute(f"SELECT receipt FROM activity WHERE receipt {IN_LIST}", (compact_json(among),))
        return {receipt for (receipt,) in rows}

    def ending_at(self, number: int, among: Collection[int]) -> list[Session]:
        clause = f"id {IN_LIST} AND last_number = ? AND cleared IS NULL"
        return list(SESSIONS.select(self._sql, clause, (compact_json(list(among)), number)))

    def latest(
        self, limit: int = -1, *, since: float = 0, last_number: int | None = None, everywhere: bool = False
    ) -> list[Session]:
        clause = """(?1 OR project = ?2) AND cleared IS NULL AND NOT is_provisional AND updated >= ?3
                    AND last_number = coalesce(?4, last_number) ORDER BY updated DESC, id DESC LIMIT ?5"""
        return list(SESSIONS.select(self._sql, clause, (everywhere, self.project, since, last_number, limit)))

    def search(self, query: str, limit: int, *, everywhere: bool = False) -> list[tuple[int, int]]:
        """Session and step ids, best first. It needs a write transaction, since the index catches up."""
        return search_index.search(self._sql, query, None if everywhere else self.project, limit)

    def search_activity(self, query: str, limit: int, *, everywhere: bool = False) -> list[tuple[int, int]]:
        """Session and activity ids, the latest first, and one for each session."""
        return search_index.search_activity(self._sql, query, None if everywhere else self.project, limit)

    def create(self, name: str, now: float, *, is_provisional: bool = False) -> Session:
        session = Session(0, self.project, name, now, now, is_provisional=is_provisional)
        session.id = SESSIONS.insert(self._sql, session, id=None)
        return session

    def insert(self, record: Record) -> Session:
        """Add a whole session to this project, under its own name if that is free."""
        session = record.session
        session.project, session.name, session.cleared = self.project, self._free_name(session.name), None
        session.id = SESSIONS.insert(self._sql, session, id=None)
        rows = self.rows(session)
        for step in record.steps:
            rows.steps.insert(step)
        for branch in record.branches:
            rows.branches.insert(branch)
        for assumption in record.assumptions:
            rows.assumptions.insert(assumption)
        for option in record.options:
            rows.options.insert(option)
        for citation in record.citations:
            rows.citations.insert(citation)
        for activity in record.activity:
            rows.activity.insert(activity)
        return session

    def clear(self, sessions: Collection[Session]) -> None:
        now = time.time()
        for session in sessions:
            self.rows(session).update_session(cleared=now)

    def cleared(self) -> list[Session]:
        """Of every project, the latest first."""
        return list(SESSIONS.select(self._sql, "cleared IS NOT NULL ORDER BY cleared DESC, id"))

    def restore(self, session: Session) -> None:
        name = Sessions(self._sql, session.project)._free_name(session.name)
        self.rows(session).update_session(cleared=None, name=name)

    def erase(self, sessions: Collection[Session]) -> None:
        if sessions:
            self._sql.executemany("DELETE FROM sessions WHERE id = ?", [(session.id,) for session in sessions])
        if any(session.steps for session in sessions):
            search_index.reset(self._sql)

    def erase_expired(self) -> None:
        month_ago, week_ago = (time.time() - days * 86400 for days in (RESTORABLE_DAYS, _PROVISIONAL_DAYS))
        clause = "cleared < ? OR (is_provisional AND updated < ?)"
        self.erase(list(SESSIONS.select(self._sql, clause, (month_ago, week_ago))))
        self._sql.execute(
            "DELETE FROM looks WHERE session IN (SELECT id FROM sessions WHERE updated < ?)", (month_ago,)
        )

    def _free_name(self, name: str) -> str:
        candidates = itertools.chain([name], (f"{name}-{count}" for count in itertools.count(2)))
        return next(candidate for candidate in candidates if self.named(candidate) is None)
