"""A text file's content, changed by splicing its bytes, so that what is not replaced is never encoded anew."""

import re
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

from seqthink_common.errors import ToolError
from seqthink_common.files.code_pages import promised_codec
from seqthink_common.files.decoding import Encoding, detect_encoding
from seqthink_common.text import valid_unicode

_ENDING_NAMES = {"\r\n": "CRLF", "\n": "LF", "\r": "CR"}


def count_endings(text: str) -> Counter[str]:
    """A lone carriage return ends a line only in a file that has no line feeds."""
    both, feeds = text.count("\r\n"), text.count("\n")
    return +Counter({"\n": feeds - both, "\r\n": both, "\r": 0 if feeds else text.count("\r")})


def describe_format(encoding: Encoding, endings: Counter[str]) -> str:
    names = [_ENDING_NAMES[ending] for ending, _ in endings.most_common()]
    style = f"mixed ({' and '.join(names)})" if len(names) > 1 else names[0] if names else "no"
    return f"{encoding.codec}{' with BOM' if encoding.bom else ''}, {style} line endings"


def decode_exactly(data: bytes, codec: str) -> str:
    """Each byte that is not valid becomes one character, which `byte_length` measures rightly."""
    return data.decode(codec, "replace" if codec.startswith(("utf-16", "utf-32")) else "surrogateescape")


def byte_length(text: str, codec: str) -> int:
    return len(text.encode(codec, "surrogateescape"))


@dataclass(frozen=True)
class Document:
    encoding: Encoding
    body: bytes
    """Without the byte order mark."""

    @classmethod
    def of(cls, data: bytes) -> Self | None:
        """None when the data is not text."""
        encoding = detect_encoding(data)
        return cls(encoding, data[len(encoding.bom) :]) if encoding else None

    @property
    def data(self) -> bytes:
        return self.encoding.bom + self.body

    @property
    def format(self) -> str:
        return describe_format(self.encoding, self._endings)

    @cached_property
    def text(self) -> str:
        """As a reader is shown it, but with every line ending as a line feed. Spans count its characters."""
        return self.with_line_feeds(valid_unicode(self._exact))

    def with_line_feeds(self, text: str) -> str:
        text = text.replace("\r\n", "\n")
        return text.replace("\r", "\n") if "\r" in self._endings else text

    def replace(self, spans: Iterable[tuple[int, int]], text: str) -> Self:
        """Put `text` in the place of each span, in this file's encoding and line endings. Raises ToolError."""
        codec = self.encoding.codec
        new_lines = list(self._lines(text))
        # A few legacy characters have two spellings of different lengths, which would throw the offsets out.
        is_checked = codec != "utf-8"
        body, expected = bytearray(), bytearray()
        done = done_bytes = 0
        for span in spans:
            start, end = map(self._exact_offset, span)
            start_byte = done_bytes + byte_length(self._exact[done:start], codec)
            end_byte = start_byte + byte_length(self._exact[start:end], codec)
            body += self.body[done_bytes:start_byte] + self._rewrite(start, end, start_byte, new_lines)
            if is_checked:
                expected += _bare(self._exact[done:start] + text)
            done, done_bytes = end, end_byte
        result = type(self)(self.encoding, b"".join([body, memoryview(self.body)[done_bytes:]]))
        if is_checked and _bare(result.text) != expected + _bare(self._exact[done:]):
            raise ToolError(f"This change cannot be made safely in {codec}. Convert the file to UTF-8 first.")
        return result

    def as_successor_of(self, old: Self) -> Self:
        """The first text beyond ASCII in a file goes in the code page that it declares, if any. Raises ToolError."""
        was_ascii = old.encoding == Encoding("utf-8") and old.body.isascii()
        if not was_ascii or self.body.isascii() or (codec := promised_codec(self.body)) is None:
            return self
        return type(self)(Encoding(codec), _encode(self._exact, codec))

    @cached_property
    def _exact(self) -> str:
        return decode_exactly(self.body, self.encoding.codec)

    @cached_property
    def _endings(self) -> Counter[str]:
        return count_endings(self._exact)

    @cached_property
    def _shortened_at(self) -> Sequence[int]:
        """The places in `text` of the line feeds that stand for two characters."""
        return array("I", (match.start() - count for count, match in enumerate(re.finditer("\r\n", self._exact))))

    def _exact_offset(self, offset: int) -> int:
        return offset + bisect_left(self._shortened_at, offset) if offset and "\r\n" in self._endings else offset

    def _lines(self, text: str) -> Iterator[tuple[str, str]]:
        """Each line and its ending. The last has none, and may be empty."""
        parts = re.split("(\r\n?|\n)" if "\r" in self._endings else "(\r?\n)", text)
        return zip(parts[::2], [*parts[1::2], ""], strict=True)

    def _rewrite(self, start: int, end: int, start_byte: int, new_lines: list[tuple[str, str]]) -> bytes:
        """The bytes that replace `_exact[start:end]`."""
        codec = self.encoding.codec
        old = self._exact[start:end]
        old_bytes = self.body[start_byte : start_byte + byte_length(old, codec)]
        if len(self._endings) < 2 and old.encode(codec, "replace") == old_bytes:
            style = next(iter(self._endings), None)
            return _encode("".join(line + (ending and (style or ending)) for line, ending in new_lines), codec)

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
                pieces.append(_encode(line, codec))
            else:
                pieces.append(old_bytes[offsets[source] : offsets[source] + byte_length(old_lines[source][0], codec)])
            pieces.append((ending and (style or ending)).encode(codec))
        return b"".join(pieces)

    def _ending_near(self, offset: int) -> str | None:
        """That of the line which holds the offset, else of the one before."""
        feed = self._exact.find("\n", offset)
        feed = self._exact.rfind("\n") if feed < 0 else feed
        if feed < 0:
            return next(iter(self._endings), None)
        return "\r\n" if self._exact[feed - 1 : feed] == "\r" else "\n"


def _encode(text: str, codec: str) -> bytes:
    data = text.encode(codec, "replace")
    # Some codecs put a similar character in silence, so an error alone is no test.
    if data.decode(codec, "replace") == text:
        return data
    unfit = next((one for one in text if one.encode(codec, "replace").decode(codec, "replace") != one), text[0])
    raise ToolError(
        f"The file is in {codec}, which cannot hold {unfit!r} (U+{ord(unfit):04X}). Nothing was changed. "
        "Use another character or an escape, or convert the file to UTF-8 with a command first."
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
