"""The journal's tables, and how an older journal gets them."""

import sqlite3

from seqthink_common.history import contents
from seqthink_common.secrets import mask
from seqthink_common.state.database import Migration, run_script
from seqthink_common.text import new_id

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
_FORMAT_3 = f"""
ALTER TABLE change_sets ADD COLUMN project BLOB;
ALTER TABLE change_sets ADD COLUMN recorded REAL NOT NULL DEFAULT 0;  -- When its latest file was added or written.
ALTER TABLE change_sets ADD COLUMN rewinds_to REAL;
ALTER TABLE change_sets ADD COLUMN by_user INTEGER NOT NULL DEFAULT 0;
ALTER TABLE change_sets ADD COLUMN chat TEXT;
ALTER TABLE change_sets ADD COLUMN request INTEGER;
ALTER TABLE change_sets ADD COLUMN state INTEGER;
ALTER TABLE change_sets ADD COLUMN head_before TEXT;
ALTER TABLE change_sets ADD COLUMN head_after TEXT;
DROP INDEX change_sizes;
ALTER TABLE change_sets DROP COLUMN size;
CREATE INDEX changes_by_project ON change_sets (project);
CREATE INDEX changes_by_time ON change_sets (recorded);
UPDATE change_sets SET recorded = made;

ALTER TABLE file_changes ADD COLUMN claim INTEGER NOT NULL DEFAULT 5;
ALTER TABLE file_changes ADD COLUMN role INTEGER NOT NULL DEFAULT 0;
ALTER TABLE file_changes ADD COLUMN has_grown INTEGER NOT NULL DEFAULT 0;
CREATE INDEX file_changes_by_new_content ON file_changes (after_digest);
CREATE TABLE uncovered (
    change INTEGER NOT NULL REFERENCES change_sets ON DELETE CASCADE, path BLOB NOT NULL,
    is_lost INTEGER NOT NULL, is_moved_in INTEGER NOT NULL,
    PRIMARY KEY (change, path)
) WITHOUT ROWID;

CREATE TABLE recordings (  -- The calls that have begun, and whose end has not been seen.
    key TEXT NOT NULL, root BLOB NOT NULL, change TEXT NOT NULL, subject TEXT NOT NULL, paths TEXT,
    owner TEXT, chat TEXT, agent TEXT, request INTEGER, head TEXT, phase TEXT NOT NULL,
    started REAL NOT NULL, state INTEGER NOT NULL, looked REAL NOT NULL,
    PRIMARY KEY (key, root)
);
CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project BLOB NOT NULL, made REAL NOT NULL, chat TEXT NOT NULL,
    text TEXT NOT NULL, is_open INTEGER NOT NULL
);
CREATE INDEX requests_by_chat ON requests (chat);
CREATE INDEX open_requests ON requests (project) WHERE is_open;
CREATE TABLE passing_runs (project BLOB PRIMARY KEY, made REAL NOT NULL, command TEXT NOT NULL);
CREATE TABLE notices (  -- What the user has been told in a chat.
    project BLOB NOT NULL, made REAL NOT NULL, chat TEXT NOT NULL, topic TEXT NOT NULL, PRIMARY KEY (chat, topic)
);

{contents.SCHEMA}
DROP TRIGGER root_file_dropped;
DROP TRIGGER file_change_dropped;
DROP TABLE root_files;
DROP TABLE roots;
DROP TABLE released;
CREATE TABLE released (digest BLOB PRIMARY KEY) WITHOUT ROWID;  -- Content that may be unused now.
CREATE TRIGGER file_change_dropped AFTER DELETE ON file_changes BEGIN
    INSERT OR IGNORE INTO released VALUES (old.before_digest), (old.after_digest);
END;
"""


def _to_format_2(sql: sqlite3.Connection) -> None:
    """Format 1 had one file to a change, with its old content in the same row."""

    def keep(data: bytes) -> bytes:
        digest = contents.digest_of(data)
        sql.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, data))
        return digest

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
        old = (None, None) if before is None else ("file", keep(before))
        if in_place is not None:
            sql.execute("INSERT OR IGNORE INTO released VALUES (?, 0)", (keep(in_place),))
        sql.execute(
            "INSERT INTO file_changes VALUES (?, ?, ?, ?, NULL, ?, ?, NULL, ?, ?, ?)",
            (serial, path, *old, digest and "file", digest, undoes is None, new_folders, in_place is not None),
        )
    run_script(sql, "DROP TABLE unfinished;\nDROP TABLE changes;")


def _to_format_3(sql: sqlite3.Connection) -> None:
    """Format 2 stored each content whole, and commands with their secrets. Its copy of each root was only a cache."""
    run_script(sql, _FORMAT_3)
    needed = """SELECT data FROM contents WHERE digest IN (
                    SELECT before_digest FROM file_changes UNION SELECT after_digest FROM file_changes)"""
    for (data,) in sql.execute(needed):
        contents.keep(sql, data, compress=False)  # There may be gigabytes, and a chat may be waiting.
    sql.execute("DROP TABLE contents")
    for serial, subject in sql.execute("SELECT serial, subject FROM change_sets").fetchall():
        sql.execute("UPDATE change_sets SET subject = ? WHERE serial = ?", (mask(subject), serial))


MIGRATIONS: tuple[Migration, ...] = (_FORMAT_1, _to_format_2, _to_format_3)
