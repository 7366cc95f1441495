"""Finds and reads the files that evidence names. Every function may raise UncheckableError."""

import os
import stat
from pathlib import Path

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import decode_text
from seqthink_common.files.roots import Roots
from seqthink_common.files.trees import scan_tree, stamp_of
from seqthink_common.history.entries import MOST_FILES
from seqthink_common.receipts.observation import SeenFile, file_digest
from seqthink_core.evidence.findings import UncheckableError

_LARGEST_SEARCHED = 32 * 1024 * 1024
_MOST_CANDIDATES_NAMED = 4


def status_of(path: Path) -> os.stat_result | None:
    """The status of a regular file, or None when it is gone."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UncheckableError(f"it cannot be read ({error.strerror})") from error
    if not stat.S_ISREG(status.st_mode):  # Opening a FIFO would hang.
        raise UncheckableError("it is not a regular file")
    return status


def is_unchanged(seen: SeenFile, status: os.stat_result) -> bool:
    """Whether a file is as it was seen. Its content decides if that was hashed, and otherwise its size and times."""
    seen_size, _, _ = seen.stamp
    if seen.digest is None or status.st_size != seen_size:
        return stamp_of(status) == seen.stamp
    digest = file_digest(seen.path, status.st_size)
    if digest is None:
        raise UncheckableError("it cannot be read")
    return digest == seen.digest


def read_text(path: Path, codec: str | None = None, span: tuple[int, int] | None = None) -> str:
    """A file's text, or that of a `span` of its bytes. Without a codec, the encoding is detected."""
    try:
        with path.open("rb") as file:
            start, end = span or (0, os.fstat(file.fileno()).st_size)
            if end - start > _LARGEST_SEARCHED:
                raise UncheckableError("it is too large to search")
            file.seek(start)
            data = file.read(end - start)
    except OSError as error:
        raise UncheckableError(f"it cannot be read ({error.strerror})") from error
    if codec:
        return data.decode(codec, errors="replace")
    return decode_text(data) or ""


def inside(roots: Roots, path: str) -> Path:
    """The real path that `path` stands for, which must be inside the roots."""
    try:
        return roots.resolve(path)
    except ToolError as error:
        raise UncheckableError("it is outside the roots" if roots.folders else "this server has no root") from error


def locate(roots: Roots, cited: str) -> Path | None:
    """The one file inside the roots with this path, or with a path that ends in it. None if there is none."""
    exact = inside(roots, cited)
    if os.path.isfile(exact):
        return exact
    suffix = "/" + cited.replace("\\", "/").removeprefix("./")
    found = set()
    for root in roots.folders:
        paths = scan_tree(root, MOST_FILES)
        if len(paths) > MOST_FILES:
            raise UncheckableError(f"its root has over {MOST_FILES:,} files to look through; give its whole path")
        for path in paths:
            if f"/{root.name}/{path}".endswith(suffix):
                found.add(root / path)
    if len(found) > 1:
        names = sorted(map(roots.display, found))[:_MOST_CANDIDATES_NAMED]
        raise UncheckableError(f"it could be {' or '.join(names)}")
    return found.pop() if found else None
