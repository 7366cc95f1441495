"""Moves records into and out of their tables."""

import dataclasses
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, Generic, TypeVar, get_origin

from seqthink_common.text import compact_json
from seqthink_core.records import Activity, Assumption, Branch, Citation, Option, RunResult, Session, Step

R = TypeVar("R", Session, Step, Branch, Assumption, Option, Citation, Activity)
IN_LIST = "IN (SELECT value FROM json_each(?))"


class Table(Generic[R]):
    def __init__(self, name: str, kind: type[R]) -> None:
        self.name = name
        self._kind: type[R] = kind
        fields = dataclasses.fields(kind)
        self.columns: list[str] = [field.name for field in fields]
        self._select = f"SELECT {', '.join(self.columns)} FROM {name} WHERE "
        self._values = attrgetter(*self.columns)
        self._json_columns = [field.name for field in fields if _reader(field.type) not in (None, bool)]
        self._readers = [(index, reader) for index, field in enumerate(fields) if (reader := _reader(field.type))]

    def select(self, sql: sqlite3.Connection, clause: str, parameters: Sequence[object] = ()) -> Iterator[R]:
        """`clause` is the SQL after WHERE. It is always our own text; values go in `parameters`."""
        for row in sql.execute(self._select + clause, parameters):
            values = list(row)
            for index, reader in self._readers:
                values[index] = reader(values[index])
            yield self._kind(*values)

    def insert(self, sql: sqlite3.Connection, record: R, **columns: object) -> int:
        """`columns` add to the record's own, or replace them. Returns the row id."""
        row: dict[str, object] = dict(zip(self.columns, self._values(record), strict=True), **columns)
        for name in self._json_columns:
            row[name] = _stored(row[name])
        statement = f"INSERT INTO {self.name} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return sql.execute(statement, [*row.values()]).lastrowid or 0

    def update(self, sql: sqlite3.Connection, record: R, changes: dict[str, Any], **key: object) -> None:
        """Change the row and the record alike."""
        for name, value in changes.items():
            setattr(record, name, value)
        assignments = ", ".join(f"{name} = ?" for name in changes)
        conditions = " AND ".join(f"{name} = ?" for name in ("id", *key))
        values = [*map(_stored, changes.values()), record.id, *key.values()]
        sql.execute(f"UPDATE {self.name} SET {assignments} WHERE {conditions}", values)


def _stored(value: object) -> object:
    if isinstance(value, RunResult):
        return compact_json(dataclasses.asdict(value))
    if isinstance(value, list | dict):
        return compact_json(value) if value else None
    return value


def _reader(annotation: object) -> Callable[[Any], object] | None:
    if (container := get_origin(annotation)) in (list, dict):
        return lambda text: json.loads(text) if text else container()
    if annotation == RunResult | None:
        return lambda text: text and RunResult(**json.loads(text))
    return bool if annotation is bool else None


SESSIONS = Table("sessions", Session)
STEPS = Table("steps", Step)
BRANCHES = Table("branches", Branch)
ASSUMPTIONS = Table("assumptions", Assumption)
OPTIONS = Table("options", Option)
CITATIONS = Table("citations", Citation)
ACTIVITY = Table("activity", Activity)
