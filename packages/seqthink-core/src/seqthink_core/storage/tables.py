"""Moves records into and out of their tables. A column has the name of its field."""

import dataclasses
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar, get_origin

from seqthink_common.checks.results import Check
from seqthink_common.text import compact_json
from seqthink_core.records import Activity, Assumption, Branch, Citation, Option, Session, Step

R = TypeVar("R", Session, Step, Branch, Assumption, Option, Citation, Activity)
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Tests a column against one parameter that holds a JSON list, however long that is."""

_Reader = Callable[[Any], object]


class Table(Generic[R]):
    def __init__(self, name: str, record_type: type[R]) -> None:
        self.name = name
        self._record_type: type[R] = record_type
        self._columns: list[str] = []
        self._readers: dict[int, _Reader] = {}
        """By position, for the columns that do not hold their field's value as it is."""
        for position, field in enumerate(dataclasses.fields(record_type)):
            self._columns.append(field.name)
            reader = _reader_for(field.type)
            if reader:
                self._readers[position] = reader
        self._select = f"SELECT {', '.join(self._columns)} FROM {name} WHERE "

    def select(self, sql: sqlite3.Connection, clause: str, parameters: Sequence[object] = ()) -> Iterator[R]:
        """`clause` is the SQL after WHERE. It is always our own text; values go in `parameters`."""
        for row in sql.execute(self._select + clause, parameters):
            values = list(row)
            for position, reader in self._readers.items():
                values[position] = reader(values[position])
            yield self._record_type(*values)

    def insert(self, sql: sqlite3.Connection, record: R, **columns: object) -> int:
        """`columns` add to the record's own, or replace them. Returns the row id."""
        row: dict[str, object] = {name: _stored(getattr(record, name)) for name in self._columns}
        row.update(columns)
        placeholders = ", ".join("?" * len(row))
        cursor = sql.execute(f"INSERT INTO {self.name} ({', '.join(row)}) VALUES ({placeholders})", [*row.values()])
        return cursor.lastrowid or 0

    def update(self, sql: sqlite3.Connection, record: R, changes: dict[str, Any], **key: object) -> None:
        """Changes the row and the record alike. The row is found by the record's id and the columns in `key`."""
        for name, value in changes.items():
            setattr(record, name, value)
        assignments = ", ".join(f"{name} = ?" for name in changes)
        conditions = " AND ".join(f"{name} = ?" for name in ("id", *key))
        values = [*map(_stored, changes.values()), record.id, *key.values()]
        sql.execute(f"UPDATE {self.name} SET {assignments} WHERE {conditions}", values)


def _stored(value: object) -> object:
    """Lists and objects are stored as JSON, or as NULL when they are empty."""
    if not isinstance(value, (list, dict)):
        return value
    if not value:
        return None
    if isinstance(value, list) and isinstance(value[0], Check):
        return compact_json([check.to_json() for check in value])
    return compact_json(value)


def _reader_for(field_type: object) -> _Reader | None:
    if field_type is bool:
        return bool
    if field_type == list[Check]:
        return _read_checks
    if get_origin(field_type) is list:
        return _read_list
    if get_origin(field_type) is dict:
        return _read_object
    return None


def _read_list(text: str | None) -> Any:
    return json.loads(text) if text else []


def _read_object(text: str | None) -> Any:
    return json.loads(text) if text else {}


def _read_checks(text: str | None) -> list[Check]:
    return [Check.from_json(fields) for fields in _read_list(text)]


SESSIONS = Table("sessions", Session)
STEPS = Table("steps", Step)
BRANCHES = Table("branches", Branch)
ASSUMPTIONS = Table("assumptions", Assumption)
OPTIONS = Table("options", Option)
CITATIONS = Table("citations", Citation)
ACTIVITY = Table("activity", Activity)
