"""The ignored entries of a tree's folders. Their content is not kept, so an undo must never delete them.

One that is moved, or that a rule stops ignoring, would otherwise look like something that a command had created.
"""

import contextlib
import os
from collections.abc import Container, Iterable
from pathlib import Path

Identity = tuple[int, int]
"""The inode and modification time, which a rename keeps."""


class IgnoredEntries:
    """Paths start at the root, and a folder's ends in a slash."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._by_folder: dict[str, dict[str, Identity]] = {}
        self._identities: set[Identity] = set()

    def held(self, path: str) -> bool:
        """Whether this was ignored at the last update, here or in another place, or lies in a folder that was."""
        if not self._identities:
            return False
        folder = ""
        for name in path.rstrip("/").split("/"):
            if name in self._by_folder.get(folder, ()):
                return True
            if f"{folder}{name}/" not in self._by_folder:
                with contextlib.suppress(OSError):
                    if _identity(os.lstat(self._root / folder / name)) in self._identities:
                        return True
            folder += name + "/"
        return False

    def update(self, touched: Iterable[str], listed: Container[str]) -> list[Path]:
        """Look again at the folders around these paths. Returns what has gone from them, but for caches."""
        folders = {path[: path.rfind("/") + 1] for path in touched}
        folders |= {folder[: folder[:-1].rfind("/") + 1] for folder in folders}
        gone: list[Path] = []
        for folder in folders:
            before = self._by_folder.pop(folder, {})
            if folder in listed:
                self._by_folder[folder] = self._unlisted(folder, listed)
            paths = (self._root / folder / name for name in before if not name.endswith(("cache__", "_cache", ".pyc")))
            gone += (path for path in paths if not os.path.lexists(path))
        self._identities = {identity for entries in self._by_folder.values() for identity in entries.values()}
        return sorted(gone)

    def _unlisted(self, folder: str, listed: Container[str]) -> dict[str, Identity]:
        found = {}
        with contextlib.suppress(OSError), os.scandir(os.path.join(self._root, folder)) as entries:
            for entry in entries:
                if folder + entry.name not in listed and f"{folder}{entry.name}/" not in listed:
                    found[entry.name] = _identity(os.lstat(entry))
        return found


def _identity(status: os.stat_result) -> Identity:
    return status.st_ino, status.st_mtime_ns
