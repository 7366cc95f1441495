"""One server's temporary folder, and what any folder needs that several servers may want to remove."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

_PREFIX = "seqthink-shell-"
_MARKER = "locked-while-in-use"


class PrivateFolder:
    """A new folder in the system's temporary one. Making it also removes those that killed servers have left."""

    def __init__(self) -> None:
        """Raises OSError."""
        self.path = Path(os.path.realpath(tempfile.mkdtemp(prefix=_PREFIX)))
        self._use = contextlib.ExitStack()
        with contextlib.suppress(OSError):  # Some file systems have no locks. Without its marker, the folder is safe.
            self._use.enter_context(locked(self.path, alone=False))
            (self.path / _MARKER).touch()
        for other in self.path.parent.glob(f"{_PREFIX}*"):
            _remove_if_abandoned(other)

    def close(self) -> None:
        with self._use:
            remove_tree(self.path)


def _remove_if_abandoned(folder: Path) -> None:
    """The system drops a lock when its process ends, however it ends."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            is_ours = not folder.is_symlink() and folder.stat().st_uid == os.getuid()
            if is_ours and (folder / _MARKER).exists():
                with locked(folder, alone=True):
                    remove_tree(folder)


def remove_tree(tree: Path) -> None:
    """Remove all that can be removed, also from read-only folders, such as Go leaves."""
    for folder, _, _ in os.walk(tree):
        with contextlib.suppress(OSError):
            os.chmod(folder, 0o700)
    shutil.rmtree(tree, ignore_errors=True)


@contextlib.contextmanager
def locked(folder: Path, *, alone: bool) -> Iterator[None]:
    """Hold a shared or an exclusive lock on a folder. Raises BlockingIOError rather than wait."""
    if sys.platform == "win32":  # It has no sandbox, so these folders are never used.
        yield
    else:
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
            yield
        finally:
            os.close(descriptor)
