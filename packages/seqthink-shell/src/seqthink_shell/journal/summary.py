"""Puts changes into a few words."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from seqthink_common.history import entries
from seqthink_common.history.entries import Role
from seqthink_common.history.git import Head
from seqthink_common.text import some_of
from seqthink_shell.journal.records import FileChange, Uncovered

NameOf = Callable[[Path], str]
"""Spells a path as the reader knows it."""

_MOST_NAMED = 6
_SHORT_COMMIT = 8


def summary(files: Sequence[FileChange], name_of: NameOf) -> str:
    """As in `changed a.py; deleted b.py, c.py and 40 more`. Folders are named only when no file changed."""
    named = _without_folders(files)
    verbs = _verbs_by_name(named, name_of)
    parts = []
    for verb in ("changed", "created", "deleted"):
        with_verb = [name for name in verbs if verbs[name] == verb]
        if with_verb:
            parts.append(f"{verb} {some_of(with_verb, _MOST_NAMED)}")
    return "; ".join(parts)


def _verbs_by_name(files: Sequence[FileChange], name_of: NameOf) -> dict[str, str]:
    """A `.git` folder that both gained and lost files has changed."""
    verbs: dict[str, str] = {}
    for file in files:
        name = name_of_file(file, name_of)
        if verbs.setdefault(name, file.verb) != file.verb:
            verbs[name] = "changed"
    return verbs


def names(files: Sequence[FileChange], name_of: NameOf) -> str:
    """The first few of some files."""
    distinct = dict.fromkeys(name_of_file(file, name_of) for file in _without_folders(files))
    return some_of(list(distinct), _MOST_NAMED)


def name_of_file(file: FileChange, name_of: NameOf) -> str:
    """A folder's name ends in a slash. All of git's data goes by the name of its `.git` or `.git/modules` folder."""
    if file.role == Role.GIT:
        for folder in (file.path, *file.path.parents):
            if folder.name == ".git" or folder.parts[-2:] == (".git", "modules"):
                return name_of(folder) + "/"
    return name_of(file.path) + ("/" if file.is_folder else "")


def uncovered_note(uncovered: Iterable[Uncovered], name_of: NameOf) -> list[str]:
    """A note about what undo cannot restore, if there is any such thing."""
    paths = [name_of(item.path) for item in uncovered if not item.is_moved_in]
    if not paths:
        return []
    limits = f"{entries.LARGEST_FILE // 1024**2} MB a file, {entries.MOST_BYTES // 1024**3} GB a root"
    return [f"Not covered by undo, being ignored, unreadable or past its limits ({limits}): {some_of(paths, 10)}"]


def describe_head(head: Head) -> str:
    """A branch and its commit, or the commit alone.

    >>> describe_head(Head("main", "0123456789abcdef")), describe_head(Head("", "0123456789abcdef"))
    ('main at 01234567', '01234567')
    """
    return " at ".join(filter(None, (head.branch, head.commit[:_SHORT_COMMIT])))


def change_note(change_id: str) -> str:
    return f"change: {change_id}"


def _without_folders(files: Sequence[FileChange]) -> Sequence[FileChange]:
    return [file for file in files if not file.is_folder] or files
