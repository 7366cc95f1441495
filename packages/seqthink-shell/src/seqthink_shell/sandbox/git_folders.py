"""Where git keeps the data of a work tree, as real paths that can be held against a layout."""

import os
from pathlib import Path

from seqthink_common.history.git import git_folder
from seqthink_shell.files.access import READ_FLAGS

_LARGEST_READ = 1024 * 1024


def own_git_folder(repository: Path) -> Path:
    """The git folder with this work tree's index."""
    return Path(os.path.realpath(git_folder(repository)))


def shared_git_folder(repository: Path) -> Path:
    """The git folder with the objects and the config, which linked worktrees share."""
    folder = own_git_folder(repository)
    return Path(os.path.realpath(folder / read_small(folder / "commondir").strip()))


def read_small(path: Path) -> str:
    """The start of a file that a command may have replaced with anything. Empty when it cannot be read."""
    try:
        descriptor = os.open(path, READ_FLAGS)
    except (OSError, ValueError):
        return ""
    try:
        return os.fsdecode(os.read(descriptor, _LARGEST_READ)).replace("\0", "")
    except OSError:
        return ""
    finally:
        os.close(descriptor)
