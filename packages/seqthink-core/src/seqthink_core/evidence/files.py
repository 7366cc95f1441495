"""Reads the files that evidence names."""

import os
import stat
from pathlib import Path

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import decode_text
from seqthink_common.files.roots import Roots
from seqthink_common.files.trees import scan_tree, stamp_of
from seqthink_common.history.entries import MOST_FILES
from seqthink_common.receipts.observation import SeenFile, file_digest

_LARGEST_SEARCHED = 32 * 1024 * 1024


class UncheckableError(Exception):
    """Says why, as a phrase."""


def status_of(path: Path) -> os.stat_result | None:
    """None when the file is gone."""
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
    if seen.digest is None or status.st_size != seen.stamp[0]:
        return stamp_of(status) == seen.stamp
    if (digest := file_digest(seen.path, status.st_size)) is None:
        raise UncheckableError("it cannot be read")
    return digest == seen.digest


def read_text(path: Path, codec: str | None = None, span: tuple[int, int] | None = None) -> str:
    """Without a codec, the encoding is detected."""
    try:
        with path.open("rb") as file:
            start, end = span or (0, os.fstat(file.fileno()).st_size)
            if end - start > _LARGEST_SEARCHED:
                raise UncheckableError("it is too large to search")
            file.seek(start)
            data = file.read(end - start)
    except OSError as error:
        raise UncheckableError(f"it cannot be read ({error.strerror})") from error
    return data.decode(codec, errors="replace") if codec else decode_text(data) or ""


def inside(roots: Roots, path: str) -> Path:
    try:
        return roots.resolve(path)
    except ToolError as error:
        raise UncheckableError("it is outside the roots" if roots.folders else "this server has no root") from error


def locate(roots: Roots, cited: str) -> Path | None:
    """The one file inside the roots with this path, or with a path that ends in it."""
    exact = inside(roots, cited)
    if os.path.isfile(exact):
        return exact
    suffix = "/" + cited.replace("\\", "/").removeprefix("./")
    found = set()
    for root in roots.folders:
        files = scan_tree(root, MOST_FILES)
        if len(files) > MOST_FILES:
            raise UncheckableError(f"its root has over {MOST_FILES:,} files to look through; give its whole path")
        found |= {root / path for path in files if f"/{root.name}/{path}".endswith(suffix)}
    if len(found) > 1:
        raise UncheckableError(f"it could be {' or '.join(sorted(map(roots.display, found))[:4])}")
    return found.pop() if found else None
