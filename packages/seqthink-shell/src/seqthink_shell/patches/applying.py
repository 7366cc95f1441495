"""Works out all that a patch does before any file is touched, and then saves it as one change."""

import contextlib
import hashlib
import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Bytes, Encoding
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.patches import ProposedPatch
from seqthink_common.server.replies import TextReply
from seqthink_common.text import shorten, some_of
from seqthink_shell.files.access import Access, Target
from seqthink_shell.files.changes import document_of, warnings_about
from seqthink_shell.files.document import Document
from seqthink_shell.files.editing import check_size
from seqthink_shell.files.versions import KnownVersions
from seqthink_shell.patches.hunks import apply_hunks
from seqthink_shell.patches.parsing import FilePatch, parse_patch
from seqthink_shell.undo import disk
from seqthink_shell.undo.records import FileChange, Version
from seqthink_shell.undo.saving import Saver
from seqthink_shell.undo.summary import change_note

_MOST_LISTED = 50
_MOST_WARNINGS = 5


def proposed_patch(ledger: Ledger, receipt: str) -> ProposedPatch:
    """Raises ToolError or StoreError."""
    patch = ledger.patch(receipt.strip())
    if patch is None:
        raise ToolError(f"{shorten(receipt, 60)} is not the receipt of a patch. Pass the one that plan_rename gave.")
    return patch


def apply_patch(saver: Saver, known: KnownVersions, patch: str | ProposedPatch, *, dry_run: bool) -> TextReply:
    """Raises ToolError or StoreError, and has then changed nothing."""
    with contextlib.nullcontext() if dry_run else saver.exclusively():
        if isinstance(patch, str):
            plan = _Plan(saver.access, Path(), trusts_numbers=False)
        else:
            _check_unchanged(saver.access, patch)
            plan = _Plan(saver.access, patch.folder, trusts_numbers=True)
        for file in parse_patch(patch if isinstance(patch, str) else patch.text):
            plan.add(file)
        files = plan.changes()
        if not files:
            return TextReply("The patch leaves every file as it is.")
        notes = plan.warnings[:_MOST_WARNINGS]
        if dry_run:
            notes.insert(0, "Dry run: the patch fits, and nothing was changed.")
        else:
            notes.append(change_note(saver.save("apply_patch", files, plan.contents)))
            for change in files:
                known.note_replaced(change)
    rest = [f"and {len(plan.report) - _MOST_LISTED:,} more files"] * (len(plan.report) > _MOST_LISTED)
    return TextReply("\n".join(plan.report[:_MOST_LISTED] + rest), notes)


def _check_unchanged(access: Access, patch: ProposedPatch) -> None:
    changed = []
    for path, digest in patch.digests.items():
        target = access.to_change(str(patch.folder / path))
        if (content := disk.load(target)) is None or content.version.digest != digest:
            changed.append(target.name)
    if changed:
        raise ToolError(f"Nothing was changed: {some_of(changed, 10)} changed after the plan was made. Plan it again.")


@dataclass
class _File:
    target: Target
    original: disk.Content | None
    data: Bytes | None
    """None when the patch so far leaves no file here."""
    permissions: int | None = None
    """Set when the patch decides them."""
    is_moved: bool = False


@dataclass
class _Plan:
    access: Access
    folder: Path
    trusts_numbers: bool
    report: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    contents: dict[bytes, Bytes] = field(default_factory=dict)
    _files: dict[Path, _File] = field(default_factory=dict)

    def add(self, patch: FilePatch) -> None:
        if patch.mode is not None and not stat.S_ISREG(patch.mode):
            raise ToolError(f"Nothing was changed: {patch.new_path} is a link or a submodule. Use git apply for that.")
        is_edit = patch.old_path == patch.new_path
        source = self._file(patch.old_path, may_be_link=is_edit) if patch.old_path else None
        destination = self._file(patch.new_path, may_be_link=is_edit) if patch.new_path else None
        subject = source or destination
        if subject is None:
            raise ToolError("Nothing was changed: the patch has /dev/null on both sides of a file.")
        if source and source.data is None:
            raise ToolError(f"Nothing was changed: {source.target.missing()}")
        if destination and destination is not source and destination.data is not None:
            raise ToolError(f"Nothing was changed: the patch creates {destination.target.name}, which exists already.")
        data = self._patched(patch, subject)
        if destination is None and patch.hunks and data.removeprefix(b"\xef\xbb\xbf"):
            raise ToolError(
                f"Nothing was changed: {subject.target.name} has more lines than the patch deletes with it."
            )
        if source and destination and source is not destination:
            destination.permissions = source.permissions or (source.original and _permissions(source.original)) or None
            destination.is_moved = True
        if source and not patch.is_copy:
            source.data = None
        if destination:
            destination.data = data
            if patch.mode is not None:
                destination.permissions = _with_executable_bit(destination, bool(patch.mode & 0o100))
        self.report.append(_describe(patch, source, destination))

    def changes(self) -> list[FileChange]:
        changes = []
        for file in self._files.values():
            before = after = None
            if file.original:
                # An edit has nothing to do with permissions, and can be undone whatever they have become.
                is_edit = file.data is not None and file.permissions is None
                before = Version("file", file.original.version.digest, None if is_edit else _permissions(file.original))
                self.contents[before.digest] = file.original.data
            if file.data is not None:
                after = Version("file", Version.of_content(file.data).digest, file.permissions)
                self.contents[after.digest] = file.data
            if before != after:
                stacked = after is not None and after.permissions is None and not file.is_moved
                changes.append(FileChange(file.target.path, before, after, stacked))
        return changes

    def _file(self, path: str, *, may_be_link: bool) -> _File:
        given = str(self.folder / path) if self.folder.parts else path
        target = self.access.to_change(given)
        if not may_be_link and os.path.islink(self.access.roots.first / given):
            raise ToolError(f"Nothing was changed: {shorten(path, 300)} is a link. Move or delete it with a command.")
        if target.path not in self._files:
            original = disk.load(target)
            self._files[target.path] = _File(target, original, original.data if original else None)
        return self._files[target.path]

    def _patched(self, patch: FilePatch, file: _File) -> Bytes:
        before = bytes(file.data or b"")
        if not patch.hunks:
            return before
        document = document_of(file.target, before) if before else Document(Encoding("utf-8"), b"")
        if document.encoding.bom:  # git counts the mark as a part of the first line.
            for hunk in patch.hunks:
                hunk.lines = [(mark, text.removeprefix("\ufeff")) for mark, text in hunk.lines]
        trusts_numbers = self.trusts_numbers or bool(patch.old_blob and _git_hash(before).startswith(patch.old_blob))
        apply_hunks(document, patch.hunks, file.target.name, trusts_numbers=trusts_numbers)
        check_size(len(document.data))
        if before and patch.new_path:
            self.warnings += warnings_about(file.target, before, document)
            if document.encoding.is_guess:
                self.warnings.append(f"{file.target.name} was changed in {document.encoding.codec} (guessed).")
        return document.data


def _permissions(content: disk.Content) -> int:
    return stat.S_IMODE(content.status.st_mode)


def _with_executable_bit(file: _File, is_executable: bool) -> int | None:
    """That bit is all that git records."""
    present = file.permissions or (_permissions(file.original) if file.original else None)
    if present is None:
        return 0o755 if is_executable else None
    return present | (present & 0o444) >> 2 if is_executable else present & ~0o111


def _git_hash(data: bytes) -> str:
    blob = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    blob.update(data)
    return blob.hexdigest()


def _describe(patch: FilePatch, source: _File | None, destination: _File | None) -> str:
    marks = [mark for hunk in patch.hunks for mark, _ in hunk.lines]
    counts = f" (+{marks.count('+')} -{marks.count('-')})" if marks else ""
    if source and destination and source is not destination:
        return f"{'copied' if patch.is_copy else 'moved'} {source.target.name} to {destination.target.name}{counts}"
    if destination:
        return f"{'changed' if source else 'created'} {destination.target.name}{counts}"
    assert source
    return f"deleted {source.target.name}"
