"""Collects Markdown block by block, and knows the offset at which each one lands."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from seqthink_web.documents.document import Heading
from seqthink_web.documents.outline import find_headings, plain_title

_DEEPEST_NESTING = 12


@dataclass
class _Container:
    marker: str
    continuation: str
    has_begun: bool = False


class Writer:
    def __init__(self) -> None:
        self.anchors: dict[str, int] = {}
        self.entries: list[int] = []
        self.headings: list[Heading] = []
        self._pieces: list[str] = []
        self._length = 0
        self._containers: list[_Container] = []
        self._waiting_anchors: list[str] = []
        self._is_entry = False
        self._is_tight = False

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def length(self) -> int:
        return self._length

    def anchor(self, name: str) -> None:
        """The name leads to the next block that is written."""
        self._waiting_anchors.append(name)

    def begin_entry(self) -> None:
        self._is_entry = True

    def keep_tight(self) -> None:
        """No blank line before the next block."""
        self._is_tight = True

    @contextlib.contextmanager
    def inside(self, marker: str, continuation: str) -> Iterator[None]:
        """A list item or a quotation."""
        is_too_deep = len(self._containers) >= _DEEPEST_NESTING
        self._containers.append(_Container("", "") if is_too_deep else _Container(marker, continuation))
        yield
        self._containers.pop()
        self._is_tight = False

    def heading(self, level: int, title: str) -> None:
        self.block(f"{'#' * level} {title}")
        is_quoted = any(container.marker == "> " for container in self._containers)
        if not is_quoted:
            self.headings.append(Heading(self._length - len(self._pieces[-1]), level, plain_title(title[:2000])))

    def markdown(self, text: str, below: int = 0) -> None:
        """Text that is Markdown already. Its headings move down by `below` levels."""
        start = 0
        for heading in find_headings(text)[0] if "#" in text else ():
            line = text[heading.offset :].partition("\n")[0]
            if line.startswith("#"):
                self.block(text[start : heading.offset].strip("\n"))
                self.heading(min(heading.level + below, 6), line.lstrip("#").strip())
                start = heading.offset + len(line)
        self.block(text[start:].strip("\n"))

    def block(self, text: str, anchor_lines: Mapping[str, int] | None = None) -> None:
        """`anchor_lines` names lines of the text, counted from 0."""
        if not text:
            return
        if self._pieces and not self._is_tight:
            begun = "".join(c.continuation for c in self._containers if c.has_begun)
            self._append(begun.rstrip())
        for name in self._waiting_anchors:
            self.anchors.setdefault(name, self._length)
        self._waiting_anchors.clear()
        if self._is_entry:
            self.entries.append(self._length)
        self._is_entry = self._is_tight = False
        first, *others = text.split("\n")
        starts = [self._length]
        self._append("".join(c.continuation if c.has_begun else c.marker for c in self._containers) + first)
        for container in self._containers:
            container.has_begun = True
        margin = "".join(container.continuation for container in self._containers)
        for line in others:
            starts.append(self._length)
            self._append(margin + line if line else margin.rstrip())
        for name, number in (anchor_lines or {}).items():
            self.anchors.setdefault(name, starts[min(number, len(others))])

    def _append(self, line: str) -> None:
        self._pieces.append(line + "\n")
        self._length += len(line) + 1
