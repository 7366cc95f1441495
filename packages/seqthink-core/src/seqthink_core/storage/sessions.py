"""Finds, creates, clears and erases sessions, inside a transaction."""

import os
import secrets
import sqlite3
import time
from collections.abc import Collection

from seqthink_common.text import compact_json
from seqthink_core.records import RESTORABLE_DAYS, Record, Session
from seqthink_core.storage import search_index
from seqthink_core.storage.chats import Chats
from seqthink_core.storage.history_files import HistoryFiles
from seqthink_core.storage.rows import SessionRows
from seqthink_core.storage.tables import IN_LIST, SESSIONS

_PROVISIONAL_DAYS = 7
_DAY_SECONDS = 24 * 60 * 60


class Sessions:
    def __init__(self, sql: sqlite3.Connection, project: str) -> None:
        self._sql = sql
        self.project = project
        self.history_files = HistoryFiles(sql)
        self.chats = Chats(sql, project)

    def in_project(self, project: str) -> "Sessions":
        """The same transaction, as another project sees it."""
        return Sessions(self._sql, project)

    def rows(self, session: Session) -> SessionRows:
        return SessionRows(self._sql, session)

    def by_id(self, session_id: int | None) -> Session | None:
        return self._first("id = ? AND cleared IS NULL", session_id)

    def named(self, name: str) -> Session | None:
        return self._first("project = ? AND name = ? AND cleared IS NULL", self.project, name)

    def of_chat(self, chat: str) -> Session | None:
        return self.by_id(self.chats.session_id(chat))

    def of_hooked_chat(self, chat: str, now: float) -> Session:
        """The session of a chat that a hook has just reported on. If it has none, it gets a provisional one."""
        session = self.of_chat(chat) or self.create_unnamed(now, is_provisional=True)
        self.chats.bind(chat, session, since=now)
        self.chats.note_hook(chat)
        return session

    def neighbours(self, session: Session) -> tuple[float | None, float | None]:
        """When the project's work before this session ended, and when that after it began."""
        earlier, later = self._sql.execute(
            """SELECT max(updated) FILTER (WHERE updated < ?3), min(created) FILTER (WHERE created > ?4)
               FROM sessions WHERE project = ?1 AND id != ?2 AND NOT is_provisional""",
            (session.project, session.id, session.created, session.updated),
        ).fetchone()
        return earlier, later

    def with_news(self) -> list[Session]:
        """The sessions, of every project, whose hooks have reported work that they have not taken in yet."""
        return list(SESSIONS.select(self._sql, "cleared IS NULL AND id IN (SELECT session FROM chats WHERE has_news)"))

    def recorded_receipts(self, among: list[str]) -> set[str]:
        """Those of these receipts that some session has taken in."""
        rows = self._sql.execute(f"SELECT receipt FROM activity WHERE receipt {IN_LIST}", (compact_json(among),))
        return {receipt for (receipt,) in rows}

    def ending_at(self, number: int, among: Collection[int]) -> list[Session]:
        """Those of the sessions with these ids whose last thought has this number."""
        clause = f"id {IN_LIST} AND last_number = ? AND cleared IS NULL"
        return list(SESSIONS.select(self._sql, clause, (compact_json(list(among)), number)))

    def latest(
        self, limit: int = -1, *, since: float = 0, last_number: int | None = None, everywhere: bool = False
    ) -> list[Session]:
        """The sessions that are listed, the most recently changed first."""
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

    def create_unnamed(self, now: float, *, is_provisional: bool = False) -> Session:
        return self.create(f"s_{secrets.token_hex(5)}", now, is_provisional=is_provisional)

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
        for activity_id, output in record.outputs.items():
            rows.activity.keep_output(activity_id, output)
        return session

    def clear(self, sessions: Collection[Session]) -> None:
        now = time.time()
        for session in sessions:
            self.rows(session).update_session(cleared=now)

    def cleared(self) -> list[Session]:
        """Of every project, the latest first."""
        return list(SESSIONS.select(self._sql, "cleared IS NOT NULL ORDER BY cleared DESC, id"))

    def all_within(self, folder: str) -> list[Session]:
        """Every session of this project name or of a folder in it, also those that are cleared or not listed."""
        return list(SESSIONS.select(self._sql, "project = ?1 OR instr(project, ?2) = 1", (folder, folder + os.sep)))

    def restore(self, session: Session) -> None:
        name = self.in_project(session.project)._free_name(session.name)
        self.rows(session).update_session(cleared=None, name=name)

    def erase(self, sessions: Collection[Session]) -> None:
        for session in sessions:
            self._sql.execute("DELETE FROM sessions WHERE id = ?", (session.id,))
        if any(session.steps for session in sessions):
            search_index.reset(self._sql)

    def erase_expired(self) -> None:
        now = time.time()
        cleared_before = now - RESTORABLE_DAYS * _DAY_SECONDS
        idle_since = now - _PROVISIONAL_DAYS * _DAY_SECONDS
        clause = "cleared < ? OR (is_provisional AND updated < ?)"
        self.erase(list(SESSIONS.select(self._sql, clause, (cleared_before, idle_since))))

    def _first(self, clause: str, *parameters: object) -> Session | None:
        return next(SESSIONS.select(self._sql, clause, parameters), None)

    def _free_name(self, name: str) -> str:
        """The name itself if no session has it, else the first free one of `name-2`, `name-3` and so on."""
        candidate, count = name, 1
        while self.named(candidate):
            count += 1
            candidate = f"{name}-{count}"
        return candidate
