"""A text file's content while it is being changed. It is decoded a window at a time, so memory stays near its size."""

import codecs
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Self

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import (
    Bytes,
    Encoding,
    declared_codec,
    decoded_blocks,
    detect_encoding,
    likely_codecs,
)
from seqthink_shell.text.named_encoding import encoding_of
from seqthink_shell.text.passage import Passage, Splice
from seqthink_shell.text.spelling import (
    Endings,
    can_hold,
    count_endings,
    decode_exactly,
    describe_format,
    encode_exactly,
    with_line_feeds,
)

WINDOW_BYTES = 256 * 1024
LARGEST_FILE = 50 * 1024 * 1024


class Document:
    """Offsets count the characters of the text, in which every line ending is one line feed."""

    def __init__(self, encoding: Encoding, data: Bytes, *, may_declare: bool = False) -> None:
        """`data` includes the byte order mark. With `may_declare`, the file is ASCII so far: see `finish`."""
        self.encoding = encoding
        self.data = data
        self._may_declare = may_declare

    @classmethod
    def of(cls, data: Bytes, encoding_name: str | None = None) -> Self | None:
        """The document in a file's bytes, or None when they are not text. Raises ToolError."""
        encoding = encoding_of(data, encoding_name)
        if encoding is None:
            return None
        if not encoding_name:
            return cls(encoding, data, may_declare=encoding.codec == "utf-8" and data.isascii())
        if not _is_valid(data, encoding.codec) and encoding != detect_encoding(data):
            raise ToolError(
                f"Nothing was changed: the file is not valid {encoding.codec}. Check the argument encoding."
            )
        return cls(encoding, data)

    @property
    def format(self) -> str:
        """The encoding and the line endings, in words."""
        return describe_format(self.encoding, self.endings)

    @cached_property
    def endings(self) -> Endings:
        endings = Endings()
        for body in self._windows():
            endings += count_endings(decode_exactly(body, self.encoding.codec))
        if len(endings) > 1:  # A window without line feeds has counted its lone carriage returns.
            del endings["\r"]
        return endings

    def pieces(self) -> Iterator[str]:
        """The text, a window at a time."""
        for body in self._windows():
            yield Passage(self.encoding.codec, body, self.endings).text

    def length(self) -> int:
        return sum(map(len, self.pieces()))

    def text(self, start: int, end: int) -> str:
        wanted = []
        offset = 0
        for piece in self.pieces():
            wanted.append(piece[max(start - offset, 0) : end - offset])
            offset += len(piece)
            if offset >= end:
                break
        return "".join(wanted)

    def line_at(self, offset: int) -> int:
        """The number of the line that holds an offset, counting from 1."""
        line = 1
        for piece in self.pieces():
            line += piece.count("\n", 0, offset)
            offset -= len(piece)
            if offset <= 0:
                break
        return line

    def with_line_feeds(self, text: str) -> str:
        """A caller's text, with its line endings as this document's text has them."""
        return with_line_feeds(text, self.endings)

    def find(self, wanted: str, *, overlapping: bool) -> Iterator[int]:
        """The offset at which each occurrence of `wanted` starts."""
        step = 1 if overlapping else len(wanted)
        text = ""
        text_offset = position = 0
        for piece in self.pieces():
            # An occurrence may begin in the end of the text so far, so that end is kept.
            dropped = max(position, len(text) - len(wanted) + 1)
            text = text[dropped:] + piece
            text_offset += dropped
            position = 0
            while (found := text.find(wanted, position)) >= 0:
                yield text_offset + found
                position = found + step

    def replace(self, splices: Iterable[Splice]) -> None:
        """Apply splices, which come in order. They take this file's encoding and line endings. Raises ToolError."""
        data = self.data if isinstance(self.data, bytearray) else bytearray(self.data)
        self.data = data
        pending = map(self._unless_ambiguous, splices)
        splice = next(pending, None)
        # The window starts at the byte `position`, which was the character `offset` before any splice.
        position, offset = len(self.encoding.bom), 0
        size = WINDOW_BYTES
        while splice:
            passage = Passage(self.encoding.codec, self._window(position, size), self.endings)
            end = offset + len(passage.text)
            is_last = position + size >= len(data)
            if splice.start >= end and not is_last:  # Nothing changes in this window.
                position += len(passage.body)
                offset = end
                continue
            if splice.end > end and not is_last:  # A splice has to fit in one window.
                size *= 2
                continue

            inside = []
            while splice and (splice.end <= end or is_last):
                inside.append(Splice(splice.start - offset, splice.end - offset, splice.text))
                splice = next(pending, None)
            spliced = passage.spliced(inside)
            data[position : position + spliced.old_size] = spliced.data
            position += len(spliced.data)
            offset += inside[-1].end
            size = WINDOW_BYTES
        vars(self).pop("endings", None)  # They are counted again when next needed.

    def finish(self) -> None:
        """Call after the last change. A file's first text beyond ASCII goes in the code page that it declares, if any.

        Raises ToolError when that cannot hold the text.
        """
        if not self._may_declare or self.data.isascii():
            return
        codec = declared_codec(self.data)
        if codec is None:
            return
        converted = bytearray()
        for text in decoded_blocks(self.data, "utf-8", "replace"):
            converted += encode_exactly(text, codec)
        self.encoding = Encoding(codec)
        self.data = converted
        self._may_declare = False

    def _windows(self) -> Iterator[bytes]:
        position = len(self.encoding.bom)
        while body := self._window(position, WINDOW_BYTES):
            yield body
            position += len(body)

    def _window(self, start: int, size: int) -> bytes:
        """Up to `size` bytes, which end neither inside a character nor inside a line ending."""
        body = bytes(self.data[start : start + size])
        if start + size >= len(self.data):
            return body
        decoder = codecs.getincrementaldecoder(self.encoding.codec)("replace")
        text = decoder.decode(body)
        unfinished_character, _ = decoder.getstate()
        size -= len(unfinished_character)
        if text.endswith("\r"):
            size -= len("\r".encode(self.encoding.codec))
        return body[:size]

    @cached_property
    def _characters(self) -> set[str]:
        characters: set[str] = set()
        for piece in self.pieces():
            characters.update(piece)
        return characters

    @cached_property
    def _likely_codecs(self) -> list[str]:
        return likely_codecs(self.data)

    def _unless_ambiguous(self, splice: Splice) -> Splice:
        """Pass a splice on, unless the encodings that the file may be in would write its text as different bytes."""
        if splice.text.isascii() or not self.encoding.is_guess:
            return splice
        # A character that the file has already is written as the file writes it, whatever it is really called.
        unseen = sorted(set(splice.text) - self._characters)
        new = "".join(character for character in unseen if not character.isascii())
        as_guessed = encode_exactly(new, self.encoding.codec)
        for rival in self._likely_codecs:
            if can_hold(rival, new) and new.encode(rival, "replace") != as_guessed:
                raise ToolError(
                    f"Nothing was changed: the file may be in {self.encoding.codec} or in {rival}, which write "
                    f"{new[:8]!r} as different bytes. Find the right one by passing encoding to read_file, "
                    "and pass it as encoding to edit_file or write_file."
                )
        return splice


def text_document(name: str, data: bytes, encoding_name: str | None = None) -> Document:
    """The document in the bytes of the file `name`. Raises ToolError, also when they are not text."""
    document = Document.of(data, encoding_name)
    if document is None:
        raise ToolError(f"{name} is a binary file, so it cannot be changed as text.")
    return document


def check_size(size: int) -> None:
    """Raise ToolError if a file of so many bytes is too large to hold in memory."""
    if size > LARGEST_FILE:
        raise ToolError("Nothing was changed: files of over 50 MB are too large to write or edit. Use a command.")


def _is_valid(data: Bytes, codec: str) -> bool:
    try:
        for _ in decoded_blocks(data, codec, "strict"):
            pass
    except UnicodeError:
        return False
    return True
