"""Finishes a `git worktree remove`. git finds the worktree fit to remove, and then stops at its read-only files."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from seqthink_shell.files.protected_paths import GIT_CONTROLS
from seqthink_shell.sandbox.layout import Layout

Helper = Callable[[Sequence[str], Path], str]
"""Runs a program in the sandbox, in a folder, and gives its output. That is empty if it fails."""


class Worktree(NamedTuple):
    folder: Path
    record: Path
    """Its own git folder, inside the main repository's `.git/worktrees`."""


def finish_removal(worktree: Worktree, command: str, layout: Layout, run_helper: Helper) -> str | None:
    """Remove what is left of a worktree, if this command began to. Returns a note when it did."""
    try:
        if not _was_being_removed(worktree, command) or not _is_safe_to_remove(worktree, layout):
            return None
        shutil.rmtree(worktree.record)
        (worktree.folder / ".git").unlink()
    except OSError:
        return None
    run_helper(["rm", "-rf", "--", str(worktree.folder)], worktree.record.parent)
    if os.path.exists(worktree.folder):
        return f"Warning: git removed only a part of the worktree {worktree.folder}. Ask the user to delete the rest."
    return f"The sandbox stopped git half way, so the worktree {worktree.folder} was removed for it."


def _was_being_removed(worktree: Worktree, command: str) -> bool:
    if not re.search(r"\bworktree\s+remove\b", command):
        return False
    left = set(os.listdir(worktree.record))
    if {"gitdir", "HEAD"} <= left:
        return False
    return worktree.folder.name in command or left <= set(GIT_CONTROLS)


def _is_safe_to_remove(worktree: Worktree, layout: Layout) -> bool:
    """The server works outside the sandbox, so it follows no link that a command may have put in the way."""
    has_no_links = all(path == path.resolve() for path in worktree)
    return has_no_links and layout.is_writable(worktree.record)
