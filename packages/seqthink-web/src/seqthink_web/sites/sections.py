"""Cuts a document into the sections that a search returns."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from seqthink_common.text import fold_space, one_line
from seqthink_web.documents.document import Document, Heading, letters_of
from seqthink_web.documents.outline import CodeBlock, code_blocks, place_to_cut, plain_links, plain_title, plain_words
from seqthink_web.sites.records import Section

_USUAL_LENGTH = 1_500
_MOST_SECTIONS = 5_000
_LINE_MARKUP = re.compile(r"^ *(?:\|[-:| ]+|#{1,6} |>+ ?)", re.MULTILINE)
_FENCE = re.compile(r"^[ >]*(?:[-*] |\d+\. )?(?:```|~~~).*", re.MULTILINE)
_TABLE_ROW = re.compile(r"^ *\|.*", re.MULTILINE)
_NUMBERED_ID = re.compile(r"(?:id|index)[-\d.]*\d")


def sections_of(document: Document) -> list[Section]:
    """One for each heading and each entry of a reference, and several for a long one. Lists of links are left out."""
    headings = {heading.offset: heading for heading in document.headings}
    starts = sorted({0, *headings, *document.entries})[:_MOST_SECTIONS]
    anchors = _Anchors(document)
    sections: list[Section] = []
    outer: list[Heading] = []
    for start, end in zip(starts, [*starts[1:], len(document.text)], strict=True):
        first_line, _, rest = document.text[start:end].partition("\n")
        if heading := headings.get(start):
            outer = [other for other in outer if other.level < heading.level]
            title, text = heading.title, rest
        elif start:
            title, text = plain_title(first_line.lstrip("|-* ")), rest
        else:
            title, text = "", document.text[:end]
        above = " ".join(other.title for other in outer)
        fragment = anchors.fragment(start, title, heading or (outer[-1] if outer else None))
        outer += [heading] if heading else []
        blocks = code_blocks(document.text, start, end)
        pieces = [
            _plain_text(document.text, first, last, blocks)
            for first, last in _pieces(document.text, end - len(text), end)
            if not _is_navigation(document.text[first:last])
        ]
        is_heading_enough = title and (pieces or not above)  # Not when all that stood under it was links.
        for piece in list(filter(None, pieces)) or ([""] if is_heading_enough else []):
            sections.append(Section(fragment, one_line(title, 150), above, piece))
    return sections


def _plain_text(text: str, start: int, end: int, blocks: Sequence[CodeBlock]) -> str:
    """A part of the text on one line. Its prose loses its markup, and its code only the fences."""
    parts = []
    for block in blocks[bisect_right(blocks, start, key=lambda block: block.end) :]:
        if block.start >= end:
            break
        code = text[max(start, block.start) : min(end, block.end)]
        parts += [_plain_prose(text[start : block.start]), _FENCE.sub("", code)]
        start = block.end
    return fold_space(" ".join([*parts, _plain_prose(text[start:end])]))


def _plain_prose(markdown: str) -> str:
    markdown = _TABLE_ROW.sub(lambda row: row[0].replace("\\|", "|"), markdown)  # A cell escapes these even in code.
    return plain_words(_LINE_MARKUP.sub("", markdown))


class _Anchors:
    def __init__(self, document: Document) -> None:
        self._names: dict[int, list[str]] = {}
        for name, offset in document.anchors.items():
            self._names.setdefault(offset, []).append(name)
        self._offsets = sorted(self._names)
        self._top = document.headings[0] if document.headings else None

    def fragment(self, start: int, title: str, heading: Heading | None) -> str:
        """The nearest id at or under the heading; else the heading's words, which read_webpage also finds."""
        nearest = bisect_right(self._offsets, start) - 1
        if nearest >= 0 and (heading in (None, self._top) or (heading and self._offsets[nearest] >= heading.offset)):
            names = self._names[self._offsets[nearest]]
            return max(
                names, key=lambda name: (letters_of(name) == letters_of(title), not _NUMBERED_ID.fullmatch(name))
            )
        return "" if heading is None else re.sub(r"[^\w -]", "", heading.title.lower()).strip().replace(" ", "-")


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > 1.5 * _USUAL_LENGTH:
        cut = place_to_cut(text, start + _USUAL_LENGTH // 2, start + _USUAL_LENGTH * 3 // 2)
        yield start, cut
        start = cut
    yield start, end


def _is_navigation(markdown: str) -> bool:
    """A table of contents mentions everything and answers nothing. Its words count for the pages that it leads to."""
    if markdown.count("](") < 3:
        return False
    without_links = re.sub(r"\[[^\[\]]*\]\([^()\s]*\)", "", markdown)
    return len(letters_of(without_links)) < 0.5 * len(letters_of(plain_links(markdown)))
