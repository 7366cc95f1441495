"""A folder that stands in for /tmp, so that `> /tmp/test.log` works and still changes nothing outside the sandbox.

Commands may also need what is in the real /tmp: a root, a database's socket, a file that the user saved there. Each
such entry is mounted into the stand-in, read-only. A mount slows every command down, so only sockets and the entries
that something has named are shown.
"""

import contextlib
import os
import re
import threading
from pathlib import Path

from seqthink_common.state.home import make_private_folder

TMP = Path("/tmp")
_OVERWRITES = r"(?<!>)>\|?|\btee"  # `>`, `>|` and `tee`, but neither `>>` nor `tee -a`.
_END_OF_WORD = r"""["']?(?:$|[\s;&|)])"""
_OVERWRITTEN = re.compile(rf"""(?:{_OVERWRITES})\s*["']?/tmp/(?P<name>[\w.+-]+)(?={_END_OF_WORD})""")


class PrivateTmp:
    """Safe for threads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._shown: set[str] = set()
        """The names of real entries. Each has a mount point or a link in `folder`."""
        self._real_names: list[str] = []
        self._lock = threading.Lock()

    def renew(self) -> None:
        """Catch up with the real /tmp. Raises OSError."""
        make_private_folder(self.folder)
        with self._lock, os.scandir(TMP) as listing:
            entries = list(listing)
            self._real_names = [entry.name for entry in entries]
            for name in self._shown.difference(self._real_names):
                self._stop_showing(name)
            for entry in entries:
                is_socket = not (entry.is_symlink() or entry.is_file() or entry.is_dir())
                if is_socket:
                    self._show(entry.name)

    def show_named(self, text: str, command: str = "") -> list[Path]:
        """Show the real entries that a text or a command names from now on, and return those that were not yet shown.

        A file that the command overwrites becomes its own instead, whatever the real /tmp has by that name.
        """
        text = f"{text}\n{command}".replace("\\", "")
        if f"{TMP}/" not in text:
            return []
        overwritten = {match["name"] for match in _OVERWRITTEN.finditer(command)}
        mentions = "\n".join(line for line in text.split("\n") if f"{TMP}/" in line)
        with self._lock:
            before = set(self._shown)
            for name in self._real_names:
                if name in overwritten and os.path.isfile(TMP / name):
                    self._stop_showing(name)
                elif _mentions_entry(mentions, name):
                    self._show(name)
            return [TMP / name for name in sorted(self._shown - before)]

    def mounts(self) -> tuple[Path, ...]:
        """The real entries that the sandbox has to mount. Links are copied instead."""
        with self._lock:
            paths = [TMP / name for name in sorted(self._shown)]
        return tuple(path for path in paths if not os.path.islink(path))

    def own_path(self, path: Path) -> Path | None:
        """Where a path under /tmp really lies, if commands made it."""
        if TMP not in path.parents:
            return None
        relative = path.relative_to(TMP)
        name = relative.parts[0]
        if name in self._shown or not os.path.lexists(self.folder / name):
            return None
        return self.folder / relative

    def _show(self, name: str) -> None:
        if name in self._shown or os.path.lexists(self.folder / name):
            return
        self._shown.add(name)
        # A mount would follow a link, even to something hidden. A copy of the link is followed inside the sandbox.
        with contextlib.suppress(OSError):
            (self.folder / name).symlink_to(os.readlink(TMP / name))
            target = Path(os.path.realpath(TMP / name))
            if TMP in target.parents:
                self._show(target.relative_to(TMP).parts[0])

    def _stop_showing(self, name: str) -> None:
        if name not in self._shown:
            return
        self._shown.remove(name)
        for remove in (os.unlink, os.rmdir):
            with contextlib.suppress(OSError):
                remove(self.folder / name)


def _mentions_entry(text: str, name: str) -> bool:
    """Whether a text has the path of this entry of /tmp, and not only one with a longer name."""
    path = f"{TMP}/{name}"
    return path in text and bool(re.search(rf"{re.escape(path)}(?![\w-])", text))  # The first test is far quicker.
