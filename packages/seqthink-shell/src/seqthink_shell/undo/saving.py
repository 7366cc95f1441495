"""Changes files under the journal's cover, all or none, and repairs what an interrupted change left behind."""

import contextlib
import logging
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from seqthink_common.errors import SeqthinkError, StoreError, ToolError
from seqthink_common.files.atomic import replace_file, temporary_name
from seqthink_common.history.contents import Data, digest_of
from seqthink_common.history.git import head_of
from seqthink_common.text import new_id
from seqthink_shell.files.access import Access, Entry, Target
from seqthink_shell.journal.records import Change, FileChange, Version, is_version
from seqthink_shell.recording.recorder import Recorder
from seqthink_shell.undo import disk
from seqthink_shell.undo.root_lock import roots_locked

_BLOCK = 4096

log = logging.getLogger(__name__)
_saved_paths: ContextVar[list[Path]] = ContextVar("saved_paths")


class Saver:
    def __init__(self, recorder: Recorder, access: Access) -> None:
        self.recorder = recorder
        self.journal = recorder.journal
        self.access = access

    @contextlib.contextmanager
    def exclusively(self) -> Iterator[None]:
        """Keep every other server from changing files. Hold this from loading files to saving them."""
        with self.journal.exclusively(), roots_locked(self.access.roots.folders):
            self._repair_all()
            yield

    def recover(self) -> None:
        """Repair interrupted writes. It never fails, so that the server starts whatever state its journal is in."""
        try:
            if self.journal.unfinished():
                with self.exclusively():
                    pass
        except SeqthinkError as error:
            log.warning("Interrupted writes were not looked for. %s", error)

    def save(
        self,
        subject: str,
        files: Sequence[FileChange],
        at_hand: Mapping[bytes, bytes | bytearray],
        *,
        undoes: str | None = None,
        rewinds_to: float | None = None,
        by_user: bool = False,
    ) -> str:
        """Write all of a change, and return its id. Raises ToolError or StoreError, with the files as they were.

        `at_hand` has content by its digest. New content that it lacks comes from the journal.
        """
        files = [file._replace(new_folders=_missing_folders(file)) for file in files]
        root = self.access.to_restore(files[0].path).root
        change = Change(
            id=new_id("ch_"),
            made=time.time(),
            subject=subject,
            project=root,
            files=files,
            temporary=temporary_name(),
            undoes=undoes,
            rewinds_to=rewinds_to,
            by_user=by_user,
            head_before=head_of(root),
        )
        self.journal.begin(change, at_hand, self._read_old_content)
        try:
            self._apply(change, files, at_hand)
        except SeqthinkError:
            self._repair_all()
            raise
        try:
            self.journal.finish(change.id)
        except StoreError as error:  # The files are written, and the next change will find them so.
            log.warning("%s", error)
        _saved_paths.get([]).extend(file.path for file in files if not file.is_folder)
        return change.id

    @contextlib.contextmanager
    def saved_paths(self) -> Iterator[list[Path]]:
        """A list that collects the files which this thread saves inside the block."""
        token = _saved_paths.set([])
        try:
            yield _saved_paths.get()
        finally:
            _saved_paths.reset(token)

    def _read_old_content(self, file: FileChange) -> Data:
        assert file.before
        target = self.access.to_restore(file.path)
        with target.explaining("read"):
            data = disk.data_at(target)
        if digest_of(data) != file.before.digest:
            raise _changed_just_now(target)
        return data

    def _apply(self, change: Change, files: Sequence[FileChange], at_hand: Mapping[bytes, bytes | bytearray]) -> None:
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
            if file.after and not _has_same_content(file.before, file.after):
                self._write(change, target, file.after, at_hand)
        for file, target in reversed(steps):  # Last, since a folder may become read-only.
            if file.after and file.after.permissions is not None:
                with target.explaining("written"):
                    disk.set_permissions(target, file.after.permissions)

    def _write(
        self, change: Change, target: Target, version: Version, at_hand: Mapping[bytes, bytes | bytearray]
    ) -> None:
        assert change.temporary
        data = b"" if version.kind == "folder" else at_hand.get(version.digest)
        if data is None:
            data = self.journal.content(version.digest)
        before_in_place = partial(self.journal.go_in_place, change.id, target.path, data)
        with target.explaining("written"):
            disk.write(target, version, data, change.temporary, before_in_place)

    def _repair_all(self) -> None:
        for change in self.journal.unfinished():
            try:
                targets = [self.access.to_restore(file.path) for file in change.files]
            except ToolError:  # Another server's root, and its to repair.
                continue
            try:
                self._repair(change, targets)
            except (OSError, ToolError) as error:
                if len(targets) == 1 and not change.files[0].in_place:  # The file is whole, whichever it is.
                    self._abandon(change, targets)
                else:
                    log.warning("The interrupted change %s is not repaired yet. %s", change.id, error)

    def _repair(self, change: Change, targets: Sequence[Target]) -> None:
        """Let an interrupted change stand if it reached every file, and take it back otherwise."""
        assert change.temporary
        way_back = []
        is_whole = True
        for file, target in zip(change.files, targets, strict=True):
            with contextlib.suppress(OSError), target.entry() as entry:
                Entry(entry.path.with_name(change.temporary), entry.folder).remove()
            found = disk.version_at(target)
            may_stay = file.is_folder and file.after is None  # A folder that is not empty is never removed.
            if not is_version(found, file.after) and not may_stay:
                is_whole = False
            if not is_version(found, file.before) and self._was_reached(change, file, target, found):
                way_back.append(FileChange(file.path, found, file.before))
        if is_whole:
            self.journal.finish(change.id)
            return
        if way_back:
            self._apply(change, way_back, {})
            log.warning("The change %s was interrupted. The old content of its files is restored.", change.id)
        self._abandon(change, targets)

    def _was_reached(self, change: Change, file: FileChange, target: Target, found: Version | None) -> bool:
        """Whether what is at a path now is the interrupted change's work, and nobody else's."""
        if _has_same_content(found, file.after):
            return True
        if found is None and not _keeps_kind(file):
            return True
        return self._is_torn(change, file, target)

    def _is_torn(self, change: Change, file: FileChange, target: Target) -> bool:
        """Whether a write in place stopped halfway. If someone has worked on it since, its old content is set aside."""
        if not (file.in_place and file.before and file.after):
            return False
        old, new = self.journal.content(file.before.digest), self.journal.content(file.after.digest)
        with contextlib.suppress(FileNotFoundError):
            if is_mixture(disk.data_at(target), old, new):
                return True
        name = f"{recovered_prefix(target.root)}{change.id}-{file.before.digest.hex()[:8]}"
        copy = self.journal.home.data / name
        replace_file(copy, old)
        log.warning(
            "A write to %s was interrupted, and it has changed since. Its old content is in %s.", file.path, copy
        )
        return False

    def _abandon(self, change: Change, targets: Sequence[Target]) -> None:
        self.journal.abandon(change.id)
        for file, target in zip(change.files, targets, strict=True):
            target.remove_empty_folders(file.new_folders)


def recovered_prefix(root: Path) -> str:
    """How the names begin of the copies that were set aside for torn files in a root."""
    return f"recovered-{digest_of(bytes(root)).hex()[:8]}-"


def is_mixture(found: bytes, old: bytes, new: bytes) -> bool:
    """Whether writing `new` over `old` could have left `found`. If not, it is someone's later work."""
    if not min(len(old), len(new)) <= len(found) <= max(len(old), len(new)):
        return False
    for start in range(0, len(found), _BLOCK):
        block = found[start : start + _BLOCK]
        # After a power cut, a block that was never written reads as zeros.
        old_block = old[start : start + len(block)].ljust(len(block), b"\0")
        new_block = new[start : start + len(block)].ljust(len(block), b"\0")
        if block in (old_block, new_block):
            continue
        for byte, old_byte, new_byte in zip(block, old_block, new_block, strict=True):
            if byte not in (old_byte, new_byte):
                return False
    return True


def _keeps_kind(file: FileChange) -> bool:
    return file.before is not None and file.after is not None and file.before.kind == file.after.kind


def _has_same_content(first: Version | None, second: Version | None) -> bool:
    return first is not None and second is not None and (first.kind, first.digest) == (second.kind, second.digest)


def _missing_folders(file: FileChange) -> int:
    """How many of the folders above a new file must be made for it."""
    if file.before:
        return 0
    return sum(not os.path.lexists(folder) for folder in file.path.parents)


def _changed_just_now(target: Target) -> ToolError:
    return ToolError(f"Another program changed {target.name} just now, so it was left alone. Read it again.")
