"""Holds on to git's large packs and objects, which are not copied into a history.

Git never changes such a file, so a hard link beside the store keeps it, and takes no space while the repository has
it too. That needs both to be on one file system.
"""

import contextlib
import mmap
import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path

from seqthink_common.history import contents, entries, versions
from seqthink_common.history.expiry import DAY_SECONDS


class Packs:
    def __init__(self, store: Path, folder: Path, is_hidden: Callable[[str], bool] | None) -> None:
        """The links are named after the `store`, so that they are erased with it."""
        self._store = store
        self._prefix = f"{store.name}.pack-"
        self._folder = folder
        self._is_hidden = is_hidden

    def hold(self, sql: sqlite3.Connection) -> None:
        """Link the packs whose content is not kept, and let go of those that were seen to be gone over a day ago."""
        query = f"""SELECT path FROM versions WHERE {versions.IS_LARGE_GIT_FILE}
                    AND (ended IS NULL OR ended > ?) AND digest IS NULL AND size <= ?"""
        a_day_ago = (time.time() - DAY_SECONDS) * 1_000_000  # As the number of a state.
        wanted = {}
        for (encoded,) in sql.execute(query, (a_day_ago, entries.LARGEST_PACK)):
            path = os.fsdecode(encoded)
            is_hidden = self._is_hidden and self._is_hidden(str(self._folder / path))
            if "/objects/" in path and not is_hidden:
                wanted[self._link_to(path)] = self._folder / path
        held = set(self._store.parent.glob(f"{self._prefix}*"))
        for link in held - wanted.keys():
            with contextlib.suppress(OSError):
                link.unlink()
        for link in wanted.keys() - held:
            with contextlib.suppress(OSError):
                os.link(wanted[link], link)

    def keep(self, path: str, size: int, target: sqlite3.Connection) -> bytes | None:
        """Put the content of the pack that was at a path into a store. Returns its digest, or None if it isn't held."""
        try:
            with open(self._link_to(path), "rb") as file:
                if size == 0 or os.fstat(file.fileno()).st_size != size:
                    return None
                content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError:
            return None
        return contents.keep(target, memoryview(content), compress=False)

    def _link_to(self, path: str) -> Path:
        return self._store.with_name(self._prefix + contents.digest_of(os.fsencode(path)).hex())
