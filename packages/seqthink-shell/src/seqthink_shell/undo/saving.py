"""Changes files under the journal's cover, all or none, and repairs what an interrupted change left behind."""

import contextlib
import dataclasses
import logging
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from seqthink_common.errors import SeqthinkError, StoreError, ToolError
from seqthink_common.files.atomic import replace_file, temporary_name
from seqthink_common.files.decoding import Bytes
from seqthink_common.receipts.observation import digest_of
from seqthink_common.text import new_id
from seqthink_shell.files.access import Access, Entry, Target
from seqthink_shell.undo import disk
from seqthink_shell.undo.journal import Journal
from seqthink_shell.undo.records import Change, FileChange, is_version
from seqthink_shell.undo.root_lock import roots_locked
from seqthink_shell.undo.tracker import Tracker

_BLOCK = 4096

log = logging.getLogger(__name__)
_saved_paths: ContextVar[list[Path]] = ContextVar("saved_paths")


class Saver:
    def __init__(self, journal: Journal, access: Access, tracker: Tracker | None = None) -> None:
        self.journal = journal
        self.access = access
        self._tracker = tracker

    @contextlib.contextmanager
    def exclusively(self) -> Iterator[None]:
        """Hold this from loading files to saving them."""
        with self.journal.exclusively(), roots_locked(self.access.roots.folders):
            self._settle_all()
            yield

    def recover(self) -> None:
        """Never fails, so that the server starts whatever state its journal is in."""
        try:
            if self.journal.unfinished():
                with self.exclusively():
                    pass
        except SeqthinkError as error:
            log.warning("Interrupted writes were not looked for. %s", error)

    def save(
        self, subject: str, files: Sequence[FileChange], at_hand: Mapping[bytes, Bytes], *, undoes: str | None = None
    ) -> str:
        """Returns the change's id. Raises ToolError or StoreError, with the files as they were.

        `at_hand` has content by its digest. New content that it lacks comes from the journal.
        """
        files = [dataclasses.replace(file, new_folders=_missing_folders(file)) for file in files]
        change = Change(new_id("ch_"), time.time(), subject, files, temporary_name())
        with self._tracker.excluding(files) if self._tracker else contextlib.nullcontext():
            self.journal.begin(change, partial(self._old_content, at_hand), undoes)
            try:
                self._apply(change, files, at_hand)
            except SeqthinkError:
                self._settle_all()
                raise
        try:
            self.journal.finish(change.id)
        except StoreError as error:  # The files are written, and the next change will find them so.
            log.warning("%s", error)
        _saved_paths.get([]).extend(file.path for file in files if not file.is_folder)
        return change.id

    @contextlib.contextmanager
    def saved_paths(self) -> Iterator[list[Path]]:
        """The files that this thread saves inside the block."""
        token = _saved_paths.set([])
        try:
            yield _saved_paths.get()
        finally:
            _saved_paths.reset(token)

    def _old_content(self, at_hand: Mapping[bytes, Bytes], file: FileChange) -> Bytes:
        assert file.before
        if file.before.digest in at_hand:
            return at_hand[file.before.digest]
        target = self.access.to_restore(file.path)
        with target.explaining("read"):
            data = disk.data_at(target)
        if digest_of(data) != file.before.digest:
            raise _changed_just_now(target)
        return data

    def _apply(self, change: Change, files: Sequence[FileChange], at_hand: Mapping[bytes, Bytes]) -> None:
        assert change.temporary
        steps = [(file, self.access.to_restore(file.path)) for file in sorted(files, key=lambda file: file.path)]
        for file, target in steps:
            # The journal's sync takes long enough for an editor to have saved meanwhile.
            with target.explaining("read"):
                if not is_version(disk.version_at(target), file.before):
                    raise _changed_just_now(target)
        for file, target in reversed(steps):  # What is in a folder goes before the folder.
            if file.before and not _keeps_kind(file):
                with target.explaining("removed"):
                    disk.remove(target, file.before)
        for file, target in steps:
            if file.after and not (file.before and _keeps_kind(file) and file.before.digest == file.after.digest):
                digest = file.after.digest
                data = at_hand[digest] if digest in at_hand else digest and self.journal.content(digest)
                in_place = partial(self.journal.go_in_place, change.id, file.path, data)
                with target.explaining("written"):
                    disk.write(target, file.after, data, change.temporary, in_place)
        for file, target in reversed(steps):  # Last, since a folder may become read-only.
            if file.after and file.after.permissions is not None:
                with target.explaining("written"):
                    disk.set_permissions(target, file.after.permissions)

    def _settle_all(self) -> None:
        for change in self.journal.unfinished():
            try:
                targets = [self.access.to_restore(file.path) for file in change.files]
            except ToolError:  # Another server's root, and its to repair.
                continue
            try:
                self._settle(change, targets)
            except (OSError, ToolError) as error:
                if len(targets) == 1 and not change.files[0].in_place:  # The file is whole, whichever it is.
                    self._abandon(change, targets)
                else:
                    log.warning("The interrupted change %s is not repaired yet. %s", change.id, error)

    def _settle(self, change: Change, targets: Sequence[Target]) -> None:
        """A change that reached every file stands. Any other is taken back."""
        assert change.temporary
        way_back = []
        is_whole = True
        for file, target in zip(change.files, targets, strict=True):
            with contextlib.suppress(OSError), target.entry() as entry:
                Entry(entry.path.with_name(change.temporary), entry.folder).remove()
            found = disk.version_at(target)
            is_whole = is_whole and (is_version(found, file.after) or (file.is_folder and file.after is None))
            if is_version(found, file.before):
                continue
            has_new_content = found and file.after and found.digest == file.after.digest
            if has_new_content or (found is None and not _keeps_kind(file)) or self._is_torn(change, file, target):
                way_back.append(FileChange(file.path, found, file.before))
        if is_whole:
            self.journal.finish(change.id)
            return
        if way_back:
            self._apply(change, way_back, {})
            log.warning("The change %s was interrupted. The old content of its files is restored.", change.id)
        self._abandon(change, targets)

    def _is_torn(self, change: Change, file: FileChange, target: Target) -> bool:
        """A file that someone has worked on since is left alone, and its old content is put beside the journal."""
        if not (file.in_place and file.before and file.after):
            return False
        old, new = self.journal.content(file.before.digest), self.journal.content(file.after.digest)
        with contextlib.suppress(FileNotFoundError):
            if is_mixture(disk.data_at(target), old, new):
                return True
        copy = self.journal.folder / f"recovered-{change.id}-{file.before.digest.hex()[:8]}"
        replace_file(copy, old)
        log.warning(
            "A write to %s was interrupted, and it has changed since. Its old content is in %s.", file.path, copy
        )
        return False

    def _abandon(self, change: Change, targets: Sequence[Target]) -> None:
        self.journal.abandon(change.id)
        for file, target in zip(change.files, targets, strict=True):
            target.remove_empty_folders(file.new_folders)


def _keeps_kind(file: FileChange) -> bool:
    return file.before is not None and file.after is not None and file.before.kind == file.after.kind


def _missing_folders(file: FileChange) -> int:
    return 0 if file.before else sum(not os.path.lexists(folder) for folder in file.path.parents)


def _changed_just_now(target: Target) -> ToolError:
    return ToolError(f"Another program changed {target.name} just now, so it was left alone. Read it again.")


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
