"""What an undo and a rewind share: checking the steps that lead back, and taking them."""

import contextlib
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from seqthink_common.errors import ToolError
from seqthink_common.files.roots import expand_home
from seqthink_common.text import shorten
from seqthink_shell.files.access import Access
from seqthink_shell.journal.expiry import KEPT_DAYS
from seqthink_shell.journal.records import Change, FileChange, Version
from seqthink_shell.journal.store import Journal
from seqthink_shell.undo import disk

RENAMED_IN_CASE = "Its name changed only in case, which this file system does not tell apart. Rename it yourself."
HOW_LONG = f"The journal keeps the latest changes, for up to {KEPT_DAYS} days."


class Outcome(NamedTuple):
    """What an undo or a rewind did, for a reply."""

    text: str
    notes: list[str]
    steps: Sequence[FileChange]


def require_change(journal: Journal, change_id: str) -> Change:
    """Raises ToolError when there is none with this id."""
    change = journal.find(change_id.strip())
    if change is None:
        raise ToolError(f"There is no change {shorten(change_id, 60)}. {HOW_LONG}")
    return change


def named_path(start: Path, given: str) -> Path:
    """A path that the user or the model gave, as the journal spells it. A link at its end is not followed."""
    if "\0" in given:
        raise ToolError(f"{shorten(given, 300)!r} is not a usable path.")
    folder, name = os.path.split(os.path.abspath(start / expand_home(given)))
    return Path(os.path.realpath(folder)) / name


def present_version(access: Access, path: Path) -> Version | None:
    """Raises ToolError."""
    target = access.to_restore(path)
    with target.explaining("read"):
        return disk.version_at(target)


def renamed_in_case(paths: Iterable[Path]) -> set[Path]:
    """The paths that are another spelling of one of the others, as after `mv readme.md README.md` on macOS.

    Both seem to exist there, so removing the new name would remove the only file.
    """
    by_spelling: dict[str, set[Path]] = defaultdict(set)
    for path in paths:
        by_spelling[unicodedata.normalize("NFC", str(path)).casefold()].add(path)
    renamed: set[Path] = set()
    for spellings in by_spelling.values():
        for first, second in combinations(spellings, 2):
            with contextlib.suppress(OSError):
                if os.path.samestat(os.lstat(first), os.lstat(second)):
                    renamed.update((first, second))
    return renamed


def split_blocked(steps: Sequence[FileChange]) -> tuple[list[FileChange], list[FileChange]]:
    """The steps that can be taken, and those that something which stays is in the way of.

    A folder in which something stays is simply not removed, so that step is in neither list.
    """
    removed: set[Path] = set()
    free, blocked = [], []
    for step in sorted(steps, key=lambda step: step.path, reverse=True):  # What is in a folder comes first.
        is_folder_now = step.before is not None and step.before.kind == "folder"
        if is_folder_now and not (step.after and step.after.kind == "folder") and _holds_more(step.path, removed):
            if step.after:
                blocked.append(step)
            continue
        if step.after is None:
            removed.add(step.path)
        free.append(step)

    new_folders = {step.path for step in free if step.after and step.after.kind == "folder"}
    possible = []
    for step in reversed(free):
        if step.before is None and _lies_under_a_file(step.path, new_folders):
            blocked.append(step)
        else:
            possible.append(step)
    return possible, blocked


def remove_new_folders(access: Access, undone: Sequence[FileChange]) -> None:
    """Remove the folders that an edit made for its files, where they are empty now."""
    for file in undone:
        if file.new_folders:
            access.to_restore(file.path).remove_empty_folders(file.new_folders)


def _holds_more(folder: Path, removed: set[Path]) -> bool:
    with contextlib.suppress(OSError):
        return any(folder / name not in removed for name in os.listdir(folder))
    return True


def _lies_under_a_file(path: Path, new_folders: set[Path]) -> bool:
    """Whether a file or a link stays where a folder above this path would have to be."""
    is_in_the_way = False
    for folder in path.parents:
        if os.path.islink(folder) or os.path.isfile(folder):
            is_in_the_way = folder not in new_folders  # The highest decides: below a link, nothing is what it seems.
    return is_in_the_way
