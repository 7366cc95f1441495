"""The moments that files can be rewound to: the user's requests, and the last passing test run."""

import os
import re
import sqlite3
import time
from pathlib import Path

from seqthink_common.history.expiry import DAY_SECONDS
from seqthink_common.state.database import Database
from seqthink_shell.journal.expiry import drop_old_turns
from seqthink_shell.journal.records import PassingRun, Request
from seqthink_shell.journal.rows import storable

_SIGN_OF_TESTS = re.compile(r"test|spec|check|pass|verify|success|\bok\b|\b[nt]ox\b", re.IGNORECASE)


class Milestones:
    """Every method raises StoreError."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def begin_turn(self, project: Path, chat: str, text: str) -> None:
        with self._database.write() as sql:
            sql.execute("UPDATE requests SET is_open = 0 WHERE chat = ? AND is_open", (chat,))
            drop_old_turns(sql)
            values = os.fsencode(project), time.time(), chat, storable(text)
            sql.execute("INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, 1)", values)

    def end_turn(self, chat: str) -> None:
        with self._database.write() as sql:
            sql.execute("UPDATE requests SET is_open = 0 WHERE chat = ? AND is_open", (chat,))

    def request(self, request_id: int) -> Request | None:
        with self._database.read() as sql:
            row = sql.execute("SELECT id, made, chat, text FROM requests WHERE id = ?", (request_id,)).fetchone()
        return Request(*row) if row else None

    def note_passing_run(self, project: Path, run: PassingRun) -> None:
        query = """INSERT INTO passing_runs VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET made = ?2, command = ?3 WHERE made < ?2"""
        with self._database.write() as sql:
            sql.execute(query, (os.fsencode(project), run.moment, storable(run.command)))

    def last_passing_run(self, project: Path) -> PassingRun | None:
        with self._database.read() as sql:
            query = "SELECT made, command FROM passing_runs WHERE project = ?"
            row = sql.execute(query, (os.fsencode(project),)).fetchone()
        return PassingRun(*row) if row else None

    def is_news(self, project: Path, chat: str, topic: str) -> bool:
        """True the first time that it is asked for a chat and a topic, so that the user is told only once."""
        with self._database.write() as sql:
            values = os.fsencode(project), time.time(), chat, topic
            return sql.execute("INSERT OR IGNORE INTO notices VALUES (?, ?, ?, ?)", values).rowcount == 1


def current_request(sql: sqlite3.Connection, project: Path, chat: str | None) -> int | None:
    """The request that a call serves. A server does not know its chat, so it takes the project's latest open turn."""
    if chat:
        row = sql.execute("SELECT max(id) FROM requests WHERE chat = ?", (chat,)).fetchone()
    else:
        query = "SELECT max(id) FROM requests WHERE project = ? AND is_open AND made > ?"
        row = sql.execute(query, (os.fsencode(project), time.time() - DAY_SECONDS)).fetchone()
    return int(row[0]) if row[0] else None


def tests_passed(command: str, output: str, exit_code: int | None, root: Path) -> bool:
    """Whether a command ran tests, and they all passed."""
    # Most commands are no test runs, and a hook need not import the readers of test output for those.
    if exit_code or not (_SIGN_OF_TESTS.search(command) or _SIGN_OF_TESTS.search(output)):
        return False
    from seqthink_common.checks.reading import all_passed, read_checks

    return all_passed(read_checks(command, output, exit_code, root=str(root)))
