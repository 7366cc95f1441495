"""Changes a file under the journal's cover, and repairs what an interrupted change left behind."""

import contextlib
import logging
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass

from seqthink_common.errors import SeqthinkError, StoreError, ToolError
from seqthink_common.files.atomic import overwrite_file, replace_faithfully, replace_file, temporary_name
from seqthink_shell.files.access import Access, Entry, Target, kind_of
from seqthink_shell.files.editing import LARGEST_FILE, check_size
from seqthink_shell.files.journal import Change, Journal, Unfinished, digest_or_none

_BLOCK = 4096

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Content:
    data: bytes
    status: os.stat_result


def load(target: Target) -> Content | None:
    """A file that is about to be changed, or None when there is none. Raises ToolError."""
    with target.explaining("changed"), contextlib.suppress(FileNotFoundError), target.entry() as entry:
        if (status := entry.status()) is None:
            return None
        if not stat.S_ISREG(status.st_mode):
            raise ToolError(f"{target.name} is {kind_of(status)}, not a regular file.")
        # A rename would get past the file's permissions, and so would anything that root does.
        if not (status.st_mode & 0o222 and os.access(entry.path, os.W_OK, dir_fd=entry.folder)):
            raise ToolError(f"{target.name} is read-only, so nothing was changed. Ask the user before you lift that.")
        check_size(status.st_size)
        with entry.open() as file:
            return Content(file.read(), status)
    return None


class Saver:
    def __init__(self, journal: Journal, access: Access) -> None:
        self._journal = journal
        self._access = access

    @contextlib.contextmanager
    def exclusively(self) -> Iterator[None]:
        """Hold this from loading a file to saving it."""
        with self._journal.exclusively():
            self._settle_all()
            yield

    def recover(self) -> None:
        """Never fails, so that the server starts whatever state its journal is in."""
        try:
            if self._journal.unfinished_paths():
                with self._journal.exclusively():
                    self._settle_all()
        except StoreError as error:
            log.warning("Interrupted writes were not looked for. %s", error)

    def save(self, target: Target, before: bytes | None, after: bytes | None, *, undoes: int | None = None) -> None:
        """None stands for no file. Raises ToolError or StoreError, with the file as it was."""
        check_size(len(after or b""))
        temporary = temporary_name()
        new_folders = 0 if before is not None else sum(not os.path.lexists(folder) for folder in target.path.parents)
        change = self._journal.begin(
            target.path, before, digest_or_none(after), temporary=temporary, new_folders=new_folders, undoes=undoes
        )
        try:
            with target.explaining("written"), target.entry(make_folders=before is None) as entry:
                self._write(change, target, entry, before, after, temporary)
        except SeqthinkError:
            self._settle_all()
            raise
        try:
            self._journal.finish(change)
        except StoreError as error:  # The file is written, and the next change will find it so.
            log.warning("%s", error)

    def _write(
        self, change: int, target: Target, entry: Entry, before: bytes | None, after: bytes | None, temporary: str
    ) -> None:
        # The journal's sync takes long enough for an editor to have saved meanwhile.
        if _data_of(target) != before:
            raise ToolError(f"Another program changed {target.name} just now, so it was left alone. Read it again.")
        if after is None:
            entry.remove()
        elif not replace_faithfully(entry.path, after, temporary, entry.folder):
            self._journal.go_in_place(change, after)
            overwrite_file(entry.path, after, entry.folder)

    def _settle_all(self) -> None:
        for change, path in self._journal.unfinished_paths().items():
            try:
                target = self._access.to_change(path)
            except ToolError:  # Another server's root, and its to repair.
                continue
            unfinished = self._journal.unfinished(change)
            try:
                self._settle(target, unfinished)
            except OSError as error:
                if unfinished.in_place is None:  # The file is whole, whichever it is.
                    self._abandon(target, unfinished.change)
                else:
                    log.warning("An interrupted write to %s is not repaired yet. %s", target.path, error)

    def _settle(self, target: Target, unfinished: Unfinished) -> None:
        change = unfinished.change
        with contextlib.suppress(OSError), target.entry() as entry:
            Entry(entry.path.with_name(unfinished.temporary), entry.folder).remove()
        found = _data_of(target)
        if digest_or_none(found) == change.digest:
            self._journal.finish(change.id)
            return
        if unfinished.in_place is not None and change.before is not None and found != change.before:
            if found is not None and is_mixture(found, change.before, unfinished.in_place):
                with target.entry() as entry:
                    overwrite_file(entry.path, change.before, entry.folder)
                log.warning("A write to %s was interrupted. Its old content is restored.", target.path)
            else:
                copy = self._journal.folder / f"recovered-{change.id}"
                replace_file(copy, change.before)
                log.warning(
                    "A write to %s was interrupted, and the file has changed since. Its old content is in %s.",
                    target.path,
                    copy,
                )
        self._abandon(target, change)

    def _abandon(self, target: Target, change: Change) -> None:
        self._journal.abandon(change.id)
        target.remove_empty_folders(change.new_folders)


def _data_of(target: Target) -> bytes | None:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError), target.entry() as entry:
        if (status := entry.status()) and stat.S_ISREG(status.st_mode):
            with entry.open() as file:
                return file.read(min(status.st_size, LARGEST_FILE) + 1)
    return None


def is_mixture(found: bytes, old: bytes, new: bytes) -> bool:
    """Whether writing one over the other could have left this. If not, it is someone's later work."""
    if not min(len(old), len(new)) <= len(found) <= max(len(old), len(new)):
        return False
    for start in range(0, len(found), _BLOCK):
        block = found[start : start + _BLOCK]
        # After a power cut, a block that was never written reads as zeros.
        sides = [side[start : start + len(block)].ljust(len(block), b"\0") for side in (old, new)]
        if block not in sides and not all(byte in (one, other) for byte, one, other in zip(block, *sides, strict=True)):
            return False
    return True
