"""Saves all that a patch does as one change, which can be undone as one."""

import contextlib
import stat

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Bytes
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.patches import ProposedPatch
from seqthink_common.server.replies import TextReply
from seqthink_common.text import shorten, some_of
from seqthink_shell.edits.versions import KnownVersions
from seqthink_shell.files.access import Access
from seqthink_shell.journal.records import FileChange, Version
from seqthink_shell.journal.summary import change_note
from seqthink_shell.patches.parsing import parse_patch
from seqthink_shell.patches.plan import Plan, PlannedFile
from seqthink_shell.patches.records import PatchRefused
from seqthink_shell.undo import disk
from seqthink_shell.undo.saving import Saver

_MOST_LISTED = 50
_MOST_WARNINGS = 5


def proposed_patch(ledger: Ledger, receipt: str) -> ProposedPatch:
    """The patch that another server left with a receipt. Raises ToolError or StoreError."""
    patch = ledger.patch(receipt.strip())
    if patch is None:
        raise ToolError(f"{shorten(receipt, 60)} is not the receipt of a patch. Pass the one that plan_rename gave.")
    return patch


def apply_patch(saver: Saver, known: KnownVersions, patch: str | ProposedPatch, *, dry_run: bool) -> TextReply:
    """Change every file that a patch names. Raises ToolError or StoreError, and has then changed nothing."""
    with contextlib.nullcontext() if dry_run else saver.exclusively():
        plan = _plan(saver.access, patch)
        contents: dict[bytes, Bytes] = {}
        changes = [_change_of(file, contents) for file in plan.files.values()]
        changes = [change for change in changes if change.before != change.after]
        if not changes:
            return TextReply("The patch leaves every file as it is.")
        notes = plan.warnings[:_MOST_WARNINGS]
        if dry_run:
            notes.insert(0, "Dry run: the patch fits, and nothing was changed.")
        else:
            notes.append(change_note(saver.save("apply_patch", changes, contents)))
            for change in changes:
                known.note_replaced(change)

    report = plan.report[:_MOST_LISTED]
    if len(plan.report) > _MOST_LISTED:
        report.append(f"and {len(plan.report) - _MOST_LISTED:,} more files")
    return TextReply("\n".join(report), notes)


def _plan(access: Access, patch: str | ProposedPatch) -> Plan:
    if isinstance(patch, str):
        plan, text = Plan(access), patch
    else:
        _check_unchanged(access, patch)
        plan, text = Plan(access, patch.folder), patch.text
    for file in parse_patch(text):
        plan.add(file)
    return plan


def _check_unchanged(access: Access, patch: ProposedPatch) -> None:
    changed = []
    for path, digest in patch.digests.items():
        target = access.to_change(str(patch.folder / path))
        content = disk.load(target)
        if content is None or content.version.digest != digest:
            changed.append(target.name)
    if changed:
        raise PatchRefused(f"{some_of(changed, 10)} changed after the plan was made. Plan it again.")


def _change_of(file: PlannedFile, contents: dict[bytes, Bytes]) -> FileChange:
    """The journal's record of a planned file. Its content before and after is added to `contents`, by digest."""
    # An edit has nothing to do with permissions, and can be undone whatever they have become.
    is_edit = file.data is not None and file.permissions is None
    before = after = None
    if file.original:
        permissions = None if is_edit else stat.S_IMODE(file.original.status.st_mode)
        before = Version("file", file.original.version.digest, permissions)
        contents[before.digest] = file.original.data
    if file.data is not None:
        after = Version("file", Version.of_content(file.data).digest, file.permissions)
        contents[after.digest] = file.data
    return FileChange(file.target.path, before, after, is_edit and not file.is_moved)
