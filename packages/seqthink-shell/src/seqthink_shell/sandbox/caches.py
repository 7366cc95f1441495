"""The package caches of sandboxed commands, and their bounds.

Each set of roots has its own: what is in the user's own caches is run outside the sandbox, and so they are off limits.
A cache goes as a whole, since no tool expects part of one to vanish, and never while a server is using it.
"""

import contextlib
import hashlib
import os
import secrets
import shutil
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from seqthink_common.state.home import make_private_folder

UNUSED_DAYS = 14
KEPT_BYTES = 10 * 1024**3
"""Of all the caches together."""
_DROPPED, _FULL = ".dropped", ".full"


class PackageCache:
    def __init__(self, caches: Path, roots: Sequence[Path]) -> None:
        """Raises OSError."""
        name = hashlib.sha256(b"\0".join(map(os.fsencode, sorted(roots)))).hexdigest()[:16]
        self.folder = Path(os.path.realpath(make_private_folder(caches))) / name
        if self.folder.with_suffix(_FULL).exists():
            _set_aside(self.folder)
        self._use = contextlib.ExitStack()
        self.renew()
        with contextlib.suppress(OSError):  # Some file systems have no locks, and then nothing is dropped either.
            self._use.enter_context(_locked(self.folder, alone=False))
        threading.Thread(target=trim, args=(self.folder.parent,), daemon=True).start()

    def renew(self) -> None:
        """Note its use, and make it again if it was cleaned away. Raises OSError."""
        os.utime(make_private_folder(self.folder))

    def close(self) -> None:
        self._use.close()


def trim(caches: Path) -> None:
    """Keep the most recently used that fit. Slow, since it measures them."""
    room = KEPT_BYTES
    with contextlib.suppress(OSError):
        last_used = {cache: cache.stat().st_mtime for cache in caches.iterdir() if not cache.suffix}
        for cache in sorted(last_used, key=last_used.__getitem__, reverse=True):
            if last_used[cache] < time.time() - UNUSED_DAYS * 86400:
                _set_aside(cache)
            elif (size := _size(cache)) <= room:
                room -= size
            elif not _set_aside(cache) and size > KEPT_BYTES:
                cache.with_suffix(_FULL).touch()  # The next server to start on it begins afresh.
    for dropped in caches.glob(f"*{_DROPPED}"):
        remove_tree(dropped)


def remove_tree(tree: Path) -> None:
    for folder, _, _ in os.walk(tree):
        with contextlib.suppress(OSError):  # Go leaves its folders read-only.
            os.chmod(folder, 0o700)
    shutil.rmtree(tree, ignore_errors=True)


def _set_aside(cache: Path) -> bool:
    """False when it is in use. A rename is instant, and leaves no half of a cache should the server stop."""
    try:
        with _locked(cache, alone=True):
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


@contextlib.contextmanager
def _locked(folder: Path, *, alone: bool) -> Iterator[None]:
    """Raises BlockingIOError rather than wait."""
    if sys.platform == "win32":  # It has no sandbox, so nothing is ever put in a cache.
        yield
    else:
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
            yield
        finally:
            os.close(descriptor)
