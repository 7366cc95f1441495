"""The store of receipts, which every server on this machine shares."""

import contextlib
import json
import logging
import os
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.files.roots import Roots
from seqthink_common.files.trees import repository_of
from seqthink_common.receipts import rows
from seqthink_common.receipts.observation import Observation, Origin, SeenTree
from seqthink_common.receipts.patches import ProposedPatch
from seqthink_common.receipts.receipt import Receipt
from seqthink_common.receipts.schema import migrations
from seqthink_common.receipts.trees import Trees
from seqthink_common.state.database import Database
from seqthink_common.state.home import Home
from seqthink_common.text import new_id

KEPT_DAYS = 30
KEPT_BYTES = 128 * 1024 * 1024
_PRUNE_EVERY = 200
_PATIENCE_SECONDS = 2

# Format 1 did not name the project, so there the file or the tree decides.
_ABOUT_PROJECT = """project = :name OR instr(project, :name || :separator) = 1
    OR (project IS NULL AND (tree = :folder OR instr(tree, :inside) = 1 OR instr(file, :inside) = 1))"""

log = logging.getLogger(__name__)


class Ledger:
    """Every method but `record` raises StoreError."""

    def __init__(self, home: Home, kept_bytes: int = KEPT_BYTES) -> None:
        self.trees = Trees(home)
        self._path = home.data / "receipts.db"
        self._database = Database(self._path, migrations(home), durable=False, patience=_PATIENCE_SECONDS)
        self._kept_bytes = kept_bytes
        self._recorded = 0
        self._reported_fault = False

    def record(self, tool: str, observed: Observation, shown: str, origin: Origin | None = None) -> str | None:
        """The new receipt's id. A fault here must not fail the tool, so it is logged and gives None."""
        try:
            return self.add(tool, observed, shown, origin or Origin())
        except Exception as error:
            if not self._reported_fault:
                log.warning("No receipt was issued. %s", error, exc_info=not isinstance(error, StoreError))
            self._reported_fault = True
            return None

    def add(self, tool: str, observed: Observation, shown: str, origin: Origin) -> str:
        """Stores a result and returns its receipt's id. A second result with the same id is left out."""
        receipt_id = origin.receipt_id or new_id("ev_")
        row = rows.row_of(tool, observed, shown, origin)
        if isinstance(observed.rests_on, SeenTree):
            row |= self._tree_columns(observed.rests_on, origin)
        row["id"] = receipt_id
        row["issued"] = origin.time or time.time()
        with self._database.write() as sql:
            if self._recorded % _PRUNE_EVERY == 0:
                self._prune(sql)
            placeholders = ", ".join("?" * len(row))
            sql.execute(f"INSERT OR IGNORE INTO receipts ({', '.join(row)}) VALUES ({placeholders})", [*row.values()])
            self._recorded += 1
        return receipt_id

    def find(self, receipt_id: str) -> Receipt | None:
        found = self._select("id = ?", receipt_id)
        return found[0] if found else None

    def recent(self, project: str, chat: str | None, limit: int) -> list[Receipt]:
        """The latest first: those of a chat, or of the whole project."""
        clause = "project = ?1 AND (?2 IS NULL OR chat = ?2) ORDER BY issued DESC LIMIT ?3"
        return self._select(clause, project, chat, limit)

    def work_since(self, project: str, since: float) -> list[Receipt]:
        """The project's commands and edits, oldest first."""
        clause = "project = ? AND issued >= ? AND (run IS NOT NULL OR edited IS NOT NULL) ORDER BY issued"
        return self._select(clause, project, since)

    def chats_of_calls(self, project: str, calls: Sequence[str]) -> list[str]:
        """The chats in which a client made the tool calls with these ids, that of the latest call first."""
        clause = "project = ? AND call IN (SELECT value FROM json_each(?)) ORDER BY issued DESC"
        receipts = self._select(clause, project, json.dumps(calls))
        return list(dict.fromkeys(receipt.chat for receipt in receipts if receipt.chat))

    def assign(self, receipt_id: str, chat: str, agent: str | None) -> None:
        """A server may not know which chat called it. That chat's hook does."""
        with self._database.write() as sql:
            sql.execute("UPDATE receipts SET chat = ?, agent = ? WHERE id = ?", (chat, agent, receipt_id))

    def patch(self, receipt_id: str) -> ProposedPatch | None:
        """The patch that was attached to a receipt, if any."""
        if not os.path.exists(self._path):
            return None
        with self._database.read() as sql:
            row = sql.execute("SELECT patch FROM receipts WHERE id = ?", (receipt_id,)).fetchone()
        return ProposedPatch.from_bytes(row[0]) if row and row[0] else None

    def count_about(self, project: Path) -> int:
        """How many receipts `erase_about` would erase."""
        if not os.path.exists(self._path):
            return 0
        with self._database.read() as sql:
            query = f"SELECT count(*) FROM receipts WHERE {_ABOUT_PROJECT}"
            return int(sql.execute(query, _spellings(project)).fetchone()[0])

    def erase_about(self, project: Path) -> None:
        """Erases the receipts of a project and of the folders in it, from the disk too."""
        if not os.path.exists(self._path):
            return
        with self._database.write() as sql:
            sql.execute(f"DELETE FROM receipts WHERE {_ABOUT_PROJECT}", _spellings(project))
        self._database.erase_free_space()

    def close(self) -> None:
        self._database.close()
        self.trees.close()

    def _select(self, clause: str, *parameters: object) -> list[Receipt]:
        if not os.path.exists(self._path):
            return []
        with self._database.read() as sql:
            cursor = sql.cursor()
            cursor.row_factory = sqlite3.Row
            found = cursor.execute(f"SELECT * FROM receipts WHERE {clause}", parameters)
            return [rows.receipt_of(row) for row in found]

    def _tree_columns(self, seen: SeenTree, origin: Origin) -> rows.Row:
        if seen.matches:  # They name the files that matter, so the tree need not be looked at now.
            return {"tree": os.fsencode(seen.folder)}
        if seen.state:
            return {"tree": os.fsencode(seen.folder), "snapshot": seen.state}
        tree = repository_of(seen.folder) or seen.root
        columns: rows.Row = {"tree": os.fsencode(tree)}
        if seen.as_of:
            columns["as_of"] = seen.as_of
        elif origin.time is None:
            with contextlib.suppress(StoreError):
                columns["snapshot"] = self.trees.look(tree)
        return columns

    def _prune(self, sql: sqlite3.Connection) -> None:
        """Drops the oldest receipts. Serial numbers follow time, so no index on the date is needed."""
        sql.execute(
            """DELETE FROM receipts WHERE serial < coalesce(
                   (SELECT serial FROM receipts WHERE issued >= ? ORDER BY serial LIMIT 1), 1 << 62)""",
            (time.time() - KEPT_DAYS * 86400,),
        )
        oldest_tenth = "serial <= (SELECT (9 * min(serial) + max(serial)) / 10 FROM receipts)"
        while _used_bytes(sql) > self._kept_bytes:
            if not sql.execute(f"DELETE FROM receipts WHERE {oldest_tenth}").rowcount:
                break


def _spellings(project: Path) -> dict[str, object]:
    """The parameters of `_ABOUT_PROJECT`."""
    return {
        "name": Roots((project,)).project,
        "separator": os.sep,
        "folder": os.fsencode(project),
        "inside": os.fsencode(os.path.join(project, "")),
    }


def _used_bytes(sql: sqlite3.Connection) -> int:
    query = """SELECT (page_count - freelist_count) * page_size
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    return int(sql.execute(query).fetchone()[0])
