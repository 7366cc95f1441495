"""The package caches of sandboxed commands, and their bounds.

Each set of roots has its own: what is in the user's own caches is run outside the sandbox, and so they are off limits.
A cache goes as a whole, since no tool expects part of one to vanish, and never while a server is using it.
"""

import contextlib
import hashlib
import os
import secrets
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from seqthink_common.state.home import make_private_folder
from seqthink_shell.sandbox.private_folder import locked, remove_tree

UNUSED_SECONDS = 14 * 24 * 60 * 60
KEPT_BYTES = 10 * 1024**3
"""Of all the caches together."""
_DROPPED = ".dropped"
"""Ends the name of a cache that is about to be removed."""
_FULL = ".full"
"""Ends the name of a file beside a cache that has outgrown the limit while in use."""


class PackageCache:
    """The cache of one set of roots, held in use. Opening it trims the others in the background."""

    def __init__(self, caches: Path, roots: Sequence[Path]) -> None:
        """Raises OSError."""
        self.folder = cache_of(make_private_folder(caches), roots)
        if self.folder.with_suffix(_FULL).exists():
            _set_aside(self.folder)
        self._use = contextlib.ExitStack()
        self.renew()
        with contextlib.suppress(OSError):  # Some file systems have no locks, and then nothing is dropped either.
            self._use.enter_context(locked(self.folder, alone=False))
        threading.Thread(target=trim, args=(self.folder.parent,), daemon=True).start()

    def renew(self) -> None:
        """Note that the cache is used, and make it again if it was cleaned away. Raises OSError."""
        os.utime(make_private_folder(self.folder))

    def close(self) -> None:
        self._use.close()


def cache_of(caches: Path, roots: Sequence[Path]) -> Path:
    """The folder of the cache for a set of roots, which need not exist."""
    name = hashlib.sha256(b"\0".join(map(os.fsencode, sorted(roots)))).hexdigest()[:16]
    return Path(os.path.realpath(caches)) / name


def trim(caches: Path) -> None:
    """Keep the most recently used caches that fit in the limit together. Slow, since it measures them."""
    room = KEPT_BYTES
    with contextlib.suppress(OSError):
        last_used = {cache: cache.stat().st_mtime for cache in caches.iterdir() if not cache.suffix}
        for cache in sorted(last_used, key=last_used.__getitem__, reverse=True):
            if last_used[cache] < time.time() - UNUSED_SECONDS:
                _set_aside(cache)
                continue
            size = _size(cache)
            if size <= room:
                room -= size
                continue
            is_in_use = not _set_aside(cache)
            if is_in_use and size > KEPT_BYTES:
                cache.with_suffix(_FULL).touch()  # The next server to start on it begins afresh.
    for dropped in caches.glob(f"*{_DROPPED}"):
        remove_tree(dropped)


def _set_aside(cache: Path) -> bool:
    """Rename a cache for removal, which is instant and leaves no half of one. False when it is in use."""
    try:
        with locked(cache, alone=True):
            cache.rename(cache.with_name(secrets.token_hex(8) + _DROPPED))
    except FileNotFoundError:
        pass
    except OSError:
        return False
    cache.with_suffix(_FULL).unlink(missing_ok=True)
    return True


def _size(tree: Path) -> int:
    size = 0
    for folder, _, names in os.walk(tree):
        for name in names:
            with contextlib.suppress(OSError):
                size += os.lstat(os.path.join(folder, name)).st_size
    return size
