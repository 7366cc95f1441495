"""Lists the files of a project that are not ignored. Needs the `trees` extra."""

import os
import stat
import time
from pathlib import Path

Stamp = tuple[int, int, int]
"""Size, modification time and change time. A file whose stamp is the same has not changed, unless `is_racy`."""

# Generated folders that people often leave out of their ignore files, or have no ignore file for.
ALWAYS_IGNORED = (
    *(".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox", ".nox", ".DS_Store"),
    *(".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"),
)
_CLOCK_TICK_NS = 20_000_000
_COARSE_CLOCK_TICK_NS = 2_000_000_000


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_racy(stamp: Stamp, seen_ns: int | None = None) -> bool:
    """Whether the file was so fresh when seen that another write could have left the same stamp."""
    changed = max(stamp[1:])
    tick = _CLOCK_TICK_NS if changed % 1_000_000_000 else _COARSE_CLOCK_TICK_NS
    return (seen_ns or time.time_ns()) - changed < tick


def repository_of(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), None)


def scan_tree(folder: Path, limit: int | None = None) -> dict[str, Stamp]:
    """Regular files by relative path with forward slashes. Links are not followed. Stops one file past `limit`."""
    import rignore

    files: dict[str, Stamp] = {}
    start = len(os.path.join(folder, ""))
    walk = rignore.walk(
        folder, require_git=False, ignore_hidden=False, overrides=[f"!{name}" for name in ALWAYS_IGNORED]
    )
    while limit is None or len(files) <= limit:
        try:
            path = str(next(walk))
            status = os.lstat(path)
        except StopIteration:
            break
        except OSError:  # Unreadable, or gone since it was listed.
            continue
        if stat.S_ISREG(status.st_mode):
            files[path[start:].replace(os.sep, "/")] = stamp_of(status)
    return files
