"""A page as the tools hold it: its text, and the places in that text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

LONGEST_TITLE = 200


@dataclass(frozen=True)
class Download:
    """A body that is to be made into a document."""

    url: str
    body: bytes
    media_type: str = ""
    charset: str | None = None
    full: bool = False
    """The whole page is wanted, and not only its content."""
    is_viewed_file: bool = False
    """It is the file behind a code host's page, so HTML in it is source code."""
    is_rendered: bool = False
    """Its scripts have run."""


class Heading(NamedTuple):
    offset: int
    level: int
    title: str


class Entry(NamedTuple):
    """The start of a function, an option or a term in a reference. Few sites give these a heading."""

    offset: int
    depth: int = 0
    """How many other entries it is nested in."""


@dataclass(frozen=True)
class Document:
    text: str
    title: str | None = None
    date: str | None = None
    headings: Sequence[Heading] = ()
    anchors: Mapping[str, int] = field(default_factory=dict)
    """The offset that each of the page's ids leads to."""
    entries: Sequence[Entry] = ()
    remarks: Sequence[str] = ()
    """What a reader should know about how the text was made."""
    moved_to: str | None = None
    """Where a page that is only a `<meta>` refresh sends its reader."""
    is_verbatim: bool = False
    """The text is the file itself, so its lines have the file's numbers."""
    needs_scripts: bool = False
    """The page shows nothing, or next to nothing, until its scripts have run."""
    route: str = ""
    """The fragment that chose this page of a script's site."""


def top_title(headings: Sequence[Heading]) -> str | None:
    """The words of the first heading of level 1, which serve as the title of a text that states none."""
    return next((heading.title for heading in headings if heading.level == 1), None) or None


def letters_of(text: str) -> str:
    """The letters and digits of a text, in lower case, so that two spellings of one name compare equal.

    >>> letters_of("Read a file") == letters_of("read-a-file")
    True
    """
    return re.sub(r"[\W_]+", "", text).casefold()
