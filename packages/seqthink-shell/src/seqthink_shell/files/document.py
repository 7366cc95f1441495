"""A text file's content while it is being changed. It is decoded a window at a time, so memory stays near its size."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Self

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Bytes, Encoding, declared_codec, decoded_blocks, detect_encoding
from seqthink_shell.files.named_encoding import encoding_of
from seqthink_shell.files.passage import (
    Passage,
    Splice,
    count_endings,
    decode_exactly,
    describe_format,
    encode_exactly,
    with_line_feeds,
)

WINDOW_BYTES = 256 * 1024


class Document:
    """Offsets count the characters of the text, in which every line ending is one line feed."""

    def __init__(self, encoding: Encoding, data: Bytes, *, may_declare: bool = False) -> None:
        """`data` includes the byte order mark. With `may_declare`, the file is ASCII so far: see `finish`."""
        self.encoding = encoding
        self.data = data
        self._may_declare = may_declare

    @classmethod
    def of(cls, data: Bytes, encoding_name: str | None = None) -> Self | None:
        """None when the data is not text. Raises ToolError."""
        encoding = encoding_of(data, encoding_name)
        if encoding is None:
            return None
        if encoding_name and not _is_valid(data, encoding.codec) and encoding != detect_encoding(data):
            raise ToolError(
                f"Nothing was changed: the file is not valid {encoding.codec}. Check the argument encoding."
            )
        return cls(encoding, data, may_declare=not encoding_name and encoding.codec == "utf-8" and data.isascii())

    @property
    def format(self) -> str:
        return describe_format(self.encoding, self.endings)

    @cached_property
    def endings(self) -> Counter[str]:
        codec = self.encoding.codec
        endings = sum((count_endings(decode_exactly(body, codec)) for body in self._windows()), Counter[str]())
        if len(endings) > 1:  # A window without line feeds has counted its lone carriage returns.
            del endings["\r"]
        return endings

    def pieces(self) -> Iterator[str]:
        """The text, a window at a time."""
        return (Passage(self.encoding.codec, body, self.endings).text for body in self._windows())

    def length(self) -> int:
        return sum(map(len, self.pieces()))

    def text(self, start: int, end: int) -> str:
        wanted, offset = [], 0
        for piece in self.pieces():
            wanted.append(piece[max(start - offset, 0) : end - offset])
            offset += len(piece)
            if offset >= end:
                break
        return "".join(wanted)

    def line_at(self, offset: int) -> int:
        """Counting from 1."""
        line = 1
        for piece in self.pieces():
            line += piece.count("\n", 0, offset)
            offset -= len(piece)
            if offset <= 0:
                break
        return line

    def with_line_feeds(self, text: str) -> str:
        return with_line_feeds(text, self.endings)

    def find(self, wanted: str, *, overlapping: bool) -> Iterator[int]:
        """Where each occurrence starts."""
        text, offset, position = "", 0, 0
        for piece in self.pieces():
            passed = max(position, len(text) - len(wanted) + 1)
            text, offset, position = text[passed:] + piece, offset + passed, 0
            while (found := text.find(wanted, position)) >= 0:
                yield offset + found
                position = found + (1 if overlapping else len(wanted))

    def replace(self, splices: Iterable[Splice]) -> None:
        """The splices come in order, and take this file's encoding and line endings. Raises ToolError."""
        data = self.data = self.data if isinstance(self.data, bytearray) else bytearray(self.data)
        pending = map(self._checked, splices)
        splice = next(pending, None)
        position, offset, size = len(self.encoding.bom), 0, WINDOW_BYTES
        while splice:
            passage = Passage(self.encoding.codec, self._window(position, size), self.endings)
            end = offset + len(passage.text)
            is_last = position + size >= len(self.data)
            if splice.start >= end and not is_last:
                position, offset = position + len(passage.body), end
            elif splice.end > end and not is_last:
                size *= 2
            else:
                inside = []
                while splice and (splice.end <= end or is_last):
                    inside.append(Splice(splice.start - offset, splice.end - offset, splice.text))
                    splice = next(pending, None)
                old_size, new = passage.spliced(inside)
                data[position : position + old_size] = new
                position, offset, size = position + len(new), offset + inside[-1].end, WINDOW_BYTES
        vars(self).pop("endings", None)

    def finish(self) -> None:
        """The first text beyond ASCII in a file goes in the code page that it declares, if any. Raises ToolError."""
        if self._may_declare and not self.data.isascii() and (codec := declared_codec(self.data)):
            converted = bytearray()
            for text in decoded_blocks(self.data, "utf-8", "replace"):
                converted += encode_exactly(text, codec)
            self.encoding, self.data, self._may_declare = Encoding(codec), converted, False

    def _windows(self) -> Iterator[bytes]:
        position = len(self.encoding.bom)
        while body := self._window(position, WINDOW_BYTES):
            yield body
            position += len(body)

    def _window(self, start: int, size: int) -> bytes:
        """Up to so many bytes, which end neither inside a character nor inside a line ending."""
        body = bytes(self.data[start : start + size])
        if start + size >= len(self.data):
            return body
        decoder = codecs.getincrementaldecoder(self.encoding.codec)("replace")
        ends_in_return = decoder.decode(body).endswith("\r")
        return body[: size - len(decoder.getstate()[0]) - ends_in_return * len("\r".encode(self.encoding.codec))]

    @cached_property
    def _characters(self) -> set[str]:
        return set().union(*map(set, self.pieces()))

    def _checked(self, splice: Splice) -> Splice:
        """A character that the file has already is written as the file writes it, whatever it is really called."""
        if splice.text.isascii() or not self.encoding.rivals:
            return splice
        new = "".join(sorted(one for one in set(splice.text) - self._characters if not one.isascii()))
        ours = encode_exactly(new, self.encoding.codec)
        for rival in self.encoding.rivals:
            theirs = new.encode(rival, "replace")
            if theirs != ours and theirs.decode(rival, "replace") == new:
                raise ToolError(
                    f"Nothing was changed: the file may be in {self.encoding.codec} or in {rival}, which write "
                    f"{new[:8]!r} as different bytes. Find the right one by passing encoding to read_file, "
                    "and pass it as encoding to edit_file or write_file."
                )
        return splice


def _is_valid(data: Bytes, codec: str) -> bool:
    try:
        for _ in decoded_blocks(data, codec, "strict"):
            pass
    except UnicodeError:
        return False
    return True
