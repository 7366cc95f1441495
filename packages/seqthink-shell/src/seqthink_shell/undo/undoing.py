"""Takes back a whole change by its id, or the last edit of one file by its path."""

from collections.abc import Sequence

from seqthink_common.errors import ToolError
from seqthink_common.server.replies import TextReply
from seqthink_common.text import plural, shorten, some_of
from seqthink_shell.files.diffs import document_diff
from seqthink_shell.files.document import Document
from seqthink_shell.files.protection import why_read_only
from seqthink_shell.files.versions import KnownVersions
from seqthink_shell.undo import disk
from seqthink_shell.undo.journal import KEPT_DAYS
from seqthink_shell.undo.records import FileChange, Version, is_version
from seqthink_shell.undo.saving import Saver
from seqthink_shell.undo.summary import change_note, summary

_HOW_LONG = f"The journal keeps the latest changes, for up to {KEPT_DAYS} days."


def undo_change(saver: Saver, change_id: str, known: KnownVersions, *, by_user: bool = False) -> TextReply:
    """Only the user may restore the files that decide which programs run. Raises ToolError or StoreError."""
    access = saver.access
    with saver.exclusively():
        change = saver.journal.find(change_id.strip())
        if change is None:
            raise ToolError(f"There is no change {shorten(change_id, 60)}. {_HOW_LONG}")
        pending = _not_yet_undone(saver, change.files)
        protected = [] if by_user else [file for file in pending if why_read_only(file.path)]
        steps = [file.reversed() for file in pending if file not in protected]
        left = []
        if protected:
            names = some_of([access.name_of(file.path) for file in protected], 5)
            left = [f"Tools cannot change {names}. The user can restore that with: seqthink-shell undo {change.id}"]
        if not steps:
            raise ToolError(
                left[0] if left else f"Nothing was done: the files are already as they were before {change.id}."
            )
        undo_id = saver.save(f"undo {change.id}", steps, {}, undoes=change.id)
        for file in pending:
            access.to_restore(file.path).remove_empty_folders(file.new_folders)
    for step in steps:
        known.note_replaced(step)
    return TextReply(f"Undid {change.id}. This {summary(steps, access)}.", [*left, change_note(undo_id)])


def _not_yet_undone(saver: Saver, files: Sequence[FileChange]) -> list[FileChange]:
    """Raises ToolError when undoing would lose later work."""
    pending, changed = [], []
    for file in files:
        target = saver.access.to_restore(file.path)
        with target.explaining("read"):
            found = disk.version_at(target)
        if is_version(found, file.after):
            pending.append(file)
        elif not is_version(found, file.before):
            changed.append(target.name)
    if changed:
        raise ToolError(
            f"{some_of(changed, 10)} {'has' if len(changed) == 1 else 'have'} changed since, and undoing would lose "
            "that, so nothing was done. Undo the later change first."
        )
    return pending


def undo_last_edit(saver: Saver, path: str, known: KnownVersions) -> TextReply:
    """Raises ToolError or StoreError."""
    target = saver.access.to_change(path)
    with saver.exclusively():
        history = saver.journal.history(target.path)
        stack = [(change_id, file) for change_id, file in history if file.stacked]
        by_id = "A path covers the file tools, not what commands did."
        if history and not history[0][1].stacked:
            by_id += f" To take back all of this file's latest change, pass change={history[0][0]}"
        if not stack:
            raise ToolError(f"There is nothing to undo for {target.name}. {_HOW_LONG} {by_id}")
        change_id, file = stack[0]
        old = disk.load(target)
        if old is None or old.version != file.after:
            raise ToolError(
                f"{target.name} has changed since the last write or edit, and undoing would lose that, "
                f"so nothing was done. {by_id}"
            )
        step = file.reversed()
        undo_id = saver.save(f"undo_edit {target.name}", [step], {old.version.digest: old.data}, undoes=change_id)
        known.note_replaced(step)
        left = _reachable([file for _, file in stack[1:]], file.before)
        notes = [f"{plural(left, 'earlier change')} to this file can be undone.", change_note(undo_id)]
        if file.before is None:
            target.remove_empty_folders(file.new_folders)
            return TextReply(f"Removed {target.name}, which the last write had created.", notes)
        restored = Document.of(saver.journal.content(file.before.digest))
        undone = Document.of(old.data)

    notes.insert(0, f"Restored {target.name}" + (f" ({plural(len(restored.data), 'byte')})." if restored else "."))
    diff = document_diff(undone, restored) if undone and restored else ""
    return TextReply(diff or notes.pop(0), notes)


def _reachable(stack: Sequence[FileChange], version: Version | None) -> int:
    """How many changes lead back from this version, with nobody else's in between."""
    for count, file in enumerate(stack):
        if version is None or file.after != version:
            return count
        version = file.before
    return len(stack)
