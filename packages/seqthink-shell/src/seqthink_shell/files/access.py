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

# Never follow a link, wait for a pipe, adopt a terminal or convert line endings. No system has all four flags.
_CAREFUL_FLAGS = ("O_NOFOLLOW", "O_NONBLOCK", "O_NOCTTY", "O_BINARY")
READ_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in _CAREFUL_FLAGS)
_LONGEST_NAME = 300
_MOST_SUGGESTED_FROM = 2000


@dataclass(frozen=True)
class Entry:
    """A name in a folder that is held open, so that no link put in its way afterwards can lead elsewhere."""

    path: Path
    folder: int | None
    """Where `path` starts. None on Windows, where it is absolute."""

    def status(self) -> os.stat_result | None:
        """The status of the entry itself, and not of what a link leads to. None when nothing is there."""
        try:
            return os.stat(self.path, dir_fd=self.folder, follow_symlinks=False)
        except FileNotFoundError:
            return None

    def open(self) -> io.BufferedReader:
        """Open the file for reading. This never waits, should it have become a pipe."""
        return open(os.open(self.path, READ_FLAGS, dir_fd=self.folder), "rb")

    def remove(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self.path, dir_fd=self.folder)


@dataclass(frozen=True)
class Target:
    """A path that may be touched. It need not exist."""

    path: Path
    """Real and absolute."""
    root: Path
    name: str
    """As replies spell it."""

    @contextlib.contextmanager
    def entry(self, *, make_folders: bool = False) -> Iterator[Entry]:
        """Walk down from the root one folder at a time, following no link. Raises OSError."""
        if sys.platform == "win32":
            if make_folders:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            yield Entry(self.path, None)
        else:
            *steps, name = self.path.parts[len(self.root.parts) :] or (".",)
            flags = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
            with contextlib.ExitStack() as stack:
                folder = os.open(self.root, flags)
                stack.callback(os.close, folder)
                for step in steps:
                    if make_folders:
                        with contextlib.suppress(FileExistsError):
                            os.mkdir(step, dir_fd=folder)
                    folder = os.open(step, flags, dir_fd=folder)
                    stack.callback(os.close, folder)
                yield Entry(Path(name), folder)

    def remove_empty_folders(self, count: int) -> None:
        """Remove up to `count` of the folders above this path, from the inside out, while they are empty."""
        with contextlib.suppress(OSError):
            for folder in self.path.parents[:count]:
                with Target(folder, self.root, self.name).entry() as entry:
                    os.rmdir(entry.path, dir_fd=entry.folder)

    def missing(self) -> ToolError:
        """The error for a file that is not there, which suggests a similar name."""
        siblings = _names_in(self.path.parent)[:_MOST_SUGGESTED_FROM]
        return ToolError(
            f"{self.name} does not exist (looked in {self.path.parent}).{did_you_mean(self.path.name, siblings)}"
        )

    @contextlib.contextmanager
    def explaining(self, action: str) -> Iterator[None]:
        """Turn an OSError into a ToolError for the caller. `action` is a participle, such as "read"."""
        try:
            yield
        except FileNotFoundError as error:
            raise self.missing() from error
        except OSError as error:
            cause = "a part of its path is a file, not a folder" if error.errno == errno.ENOTDIR else error.strerror
            raise ToolError(f"{self.name} cannot be {action}: {cause or error}.") from error


class Access:
    """Checks paths against the roots and against what is protected."""

    def __init__(self, protection: Protection) -> None:
        self._protection = protection
        self.roots = protection.roots
        self.find_temporary: Callable[[str], Target | None] = lambda path: None
        """Finds a path among the temporary files of this server's commands, once they have a place for those."""

    def is_hidden(self, real: Path | str) -> bool:
        return self._protection.hides_anything and self._protection.why_hidden(Path(real)) is not None

    def name_of(self, real: Path) -> str:
        """How replies spell a path."""
        return shorten(valid_unicode(self.roots.display(real)), _LONGEST_NAME)

    def to_show(self, path: str) -> Target:
        """As `to_read`, but the file may also be one of the commands' temporary files. Raises ToolError."""
        return self.find_temporary(path) or self.to_read(path)

    def to_restore(self, real: Path) -> Target:
        """The target for a path from the journal. It may be a link, which is not followed. Raises ToolError."""
        root = next((root for root in self._protection.outer_roots if root in real.parents), None)
        if root is None or self.is_hidden(real):
            raise ToolError(
                f"{shorten(str(real), _LONGEST_NAME)} is outside the roots, so nothing was done. Add it with --root."
            )
        return Target(real, root, self.name_of(real))

    def to_read(self, path: str) -> Target:
        """The target for a path that lies in a root and is not hidden. Raises ToolError for any other."""
        real = self.roots.resolve(path)
        if not os.path.lexists(real):
            lookalike = _lookalike(real)
            if lookalike != real:
                real = self.roots.resolve(str(lookalike))
        reason = self._protection.why_hidden(real)
        if reason:
            raise ToolError(f"{shorten(path, _LONGEST_NAME)} {reason}, so no tool can read or change it.")
        root = next(root for root in self._protection.outer_roots if real.is_relative_to(root))
        return Target(real, root, self.name_of(real))

    def to_change(self, path: str) -> Target:
        """As `to_read`, but the path must name a file that is not read-only. Raises ToolError."""
        target = self.to_read(path)
        as_given = Path(os.path.abspath(self.roots.first / expand_home(path)))
        reason = why_read_only(target.path) or why_read_only(as_given)
        if reason:
            raise ToolError(
                f"{shorten(path, _LONGEST_NAME)} {reason}, so tools can only read it. Ask the user to change it."
            )
        if path.endswith(("/", os.sep, "/.", os.sep + ".")):
            raise ToolError(f"{shorten(path, _LONGEST_NAME)} names a folder. Give the path of a file.")
        return target


def kind_of(status: os.stat_result) -> str:
    """Words for an entry that is not a regular file, such as "a socket"."""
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
    """One spelling for names that look the same. macOS puts narrow spaces in names, and may store accents apart."""
    if name.isascii():
        return name
    composed = unicodedata.normalize("NFC", name)
    return "".join(" " if unicodedata.category(character) == "Zs" else character for character in composed)


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
