"""Works out what one file holds after its hunks."""

from seqthink_common.files.decoding import Encoding
from seqthink_shell.patches.git_blobs import apply_as_bytes, is_blob
from seqthink_shell.patches.lines import Lines
from seqthink_shell.patches.placing import place_hunks
from seqthink_shell.patches.records import Ending, FilePatch, Hunk, PatchRefused
from seqthink_shell.patches.splicing import splices_of
from seqthink_shell.text.document import Document
from seqthink_shell.text.passage import Splice


def apply_hunks(document: Document, patch: FilePatch, name: str, *, is_same_file: bool) -> tuple[Document, list[str]]:
    """The patched document, and warnings about it. `document` itself may be changed. Raises ToolError.

    `is_same_file` says that the patch is known to be made from this very content. git's hashes can show that too.
    """
    if patch.ending is Ending.SHORT_HUNK and not _is_only_miscounted(patch, document):
        raise PatchRefused(
            "the patch seems to be cut off, as its last hunk has fewer lines than its @@ line says. "
            "Send all of it, or correct the counts, or write @@ without numbers."
        )
    promised_hash = None
    if patch.blobs and is_blob(document.data, patch.blobs.old):
        promised_hash = patch.blobs.new
        proven = _proven_result(document, patch.hunks, promised_hash, name)
        if proven:
            return proven, []

    if patch.ending is Ending.OPEN_LINE:
        raise PatchRefused(
            "the patch seems to be cut off, as its last line has no line feed. Send all of it, with one."
        )

    is_hashed_file = promised_hash is not None
    if document.encoding.bom:
        _drop_byte_order_marks(patch.hunks)
    lines = Lines("".join(document.pieces()), patch.hunks, is_strict=is_hashed_file)
    starts = place_hunks(lines, patch.hunks, name, is_same_file=is_same_file or is_hashed_file)
    if lines.text:
        document.replace(splices_of(lines, patch.hunks, starts, name))
    else:  # There are no line endings to keep, so those of the patch stand.
        added = [line.text + line.ending for hunk in patch.hunks for line in hunk.new_lines]
        document.replace([Splice(0, 0, "".join(added))])
    document.finish()

    if promised_hash and not is_blob(document.data, promised_hash):
        return document, [
            f"Warning: {name} is not what the patch's index line promises. "
            "Unless the patch was edited or made with a flag such as -w, hunks are missing from it."
        ]
    return document, []


def _proven_result(document: Document, hunks: list[Hunk], promised_hash: str, name: str) -> Document | None:
    """What git would make of the document, if that has the hash that the patch promises. Raises PatchRefused."""
    result = apply_as_bytes(bytes(document.data), hunks)
    if result is None:
        return None
    if is_blob(result, promised_hash):
        return Document.of(result) or Document(Encoding("utf-8"), result)
    if is_blob(result.removesuffix(b"\n"), promised_hash):
        raise PatchRefused(f"the patch seems to be cut off, as its hash says that {name} ends in no line feed.")
    return None


def _is_only_miscounted(patch: FilePatch, document: Document) -> bool:
    """Whether the last hunk claims more lines than the whole file has, which no cut can explain."""
    declared = patch.hunks[-1].declared
    if patch.is_from_tool or declared is None:
        return False
    return declared.old > document.line_at(max(document.length() - 1, 0))


def _drop_byte_order_marks(hunks: list[Hunk]) -> None:
    """git counts the mark as a part of the first line, and a document does not."""
    for hunk in hunks:
        hunk.lines = [line._replace(text=line.text.removeprefix("\ufeff")) for line in hunk.lines]
