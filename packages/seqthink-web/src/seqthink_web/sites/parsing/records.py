"""What the parsers hand to the index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    """A page, or a listing: a file in which a site describes its pages. A listing's value is its usual path."""

    PAGE = "page"
    LLMS = "llms.txt"
    LLMS_FULL = "llms-full.txt"
    SPHINX = "searchindex.js"
    MKDOCS = "search/search_index.json"
    SIDEBAR = "_sidebar.md"
    SITEMAP = "sitemap.xml"


@dataclass(frozen=True)
class Section:
    """What a search can return: a section of a page, or a piece of a long one, as plain text."""

    fragment: str
    heading: str
    above: str
    """The headings that it stands under."""
    text: str


@dataclass(frozen=True)
class Preview:
    """What a listing says of a page. It stands in for the page until that is read."""

    address: str
    title: str
    words: str = ""
    sections: Sequence[Section] = ()


@dataclass(frozen=True)
class Content:
    """All that one page or listing gives."""

    title: str = ""
    sections: Sequence[Section] = ()
    links: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The address of each page in scope that it links to, with the words of those links."""
    previews: Sequence[Preview] = ()
    sitemaps: Sequence[str] = ()
    moved_to: str | None = None
    needs_scripts: bool = False
