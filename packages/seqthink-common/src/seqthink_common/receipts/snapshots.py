"""What the files of a tree were when a receipt was issued.

A row holds one version of one file, and is part of the snapshots from `first` up to but not including `ended`.
A new snapshot therefore costs only the rows of the files that changed.
"""

import os
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.files.trees import Stamp, is_racy, stamp_at
from seqthink_common.receipts.observation import file_digest

LARGEST_TREE = 20_000
# Hashes let a touched or reverted file count as unchanged. Only the latest edits get one, to keep a receipt cheap.
_MOST_HASHED_FILES = 300
_MOST_HASHED_BYTES = 8 * 1024 * 1024
_NO_STAMP = (-1, 0, 0)

SCHEMA = """
CREATE TABLE snapshots (id INTEGER PRIMARY KEY AUTOINCREMENT, tree INTEGER NOT NULL);
CREATE INDEX snapshots_by_tree ON snapshots (tree, id);
CREATE TABLE trees (id INTEGER PRIMARY KEY, folder BLOB NOT NULL UNIQUE);
CREATE TABLE tree_files (
    tree INTEGER, path BLOB, first INTEGER, ended INTEGER,
    size INTEGER NOT NULL, modified INTEGER NOT NULL, changed INTEGER NOT NULL, digest BLOB,
    PRIMARY KEY (tree, path, first)
) WITHOUT ROWID;
"""


@dataclass(frozen=True)
class Snapshot:
    stamps: Mapping[str, Stamp]
    digests: Mapping[str, bytes | None]

    @classmethod
    def take(cls, folder: Path, files: Mapping[str, Stamp], earlier: "Snapshot | None" = None) -> "Snapshot":
        """Files that are as they were in `earlier` are not hashed again."""
        known = earlier or cls({}, {})
        fresh = {path: stamp for path, stamp in files.items() if known.stamps.get(path) != stamp}
        digests = _hash_latest(folder, fresh)
        # A stamp that a second write could repeat is not kept, so that the hash decides.
        stamps = {**files, **{path: _NO_STAMP for path, digest in digests.items() if digest and is_racy(files[path])}}
        kept = {path: digest for path, digest in known.digests.items() if path in files and path not in fresh}
        return cls(stamps, kept | digests)

    def changes(self, folder: Path, files: Mapping[str, Stamp]) -> list[str]:
        """The paths that were added, removed or altered since, the latest first."""
        changed = [path for path, stamp in files.items() if not self._holds(folder, path, stamp)]
        changed.sort(key=lambda path: files[path][1], reverse=True)
        return changed + sorted(self.stamps.keys() - files.keys())

    def _holds(self, folder: Path, path: str, stamp: Stamp) -> bool:
        if self.stamps.get(path) == stamp:
            return True
        digest = self.digests.get(path)
        return digest is not None and digest == file_digest(folder / path, stamp[0])


def load_snapshot(sql: sqlite3.Connection, snapshot: int) -> Snapshot:
    rows = sql.execute(
        """SELECT path, size, modified, changed, digest FROM tree_files
           WHERE tree = (SELECT tree FROM snapshots WHERE id = ?1) AND first <= ?1 AND (ended IS NULL OR ended > ?1)""",
        (snapshot,),
    ).fetchall()
    paths = [os.fsdecode(row[0]) for row in rows]
    return Snapshot(
        {path: row[1:4] for path, row in zip(paths, rows, strict=True)},
        {path: row[4] for path, row in zip(paths, rows, strict=True)},
    )


class SnapshotWriter:
    """Remembers the last snapshot that it wrote, so that a run of receipts in one tree reads nothing back."""

    def __init__(self) -> None:
        self._last: tuple[int, Mapping[str, Stamp]] | None = None

    def forget(self) -> None:
        """Call when a transaction that saved a snapshot did not commit, or the store is a new one."""
        self._last = None

    def save(self, sql: sqlite3.Connection, folder: Path, files: Mapping[str, Stamp]) -> int:
        sql.execute("INSERT OR IGNORE INTO trees (folder) VALUES (?)", (os.fsencode(folder),))
        tree, latest = sql.execute(
            "SELECT id, (SELECT max(id) FROM snapshots WHERE tree = trees.id) FROM trees WHERE folder = ?",
            (os.fsencode(folder),),
        ).fetchone()
        before = self._last[1] if self._last and self._last[0] == latest else load_snapshot(sql, latest or 0).stamps
        if latest and before == files:
            self._last = latest, before
            return int(latest)

        (snapshot,) = sql.execute("INSERT INTO snapshots (tree) VALUES (?) RETURNING id", (tree,)).fetchone()
        fresh = [path for path, stamp in files.items() if before.get(path) != stamp]
        gone = [*(path for path in fresh if path in before), *(before.keys() - files.keys())]
        sql.executemany(
            "UPDATE tree_files SET ended = ? WHERE tree = ? AND path = ? AND ended IS NULL",
            [(snapshot, tree, os.fsencode(path)) for path in gone],
        )
        taken = Snapshot.take(folder, files, Snapshot(before, {}))
        sql.executemany(
            "INSERT INTO tree_files VALUES (?, ?, ?, NULL, ?, ?, ?, ?)",
            [(tree, os.fsencode(path), snapshot, *taken.stamps[path], taken.digests.get(path)) for path in fresh],
        )
        self._last = snapshot, taken.stamps
        return int(snapshot)


def _hash_latest(folder: Path, files: Mapping[str, Stamp]) -> dict[str, bytes | None]:
    digests = {}
    budget = _MOST_HASHED_BYTES
    for path in sorted(files, key=lambda path: files[path][2], reverse=True)[:_MOST_HASHED_FILES]:
        if (size := files[path][0]) <= budget:
            budget -= size
            digest = file_digest(folder / path, size)
            # The scan may be old, as for a job that ended long ago. What a file holds now is then not what was seen.
            if stamp_at(str(folder / path)) == files[path]:
                digests[path] = digest
    return digests


def drop_unused_snapshots(sql: sqlite3.Connection) -> None:
    sql.execute("DELETE FROM snapshots WHERE NOT EXISTS (SELECT 1 FROM receipts WHERE snapshot = snapshots.id)")
    sql.execute(
        """DELETE FROM tree_files WHERE NOT EXISTS (
               SELECT 1 FROM snapshots WHERE snapshots.tree = tree_files.tree
               AND id >= first AND id < coalesce(ended, id + 1))"""
    )
    sql.execute("DELETE FROM trees WHERE id NOT IN (SELECT tree FROM snapshots)")
