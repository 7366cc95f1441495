"""Writing and editing one file: what each checks first, and what it reports.

Both raise ToolError or StoreError, and have then changed nothing.
"""

import contextlib
from collections.abc import Sequence

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Encoding, declared_codec, detect_encoding, marked_encoding
from seqthink_common.server.replies import TextReply
from seqthink_common.text import plural
from seqthink_shell.files.access import Target
from seqthink_shell.files.diffs import document_diff
from seqthink_shell.files.document import Document
from seqthink_shell.files.editing import Replacement, apply_edits, check_size
from seqthink_shell.files.named_encoding import fits_mark, named_encoding
from seqthink_shell.files.passage import Splice, describe_encoding
from seqthink_shell.files.syntax import syntax_notes
from seqthink_shell.files.versions import KnownVersions
from seqthink_shell.undo.disk import Content, load
from seqthink_shell.undo.records import FileChange, Version
from seqthink_shell.undo.saving import Saver
from seqthink_shell.undo.summary import change_note

_FORMAT_STAYS = "Its encoding and line endings are always kept; a command can convert them."
_UNREAD = {"all": ", which was never read here", "some": ", of which only a part was read here", "none": ""}


def write_file(
    saver: Saver, known: KnownVersions, path: str, text: str, *, append: bool, encoding: str | None
) -> TextReply:
    check_size(len(text))
    target = saver.access.to_change(path)
    with saver.exclusively():
        old = load(target)
        unread = _UNREAD[known.unread_part(target.path, len(old.data) if old else 0)]
        if old and append:
            new = document_of(target, old.data, encoding)
            end = new.length()
            new.replace([Splice(end, end, text)])
        elif old and known.is_stale(target.path, old.version.digest, old.status):
            raise ToolError(
                f"{target.name} has changed since it was last read or written here, so nothing was written. "
                "Read it again, and keep those changes in what you write."
            )
        else:
            new = _to_replace(old, encoding)
            if new.encoding.bom and new.text(0, 1) != "\ufeff":
                text = text.removeprefix("\ufeff")
            new.replace([Splice(0, new.length(), text)])
        new.finish()
        notes = _save(saver, known, "write_file", target, old, new)
        if not (old and append):
            known.note_authored(target.path)

    facts = f"{plural(len(new.data), 'byte')}; {new.format}"
    if old is None:
        return TextReply(f"Created {target.name} ({facts}).", notes)
    if new.data == old.data:
        return TextReply(f"{target.name} already has this content ({facts}), so it was left as it is. {_FORMAT_STAYS}")
    if append:
        return TextReply(f"Appended to {target.name} (now {facts}).", notes)
    return TextReply(
        f"Wrote {target.name} ({facts}). This replaced {plural(len(old.data), 'byte')}{unread}; "
        "undo_edit restores the old content.",
        notes,
    )


def edit_file(
    saver: Saver, known: KnownVersions, path: str, edits: Sequence[Replacement], *, dry_run: bool, encoding: str | None
) -> TextReply:
    target = saver.access.to_change(path)
    with contextlib.nullcontext() if dry_run else saver.exclusively():
        if (old := load(target)) is None:
            raise target.missing()
        new = document_of(target, old.data, encoding)
        before = Document(new.encoding, old.data)
        places = plural(apply_edits(new, edits), "replacement")
        if new.data == old.data:
            return TextReply(f"The edits leave {target.name} as it is. {_FORMAT_STAYS}")
        if dry_run:
            notes = [f"Dry run: {target.name} was not changed. It would have {places}."]
            notes += warnings_about(target, old.data, new)
        else:
            codec = "" if new.encoding.codec == "utf-8" else f", in {describe_encoding(new.encoding)}"
            notes = [f"Edited {target.name}: {places}{codec}.", *_save(saver, known, "edit_file", target, old, new)]
    return TextReply(document_diff(before, new), notes)


def document_of(target: Target, data: bytes, encoding: str | None = None) -> Document:
    if (document := Document.of(data, encoding)) is None:
        raise ToolError(f"{target.name} is a binary file, so it cannot be changed as text.")
    return document


def warnings_about(target: Target, before: bytes, after: Document) -> list[str]:
    return [
        *_about_misreading(before, after),
        *syntax_notes(target.path, target.name, before, after.data, after.encoding),
    ]


def _to_replace(old: Content | None, encoding: str | None) -> Document:
    """What new content goes into. The old content gives it its line endings, and its encoding unless one is named."""
    if encoding is None:
        return (old and Document.of(old.data)) or Document(Encoding("utf-8"), b"")
    named = named_encoding(encoding)
    marked = old and marked_encoding(old.data)
    if old and marked and fits_mark(named, marked):
        return Document(marked, old.data)
    data = old.data if old else b""
    endings = (Document.of(data) or Document(named, data)).endings
    commonest = max(endings, key=endings.__getitem__, default="")
    return Document(named, named.bom + commonest.encode(named.codec))


def _save(
    saver: Saver, known: KnownVersions, tool: str, target: Target, old: Content | None, new: Document
) -> list[str]:
    """Notes for the caller. Changes that it has not seen stay unseen, however often it edits around them."""
    check_size(len(new.data))
    version = Version.of_content(new.data)
    notes = warnings_about(target, old.data, new) if old else []
    is_stale = old is not None and known.is_stale(target.path, old.version.digest, old.status)
    if is_stale:
        notes.append("Something else has also changed this file since it was last read here.")
    if old is None or old.version != version:
        at_hand = {version.digest: new.data, **({old.version.digest: old.data} if old else {})}
        file = FileChange(target.path, old.version if old else None, version, stacked=True)
        notes.append(change_note(saver.save(f"{tool} {target.name}", [file], at_hand)))
    if not is_stale:
        known.note_written(target.path, version.digest)
    return notes


def _about_misreading(before: bytes, document: Document) -> list[str]:
    """An encoding without a mark is declared in the content or guessed from it, so a change can belie it."""
    encoding, data = document.encoding, document.data
    if encoding.codec == "utf-8" or encoding.bom or data.isascii():
        return []
    if declared_codec(before) not in (None, declared_codec(data)):
        return [
            f"Warning: the file's declaration has changed, but its bytes are still in {encoding.codec}. "
            "Convert it with a command, such as iconv."
        ]
    guess, sample = detect_encoding(data), data[:65536]
    if not encoding.is_guess or (
        guess and sample.decode(guess.codec, "replace") == sample.decode(encoding.codec, "replace")
    ):
        return []
    return [
        f"Warning: the file is still in {encoding.codec}, but now looks like something else. "
        f"From now on, pass encoding={encoding.codec} for it."
    ]
