"""The store of receipts, which every server on this machine shares."""

import json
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
from seqthink_common.receipts.observation import Matches, Observation, Origin, SeenFile, SeenTree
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
    """
ALTER TABLE receipts ADD COLUMN patch BLOB;
ALTER TABLE receipts ADD COLUMN project TEXT;
ALTER TABLE receipts ADD COLUMN chat TEXT;
ALTER TABLE receipts ADD COLUMN is_command INTEGER NOT NULL DEFAULT 0;
ALTER TABLE receipts ADD COLUMN edited TEXT;
ALTER TABLE receipts ADD COLUMN matches TEXT;
CREATE INDEX receipts_by_project ON receipts (project, issued);
""",
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Receipt:
    id: str
    issued: float
    tool: str
    subject: str
    outcome: str
    file: SeenFile | None
    tree: Path | None
    snapshot: int | None
    chat: str | None
    is_command: bool
    edited: Mapping[str, str | None]
    matches: Matches | None
    """With paths relative to `tree`."""
    _shown: bytes | None

    @property
    def shown(self) -> str:
        return zlib.decompress(self._shown).decode() if self._shown else ""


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

    def record(self, tool: str, observed: Observation, shown: str, origin: Origin | None = None) -> str | None:
        """The new receipt's id. A fault here must not fail the tool, so it is logged and gives None."""
        try:
            return self.add(tool, observed, shown, origin or Origin())
        except Exception as error:
            self._snapshots.forget()
            if not self._reported_fault:
                log.warning("No receipt was issued. %s", error, exc_info=not isinstance(error, StoreError))
            self._reported_fault = True
            return None

    def find(self, receipt_id: str) -> Receipt | None:
        """Raises StoreError, as the other queries do."""
        return next(iter(self._select("id = ?", receipt_id)), None)

    def recent(self, project: str, chat: str | None, limit: int) -> list[Receipt]:
        """The latest first: those of a chat, or of the whole project."""
        clause = "project = ?1 AND (?2 IS NULL OR chat = ?2) ORDER BY issued DESC LIMIT ?3"
        return self._select(clause, project, chat, limit)

    def work_since(self, project: str, since: float) -> list[Receipt]:
        """The project's commands and edits, oldest first."""
        clause = "project = ? AND issued >= ? AND (is_command OR edited IS NOT NULL) ORDER BY issued"
        return self._select(clause, project, since)

    def assign(self, receipt_id: str, chat: str) -> None:
        """A server may not know which chat called it. That chat's hook does."""
        with self._database.write() as sql:
            sql.execute("UPDATE receipts SET chat = ? WHERE id = ?", (chat, receipt_id))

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

    def _select(self, clause: str, *parameters: object) -> list[Receipt]:
        if not os.path.exists(self._path):
            return []
        with self._database.read() as sql:
            cursor = sql.cursor()
            cursor.row_factory = sqlite3.Row
            return [_receipt(row) for row in cursor.execute(f"SELECT * FROM receipts WHERE {clause}", parameters)]

    def add(self, tool: str, observed: Observation, shown: str, origin: Origin) -> str:
        """As `record`, but it raises StoreError."""
        receipt_id, issued = origin.earlier or (new_id("ev_"), time.time())
        row: dict[str, object] = {
            "id": receipt_id,
            "issued": issued,
            "project": origin.project,
            "chat": origin.chat,
            "is_command": observed.is_command,
            "edited": json.dumps(observed.edited) if observed.edited else None,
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
        tree = files = None
        if isinstance(seen, SeenTree):
            # Matches name the files that matter, so the rest of the repository need not be watched.
            tree = seen.folder if seen.matches else repository_of(seen.folder) or seen.root
            files = None if origin.earlier else self._scan(tree, seen)
            row["matches"] = seen.matches and json.dumps(vars(seen.matches))
        with self._database.write() as sql:
            if self._generation != self._database.generation:
                self._generation = self._database.generation
                self._snapshots.forget()
            if self._recorded % _PRUNE_EVERY == 0:
                self._prune(sql)
            if tree:
                row["tree"] = os.fsencode(tree)
                row["snapshot"] = None if files is None else self._snapshots.save(sql, tree, files)
            values = f"({','.join(row)}) VALUES ({','.join('?' * len(row))})"
            sql.execute(f"INSERT OR IGNORE INTO receipts {values}", [*row.values()])  # Two may import one event.
            self._recorded += 1
        return receipt_id

    def _scan(self, tree: Path, seen: SeenTree) -> Mapping[str, Stamp] | None:
        """The tree's files, unless they are too many."""
        if self._large_trees.get(tree, 0) > time.monotonic():
            return None
        files = seen.files if seen.files is not None and tree == seen.folder else scan_tree(tree, LARGEST_TREE)
        if len(files) > LARGEST_TREE:
            self._large_trees[tree] = time.monotonic() + _LARGE_TREE_RETRY_SECONDS
            return None
        return files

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


def _receipt(row: sqlite3.Row) -> Receipt:
    file = None
    if row["file"]:
        stamp = row["size"], row["modified"], row["changed"]
        span = None if row["span_start"] is None else (row["span_start"], row["span_end"])
        file = SeenFile(Path(os.fsdecode(row["file"])), stamp, row["digest"], row["codec"], span)
    return Receipt(
        row["id"],
        row["issued"],
        row["tool"],
        row["subject"],
        row["outcome"],
        file,
        Path(os.fsdecode(row["tree"])) if row["tree"] else None,
        row["snapshot"],
        row["chat"],
        bool(row["is_command"]),
        json.loads(row["edited"] or "{}"),
        Matches(**json.loads(row["matches"])) if row["matches"] else None,
        row["shown"],
    )


def _used_bytes(sql: sqlite3.Connection) -> int:
    query = """SELECT (page_count - freelist_count) * page_size
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    return int(sql.execute(query).fetchone()[0])
