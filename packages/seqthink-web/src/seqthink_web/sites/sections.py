"""Cuts a document into the sections that a search returns."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from seqthink_common.text import fold_space, one_line
from seqthink_web.content.document import Document, Heading, letters_of
from seqthink_web.content.outline import plain_links, plain_title
from seqthink_web.sites.records import Section

_USUAL_LENGTH = 1_500
_MOST_SECTIONS = 5_000
_MARKUP = re.compile(r"^ *(?:```.*|~~~.*|\|[-:| ]+|#{1,6} |>+ ?)|`+|\*\*|\\(?=[^\w\s]|_)", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![\w*])\*(\w[^*\n]{0,60}?)\*(?![\w*])")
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
        pieces = [plain_text(piece) for piece in _pieces(text) if not _is_navigation(piece)]
        is_heading_enough = title and (pieces or not above)  # Not when all that stood under it was links.
        for piece in list(filter(None, pieces)) or ([""] if is_heading_enough else []):
            sections.append(Section(fragment, one_line(title, 150), above, piece))
    return sections


def plain_text(markdown: str) -> str:
    return fold_space(_EMPHASIS.sub(r"\1", _MARKUP.sub("", plain_links(markdown))))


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


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > 1.5 * _USUAL_LENGTH:
        window = start + _USUAL_LENGTH // 2, start + _USUAL_LENGTH * 3 // 2
        gaps = (text.rfind(gap, *window) + 1 for gap in ("\n\n", "\n", " "))
        end = next(filter(None, gaps), window[1])
        yield text[start:end]
        start = end
    yield text[start:]


def _is_navigation(markdown: str) -> bool:
    """A table of contents mentions everything and answers nothing. Its words count for the pages that it leads to."""
    if markdown.count("](") < 3:
        return False
    without_links = re.sub(r"\[[^\[\]]*\]\([^()\s]*\)", "", markdown)
    return len(letters_of(without_links)) < 0.5 * len(letters_of(plain_links(markdown)))
