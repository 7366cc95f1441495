"""The store, as one project sees it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from seqthink_common.state.database import Database
from seqthink_core.storage.schema import MIGRATIONS
from seqthink_core.storage.sessions import Sessions


class Store:
    """A path of None keeps it in memory."""

    def __init__(self, path: Path | None, project: str) -> None:
        self.project = project
        self.database = Database(path, MIGRATIONS, durable=True)
        self._swept = False

    @contextlib.contextmanager
    def read(self) -> Iterator[Sessions]:
        with self.database.read() as sql:
            yield Sessions(sql, self.project)

    @contextlib.contextmanager
    def write(self) -> Iterator[Sessions]:
        with self.database.write() as sql:
            sessions = Sessions(sql, self.project)
            if not self._swept:
                sessions.erase_expired()
            yield sessions
        self._swept = True

    def close(self) -> None:
        self.database.close()
