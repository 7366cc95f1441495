"""Works out all that a patch does, before any file is touched."""

import codecs
import copy
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.files.decoding import Bytes, Encoding
from seqthink_common.text import shorten
from seqthink_shell.edits.warnings import warnings_about
from seqthink_shell.files.access import Access, Target
from seqthink_shell.patches.content import apply_hunks
from seqthink_shell.patches.git_blobs import check_against_hashes
from seqthink_shell.patches.records import FilePatch, PatchRefused
from seqthink_shell.text.document import Document, check_size, text_document
from seqthink_shell.undo import disk

_READ_BITS = 0o444
_EXECUTE_BITS = 0o111
_NEW_EXECUTABLE = 0o755


@dataclass
class PlannedFile:
    target: Target
    original: disk.Content | None
    """What is on the disk."""
    data: Bytes | None
    """None when the patch so far leaves no file here."""
    permissions: int | None = None
    """Set when the patch decides them."""
    is_moved: bool = False

    @property
    def present_permissions(self) -> int | None:
        if self.permissions is None and self.original:
            return stat.S_IMODE(self.original.status.st_mode)
        return self.permissions

    def set_executable(self, is_executable: bool) -> None:
        """That one bit is all that git records."""
        present = self.present_permissions
        if present is None:
            self.permissions = _NEW_EXECUTABLE if is_executable else None
        elif is_executable:
            self.permissions = present | (present & _READ_BITS) >> 2  # Whoever may read it may run it.
        else:
            self.permissions = present & ~_EXECUTE_BITS


class Plan:
    """The files as they would be after the parts of a patch that were added so far."""

    def __init__(self, access: Access, folder: Path | None = None) -> None:
        """`folder` is where the paths of a proposed patch start. Its files are known to be those it was made from."""
        self.files: dict[Path, PlannedFile] = {}
        self.report: list[str] = []
        """One line for each part of the patch."""
        self.warnings: list[str] = []
        self._before_commit: dict[Path, PlannedFile] = {}
        """What git's `copy from` means: each file without the other changes of the same diff."""
        self._access = access
        self._folder = folder

    def add(self, patch: FilePatch) -> None:
        """Raises ToolError."""
        if patch.mode is not None and not stat.S_ISREG(patch.mode):
            raise PatchRefused(f"{patch.new_path} is a link or a submodule. Use git apply for that.")
        if patch.starts_commit:
            self._before_commit = {path: copy.copy(file) for path, file in self.files.items()}

        if patch.old_path and patch.new_path and patch.old_path != patch.new_path:
            done = self._move_or_copy(patch, self._unlinked_file(patch.old_path), self._vacant_file(patch.new_path))
        elif patch.old_path and patch.new_path:
            done = self._change(patch, self._file(patch.old_path))
        elif patch.new_path:
            done = self._create(patch, self._vacant_file(patch.new_path))
        elif patch.old_path:
            done = self._delete(patch, self._unlinked_file(patch.old_path))
        else:
            raise PatchRefused("the patch has /dev/null on both sides of a file.")
        self.report.append(done)

    def _change(self, patch: FilePatch, file: PlannedFile) -> str:
        _fill(file, self._patched(patch, file.target, file.data), patch)
        return f"changed {file.target.name}{_line_counts(patch)}"

    def _create(self, patch: FilePatch, file: PlannedFile) -> str:
        _fill(file, self._patched(patch, file.target, b""), patch)
        return f"created {file.target.name}{_line_counts(patch)}"

    def _delete(self, patch: FilePatch, file: PlannedFile) -> str:
        left = self._patched(patch, file.target, file.data)
        if patch.hunks and left.removeprefix(codecs.BOM_UTF8):
            raise PatchRefused(f"{file.target.name} has more lines than the patch deletes with it.")
        file.data = None
        return f"deleted {file.target.name}"

    def _move_or_copy(self, patch: FilePatch, source: PlannedFile, destination: PlannedFile) -> str:
        if patch.is_copy:
            source = self._before_commit[source.target.path]
        destination.permissions = source.present_permissions
        destination.is_moved = True
        _fill(destination, self._patched(patch, source.target, source.data), patch)
        if not patch.is_copy:
            source.data = None
        verb = "copied" if patch.is_copy else "moved"
        return f"{verb} {source.target.name} to {destination.target.name}{_line_counts(patch)}"

    def _patched(self, patch: FilePatch, target: Target, data: Bytes | None) -> Bytes:
        """`data` with the hunks applied."""
        if data is None:
            raise PatchRefused(str(target.missing()))
        before = bytes(data)
        check_against_hashes(patch, before, target.name)
        if not patch.hunks:
            return before
        document = text_document(target.name, before) if before else Document(Encoding("utf-8"), b"")
        document, warnings = apply_hunks(document, patch, target.name, is_same_file=self._folder is not None)
        check_size(len(document.data))
        self.warnings += warnings
        if before and patch.new_path:
            self.warnings += warnings_about(target, before, document)
            if document.encoding.is_guess:
                self.warnings.append(f"{target.name} was changed in {document.encoding.codec} (guessed).")
        return document.data

    def _file(self, path: str) -> PlannedFile:
        target = self._access.to_change(self._from_folder(path))
        if target.path not in self.files:
            original = disk.load(target)
            data = original.data if original else None
            self.files[target.path] = PlannedFile(target, original, data)
            self._before_commit[target.path] = PlannedFile(target, original, data)
        return self.files[target.path]

    def _unlinked_file(self, path: str) -> PlannedFile:
        """An edit goes through a link, but a move or a deletion would take the file behind it."""
        file = self._file(path)
        if os.path.islink(self._access.roots.first / self._from_folder(path)):
            raise PatchRefused(f"{shorten(path, 300)} is a link. Move or delete it with a command.")
        return file

    def _vacant_file(self, path: str) -> PlannedFile:
        file = self._unlinked_file(path)
        if file.data is not None:
            raise PatchRefused(f"the patch creates {file.target.name}, which exists already.")
        return file

    def _from_folder(self, path: str) -> str:
        return str(self._folder / path) if self._folder else path


def _fill(file: PlannedFile, data: Bytes, patch: FilePatch) -> None:
    file.data = data
    if patch.mode is not None:
        file.set_executable(bool(patch.mode & stat.S_IXUSR))


def _line_counts(patch: FilePatch) -> str:
    marks = [line.mark for hunk in patch.hunks for line in hunk.lines]
    if not marks:
        return ""
    return f" (+{marks.count('+')} -{marks.count('-')})"
