"""Where the histories are. Each tree has a store of its own, so that no project can push out another's."""

import contextlib
import os
import time
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.files.trees import repository_of
from seqthink_common.history import entries, versions
from seqthink_common.history.contents import digest_of
from seqthink_common.history.expiry import DAY_SECONDS
from seqthink_common.state.database import Database
from seqthink_common.state.home import Home


def store_of(home: Home, folder: Path) -> Path:
    name = digest_of(os.fsencode(os.path.normcase(folder))).hex()
    return home.data / "history" / f"{name}.db"


def stored_bytes(home: Home, project: Path) -> int:
    """The disk space that `erase` would give back."""
    total = 0
    for store in _stores_about(home, project):
        for file in _files_of(store):
            status = file.stat()
            if status.st_nlink == 1:  # A pack that its repository still has takes no space of ours.
                total += status.st_size
    return total


def erase(home: Home, project: Path) -> None:
    """Delete the history of a project, of the folders in it, and of the repository around it. Raises StoreError."""
    for store in _stores_about(home, project):
        try:
            _delete(store)
        except OSError as error:
            raise StoreError(
                f"The store {store} cannot be deleted ({error.strerror}). Close the project's chats, and try again."
            ) from error


def erase_unused(home: Home) -> None:
    """Delete the histories of the trees that nobody has looked at for as long as states are kept."""
    expired = time.time() - entries.KEPT_DAYS * DAY_SECONDS
    for store in _all_stores(home):
        with contextlib.suppress(OSError):
            if all(file.stat().st_mtime < expired for file in _files_of(store)):
                _delete(store)


def _stores_about(home: Home, project: Path) -> list[Path]:
    own = {store_of(home, project), store_of(home, repository_of(project) or project)}
    return [store for store in _all_stores(home) if store in own or _is_inside(store, project)]


def _is_inside(store: Path, project: Path) -> bool:
    """Whether a store is the history of a folder in the project."""
    try:
        with (
            contextlib.closing(Database(store, versions.MIGRATIONS, durable=False)) as database,
            database.read() as sql,
        ):
            row = sql.execute("SELECT folder FROM tree").fetchone()
    except StoreError:
        return False
    return row is not None and Path(os.fsdecode(row[0])).is_relative_to(project)


def _all_stores(home: Home) -> list[Path]:
    return sorted((home.data / "history").glob("*.db"))


def _files_of(store: Path) -> list[Path]:
    """The database, with its log and its links to packs."""
    return sorted(store.parent.glob(f"{store.name}*"))


def _delete(store: Path) -> None:
    for file in _files_of(store):
        file.unlink(missing_ok=True)
