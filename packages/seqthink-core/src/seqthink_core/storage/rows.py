"""One session's rows, inside a transaction. Nothing that a single thought needs reads the whole session."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic

from seqthink_common.text import compact_json
from seqthink_core.records import MAIN_LINE, Assumption, Branch, Citation, Option, Record, Session, Step, Verdict
from seqthink_core.storage import tables
from seqthink_core.storage.tables import R, Table

IN_LIST = "IN (SELECT value FROM json_each(?))"
RECENT = 200
"""How many of a session's latest branches, options, scores, assumptions or citations one call considers."""


class Rows(Generic[R]):
    def __init__(self, sql: sqlite3.Connection, table: Table[R], session: int) -> None:
        self._sql = sql
        self._table: Table[R] = table
        self._session = session

    def where(self, clause: str, *parameters: object) -> Iterator[R]:
        return self._table.select(self._sql, f"session = ? AND {clause}", (self._session, *parameters))

    def all(self) -> list[R]:
        return list(self.where("1 ORDER BY id"))

    def recent(self, clause: str = "1", *parameters: object, limit: int = RECENT) -> list[R]:
        """The latest that match, oldest first."""
        return list(self.where(f"{clause} ORDER BY id DESC LIMIT {limit}", *parameters))[::-1]

    def find(self, record_id: int | None) -> R | None:
        return next(self.where("id = ?", record_id), None)

    def __getitem__(self, record_id: int | None) -> R:
        if (record := self.find(record_id)) is None:
            raise KeyError(record_id)
        return record

    def count(self, clause: str, *parameters: object) -> int:
        query = f"SELECT count(*) FROM {self._table.name} WHERE session = ? AND {clause}"
        return int(self._sql.execute(query, (self._session, *parameters)).fetchone()[0])

    def add(self, build: Callable[[int], R]) -> R:
        """Insert the record that `build` makes from the next free id."""
        query = f"SELECT coalesce(max(id), 0) + 1 FROM {self._table.name} WHERE session = ?"
        record = build(self._sql.execute(query, (self._session,)).fetchone()[0])
        self.insert(record)
        return record

    def insert(self, record: R) -> int:
        return self._table.insert(self._sql, record, session=self._session)

    def update(self, record: R, **changes: Any) -> None:
        self._table.update(self._sql, record, changes, session=self._session)


class SessionRows:
    def __init__(self, sql: sqlite3.Connection, session: Session) -> None:
        self.sql = sql
        self.session = session
        self.steps: Rows[Step] = Rows(sql, tables.STEPS, session.id)
        self.branches: Rows[Branch] = Rows(sql, tables.BRANCHES, session.id)
        self.assumptions: Rows[Assumption] = Rows(sql, tables.ASSUMPTIONS, session.id)
        self.options: Rows[Option] = Rows(sql, tables.OPTIONS, session.id)
        self.citations: Rows[Citation] = Rows(sql, tables.CITATIONS, session.id)

    def update_session(self, **changes: Any) -> None:
        tables.SESSIONS.update(self.sql, self.session, changes)

    def with_status(self, status: Verdict) -> Iterator[Assumption]:
        return self.assumptions.where("status = ? ORDER BY id", status)

    def branches_called(self, name: str) -> list[Branch]:
        """By the caller's id or the listed one, the most recently written first."""
        return list(self.branches.where("? IN (name, label) ORDER BY tip DESC", name))

    def branch_labels(self) -> list[str]:
        return [branch.label for branch in self.branches.recent()]

    def line_of(self, branch_id: int) -> dict[int, int]:
        """Each branch of a line, with the last of its steps that belongs to that line."""
        line = {branch_id: self.session.steps}
        while branch_id != MAIN_LINE and (origin := self.steps.find(self.branches[branch_id].origin)):
            branch_id = origin.branch
            line[branch_id] = origin.id
        return line

    def numbered(self, number: int, line: Mapping[int, int]) -> Step | None:
        """The latest step with this number on the line, else in the session."""
        latest = None
        for step in self.steps.where("number = ? AND NOT is_summary ORDER BY id DESC", number):
            if not line or step.id <= line.get(step.branch, 0):
                return step
            latest = latest or step
        return latest

    def latest_texts(self, count: int) -> list[tuple[int, int, str]]:
        """The number, branch and text of the last thoughts, the latest first."""
        query = "SELECT number, branch, text FROM steps WHERE session = ? AND NOT is_summary ORDER BY id DESC LIMIT ?"
        return self.sql.execute(query, (self.session.id, count)).fetchall()

    def numbers(self) -> list[int]:
        query = "SELECT DISTINCT number FROM steps WHERE session = ? AND NOT is_summary ORDER BY number"
        return [number for (number,) in self.sql.execute(query, (self.session.id,))]

    def live(self, skip: int, count: int) -> list[Step]:
        return list(self.steps.where("NOT archived ORDER BY position LIMIT ? OFFSET ?", count, skip))

    def record(self) -> Record:
        return self._with_steps(self.steps.all())

    def landmarks(self, latest: int) -> Record:
        """The record with only its latest steps, its first, and those that decided or settled something."""
        record = self._with_steps([])
        named = {step for one in record.assumptions for step in (one.made_by, one.settled_by)}
        named |= {one.decided_by for one in record.options} | {one.closed_by for one in record.branches}
        named |= {one.step for one in record.citations} | {1}
        clause = f"(id > ? OR decision IS NOT NULL OR is_summary OR id {IN_LIST}) ORDER BY id"
        record.steps = list(self.steps.where(clause, self.session.steps - latest, compact_json(list(named))))
        return record

    def _with_steps(self, steps: list[Step]) -> Record:
        return Record(
            self.session, steps, self.branches.all(), self.assumptions.all(), self.options.all(), self.citations.all()
        )
