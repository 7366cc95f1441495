"""Where git keeps the data of a work tree."""

import os
from pathlib import Path

from seqthink_shell.files.access import READ_FLAGS


def git_folder(repository: Path) -> Path:
    """The one with this work tree's index. In a submodule or a linked worktree, `.git` is a file that names it."""
    named = read_small(repository / ".git").removeprefix("gitdir:").strip()
    return Path(os.path.realpath(repository / (named or ".git")))


def shared_git_folder(repository: Path) -> Path:
    """The one with the objects and the config."""
    folder = git_folder(repository)
    return Path(os.path.realpath(folder / read_small(folder / "commondir").strip()))


def read_small(path: Path) -> str:
    """The start of a file that a command may have replaced with anything. Empty when it cannot be read."""
    try:
        descriptor = os.open(path, READ_FLAGS)
    except (OSError, ValueError):
        return ""
    try:
        return os.fsdecode(os.read(descriptor, 1024 * 1024)).replace("\0", "")
    except OSError:
        return ""
    finally:
        os.close(descriptor)
