"""Names the files of a change, briefly."""

from collections.abc import Sequence

from seqthink_common.text import some_of
from seqthink_shell.files.access import Access
from seqthink_shell.undo.records import FileChange

_MOST_NAMED = 6


def summary(files: Sequence[FileChange], access: Access) -> str:
    """As in `changed a.py; deleted b.py, c.py and 40 more`. Folders are named only when no file changed."""
    named = [file for file in files if not file.is_folder] or files
    parts = []
    for verb in ("changed", "created", "deleted"):
        names = [access.name_of(file.path) + "/" * file.is_folder for file in named if file.verb == verb]
        if names:
            parts.append(f"{verb} {some_of(names, _MOST_NAMED)}")
    return "; ".join(parts)


def change_note(change_id: str) -> str:
    return f"change: {change_id}"
