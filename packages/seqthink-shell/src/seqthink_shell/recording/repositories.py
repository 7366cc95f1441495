"""Picks the changes to git's own data that undo takes back: only those that destroyed commits.

All others are left out, so that no undo takes back a commit or moves a branch.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from seqthink_common.history.entries import Difference, Role
from seqthink_common.history.store import History

_OBJECT = re.compile(r"objects/(?:[0-9a-f]{2}/[0-9a-f]+|pack/.*\.pack)")
_TIDIES_UP = re.compile(r"\bgit\b.*\b(?:gc|prune|repack|maintenance)\b")


def without_routine_git_changes(
    history: History, differences: Sequence[Difference], earlier: int, later: int, command: str
) -> list[Difference]:
    """The differences between two states, in their order, without those that git makes in its daily work."""
    by_git_folder: dict[str, dict[str, Difference]] = defaultdict(dict)
    for difference in differences:
        if Role.GIT in difference.roles:
            above, _, inside = f"/{difference.path}".partition("/.git/")
            by_git_folder[f"{above}/.git/".removeprefix("/")][inside] = difference

    damage: set[Difference] = set()
    for folder, changes in by_git_folder.items():
        deleted = {path for path, change in changes.items() if change.after is None}
        if deleted & {"HEAD", "refs/"} or _is_made_anew(history, folder, earlier, later):
            damage.update(changes.values())
            continue
        lost = _of_removed_submodules(deleted)
        if _has_lost_objects(changes, deleted, command):
            lost += [path for path in deleted if path.startswith("objects/")]
        damage.update(changes[path] for path in lost)
    return [found for found in differences if Role.GIT not in found.roles or found in damage]


def _is_made_anew(history: History, git_folder: str, earlier: int, later: int) -> bool:
    """Git writes the file `description` only when it makes a repository."""
    old = history.entry(earlier, git_folder + "description")
    new = history.entry(later, git_folder + "description")
    return old is not None and new is not None and old.modified_ns != new.modified_ns


def _of_removed_submodules(deleted: set[str]) -> list[str]:
    """Of the deleted paths in a `.git` folder, those that held a submodule's repository."""
    removed = []
    for path in deleted:
        if path.startswith("modules/") and path.endswith("/objects/"):
            removed.append(path.removesuffix("objects/"))
    return [path for path in deleted if path.startswith(tuple(removed))]


def _has_lost_objects(changes: dict[str, Difference], deleted: set[str], command: str) -> bool:
    """When git tidies up, it removes only the objects that it has packed, or that nothing refers to."""
    has_new_pack = any(path.endswith(".pack") and change.before is None for path, change in changes.items())
    if has_new_pack or _TIDIES_UP.search(command):
        return False
    return any(_OBJECT.fullmatch(path) for path in deleted)
