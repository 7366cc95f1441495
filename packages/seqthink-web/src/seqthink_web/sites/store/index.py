"""The sites' index files in the cache folder, which processes share."""

import asyncio
import contextlib
import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from seqthink_common.state.database import Database
from seqthink_web.sites.addresses.scope import Scope
from seqthink_web.sites.store.schema import FORMAT, SCHEMA

P = ParamSpec("P")
T = TypeVar("T")

FOLDER_BYTES = 512 * 1024 * 1024
_ENDINGS = (".db", ".db-wal", ".db-shm", ".lock")


def index_path(folder: Path, root: str) -> Path:
    """Where the index of the site whose front page is `root` is kept."""
    return folder / f"{hashlib.sha256(root.encode()).hexdigest()[:20]}-{FORMAT}.db"


class Index:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Two connections, so that a search does not wait for a long write.
        self._reader = Database(path, [SCHEMA], durable=False)
        self._writer = Database(path, [SCHEMA], durable=False)

    async def read(
        self, work: Callable[Concatenate[sqlite3.Connection, P], T], *arguments: P.args, **options: P.kwargs
    ) -> T:
        """Run `work` on a thread, in one transaction that only reads. Raises StoreError."""
        return await _in_transaction(self._reader.read(), lambda connection: work(connection, *arguments, **options))

    async def write(
        self, work: Callable[Concatenate[sqlite3.Connection, P], T], *arguments: P.args, **options: P.kwargs
    ) -> T:
        """Run `work` on a thread, in one transaction that may write. Raises StoreError."""
        return await _in_transaction(self._writer.write(), lambda connection: work(connection, *arguments, **options))

    @contextlib.contextmanager
    def right_to_crawl(self) -> Iterator[bool]:
        """True for one process at a time. The system takes SQLite's lock back when a process dies."""
        lock = self.path.with_suffix(".lock")
        with contextlib.ExitStack() as held:
            try:
                with contextlib.suppress(FileExistsError):
                    lock.touch(0o600, exist_ok=False)
                connection = held.enter_context(contextlib.closing(sqlite3.connect(lock, timeout=0)))
                connection.execute("PRAGMA journal_mode = OFF")
                connection.execute("BEGIN EXCLUSIVE")
            except (sqlite3.Error, OSError):
                held.close()
                is_ours = False
            else:
                is_ours = True
            yield is_ours

    def note_use(self) -> None:
        """Mark this index as the one used last, which `make_room` deletes last."""
        with contextlib.suppress(OSError):
            os.utime(self.path)

    def make_room(self) -> None:
        """Delete the other sites that were used longest ago, until the folder is within its limit."""
        with contextlib.suppress(OSError):  # Another process is doing the same, or on Windows has the file open.
            indexes = sorted(self.path.parent.glob("*.db"), key=lambda path: path.stat().st_mtime)
            total = sum(file.stat().st_size for path in indexes for file in _files_of(path))
            for path in indexes:
                if total <= FOLDER_BYTES or path == self.path:
                    continue
                for file in _files_of(path):
                    total -= file.stat().st_size
                    file.unlink()

    def close(self) -> None:
        self._reader.close()
        self._writer.close()


def scope_from(connection: sqlite3.Connection, address: str) -> Scope | None:
    """The scope that a search from this address was once found to have."""
    row = connection.execute("SELECT scope FROM starts WHERE address = ?", (address,)).fetchone()
    if row is None:
        return None
    fields = json.loads(row[0])
    fields["page_parameters"] = tuple(fields["page_parameters"])
    return Scope(**fields)


def note_start(connection: sqlite3.Connection, address: str, scope: Scope) -> None:
    """Remember an address's scope, so that the next search from it needs no request."""
    connection.execute("REPLACE INTO starts VALUES (?, ?)", (address, json.dumps(asdict(scope))))


def _files_of(index: Path) -> list[Path]:
    return [file for file in map(index.with_suffix, _ENDINGS) if file.exists()]


async def _in_transaction(
    transaction: contextlib.AbstractContextManager[sqlite3.Connection], work: Callable[[sqlite3.Connection], T]
) -> T:
    def run() -> T:
        with transaction as connection:
            return work(connection)

    job = asyncio.ensure_future(asyncio.to_thread(run))
    try:
        return await asyncio.shield(job)
    except asyncio.CancelledError:
        await asyncio.gather(job, return_exceptions=True)  # Or it would open the store again after that was closed.
        raise
