"""The store of receipts, which every server on this machine shares."""

import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.files.trees import Stamp, repository_of, scan_tree
from seqthink_common.receipts import snapshots
from seqthink_common.receipts.observation import Observation, SeenFile, SeenTree
from seqthink_common.receipts.patches import ProposedPatch
from seqthink_common.receipts.snapshots import LARGEST_TREE, Snapshot
from seqthink_common.state.database import Database
from seqthink_common.state.home import Home
from seqthink_common.text import new_id, shorten, valid_unicode

KEPT_DAYS = 30
KEPT_BYTES = 128 * 1024 * 1024
_PRUNE_EVERY = 200
_LARGE_TREE_RETRY_SECONDS = 600
_SCHEMA = f"""
CREATE TABLE receipts (
    serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, issued REAL NOT NULL,
    tool TEXT NOT NULL, subject TEXT NOT NULL, outcome TEXT NOT NULL,
    shown BLOB,  -- The result's text, compressed. NULL for a file.
    file BLOB, size INTEGER, modified INTEGER, changed INTEGER, digest BLOB, codec TEXT,
    span_start INTEGER, span_end INTEGER,
    tree BLOB, snapshot INTEGER  -- A tree without a snapshot was too large.
);
CREATE INDEX receipts_by_snapshot ON receipts (snapshot) WHERE snapshot IS NOT NULL;
{snapshots.SCHEMA}
"""
_MIGRATIONS = (
    _SCHEMA,
    "ALTER TABLE receipts ADD COLUMN patch BLOB;",
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Receipt:
    issued: float
    tool: str
    subject: str
    outcome: str
    shown: str
    file: SeenFile | None
    tree: Path | None
    snapshot: int | None


class Ledger:
    def __init__(self, home: Home, kept_bytes: int = KEPT_BYTES) -> None:
        self._path = home.data / "receipts.db"
        self._database = Database(self._path, _MIGRATIONS, durable=False, patience=2)
        self._kept_bytes = kept_bytes
        self._snapshots = snapshots.SnapshotWriter()
        self._large_trees: dict[Path, float] = {}
        self._generation = 0
        self._recorded = 0
        self._reported_fault = False

    def record(self, tool: str, observed: Observation, shown: str) -> str | None:
        """The new receipt's id. A fault here must not fail the tool, so it is logged and gives None."""
        try:
            return self._record(tool, observed, shown)
        except Exception as error:
            self._snapshots.forget()
            if not self._reported_fault:
                log.warning("No receipt was issued. %s", error, exc_info=not isinstance(error, StoreError))
            self._reported_fault = True
            return None

    def find(self, receipt_id: str) -> Receipt | None:
        """Raises StoreError."""
        if not os.path.exists(self._path):
            return None
        with self._database.read() as sql:
            cursor = sql.cursor()
            cursor.row_factory = sqlite3.Row
            row = cursor.execute("SELECT * FROM receipts WHERE id = ?", (receipt_id,)).fetchone()
        if row is None:
            return None
        file = None
        if row["file"]:
            stamp = row["size"], row["modified"], row["changed"]
            span = None if row["span_start"] is None else (row["span_start"], row["span_end"])
            file = SeenFile(Path(os.fsdecode(row["file"])), stamp, row["digest"], row["codec"], span)
        shown = zlib.decompress(row["shown"]).decode() if row["shown"] else ""
        tree = Path(os.fsdecode(row["tree"])) if row["tree"] else None
        return Receipt(row["issued"], row["tool"], row["subject"], row["outcome"], shown, file, tree, row["snapshot"])

    def patch(self, receipt_id: str) -> ProposedPatch | None:
        """The patch that was attached to a receipt, if any. Raises StoreError."""
        if not os.path.exists(self._path):
            return None
        with self._database.read() as sql:
            row = sql.execute("SELECT patch FROM receipts WHERE id = ?", (receipt_id,)).fetchone()
        return ProposedPatch.from_bytes(row[0]) if row and row[0] else None

    def snapshot(self, snapshot: int) -> Snapshot:
        with self._database.read() as sql:
            return snapshots.load_snapshot(sql, snapshot)

    def close(self) -> None:
        self._database.close()

    def _record(self, tool: str, observed: Observation, shown: str) -> str:
        receipt_id = new_id("ev_")
        row: dict[str, object] = {
            "id": receipt_id,
            "issued": time.time(),
            "tool": tool,
            "subject": valid_unicode(shorten(observed.subject, 1000)),
            "outcome": valid_unicode(observed.outcome),
        }
        if observed.patch:
            row["patch"] = observed.patch.to_bytes()
        seen = observed.rests_on
        if isinstance(seen, SeenFile):
            row |= {"file": os.fsencode(seen.path), "digest": seen.digest, "codec": seen.codec}
            row |= zip(
                ("size", "modified", "changed", "span_start", "span_end"), seen.stamp + (seen.span or ()), strict=False
            )
        else:
            row["shown"] = zlib.compress(valid_unicode(shown).encode(), 1)
        tree, files = self._scan(seen) if isinstance(seen, SeenTree) else (None, None)
        with self._database.write() as sql:
            if self._generation != self._database.generation:
                self._generation = self._database.generation
                self._snapshots.forget()
            if self._recorded % _PRUNE_EVERY == 0:
                self._prune(sql)
            if tree:
                row["tree"] = os.fsencode(tree)
                row["snapshot"] = None if files is None else self._snapshots.save(sql, tree, files)
            sql.execute(f"INSERT INTO receipts ({','.join(row)}) VALUES ({','.join('?' * len(row))})", [*row.values()])
            self._recorded += 1
        return receipt_id

    def _scan(self, seen: SeenTree) -> tuple[Path, Mapping[str, Stamp] | None]:
        """The tree to watch, and its files unless they are too many."""
        tree = repository_of(seen.folder) or seen.root
        if self._large_trees.get(tree, 0) > time.monotonic():
            return tree, None
        files = seen.files if seen.files is not None and tree == seen.folder else scan_tree(tree, LARGEST_TREE)
        if len(files) > LARGEST_TREE:
            self._large_trees[tree] = time.monotonic() + _LARGE_TREE_RETRY_SECONDS
            return tree, None
        return tree, files

    def _prune(self, sql: sqlite3.Connection) -> None:
        """Drop the oldest receipts. Serial numbers follow time, so no index on the date is needed."""
        expired = sql.execute(
            """DELETE FROM receipts WHERE serial < coalesce(
                   (SELECT serial FROM receipts WHERE issued >= ? ORDER BY serial LIMIT 1), 1 << 62)""",
            (time.time() - KEPT_DAYS * 86400,),
        ).rowcount
        if expired:
            snapshots.drop_unused_snapshots(sql)
        while _used_bytes(sql) > self._kept_bytes:
            dropped = sql.execute(
                "DELETE FROM receipts WHERE serial <= (SELECT (9 * min(serial) + max(serial)) / 10 FROM receipts)"
            ).rowcount
            snapshots.drop_unused_snapshots(sql)
            if not dropped:
                break


def _used_bytes(sql: sqlite3.Connection) -> int:
    query = """SELECT (page_count - freelist_count) * page_size
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    return int(sql.execute(query).fetchone()[0])
