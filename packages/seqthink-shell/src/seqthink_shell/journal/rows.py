"""Turns changes into the journal's rows and back. Each function works inside the caller's transaction."""

import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from seqthink_common.history.entries import Role
from seqthink_common.history.git import Head
from seqthink_common.secrets import mask
from seqthink_common.text import shorten, valid_unicode
from seqthink_shell.journal.records import Change, Claim, FileChange, Uncovered, Version

_LONGEST_SUBJECT = 300
_LONGEST_MASKED = 100_000


def storable(text: str, limit: int = _LONGEST_SUBJECT) -> str:
    """A command or a request as it may be stored. It is masked before it is cut, which could hide a secret's shape."""
    return valid_unicode(shorten(mask(text[:_LONGEST_MASKED]), limit))


def path_of(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))


def range_under(folder: Path) -> tuple[bytes, bytes]:
    """The bounds, for BETWEEN, of the stored paths that lie in a folder."""
    prefix = os.fsencode(os.path.join(folder, ""))
    return prefix, prefix + b"\xff" * 8


def head_text(head: Head | None) -> str | None:
    return " ".join(head) if head else None


def head_from(text: str | None) -> Head | None:
    return Head(*text.split(" ", 1)) if text else None


def serial_of(sql: sqlite3.Connection, change_id: str) -> int | None:
    row = sql.execute("SELECT serial FROM change_sets WHERE id = ?", (change_id,)).fetchone()
    return int(row[0]) if row else None


def insert_change(sql: sqlite3.Connection, change: Change) -> int:
    """Add a change without its files, and return its serial number."""
    row = {
        "id": change.id,
        "made": change.made,
        "recorded": time.time(),
        "subject": storable(change.subject),
        "project": os.fsencode(change.project) if change.project else None,
        "temporary": change.temporary,
        "undoes": change.undoes,
        "rewinds_to": change.rewinds_to,
        "by_user": change.by_user,
        "chat": change.chat,
        "request": change.request,
        "state": change.state,
        "head_before": head_text(change.head_before),
    }
    query = f"INSERT INTO change_sets ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) RETURNING serial"
    return int(sql.execute(query, list(row.values())).fetchone()[0])


def insert_files(sql: sqlite3.Connection, serial: int, files: Iterable[FileChange]) -> None:
    rows = []
    for file in files:
        versions = *_columns(file.before), *_columns(file.after)
        of_saving = file.stacked, file.new_folders, file.in_place
        of_recording = file.claim.value, file.role.value, file.has_grown
        rows.append((serial, os.fsencode(file.path), *versions, *of_saving, *of_recording))
    sql.executemany("INSERT INTO file_changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def delete_file(sql: sqlite3.Connection, serial: int, path: Path) -> None:
    sql.execute("DELETE FROM file_changes WHERE change = ? AND path = ?", (serial, os.fsencode(path)))


def load_change(sql: sqlite3.Connection, serial: int) -> Change | None:
    cursor = sql.cursor()
    cursor.row_factory = sqlite3.Row
    row = cursor.execute("SELECT * FROM change_sets WHERE serial = ?", (serial,)).fetchone()
    if row is None:
        return None
    uncovered = sql.execute("SELECT path, is_lost, is_moved_in FROM uncovered WHERE change = ?", (serial,))
    return Change(
        id=row["id"],
        made=row["made"],
        subject=row["subject"],
        project=path_of(row["project"]) if row["project"] else None,
        files=load_files(sql, serial),
        uncovered=[Uncovered(path_of(path), bool(is_lost), bool(is_moved)) for path, is_lost, is_moved in uncovered],
        temporary=row["temporary"],
        undoes=row["undoes"],
        rewinds_to=row["rewinds_to"],
        by_user=bool(row["by_user"]),
        chat=row["chat"],
        request=row["request"],
        state=row["state"],
        head_before=head_from(row["head_before"]),
        head_after=head_from(row["head_after"]),
    )


def load_files(sql: sqlite3.Connection, serial: int) -> list[FileChange]:
    rows = sql.execute("SELECT * FROM file_changes WHERE change = ? ORDER BY path", (serial,))
    return [file_from(row) for row in rows]


def file_from(row: Sequence[Any]) -> FileChange:
    """The file in a whole row of `file_changes`."""
    path, before, after = row[1], row[2:5], row[5:8]
    stacked, new_folders, in_place, claim, role, has_grown = row[8:]
    return FileChange(
        path=path_of(path),
        before=_version_from(*before),
        after=_version_from(*after),
        stacked=bool(stacked),
        new_folders=new_folders,
        in_place=bool(in_place),
        claim=Claim(claim),
        role=Role(role),
        has_grown=bool(has_grown),
    )


def _columns(version: Version | None) -> tuple[object, ...]:
    return version or (None, None, None)


def _version_from(kind: Any, digest: bytes, permissions: int | None) -> Version | None:
    return Version(kind, digest, permissions) if kind else None
