"""The named queries on each table of one session. Every list is oldest first, unless it says otherwise."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, Generic

from seqthink_common.secrets import mask
from seqthink_common.text import compact_json
from seqthink_core.records import Assumption, Branch, Citation, Option, Step, Verdict
from seqthink_core.storage.tables import IN_LIST, R, Table

RECENT = 200
"""How many of a session's latest branches, options, scores, assumptions or citations one call considers."""


class Rows(Generic[R]):
    """The rows of one table that belong to one session."""

    def __init__(self, sql: sqlite3.Connection, table: Table[R], session: int) -> None:
        self._sql = sql
        self._table: Table[R] = table
        self._session = session

    def all(self) -> list[R]:
        return list(self._where("1 ORDER BY id"))

    def recent(self) -> list[R]:
        return self._recent("1")

    def count(self) -> int:
        return self._count("1")

    def find(self, record_id: int | None) -> R | None:
        return next(self._where("id = ?", record_id), None)

    def __getitem__(self, record_id: int | None) -> R:
        record = self.find(record_id)
        if record is None:
            raise KeyError(record_id)
        return record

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

    def _where(self, clause: str, *parameters: object) -> Iterator[R]:
        return self._table.select(self._sql, f"session = ? AND {clause}", (self._session, *parameters))

    def _recent(self, clause: str, *parameters: object, limit: int = RECENT) -> list[R]:
        return list(self._where(f"{clause} ORDER BY id DESC LIMIT {limit}", *parameters))[::-1]

    def _count(self, clause: str, *parameters: object) -> int:
        query = f"SELECT count(*) FROM {self._table.name} WHERE session = ? AND {clause}"
        return int(self._sql.execute(query, (self._session, *parameters)).fetchone()[0])


class StepRows(Rows[Step]):
    def starting_at(self, step_id: int) -> Iterator[Step]:
        return self._where("id >= ? ORDER BY id", step_id)

    def numbered(self, number: int, line: Mapping[int, int]) -> Step | None:
        """The latest step with this number on the line, else in the session. See `SessionRows.line_of`."""
        latest = None
        for step in self._where("number = ? AND NOT is_summary ORDER BY id DESC", number):
            if not line or step.id <= line.get(step.branch, 0):
                return step
            latest = latest or step
        return latest

    def numbers(self) -> list[int]:
        query = "SELECT DISTINCT number FROM steps WHERE session = ? AND NOT is_summary ORDER BY number"
        return [number for (number,) in self._sql.execute(query, (self._session,))]

    def latest_texts(self, count: int) -> list[tuple[int, int, str]]:
        """The number, branch and text of the last thoughts, the latest first."""
        query = "SELECT number, branch, text FROM steps WHERE session = ? AND NOT is_summary ORDER BY id DESC LIMIT ?"
        return self._sql.execute(query, (self._session, count)).fetchall()

    def live(self, skip: int = 0, count: int = -1) -> list[Step]:
        return list(self._where("NOT archived ORDER BY position LIMIT ? OFFSET ?", count, skip))

    def scored(self) -> list[Step]:
        return self._recent("score IS NOT NULL")

    def summarized_by(self, summary: Step) -> list[Step]:
        return list(self._where("summarized_by = ?", summary.id))

    def landmarks(self, after: int, named: Collection[int | None]) -> list[Step]:
        """The steps after this id, those that are `named`, and every decision and summary."""
        clause = f"(id > ? OR decision IS NOT NULL OR is_summary OR id {IN_LIST}) ORDER BY id"
        return list(self._where(clause, after, compact_json(list(named))))

    def history(self, branches: list[int] | None, *, archived: bool, limit: int, offset: int) -> Iterator[Step]:
        """The latest first. With `branches`, only the steps on those."""
        clause, parameters = _history_clause(branches, archived)
        order = "id" if archived else "position"
        return self._where(f"{clause} ORDER BY {order} DESC LIMIT ? OFFSET ?", *parameters, limit, offset)

    def history_length(self, branches: list[int] | None, *, archived: bool) -> int:
        clause, parameters = _history_clause(branches, archived)
        return self._count(clause, *parameters)


def _history_clause(branches: list[int] | None, archived: bool) -> tuple[str, list[str]]:
    clause = "1" if archived else "NOT archived"
    if branches is None:
        return clause, []
    return f"{clause} AND branch {IN_LIST}", [compact_json(branches)]


class BranchRows(Rows[Branch]):
    def called(self, name: str) -> list[Branch]:
        """By the caller's id or the listed one, the most recently written first."""
        return list(self._where("? IN (name, label) ORDER BY tip DESC", name))

    def labels(self) -> list[str]:
        return [branch.label for branch in self.recent()]

    def open(self, or_id: int | None = None) -> list[Branch]:
        """The latest open branches, and the one with `or_id` whatever became of it."""
        return self._recent("(outcome = 'open' OR id = ?)", or_id)


class AssumptionRows(Rows[Assumption]):
    def with_text(self, folded: str) -> Assumption | None:
        return next(self._where("folded = ?", folded), None)

    def with_status(self, status: Verdict, limit: int = RECENT) -> list[Assumption]:
        """The latest `limit`, or all of them for -1."""
        return self._recent("status = ?", status, limit=limit)

    def open_count(self) -> int:
        return self._count("status = 'open'")


class OptionRows(Rows[Option]):
    def open(self, limit: int) -> list[Option]:
        return self._recent("outcome = 'open'", limit=limit)

    def rejected_without_warning(self, limit: int) -> list[Option]:
        return self._recent("outcome = 'rejected' AND NOT warned", limit=limit)


class CitationRows(Rows[Citation]):
    def _where(self, clause: str, *parameters: object) -> Iterator[Citation]:
        """A summary repeats the command that was cited, and formats 1 and 2 stored that with its secrets."""
        for citation in super()._where(clause, *parameters):
            yield replace(citation, summary=mask(citation.summary), facts=mask(citation.facts))

    def last_found(self, receipt_id: str) -> Citation | None:
        """The latest citation of this receipt that was not false from the start."""
        clause = "source = ? AND file IS NULL AND status NOT IN ('unknown', 'misquoted') ORDER BY id DESC"
        return next(self._where(clause, receipt_id), None)
