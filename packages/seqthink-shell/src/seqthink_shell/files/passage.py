"""A stretch of a text file, changed by splicing its bytes, so that what is not replaced is never encoded anew."""

import re
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Encoding
from seqthink_common.text import valid_unicode

_ENDING_NAMES = {"\r\n": "CRLF", "\n": "LF", "\r": "CR"}


def count_endings(text: str) -> Counter[str]:
    """A lone carriage return ends a line only in a file that has no line feeds."""
    both, feeds = text.count("\r\n"), text.count("\n")
    return +Counter({"\n": feeds - both, "\r\n": both, "\r": 0 if feeds else text.count("\r")})


def describe_encoding(encoding: Encoding) -> str:
    return encoding.codec + " with BOM" * bool(encoding.bom) + " (guessed)" * encoding.is_guess


def describe_format(encoding: Encoding, endings: Counter[str]) -> str:
    names = [_ENDING_NAMES[ending] for ending, _ in endings.most_common()]
    style = f"mixed ({' and '.join(names)})" if len(names) > 1 else names[0] if names else "no"
    return f"{describe_encoding(encoding)}, {style} line endings"


def decode_exactly(data: bytes | bytearray, codec: str) -> str:
    """Each byte that is not valid becomes one character, which `byte_length` measures rightly."""
    return data.decode(codec, "replace" if codec.startswith(("utf-16", "utf-32")) else "surrogateescape")


def byte_length(text: str, codec: str) -> int:
    return len(text.encode(codec, "surrogateescape"))


def with_line_feeds(text: str, endings: Counter[str]) -> str:
    text = text.replace("\r\n", "\n")
    return text.replace("\r", "\n") if "\r" in endings else text


class Splice(NamedTuple):
    """Text to put in the place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Passage:
    codec: str
    body: bytes
    endings: Counter[str]
    """Those of the whole file."""

    @cached_property
    def text(self) -> str:
        """As a reader is shown it, but with every line ending as a line feed. Splices count its characters."""
        return with_line_feeds(valid_unicode(self._exact), self.endings)

    def spliced(self, splices: Iterable[Splice]) -> tuple[int, bytearray]:
        """How many bytes lead up to the end of the last splice, and what takes their place. Raises ToolError."""
        codec = self.codec
        # A few legacy characters have two spellings of different lengths, which would throw the offsets out.
        is_checked = codec != "utf-8"
        body, expected = bytearray(), bytearray()
        done = done_bytes = 0
        for splice in splices:
            start, end = self._exact_offset(splice.start), self._exact_offset(splice.end)
            start_byte = done_bytes + byte_length(self._exact[done:start], codec)
            end_byte = start_byte + byte_length(self._exact[start:end], codec)
            body += self.body[done_bytes:start_byte] + self._rewrite(start, end, start_byte, splice.text)
            if is_checked:
                expected += _bare(self._exact[done:start] + splice.text)
            done, done_bytes = end, end_byte
        if is_checked:
            result = decode_exactly(bytes(body) + self.body[done_bytes:], codec)
            if _bare(result) != expected + _bare(self._exact[done:]):
                raise ToolError(f"This change cannot be made safely in {codec}. Convert the file to UTF-8 first.")
        return done_bytes, body

    @cached_property
    def _exact(self) -> str:
        return decode_exactly(self.body, self.codec)

    @cached_property
    def _shortened_at(self) -> Sequence[int]:
        """The places in `text` of the line feeds that stand for two characters."""
        return array("I", (match.start() - count for count, match in enumerate(re.finditer("\r\n", self._exact))))

    def _exact_offset(self, offset: int) -> int:
        return offset + bisect_left(self._shortened_at, offset) if offset and "\r\n" in self.endings else offset

    def _lines(self, text: str) -> Iterator[tuple[str, str]]:
        """Each line and its ending. The last has none, and may be empty."""
        parts = re.split("(\r\n?|\n)" if "\r" in self.endings else "(\r?\n)", text)
        return zip(parts[::2], [*parts[1::2], ""], strict=True)

    def _rewrite(self, start: int, end: int, start_byte: int, text: str) -> bytes:
        """The bytes that replace `_exact[start:end]`."""
        codec = self.codec
        old = self._exact[start:end]
        if old.isascii() and "\n" not in text and "\r" not in text:
            return encode_exactly(text, codec)
        new_lines = list(self._lines(text))
        old_bytes = self.body[start_byte : start_byte + byte_length(old, codec)]
        if len(self.endings) < 2 and old.encode(codec, "replace") == old_bytes:
            style = next(iter(self.endings), None)
            return encode_exactly("".join(line + (ending and (style or ending)) for line, ending in new_lines), codec)

        # Endings are mixed, or the text does not tell all about its bytes. So lines that stay are copied.
        old_lines = list(self._lines(old))
        offsets = list(accumulate((byte_length(line + ending, codec) for line, ending in old_lines), initial=0))
        sources = _sources([valid_unicode(line) for line, _ in old_lines], [line for line, _ in new_lines])
        style = self._ending_near(start)
        pieces = []
        following = 0
        for (line, ending), source in zip(new_lines, sources, strict=True):
            following = following if source is None else source
            if following < len(old_lines):
                style = old_lines[following][1] or style
            following += 1
            if source is None:
                pieces.append(encode_exactly(line, codec))
            else:
                pieces.append(old_bytes[offsets[source] : offsets[source] + byte_length(old_lines[source][0], codec)])
            pieces.append((ending and (style or ending)).encode(codec))
        return b"".join(pieces)

    def _ending_near(self, offset: int) -> str | None:
        """That of the line which holds the offset, else of the one before."""
        feed = self._exact.find("\n", offset)
        feed = self._exact.rfind("\n") if feed < 0 else feed
        if feed < 0:
            return next(iter(self.endings), None)
        return "\r\n" if self._exact[feed - 1 : feed] == "\r" else "\n"


def encode_exactly(text: str, codec: str) -> bytes:
    data = text.encode(codec, "replace")
    # Some codecs put a similar character in silence, so an error alone is no test.
    if data.decode(codec, "replace") == text:
        return data
    unfit = next((one for one in text if one.encode(codec, "replace").decode(codec, "replace") != one), text[0])
    raise ToolError(
        f"The file is in {codec}, which cannot hold {unfit!r} (U+{ord(unfit):04X}). Nothing was changed. "
        "Use another character or an escape. If the file is in another encoding, name that with the argument encoding."
    )


def _bare(text: str) -> bytes:
    return valid_unicode(text).encode().translate(None, b"\r\n")


def _sources(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """For each new line, the index of an old one that is the same. Repeats pair off from both ends inwards."""
    shortest = min(len(old), len(new))
    head = next((index for index in range(shortest) if old[index] != new[index]), shortest)
    tail = next((index for index in range(shortest - head) if old[-1 - index] != new[-1 - index]), shortest - head)
    unused: defaultdict[str, deque[int]] = defaultdict(deque)
    for index in range(head, len(old) - tail):
        unused[old[index]].append(index)
    middle = [unused[line].popleft() if unused.get(line) else None for line in new[head : len(new) - tail]]
    return [*range(head), *middle, *range(len(old) - tail, len(old))]
