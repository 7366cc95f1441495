"""Cuts a document into sections, one for each heading and each entry, and a long section into pieces."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from seqthink_web.documents.document import Document, Heading
from seqthink_web.documents.markdown import CodeBlock, code_blocks, plain_title

_ENTRY_LEVEL = 7
"""An entry ranks below every heading."""
_TOP_LEVEL = 99
"""The text above the first heading has nothing under it."""

# Lengths, as multiples of a piece's usual length.
_LONGEST_UNCUT = 1.5
_CUT_AT_ANY_LINE = 1.6
_LONGEST_PIECE = 3.2
_LONGEST_EXAMPLE = 6.4


@dataclass(frozen=True)
class Section:
    """The text from one heading or entry up to the next of any level."""

    start: int
    body_start: int
    """Where the line after its title starts."""
    end: int
    level: int
    title: str
    """The words of its heading, or of its entry's first line. Empty for the text at the top."""
    heading: Heading | None
    under: tuple[Heading, ...]
    """The headings above it, outermost first."""

    @property
    def around_body(self) -> tuple[Heading, ...]:
        """The headings that its body stands under, its own included."""
        if self.heading is None:
            return self.under
        return (*self.under, self.heading)

    def has_body(self, text: str) -> bool:
        return bool(text[self.body_start : self.end].strip())


class Piece(NamedTuple):
    start: int
    end: int
    opening: str = ""
    """The fence of the code block that it starts inside, if it does."""
    closing: str = ""
    """The fence of the code block that it ends inside."""


def sections_of(document: Document) -> list[Section]:
    r"""The sections in order. Together they are the whole text.

    >>> guide = Document("# A\n\nOne.\n\n## B\n\nTwo.\n", headings=[Heading(0, 1, "A"), Heading(11, 2, "B")])
    >>> [(section.title, section.start, section.end) for section in sections_of(guide)]
    [('A', 0, 11), ('B', 11, 22)]
    """
    text = document.text
    headings = {heading.offset: heading for heading in document.headings}
    entries = {entry.offset: entry for entry in document.entries}
    starts = sorted({0, *headings, *entries})
    sections = []
    under: tuple[Heading, ...] = ()
    for start, end in pairwise([*starts, len(text)]):
        heading = headings.get(start)
        body_start = text.find("\n", start, end) + 1 or end
        if heading:
            under = tuple(outer for outer in under if outer.level < heading.level)
            level, title = heading.level, heading.title
        elif start in entries:
            level, title = _ENTRY_LEVEL + entries[start].depth, _entry_title(text[start:body_start])
        else:
            level, title, body_start = _TOP_LEVEL, "", start
        sections.append(Section(start, body_start, end, level, title, heading, under))
        under = sections[-1].around_body
    return sections


def _entry_title(first_line: str) -> str:
    """The words of an entry's first line, without the marker of its list or table.

    >>> _entry_title("- `--force` overwrites"), _entry_title("| `port` | A number |")
    ('--force overwrites', 'port')
    """
    line = first_line.strip().removeprefix("- ")
    if line.startswith("| "):
        line = line.removeprefix("| ").partition(" |")[0]
    return plain_title(line)


def pieces_of(text: str, start: int, end: int, usual_length: int) -> Iterator[Piece]:
    """Cut a part of the text at blank lines, but not inside an example, or between it and the sentence before it."""
    if end - start <= _LONGEST_UNCUT * usual_length:
        yield Piece(start, end)
        return
    code = code_blocks(text, start, end)
    cuts = _cuts_between_lines(text, start, end, code, usual_length)
    for first, last in pairwise([start, *cuts, end]):
        is_example = last - first <= _LONGEST_EXAMPLE * usual_length and "```" in text[first:last]
        # What is still too long is one line, as of JSON, or one code block, as a whole RFC or source file is.
        while last - first > _LONGEST_PIECE * usual_length and not is_example:
            cut = _place_to_cut(text, first + usual_length, first + int(_CUT_AT_ANY_LINE * usual_length))
            yield Piece(first, cut, _fence_around(first, code), _fence_around(cut, code))
            first = cut
        yield Piece(first, last, _fence_around(first, code), _fence_around(last, code))


def _cuts_between_lines(text: str, start: int, end: int, code: Sequence[CodeBlock], usual_length: int) -> list[int]:
    cuts = []
    piece_start = offset = start
    follows_blank_line = False
    for line in text[start:end].split("\n"):
        begins_paragraph = follows_blank_line and line and not line.startswith(("```", " "))
        due_length = usual_length if begins_paragraph else _CUT_AT_ANY_LINE * usual_length
        if offset - piece_start >= due_length and offset < end and not _fence_around(offset, code):
            cuts.append(offset)
            piece_start = offset
        offset += len(line) + 1
        follows_blank_line = not line
    return cuts


def _place_to_cut(text: str, earliest: int, latest: int) -> int:
    """The last blank line in a range, else the end of its last line, else the end of its last word."""
    for gap in ("\n\n", "\n", " "):
        place = text.rfind(gap, earliest, latest)
        if place >= 0:
            return place + 1
    return latest


def _fence_around(offset: int, code: Sequence[CodeBlock]) -> str:
    """The fence of the code block that an offset is inside. Empty outside the blocks."""
    started_before = bisect_left(code, offset, key=lambda block: block.start)
    if started_before and offset < code[started_before - 1].end:
        return code[started_before - 1].fence
    return ""
