"""The journal's tables, and how an older journal gets them."""

import sqlite3

from seqthink_common.state.database import Migration, run_script
from seqthink_common.text import new_id
from seqthink_shell.undo import contents

_FORMAT_1 = """
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL, made REAL NOT NULL,
    digest BLOB, new_folders INTEGER NOT NULL, before BLOB
);
CREATE INDEX changes_by_path ON changes (path, id);
CREATE TABLE unfinished (
    change INTEGER PRIMARY KEY REFERENCES changes ON DELETE CASCADE,
    temporary TEXT NOT NULL, undoes INTEGER, in_place BLOB
);
"""
_FORMAT_2 = """
CREATE TABLE change_sets (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, made REAL NOT NULL, subject TEXT NOT NULL,
    size INTEGER NOT NULL DEFAULT 0,  -- Of the content that it replaced.
    temporary TEXT,  -- Set while the change is unfinished.
    undoes TEXT
);
CREATE INDEX unfinished_changes ON change_sets (serial) WHERE temporary IS NOT NULL;
CREATE INDEX change_sizes ON change_sets (size);
CREATE TABLE file_changes (
    change INTEGER NOT NULL REFERENCES change_sets ON DELETE CASCADE, path BLOB NOT NULL,
    before_kind TEXT, before_digest BLOB, before_permissions INTEGER,  -- No kind means that nothing was there.
    after_kind TEXT, after_digest BLOB, after_permissions INTEGER,
    stacked INTEGER NOT NULL, new_folders INTEGER NOT NULL, in_place INTEGER NOT NULL,
    PRIMARY KEY (change, path)
) WITHOUT ROWID;
CREATE INDEX file_changes_by_path ON file_changes (path, change);
CREATE INDEX file_changes_by_content ON file_changes (before_digest);
CREATE TABLE contents (digest BLOB NOT NULL UNIQUE, data BLOB NOT NULL);
CREATE TABLE released (digest BLOB PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;  -- Content that may be unused now.
CREATE TABLE roots (id INTEGER PRIMARY KEY AUTOINCREMENT, folder BLOB NOT NULL UNIQUE, used REAL NOT NULL);
CREATE TABLE root_files (  -- What each file was when a command last started or ended.
    root INTEGER NOT NULL REFERENCES roots ON DELETE CASCADE, path BLOB NOT NULL,
    size INTEGER NOT NULL, modified INTEGER NOT NULL, changed INTEGER NOT NULL,
    digest BLOB NOT NULL, permissions INTEGER,
    PRIMARY KEY (root, path)
) WITHOUT ROWID;
CREATE INDEX root_files_by_content ON root_files (digest);
CREATE TRIGGER file_change_dropped AFTER DELETE ON file_changes BEGIN
    INSERT OR IGNORE INTO released SELECT old.before_digest, 0 WHERE old.before_digest IS NOT NULL;
END;
CREATE TRIGGER root_file_dropped AFTER DELETE ON root_files BEGIN
    INSERT OR REPLACE INTO released VALUES (old.digest, strftime('%s'));
END;
"""


def _to_format_2(sql: sqlite3.Connection) -> None:
    """Format 1 had one file to a change, with its old content in the same row."""
    run_script(sql, _FORMAT_2)
    ids: dict[int, str] = {}
    rows = sql.execute(
        """SELECT id, path, made, digest, new_folders, before, temporary, undoes, in_place
           FROM changes LEFT JOIN unfinished ON change = id ORDER BY id"""
    )
    for serial, path, made, digest, new_folders, before, temporary, undoes, in_place in rows:
        ids[serial] = new_id("ch_")
        subject = "write_file or edit_file" if undoes is None else "undo_edit"
        sql.execute(
            "INSERT INTO change_sets VALUES (?, ?, ?, ?, ?, ?, ?)",
            (serial, ids[serial], made, subject, len(before or b""), temporary, ids.get(undoes)),
        )
        old = (None, None) if before is None else ("file", contents.keep(sql, before))
        if in_place is not None:
            contents.keep_for_now(sql, in_place)
        sql.execute(
            "INSERT INTO file_changes VALUES (?, ?, ?, ?, NULL, ?, ?, NULL, ?, ?, ?)",
            (serial, path, *old, digest and "file", digest, undoes is None, new_folders, in_place is not None),
        )
    run_script(sql, "DROP TABLE unfinished;\nDROP TABLE changes;")


MIGRATIONS: tuple[Migration, ...] = (_FORMAT_1, _to_format_2)
