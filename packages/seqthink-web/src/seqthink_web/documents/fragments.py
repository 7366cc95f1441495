"""The part of a document that a `#fragment` names, and the fragment that names each section."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from seqthink_web.documents.document import Document, letters_of
from seqthink_web.documents.sections import Section, sections_of

_LINE_NUMBER = re.compile(r"L([1-9]\d{0,8})(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")  # L10, L10C4 or L10-L20.
_NUMBERED_ID = re.compile(r"(?:id|index)[-\d.]*\d")
_LONGEST_LEAD_IN = 300
"""An id may stand this far above the heading that it is meant for, as above a row of links."""
_LONGEST_SLUG = 80


class Span(NamedTuple):
    start: int
    end: int


class Fragments:
    """Goes from a fragment to its section, and back."""

    def __init__(self, document: Document) -> None:
        self.sections = sections_of(document)
        self._document = document
        self._end_with_subsections = cache(self._find_end_with_subsections)
        self._starts = [section.start for section in self.sections]
        self._ids_at: dict[int, list[str]] = defaultdict(list)
        for name, offset in document.anchors.items():
            self._ids_at[offset].append(name)
        self._offsets_of_ids = sorted(self._ids_at)
        # Many sections have no id, and most sites make their ids from a heading's words.
        self._by_slug: dict[str, int] = {}
        self._by_letters: dict[str, int] = {}
        for section in sorted(self.sections, key=lambda section: section.heading is None):
            self._by_slug.setdefault(_slug(section), section.start)
            self._by_letters.setdefault(letters_of(section.title), section.start)

    def locate(self, fragment: str) -> int | None:
        """The offset that a fragment leads to: by the page's ids, a line's number, or a title's words."""
        fragment = fragment.partition(":~:")[0]  # What follows is text for a browser to highlight.
        decoded = unquote(fragment)
        for name in (fragment, decoded, f"user-content-{fragment}"):
            if name in self._document.anchors:
                return self._document.anchors[name]
        line_number = _LINE_NUMBER.fullmatch(fragment)
        if line_number:
            return self._start_of_line(int(line_number[1]))
        if not letters_of(decoded):
            return None
        return self._by_slug.get(decoded, self._by_letters.get(letters_of(decoded)))

    def span(self, fragment: str) -> Span | None:
        """The text from where a fragment leads to the end of that section, with its subsections."""
        start = self.locate(fragment)
        if start is None:
            return None
        if _LINE_NUMBER.fullmatch(fragment):  # The lines that are meant may run through any number of headings.
            return Span(start, len(self._document.text))
        index = bisect_right(self._starts, start) - 1
        section = self.sections[index]
        if start == section.start and section.title:
            return Span(start, self._end_with_subsections(index))
        following = self.sections[index + 1 : index + 2]
        if following and following[0].heading and section.end - start <= _LONGEST_LEAD_IN:
            return Span(start, self._end_with_subsections(index + 1))
        return Span(start, section.end)

    def name_of(self, section: Section) -> str:
        """A fragment that leads to the section: its own id, else its title's words, else the nearest id above it."""
        if section.start in self._ids_at:
            return self._best_id(section.start, section.title)
        slug = _slug(section)
        if self.locate(slug) == section.start:
            return slug
        # Another section has the same title. An id above this one serves, if its text runs on into this one.
        earlier = bisect_left(self._offsets_of_ids, section.start)
        for offset in self._offsets_of_ids[max(earlier - 1, 0) : earlier]:
            name = self._best_id(offset, section.title)
            if self._reaches(name, section):
                return name
        for heading in reversed(section.under):
            name = self.name_of(self.sections[bisect_left(self._starts, heading.offset)])
            if self._reaches(name, section):
                return name
        return ""

    def _reaches(self, fragment: str, section: Section) -> bool:
        span = self.span(fragment)
        return span is not None and span.start <= section.start < span.end

    def _best_id(self, offset: int, title: str) -> str:
        """Of the ids at one place, the one that spells the title, else one that is more than a number."""

        def merit(name: str) -> tuple[bool, bool]:
            return letters_of(name) == letters_of(title), not _NUMBERED_ID.fullmatch(name)

        return max(self._ids_at[offset], key=merit)

    def _find_end_with_subsections(self, index: int) -> int:
        """Where the next section of the same or a higher level starts. Titles in a row share the text below them."""
        text = self._document.text
        level = self.sections[index].level
        has_body = False
        for number in range(index, len(self.sections)):
            section = self.sections[number]
            if number > index and (section.level < level or (section.level == level and has_body)):
                return section.start
            is_entry = section.heading is None  # One line may be all of an entry, as in a table.
            has_body = has_body or is_entry or section.has_body(text)
        return len(text)

    def _start_of_line(self, number: int) -> int | None:
        text = self._document.text
        *before, rest = text.split("\n", number - 1)
        if not self._document.is_verbatim or len(before) != number - 1 or not rest:
            return None
        return len(text) - len(rest)


def _slug(section: Section) -> str:
    """A section's title as a fragment. An entry's keeps its case, which is all that tells `-a` from `-A`."""
    title = section.title.lower() if section.heading else section.title[:_LONGEST_SLUG]
    return re.sub(r"[^\w -]", "", title).strip().replace(" ", "-")
