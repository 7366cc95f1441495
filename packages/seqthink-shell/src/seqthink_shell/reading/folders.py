"""Lists a folder's entries, or the files below it that match a glob, in pages like a text."""

import io
import os

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Encoding
from seqthink_common.files.globs import TooManyChoices, selector
from seqthink_common.files.trees import scan_tree
from seqthink_common.receipts.observation import Observation
from seqthink_common.server.replies import TextReply
from seqthink_common.text import valid_unicode
from seqthink_shell.files.access import Access, Target
from seqthink_shell.reading.paging import Pager
from seqthink_shell.reading.window import Window, describe_extent, ways_on

_MOST_LISTED_FILES = 500_000


def list_folder(target: Target, window: Window, access: Access) -> TextReply:
    """Raises ToolError or OSError."""
    if window.glob:
        names, is_complete = _matching_files(target, window.glob, access)
    else:
        with os.scandir(target.path) as entries:
            names, is_complete = list(map(_listed_name, entries)), True
    names.sort(key=str.casefold)

    listing = "".join(valid_unicode(name).replace("\n", "\\n") + "\n" for name in names).encode()
    pager = Pager(io.BytesIO(listing), len(listing), Encoding("utf-8"))
    page = pager.page(window.offset, window.limit).counted_from_start(len(names))
    if names:
        extent = f"a folder, {describe_extent(page, window, len(names), 'name')}"
    elif window.glob:
        extent = "no file matches, among those that are not ignored"
    else:
        extent = "an empty folder"
    notes = [extent, *ways_on(page, window, len(listing))]
    if not is_complete:
        notes.append(f"Only {_MOST_LISTED_FILES:,} files were looked at. List a folder further down.")
    return TextReply(page.text, notes, observed=Observation(target.name, extent))


def _matching_files(folder: Target, glob: str, access: Access) -> tuple[list[str], bool]:
    """The paths of the matching files, from the folder on, and whether every file was looked at."""
    try:
        is_wanted = selector(glob)
    except TooManyChoices as error:
        raise ToolError(f"glob {error}.") from error
    files = scan_tree(folder.path, _MOST_LISTED_FILES)
    names = [name for name in files if is_wanted(name) and not access.is_hidden(folder.path / name)]
    return names, len(files) <= _MOST_LISTED_FILES


def _listed_name(entry: os.DirEntry[str]) -> str:
    if entry.is_symlink():
        return f"{entry.name} -> {os.readlink(entry)}"
    if entry.is_dir():
        return f"{entry.name}/"
    return entry.name
