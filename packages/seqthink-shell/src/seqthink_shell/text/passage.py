"""A stretch of a text file, changed by splicing its bytes, so that what is not replaced is never encoded anew."""

import re
from array import array
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from seqthink_common.errors import ToolError
from seqthink_common.text import valid_unicode
from seqthink_shell.text.comparing import shared_end, shared_start
from seqthink_shell.text.spelling import Endings, byte_length, decode_exactly, encode_exactly, with_line_feeds


class Splice(NamedTuple):
    """Text to put in the place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


class Spliced(NamedTuple):
    """A passage's first `old_size` bytes, which reach to the end of the last splice, become `data`."""

    old_size: int
    data: bytearray


class _Line(NamedTuple):
    text: str
    ending: str
    """Empty for the last line of a text."""


@dataclass(frozen=True)
class Passage:
    codec: str
    body: bytes
    endings: Endings
    """Those of the whole file."""

    @cached_property
    def text(self) -> str:
        """The passage as a reader sees it, with every line ending as a line feed. Splices count its characters."""
        return with_line_feeds(valid_unicode(self._exact), self.endings)

    def spliced(self, splices: Iterable[Splice]) -> Spliced:
        """Apply splices, which come in order. Raises ToolError."""
        # A few legacy characters have two spellings of different lengths, which would throw the offsets out.
        needs_check = self.codec != "utf-8"
        data, expected = bytearray(), bytearray()
        done = done_bytes = 0  # Where the previous splice ended, in `_exact` and in `body`.
        for splice in splices:
            start, end = self._exact_offset(splice.start), self._exact_offset(splice.end)
            kept = self._exact[done:start]
            start_byte = done_bytes + byte_length(kept, self.codec)
            end_byte = start_byte + byte_length(self._exact[start:end], self.codec)
            data += self.body[done_bytes:start_byte]
            data += self._replacement(start, end, self.body[start_byte:end_byte], splice.text)
            if needs_check:
                expected += _without_endings(kept + splice.text)
            done, done_bytes = end, end_byte
        if needs_check:
            result = decode_exactly(data + self.body[done_bytes:], self.codec)
            if _without_endings(result) != expected + _without_endings(self._exact[done:]):
                raise ToolError(f"This change cannot be made safely in {self.codec}. Convert the file to UTF-8 first.")
        return Spliced(done_bytes, data)

    @cached_property
    def _exact(self) -> str:
        """The passage with its real line endings and its invalid bytes."""
        return decode_exactly(self.body, self.codec)

    @cached_property
    def _crlf_offsets(self) -> Sequence[int]:
        """The places in `text` of the line feeds that stand for two characters."""
        matches = re.finditer("\r\n", self._exact)
        # In `text`, each earlier pair has become one character.
        return array("I", (match.start() - earlier_pairs for earlier_pairs, match in enumerate(matches)))

    def _exact_offset(self, offset: int) -> int:
        """Turn an offset in `text` into one in `_exact`."""
        if offset == 0 or "\r\n" not in self.endings:
            return offset
        return offset + bisect_left(self._crlf_offsets, offset)

    def _lines(self, text: str) -> list[_Line]:
        """The last line has no ending, and may be empty."""
        ending = "(\r\n?|\n)" if "\r" in self.endings else "(\r?\n)"
        parts = [*re.split(ending, text), ""]
        return list(map(_Line, parts[::2], parts[1::2]))

    def _replacement(self, start: int, end: int, old_bytes: bytes, text: str) -> bytes:
        """The bytes for `text`, which replaces `_exact[start:end]`. That was decoded from `old_bytes`."""
        old = self._exact[start:end]
        if old.isascii() and "\n" not in text and "\r" not in text:
            return encode_exactly(text, self.codec)
        has_mixed_endings = len(self.endings) > 1
        has_unusual_bytes = old.encode(self.codec, "replace") != old_bytes  # Invalid ones, or a rarer spelling.
        if has_mixed_endings or has_unusual_bytes:
            return self._line_by_line(self._lines(old), old_bytes, self._lines(text), self._ending_near(start))
        if self.endings:
            (ending,) = self.endings
            text = re.sub("\r\n?|\n" if ending == "\r" else "\r?\n", ending, text)
        return encode_exactly(text, self.codec)

    def _line_by_line(self, old: list[_Line], old_bytes: bytes, new: list[_Line], ending: str | None) -> bytes:
        """Lines that stay keep their bytes and their endings. A new line ends as the old one at its place did."""
        offsets = [0]
        for line in old:
            offsets.append(offsets[-1] + byte_length(line.text + line.ending, self.codec))
        sources = _sources([valid_unicode(line.text) for line in old], [line.text for line in new])

        data = bytearray()
        place = 0
        for line, source in zip(new, sources, strict=True):
            if source is None:
                data += encode_exactly(line.text, self.codec)
            else:
                place = source
                data += old_bytes[offsets[source] : offsets[source] + byte_length(old[source].text, self.codec)]
            if place < len(old) and old[place].ending:
                ending = old[place].ending
            if line.ending:
                data += (ending or line.ending).encode(self.codec)
            place += 1
        return bytes(data)

    def _ending_near(self, offset: int) -> str | None:
        """The ending of the line that holds an offset, else of the line before. None when the file has none."""
        feed = self._exact.find("\n", offset)
        if feed < 0:
            feed = self._exact.rfind("\n")
        if feed < 0:
            return next(iter(self.endings), None)
        return "\r\n" if self._exact[feed - 1 : feed] == "\r" else "\n"


def _without_endings(text: str) -> bytes:
    return valid_unicode(text).encode().translate(None, b"\r\n")


def _sources(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """For each new line, the index of an old one that is the same. Repeats pair off from both ends inwards.

    >>> _sources(["a", "b", "c", "a"], ["a", "c", "x", "a"])
    [0, 2, None, 3]
    """
    head = shared_start(old, new)
    tail = shared_end(old, new, head)
    unused: defaultdict[str, deque[int]] = defaultdict(deque)
    for index in range(head, len(old) - tail):
        unused[old[index]].append(index)

    sources: list[int | None] = list(range(head))
    for line in new[head : len(new) - tail]:
        indexes = unused.get(line)
        sources.append(indexes.popleft() if indexes else None)
    sources += range(len(old) - tail, len(old))
    return sources
