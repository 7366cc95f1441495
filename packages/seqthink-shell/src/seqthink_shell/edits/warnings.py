"""Warnings about a change that stands: it broke the file's syntax, or the file will now be read in another encoding."""

from seqthink_common.files.decoding import declared_codec, detect_encoding
from seqthink_shell.files.access import Target
from seqthink_shell.text.document import Document
from seqthink_shell.text.syntax import syntax_notes

_COMPARED_BYTES = 64 * 1024


def warnings_about(target: Target, before: bytes, after: Document) -> list[str]:
    return _about_misreading(before, after) + syntax_notes(target.path, target.name, before, after.data, after.encoding)


def _about_misreading(before: bytes, after: Document) -> list[str]:
    """An encoding without a mark is declared in the content or guessed from it, so a change can belie it."""
    codec = after.encoding.codec
    if codec == "utf-8" or after.encoding.bom or after.data.isascii():
        return []
    declared = declared_codec(before)
    if declared is not None and declared != declared_codec(after.data):
        return [
            f"Warning: the file's declaration has changed, but its bytes are still in {codec}. "
            "Convert it with a command, such as iconv."
        ]
    if after.encoding.is_guess and not _would_be_read_the_same(after):
        return [
            f"Warning: the file is still in {codec}, but now looks like something else. "
            f"From now on, pass encoding={codec} for it."
        ]
    return []


def _would_be_read_the_same(document: Document) -> bool:
    guess = detect_encoding(document.data)
    if guess is None:
        return False
    head = document.data[:_COMPARED_BYTES]
    return head.decode(guess.codec, "replace") == head.decode(document.encoding.codec, "replace")
