"""Ledgers of formats 1 and 2 kept the states of trees in tables of their own. This moves them into the histories."""

import contextlib
import os
import sqlite3
from pathlib import Path

from seqthink_common.history.entries import Entry, Kind, Role
from seqthink_common.history.store import History
from seqthink_common.state.database import run_script
from seqthink_common.state.home import Home


def move_to_histories(sql: sqlite3.Connection, home: Home) -> None:
    """A step of a ledger's migration. Each snapshot becomes the state with its number, so no receipt has to change."""
    states_query = """SELECT snapshots.id, max(issued) FROM snapshots JOIN receipts ON snapshot = snapshots.id
                      WHERE snapshots.tree = ? GROUP BY snapshots.id"""
    files_query = "SELECT path, first, ended, size, modified, changed, digest FROM tree_files WHERE tree = ?"
    for tree, folder in sql.execute("SELECT id, folder FROM trees").fetchall():
        states = dict(sql.execute(states_query, (tree,)).fetchall())
        if not states:
            continue
        after_last = max(states) + 1
        versions = []
        for path, first, ended, size, modified, changed, digest in sql.execute(files_query, (tree,)):
            if first < after_last:
                entry = Entry(Kind.FILE, Role.PROJECT, (size, modified, changed), None, digest)
                versions.append((os.fsdecode(path), entry, first, min(ended or after_last, after_last)))
        with contextlib.closing(History(home, Path(os.fsdecode(folder)))) as history:
            history.adopt(states, versions)
    run_script(sql, "DROP TABLE tree_files;\nDROP TABLE trees;\nDROP TABLE snapshots;")
