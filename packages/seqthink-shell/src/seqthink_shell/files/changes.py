"""Writing, editing and undoing: what each checks first, and what it reports."""

import contextlib
from collections.abc import Sequence

from seqthink_common.errors import ToolError
from seqthink_common.files.code_pages import promised_codec
from seqthink_common.files.decoding import Encoding, decode_text
from seqthink_common.server.replies import TextReply
from seqthink_common.text import plural
from seqthink_shell.files.access import Access, Target
from seqthink_shell.files.diffs import short_diff
from seqthink_shell.files.document import Document
from seqthink_shell.files.editing import Replacement, apply_edits, check_size
from seqthink_shell.files.journal import KEPT_DAYS, Journal, digest_or_none
from seqthink_shell.files.saving import Content, Saver, load
from seqthink_shell.files.versions import KnownVersions

_BLANK = Document(Encoding("utf-8"), b"")
_NOT_COMMANDS = "undo_edit covers write_file and edit_file, not what commands did."
_FORMAT_STAYS = "Its encoding and line endings are always kept; a command can convert them."
_HOW_TO_CONVERT = "Convert it to UTF-8 with a command, such as iconv, before you change it again."
_UNREAD = {"all": ", which was never read here", "some": ", of which only a part was read here", "none": ""}


class Changes:
    """Every method raises ToolError or StoreError, and has then changed nothing."""

    def __init__(self, access: Access, journal: Journal) -> None:
        self._access = access
        self._journal = journal
        self._saver = Saver(journal, access)
        self._saver.recover()

    def write(self, path: str, text: str, known: KnownVersions, *, append: bool) -> TextReply:
        check_size(len(text))
        target = self._access.to_change(path)
        with self._saver.exclusively():
            old = load(target)
            unread = _UNREAD[known.unread_part(target.path, len(old.data) if old else 0)]
            if old and not append and known.is_stale(target.path, old.data, old.status):
                raise ToolError(
                    f"{target.name} has changed since it was last read or written here, so nothing was written. "
                    "Read it again, and keep those changes in what you write."
                )
            document = _text_of(target, old) if old and append else (old and Document.of(old.data)) or _BLANK
            end = len(document.text)
            if document.encoding.bom and not append and not document.text.startswith("\ufeff"):
                text = text.removeprefix("\ufeff")
            new = document.replace([(end if append else 0, end)], text)
            if old:
                new = new.as_successor_of(document)
            remarks = self._save(target, old, new, known)
            if not (old and append):
                known.note_authored(target.path)

        facts = f"{plural(len(new.data), 'byte')}; {new.format}"
        if old is None:
            return TextReply(f"Created {target.name} ({facts}).")
        if new.data == old.data:
            return TextReply(
                f"{target.name} already has this content ({facts}), so it was left as it is. {_FORMAT_STAYS}"
            )
        if append:
            return TextReply(f"Appended to {target.name} (now {facts}).", remarks)
        return TextReply(
            f"Wrote {target.name} ({facts}). This replaced {plural(len(old.data), 'byte')}{unread}; "
            "undo_edit restores the old content.",
            remarks,
        )

    def edit(self, path: str, edits: Sequence[Replacement], known: KnownVersions, *, dry_run: bool) -> TextReply:
        target = self._access.to_change(path)
        with contextlib.nullcontext() if dry_run else self._saver.exclusively():
            if (old := load(target)) is None:
                raise target.missing()
            document = _text_of(target, old)
            new, places = apply_edits(document, edits)
            new = new.as_successor_of(document)
            if new.data == old.data:
                return TextReply(f"The edits leave {target.name} as it is. {_FORMAT_STAYS}")
            if dry_run:
                notes = [f"Dry run: {target.name} was not changed. It would have {plural(places, 'replacement')}."]
            else:
                codec = "" if new.encoding.codec == "utf-8" else f", in {new.encoding.codec}"
                notes = [f"Edited {target.name}: {plural(places, 'replacement')}{codec}."]
                notes += self._save(target, old, new, known)
        return TextReply(short_diff(document.text, new.text), notes)

    def undo(self, path: str, known: KnownVersions) -> TextReply:
        target = self._access.to_change(path)
        with self._saver.exclusively():
            if (change := self._journal.latest(target.path)) is None:
                raise ToolError(
                    f"There is nothing to undo for {target.name}. {_NOT_COMMANDS} "
                    f"The journal keeps the latest changes, for up to {KEPT_DAYS} days."
                )
            old = load(target)
            if old is None or digest_or_none(old.data) != change.digest:
                raise ToolError(
                    f"{target.name} has changed since the last write or edit, and undoing would lose that, "
                    f"so nothing was done. {_NOT_COMMANDS}"
                )
            self._saver.save(target, old.data, change.before, undoes=change.id)
            left = self._journal.undoable(target.path, digest_or_none(change.before))
            notes = [f"{plural(left, 'earlier change')} to this file can be undone. {_NOT_COMMANDS}"]
            if change.before is None:
                known.forget(target.path)
                target.remove_empty_folders(change.new_folders)
                return TextReply(f"Removed {target.name}, which the last write had created.", notes)
            if not known.is_stale(target.path, old.data, old.status):
                known.note_written(target.path, change.before)

        notes.insert(0, f"Restored {target.name} ({plural(len(change.before), 'byte')}).")
        undone, restored = Document.of(old.data), Document.of(change.before)
        diff = short_diff(undone.text, restored.text) if undone and restored else ""
        return TextReply(diff or notes.pop(0), notes)

    def _save(self, target: Target, old: Content | None, new: Document, known: KnownVersions) -> list[str]:
        """Remarks for the caller. Changes that it has not seen stay unseen, however often it edits around them."""
        data, remarks = new.data, _about_misreading(old.data if old else b"", new)
        is_stale = old is not None and known.is_stale(target.path, old.data, old.status)
        if old is None or old.data != data:
            self._saver.save(target, old.data if old else None, data)
        if is_stale:
            return [*remarks, "Something else has also changed this file since it was last read here."]
        known.note_written(target.path, data)
        return remarks


def _about_misreading(before: bytes, document: Document) -> list[str]:
    """An encoding without a mark is declared in the content or guessed from it, so a change can belie it."""
    codec = document.encoding.codec
    if codec == "utf-8" or document.encoding.bom:
        return []
    if not document.body.isascii() and promised_codec(before) not in (None, promised_codec(document.body)):
        return [f"Warning: the file's declaration has changed, but its bytes are still in {codec}. {_HOW_TO_CONVERT}"]
    if decode_text(document.data) == document.data.decode(codec, "replace"):
        return []
    return [
        f"Warning: the file is still in {codec}, but now looks like something else, so read_file will show it wrongly. "
        f"{_HOW_TO_CONVERT}"
    ]


def _text_of(target: Target, content: Content) -> Document:
    if (document := Document.of(content.data)) is None:
        raise ToolError(f"{target.name} is a binary file, so it cannot be changed as text.")
    return document
