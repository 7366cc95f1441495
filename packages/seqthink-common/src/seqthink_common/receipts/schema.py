"""The ledger's format. A released step is never edited: append one that migrates."""

import functools
import sqlite3

from seqthink_common.receipts.old_snapshots import move_to_histories
from seqthink_common.state.database import Migration, run_script
from seqthink_common.state.home import Home

_FORMAT_1 = """
CREATE TABLE receipts (
    serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, issued REAL NOT NULL,
    tool TEXT NOT NULL, subject TEXT NOT NULL, outcome TEXT NOT NULL,
    shown BLOB,  -- The result's text, compressed. NULL for a file.
    file BLOB, size INTEGER, modified INTEGER, changed INTEGER, digest BLOB, codec TEXT,
    span_start INTEGER, span_end INTEGER,
    tree BLOB, snapshot INTEGER  -- A tree without a snapshot was too large.
);
CREATE INDEX receipts_by_snapshot ON receipts (snapshot) WHERE snapshot IS NOT NULL;

CREATE TABLE snapshots (id INTEGER PRIMARY KEY AUTOINCREMENT, tree INTEGER NOT NULL);
CREATE INDEX snapshots_by_tree ON snapshots (tree, id);
CREATE TABLE trees (id INTEGER PRIMARY KEY, folder BLOB NOT NULL UNIQUE);
CREATE TABLE tree_files (
    tree INTEGER, path BLOB, first INTEGER, ended INTEGER,
    size INTEGER NOT NULL, modified INTEGER NOT NULL, changed INTEGER NOT NULL, digest BLOB,
    PRIMARY KEY (tree, path, first)
) WITHOUT ROWID;

"""
_FORMAT_2 = """
ALTER TABLE receipts ADD COLUMN patch BLOB;
ALTER TABLE receipts ADD COLUMN project TEXT;
ALTER TABLE receipts ADD COLUMN chat TEXT;
ALTER TABLE receipts ADD COLUMN is_command INTEGER NOT NULL DEFAULT 0;
ALTER TABLE receipts ADD COLUMN edited TEXT;
ALTER TABLE receipts ADD COLUMN matches TEXT;
CREATE INDEX receipts_by_project ON receipts (project, issued);
"""
_FORMAT_3 = """
ALTER TABLE receipts ADD COLUMN run TEXT;  -- The fields of a Run, as JSON.
ALTER TABLE receipts ADD COLUMN as_of REAL;
ALTER TABLE receipts ADD COLUMN is_page INTEGER NOT NULL DEFAULT 0;
ALTER TABLE receipts ADD COLUMN agent TEXT;
ALTER TABLE receipts ADD COLUMN call TEXT;
ALTER TABLE receipts ADD COLUMN worktree BLOB;
ALTER TABLE receipts ADD COLUMN is_masked INTEGER NOT NULL DEFAULT 0;
-- Format 2 had these two facts only in the words of the outcome.
UPDATE receipts SET is_page = 1 WHERE outcome GLOB 'HTTP *';
UPDATE receipts SET run = json_object(
    'exit_code', iif(outcome GLOB 'exit code [0-9]*', CAST(substr(outcome, 11) AS INTEGER), NULL)
) WHERE is_command;
ALTER TABLE receipts DROP COLUMN is_command;
DROP INDEX receipts_by_snapshot;
"""


def migrations(home: Home) -> tuple[Migration, ...]:
    return _FORMAT_1, _FORMAT_2, functools.partial(_to_format_3, home=home)


def _to_format_3(sql: sqlite3.Connection, home: Home) -> None:
    move_to_histories(sql, home)
    run_script(sql, _FORMAT_3)
