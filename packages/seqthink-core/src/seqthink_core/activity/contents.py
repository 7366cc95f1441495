"""Finds what a file held before and after a change: in the file history, else on the disk and in git."""

import contextlib
import functools
import os
from pathlib import Path
from typing import NamedTuple

from seqthink_common.errors import StoreError
from seqthink_common.history.contents import digest_of
from seqthink_common.history.entries import Role
from seqthink_common.history.git import ask_git
from seqthink_common.receipts.trees import Trees
from seqthink_core.records import Activity

_LARGEST_FILE = 20 * 1024 * 1024
_SHORT_COMMIT = 7


class Content(NamedTuple):
    data: bytes
    caveat: str = ""
    """For the reader, when this is only the nearest that could be found."""


class TreeContents:
    """The past contents of the files of a project, or of one of its worktrees. It never gives an ignored file's."""

    def __init__(self, trees: Trees, project: Path | None, worktree: str | None) -> None:
        self._trees = trees
        self._tree = Path(worktree) if worktree else project
        # An imported session can name any folder as its worktree, so only the project is read from the disk.
        self._folder = project if project and not worktree and project.is_dir() else None

    def is_ignored(self, path: str) -> bool:
        """Whether there is a file at `path` now that is no part of the project."""
        if self._folder is None or not os.path.lexists(self._folder / path):
            return False
        if self._present_state is None:  # The tree is too large for the history.
            listing = ["--literal-pathspecs", "ls-files", "--cached", "--others", "--exclude-standard", "--", path]
            return not ask_git(self._folder, listing)
        entry = self._trees.history(self._folder).entry(self._present_state, path)
        return entry is None or entry.role != Role.PROJECT

    def before(self, change: Activity) -> Content | None:
        """What the file held just before a change, or else in the last commit before it."""
        kept = self._kept(change.earlier_digest)
        if kept or self._folder is None:
            return kept
        commit = ask_git(self._folder, ["rev-list", "-1", f"--before=@{int(change.time)}", "HEAD"]).decode().strip()
        if not commit:
            return None
        blob = f"{commit}:./{change.text}"
        size = ask_git(self._folder, ["cat-file", "-s", blob])
        if not size or int(size) > _LARGEST_FILE:
            return None
        caveat = f"It is compared with commit {commit[:_SHORT_COMMIT]}, so earlier uncommitted work may show too."
        return _content(ask_git(self._folder, ["cat-file", "blob", blob]), change.earlier_digest, caveat)

    def after(self, change: Activity) -> Content | None:
        """What the file held just after a change, or else what it holds now."""
        kept = self._kept(change.digest)
        if kept or self._folder is None or self.is_ignored(change.text):
            return kept
        file = self._folder / change.text
        try:
            if file.is_symlink():
                data = os.fsencode(os.readlink(file))
            elif file.is_file() and file.stat().st_size <= _LARGEST_FILE:
                data = file.read_bytes()
            else:
                return None
        except OSError:
            return None
        return _content(data, change.digest, "It is shown as it is now, which may include later changes.")

    @functools.cached_property
    def _present_state(self) -> int | None:
        with contextlib.suppress(StoreError):
            if self._folder:
                return self._trees.look(self._folder)
        return None

    def _kept(self, digest: str | None) -> Content | None:
        if self._tree is None or digest is None:
            return None
        try:
            data = self._trees.history(self._tree).content_with(bytes.fromhex(digest))
        except (StoreError, ValueError):
            return None
        return None if data is None else Content(data)


def _content(data: bytes, wanted_digest: str | None, caveat: str) -> Content:
    """`data`, with the caveat unless it is the very content that was wanted."""
    if digest_of(data).hex() == wanted_digest:
        return Content(data)
    return Content(data, caveat)
