"""Writing and editing one file: what each checks first, and what it reports.

Both raise ToolError or StoreError, and have then changed nothing.
"""

import contextlib
from collections.abc import Sequence

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Bytes, Encoding, marked_encoding
from seqthink_common.server.replies import TextReply
from seqthink_common.text import plural
from seqthink_shell.edits.versions import KnownVersions, Unread
from seqthink_shell.edits.warnings import warnings_about
from seqthink_shell.files.access import Target
from seqthink_shell.journal.records import FileChange, Version
from seqthink_shell.journal.summary import change_note
from seqthink_shell.text.diffs import document_diff
from seqthink_shell.text.document import Document, check_size, text_document
from seqthink_shell.text.editing import Replacement, apply_edits
from seqthink_shell.text.named_encoding import fits_mark, named_encoding
from seqthink_shell.text.passage import Splice
from seqthink_shell.text.spelling import describe_encoding
from seqthink_shell.undo.disk import Content, load
from seqthink_shell.undo.saving import Saver

_FORMAT_STAYS = "Its encoding and line endings are always kept; a command can convert them."
_UNREAD_REMARKS: dict[Unread, str] = {
    "all": ", which was never read here",
    "some": ", of which only a part was read here",
    "none": "",
}


def write_file(
    saver: Saver, known: KnownVersions, path: str, text: str, *, append: bool, encoding: str | None
) -> TextReply:
    """Create a file, replace all of it, or append to it."""
    check_size(len(text))
    target = saver.access.to_change(path)
    with saver.exclusively():
        old = load(target)
        unread = known.unread_part(target.path, len(old.data) if old else 0)
        if old and append:
            new = _appended(target, old, text, encoding)
        elif old and known.is_stale(target.path, old.version.digest, old.status):
            raise ToolError(
                f"{target.name} has changed since it was last read or written here, so nothing was written. "
                "Read it again, and keep those changes in what you write."
            )
        else:
            new = _replaced(old, text, encoding)
        notes = _save(saver, known, "write_file", target, old, new)
        if old is None or not append:
            known.note_authored(target.path)

    facts = f"{plural(len(new.data), 'byte')}; {new.format}"
    if old is None:
        return TextReply(f"Created {target.name} ({facts}).", notes)
    if new.data == old.data:
        return TextReply(f"{target.name} already has this content ({facts}), so it was left as it is. {_FORMAT_STAYS}")
    if append:
        return TextReply(f"Appended to {target.name} (now {facts}).", notes)
    return TextReply(
        f"Wrote {target.name} ({facts}). This replaced {plural(len(old.data), 'byte')}{_UNREAD_REMARKS[unread]}; "
        "undo_edit restores the old content.",
        notes,
    )


def edit_file(
    saver: Saver, known: KnownVersions, path: str, edits: Sequence[Replacement], *, dry_run: bool, encoding: str | None
) -> TextReply:
    """Make literal replacements in a file, all or none, and reply with their diff."""
    target = saver.access.to_change(path)
    with contextlib.nullcontext() if dry_run else saver.exclusively():
        old = load(target)
        if old is None:
            raise target.missing()
        new = text_document(target.name, old.data, encoding)
        before = Document(new.encoding, old.data)
        places = plural(apply_edits(new, edits), "replacement")
        if new.data == old.data:
            return TextReply(f"The edits leave {target.name} as it is. {_FORMAT_STAYS}")
        if dry_run:
            notes = [f"Dry run: {target.name} was not changed. It would have {places}."]
            notes += warnings_about(target, old.data, new)
        else:
            in_encoding = "" if new.encoding.codec == "utf-8" else f", in {describe_encoding(new.encoding)}"
            notes = [f"Edited {target.name}: {places}{in_encoding}."]
            notes += _save(saver, known, "edit_file", target, old, new)
    return TextReply(document_diff(before, new), notes)


def _appended(target: Target, old: Content, text: str, encoding_name: str | None) -> Document:
    document = text_document(target.name, old.data, encoding_name)
    end = document.length()
    document.replace([Splice(end, end, text)])
    document.finish()
    return document


def _replaced(old: Content | None, text: str, encoding_name: str | None) -> Document:
    """A document that holds only `text`, in the format of the old content, if there is any."""
    document = _document_to_replace(old.data if old else b"", encoding_name)
    if document.encoding.bom and document.text(0, 1) != "\ufeff":
        text = text.removeprefix("\ufeff")  # The file keeps its own mark, and needs no second.
    document.replace([Splice(0, document.length(), text)])
    document.finish()
    return document


def _document_to_replace(old_data: bytes, encoding_name: str | None) -> Document:
    """What new content goes into. The old content gives it its line endings, and its encoding unless one is named."""
    if encoding_name is None:
        old_document = Document.of(old_data)
        return old_document or Document(Encoding("utf-8"), b"")
    named = named_encoding(encoding_name)
    marked = marked_encoding(old_data)
    if marked and fits_mark(named, marked):
        return Document(marked, old_data)
    # The old bytes mean nothing in the new encoding, so only one line ending is carried over, to set the style.
    endings = (Document.of(old_data) or Document(named, old_data)).endings
    commonest = max(endings, key=endings.__getitem__, default="")
    return Document(named, named.bom + commonest.encode(named.codec))


def _save(
    saver: Saver, known: KnownVersions, tool: str, target: Target, old: Content | None, new: Document
) -> list[str]:
    """Write the file unless it has this content already, and return notes for the caller."""
    check_size(len(new.data))
    new_version = Version.of_content(new.data)
    contents: dict[bytes, Bytes] = {new_version.digest: new.data}
    notes = []
    old_version = None
    is_stale = False
    if old:
        old_version = old.version
        contents[old_version.digest] = old.data
        notes += warnings_about(target, old.data, new)
        is_stale = known.is_stale(target.path, old_version.digest, old.status)
    if is_stale:
        notes.append("Something else has also changed this file since it was last read here.")
    if old_version != new_version:
        file = FileChange(target.path, old_version, new_version, stacked=True)
        notes.append(change_note(saver.save(f"{tool} {target.name}", [file], contents)))
    if not is_stale:  # Changes that the client has not seen stay unseen, however often it edits around them.
        known.note_written(target.path, new_version.digest)
    return notes
