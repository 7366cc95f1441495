"""The contents that each THOUGHTS_STORAGE_PATH file is known to have had, so that another writer's are noticed."""

import hashlib
import sqlite3

_CONTENTS_KEPT = 32


class HistoryFiles:
    def __init__(self, sql: sqlite3.Connection) -> None:
        self._sql = sql

    def is_imported(self, path: str) -> bool:
        return bool(self._sql.execute("SELECT 1 FROM history_files WHERE path = ?", (path,)).fetchone())

    def knows(self, content: bytes, path: str | None = None) -> bool:
        """Whether a server has imported or written exactly this: at `path`, or else anywhere."""
        query = "SELECT 1 FROM history_files WHERE digest = ? AND path = coalesce(?, path)"
        return bool(self._sql.execute(query, (_digest(content), path)).fetchone())

    def remember(self, content: bytes, path: str) -> None:
        self._sql.execute("INSERT INTO history_files (path, digest) VALUES (?, ?)", (path, _digest(content)))
        self._sql.execute(
            """DELETE FROM history_files WHERE path = ?1 AND serial NOT IN (
                   SELECT serial FROM history_files WHERE path = ?1 ORDER BY serial DESC LIMIT ?2)""",
            (path, _CONTENTS_KEPT),
        )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
