"""The content of files, kept once by its hash, for as long as a change or a root refers to it."""

import sqlite3
import time

from seqthink_common.files.decoding import Bytes
from seqthink_common.receipts.observation import digest_of

_STREAMED_BYTES = 1024 * 1024
_GRACE_SECONDS = 3600
"""A command that runs under another server may still need a version that this server has seen replaced."""


def keep(sql: sqlite3.Connection, data: Bytes, digest: bytes | None = None) -> bytes:
    """Returns the digest."""
    digest = digest or digest_of(data)
    if len(data) < _STREAMED_BYTES:
        sql.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, data))
    elif not is_kept(sql, digest):  # As a parameter, the data would be copied twice.
        row = sql.execute("INSERT INTO contents VALUES (?, zeroblob(?))", (digest, len(data))).lastrowid
        assert row is not None
        with sql.blobopen("contents", "data", row) as blob:
            blob.write(data)
    return digest


def keep_for_now(sql: sqlite3.Connection, data: Bytes) -> None:
    """Until no torn file needs it."""
    sql.execute("INSERT OR IGNORE INTO released VALUES (?, 0)", (keep(sql, data),))


def is_kept(sql: sqlite3.Connection, digest: bytes) -> bool:
    return sql.execute("SELECT 1 FROM contents WHERE digest = ?", (digest,)).fetchone() is not None


def load(sql: sqlite3.Connection, digest: bytes) -> bytes | None:
    row = sql.execute("SELECT rowid FROM contents WHERE digest = ?", (digest,)).fetchone()
    if row is None:
        return None
    with sql.blobopen("contents", "data", row[0], readonly=True) as blob:
        return blob.read()


def drop_unused(sql: sqlite3.Connection) -> None:
    due = """SELECT digest FROM released WHERE at < ? AND digest NOT IN (
                 SELECT after_digest FROM change_sets CROSS JOIN file_changes ON change = serial
                 WHERE temporary IS NOT NULL AND in_place)"""
    digests = sql.execute(due, (time.time() - _GRACE_SECONDS,)).fetchall()
    sql.executemany(
        """DELETE FROM contents WHERE digest = ?1
           AND NOT EXISTS (SELECT 1 FROM file_changes WHERE before_digest = ?1)
           AND NOT EXISTS (SELECT 1 FROM root_files WHERE digest = ?1)""",
        digests,
    )
    sql.executemany("DELETE FROM released WHERE digest = ?", digests)
