"""The folders that bound every file a tool touches."""

import os
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

from seqthink_common.errors import ToolError
from seqthink_common.text import shorten, valid_unicode

HOW_TO_SET_A_ROOT = "Start the server with --root DIR, or set SEQTHINK_ROOTS."

# These hold projects further down, but are none themselves.
_CONTAINERS = ("/home", "/Users", "/Volumes", "/mnt", "/media", "/opt", "/srv", "/tmp", "/var", "/usr", "/usr/local")
_SYSTEM_TREES = (
    *("/bin", "/sbin", "/lib", "/boot", "/dev", "/etc", "/proc", "/sys", "/snap"),
    *("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/libexec", "/usr/share", "/usr/local/bin", "/usr/local/lib"),
    *("/System", "/Library", "/Applications", "~/Applications", "~/Library/Application Support"),
    *("~/.config", "~/.local/share"),
)
_WINDOWS_TREES = ("SYSTEMROOT", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMDATA", "APPDATA", "LOCALAPPDATA")


def expand_home(path: str) -> str:
    """Expand `~` and `~/x`. Unlike a shell, leave `~x` alone: it is a valid folder name."""
    if path == "~" or path.startswith(("~/", "~" + os.sep)):
        return os.path.expanduser(path)
    return path


def real_path(path: str) -> Path:
    return Path(os.path.realpath(expand_home(path)))


def could_be_a_project(folder: Path) -> bool:
    """False for the folders that clients start servers in when no project is open."""
    if folder.parent == folder:
        return False
    if real_path("~").is_relative_to(folder):
        return False
    if folder in map(real_path, _CONTAINERS):
        return False
    return not _is_in_system_tree(folder) and not _is_in_mac_application(folder)


def _is_in_system_tree(folder: Path) -> bool:
    trees = list(_SYSTEM_TREES)
    if sys.platform == "win32":
        trees += [os.environ[name] for name in _WINDOWS_TREES if os.environ.get(name)]
    return any(folder.is_relative_to(real_path(tree)) for tree in trees)


def _is_in_mac_application(folder: Path) -> bool:
    return any(name.endswith(".app") and below == "Contents" for name, below in pairwise(folder.parts))


# Not a dataclass, because hooks use this module, and importing `dataclasses` would take a sixth of their time.
class Roots(NamedTuple):
    """Real, absolute folders. There may be none."""

    folders: tuple[Path, ...]

    @classmethod
    def choose(cls, given: Sequence[Path]) -> Self:
        """The `given` folders, or else the working directory if that could be a project."""
        if given:
            return cls(tuple(dict.fromkeys(given)))
        try:
            working = real_path(os.getcwd())
        except OSError:
            return cls(())
        if not could_be_a_project(working):
            return cls(())
        return cls((working,))

    @property
    def first(self) -> Path:
        if not self.folders:
            raise ToolError(f"This server has no root folder, so it cannot touch files. {HOW_TO_SET_A_ROOT}")
        return self.folders[0]

    @property
    def project(self) -> str:
        """The name under which sessions and receipts are filed. Empty without a root."""
        if not self.folders:
            return ""
        return valid_unicode(os.path.normcase(self.first))

    def holding(self, real: Path) -> Path | None:
        """The root that a real path lies in."""
        for folder in self.folders:
            if real.is_relative_to(folder):
                return folder
        return None

    def resolve(self, path: str) -> Path:
        """The real path that a caller means, which need not exist. Raises ToolError when it leaves the roots."""
        try:
            real = Path(os.path.realpath(self.first / expand_home(path)))
        except (OSError, ValueError) as error:
            raise ToolError(f"{shorten(path, 300)!r} is not a usable path: {error}.") from error
        if self.holding(real) is None:
            allowed = ", ".join(map(str, self.folders))
            raise ToolError(
                f"{shorten(path, 300)} is outside the roots ({allowed}), or is a link that leaves them. "
                "Use a path inside, or ask the user to add its folder with --root."
            )
        return real

    def display(self, real: Path) -> str:
        """The shortest spelling that `resolve` reads back as this path."""
        if not (self.folders and real.is_relative_to(self.first)):
            return str(real)
        relative = real.relative_to(self.first)
        if relative.parts[:1] == ("~",):  # Alone, it would be read as the home folder.
            return f"./{relative.as_posix()}"
        return relative.as_posix()
