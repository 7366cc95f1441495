"""Collects Markdown block by block, and knows the offset at which each one lands."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from seqthink_web.documents.document import Document, Entry, Heading
from seqthink_web.documents.markdown import find_headings, plain_title

_DEEPEST_NESTING = 12
_DEEPEST_HEADING = 6


@dataclass
class _Container:
    """A list item or a quotation: what its first line starts with, and what its other lines start with."""

    marker: str
    continuation: str
    has_begun: bool = False


class Writer:
    r"""Builds a document.

    >>> out = Writer()
    >>> out.heading(1, "Knots")
    >>> out.anchor("first")
    >>> with out.inside("- ", "  "):
    ...     out.block("Bowline")
    >>> out.document().text, out.document().anchors
    ('# Knots\n\n- Bowline\n', {'first': 9})
    """

    def __init__(self) -> None:
        self.length = 0
        self._lines: list[str] = []
        self._anchors: dict[str, int] = {}
        self._entries: list[Entry] = []
        self._headings: list[Heading] = []
        self._containers: list[_Container] = []
        # What has been said about the next block.
        self._next_anchors: list[str] = []
        self._next_entry_depth: int | None = None
        self._next_is_tight = False

    def document(self) -> Document:
        """All that has been written."""
        return Document("".join(self._lines), headings=self._headings, anchors=self._anchors, entries=self._entries)

    def anchor(self, name: str | None) -> None:
        """Let `#name` lead to the next block. An empty name is ignored."""
        if name:
            self._next_anchors.append(name)

    def begin_entry(self, depth: int) -> None:
        """Let the next block begin an entry of a reference, nested in `depth` others."""
        self._next_entry_depth = depth

    def keep_tight(self) -> None:
        """Put no blank line before the next block."""
        self._next_is_tight = True

    @contextlib.contextmanager
    def inside(self, marker: str, continuation: str) -> Iterator[None]:
        """Write blocks into a list item or a quotation, whose first line starts with `marker`."""
        if len(self._containers) >= _DEEPEST_NESTING:
            marker = continuation = ""
        self._containers.append(_Container(marker, continuation))
        yield
        self._containers.pop()
        self._next_is_tight = False

    def heading(self, level: int, title: str) -> None:
        """Write a heading. One inside a quotation is no part of the outline."""
        self.block(f"{'#' * level} {title}")
        if not any(container.marker == "> " for container in self._containers):
            offset = self.length - len(self._lines[-1])
            self._headings.append(Heading(offset, level, plain_title(title)))

    def markdown(self, text: str, below: int = 0) -> None:
        """Write text that is Markdown already, with its headings moved down by `below` levels."""
        headings = find_headings(text).headings if "#" in text else []
        start = 0
        for heading in headings:
            line = text[heading.offset :].partition("\n")[0]
            if line.startswith("#"):
                self.block(text[start : heading.offset].strip("\n"))
                self.heading(min(heading.level + below, _DEEPEST_HEADING), line.lstrip("#").strip())
                start = heading.offset + len(line)
        self.block(text[start:].strip("\n"))

    def block(self, text: str, anchor_lines: Mapping[str, int] | None = None) -> None:
        """Write a block, unless it is empty. `anchor_lines` gives ids to its lines, counted from 0."""
        if not text:
            return
        if self._lines and not self._next_is_tight:
            self._append("", self._margin(for_blank_line=True))
        self._place_next_block()
        starts = []
        margin = self._margin()
        for line in text.split("\n"):
            starts.append(self.length)
            self._append(line, margin)
            if len(starts) == 1:
                for container in self._containers:
                    container.has_begun = True
                margin = self._margin()
        for name, number in (anchor_lines or {}).items():
            self._anchors.setdefault(name, starts[min(number, len(starts) - 1)])

    def _place_next_block(self) -> None:
        for name in self._next_anchors:
            self._anchors.setdefault(name, self.length)
        if self._next_entry_depth is not None:
            self._entries.append(Entry(self.length, self._next_entry_depth))
        self._next_anchors.clear()
        self._next_entry_depth = None
        self._next_is_tight = False

    def _margin(self, *, for_blank_line: bool = False) -> str:
        """What the next line starts with. A blank line before a container is not yet inside it."""
        margin = ""
        for container in self._containers:
            if container.has_begun:
                margin += container.continuation
            elif not for_blank_line:
                margin += container.marker
        return margin

    def _append(self, line: str, margin: str) -> None:
        line = margin + line if line else margin.rstrip()
        self._lines.append(line + "\n")
        self.length += len(line) + 1
