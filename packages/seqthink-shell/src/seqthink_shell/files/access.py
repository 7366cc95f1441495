"""Turns the path that a caller gave into a file that may be touched."""

import contextlib
import errno
import io
import os
import stat
import sys
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.errors import ToolError
from seqthink_common.files.roots import expand_home
from seqthink_common.text import did_you_mean, shorten, valid_unicode
from seqthink_shell.files.protection import Protection, why_read_only

READ_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_NOCTTY", "O_BINARY"))
_MOST_SUGGESTED_FROM = 2000


@dataclass(frozen=True)
class Entry:
    """A name in a folder that is held open, so that no link put in its way afterwards can lead elsewhere."""

    path: Path
    folder: int | None
    """Where `path` starts. None on Windows, where it is absolute."""

    def status(self) -> os.stat_result | None:
        try:
            return os.stat(self.path, dir_fd=self.folder, follow_symlinks=False)
        except FileNotFoundError:
            return None

    def open(self) -> io.BufferedReader:
        """Never waits, should the file have become a pipe."""
        return open(os.open(self.path, READ_FLAGS, dir_fd=self.folder), "rb")

    def remove(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self.path, dir_fd=self.folder)


@dataclass(frozen=True)
class Target:
    path: Path
    """Real and absolute."""
    root: Path
    name: str
    """As replies spell it."""

    @contextlib.contextmanager
    def entry(self, *, make_folders: bool = False) -> Iterator[Entry]:
        if sys.platform == "win32":
            if make_folders:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            yield Entry(self.path, None)
        else:
            *folders, name = self.path.parts[len(self.root.parts) :] or (".",)
            flags = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
            with contextlib.ExitStack() as stack:
                folder = None
                for step in (str(self.root), *folders):
                    if make_folders and folder is not None:
                        with contextlib.suppress(FileExistsError):
                            os.mkdir(step, dir_fd=folder)
                    folder = os.open(step, flags, dir_fd=folder)
                    stack.callback(os.close, folder)
                yield Entry(Path(name), folder)

    def remove_empty_folders(self, count: int) -> None:
        """Up to so many of those above this path."""
        with contextlib.suppress(OSError):
            for folder in self.path.parents[:count]:
                with Target(folder, self.root, self.name).entry() as entry:
                    os.rmdir(entry.path, dir_fd=entry.folder)

    def missing(self) -> ToolError:
        siblings = _names_in(self.path.parent)[:_MOST_SUGGESTED_FROM]
        return ToolError(
            f"{self.name} does not exist (looked in {self.path.parent}).{did_you_mean(self.path.name, siblings)}"
        )

    @contextlib.contextmanager
    def explaining(self, action: str) -> Iterator[None]:
        """Word the system's refusals for the caller."""
        try:
            yield
        except FileNotFoundError as error:
            raise self.missing() from error
        except OSError as error:
            cause = "a part of its path is a file, not a folder" if error.errno == errno.ENOTDIR else error.strerror
            raise ToolError(f"{self.name} cannot be {action}: {cause or error}.") from error


class Access:
    def __init__(self, protection: Protection) -> None:
        self._protection = protection
        self.roots = protection.roots
        self.find_temporary: Callable[[str], Target | None] = lambda path: None
        """Finds a path among the temporary files of this server's commands, once they have a place for those."""

    def is_hidden(self, real: Path | str) -> bool:
        return self._protection.hides_anything and self._protection.why_hidden(Path(real)) is not None

    def name_of(self, real: Path) -> str:
        return shorten(valid_unicode(self.roots.display(real)), 300)

    def to_show(self, path: str) -> Target:
        """As `to_read`, but the file may also be one of the commands' temporary files. Raises ToolError."""
        return self.find_temporary(path) or self.to_read(path)

    def to_restore(self, real: Path) -> Target:
        """For a path from the journal. It may be a link, which is not followed. Raises ToolError."""
        root = next((root for root in self._protection.outer_roots if root in real.parents), None)
        if root is None or self.is_hidden(real):
            raise ToolError(f"{shorten(str(real), 300)} is outside the roots, so nothing was done. Add it with --root.")
        return Target(real, root, self.name_of(real))

    def to_read(self, path: str) -> Target:
        """Raises ToolError."""
        real = self.roots.resolve(path)
        if not os.path.lexists(real) and (lookalike := _lookalike(real)) != real:
            real = self.roots.resolve(str(lookalike))
        if reason := self._protection.why_hidden(real):
            raise ToolError(f"{shorten(path, 300)} {reason}, so no tool can read or change it.")
        root = next(root for root in self._protection.outer_roots if real.is_relative_to(root))
        return Target(real, root, self.name_of(real))

    def to_change(self, path: str) -> Target:
        """Raises ToolError."""
        target = self.to_read(path)
        as_given = Path(os.path.abspath(self.roots.first / expand_home(path)))
        if reason := why_read_only(target.path) or why_read_only(as_given):
            raise ToolError(f"{shorten(path, 300)} {reason}, so tools can only read it. Ask the user to change it.")
        if path.endswith(("/", os.sep, "/.", os.sep + ".")):
            raise ToolError(f"{shorten(path, 300)} names a folder. Give the path of a file.")
        return target


def kind_of(status: os.stat_result) -> str:
    """For what is not a regular file."""
    kinds = {
        stat.S_IFDIR: "a folder",
        stat.S_IFIFO: "a named pipe (FIFO)",
        stat.S_IFSOCK: "a socket",
        stat.S_IFLNK: "a link that leads nowhere",
    }
    return kinds.get(stat.S_IFMT(status.st_mode), "a device")


def _lookalike(path: Path) -> Path:
    """The path with each missing name replaced by the one existing name that looks the same."""
    missing = []
    while not os.path.lexists(path) and path != path.parent:
        missing.append(path.name)
        path = path.parent
    for name in reversed(missing):
        wanted = _as_it_looks(name)
        matches = [other for other in _names_in(path) if _as_it_looks(other) == wanted]
        path /= matches[0] if len(matches) == 1 else name
    return path


def _as_it_looks(name: str) -> str:
    """macOS names screenshots with a narrow space, and may store accents apart from their letters."""
    if name.isascii():
        return name
    return "".join(" " if unicodedata.category(one) == "Zs" else one for one in unicodedata.normalize("NFC", name))


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
