"""A page as the tools hold it: its text, and the places in that text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

_LINES = re.compile(r"L([1-9]\d{0,8})(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")


@dataclass(frozen=True)
class Download:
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


@dataclass(frozen=True)
class Document:
    text: str
    title: str | None = None
    date: str | None = None
    headings: Sequence[Heading] = ()
    anchors: Mapping[str, int] = field(default_factory=dict)
    """The offset that each `#fragment` leads to."""
    entries: Sequence[int] = ()
    """Where each entry of a reference starts, such as a function or an option. Few sites give these a heading."""
    remarks: Sequence[str] = ()
    """What a reader should know about how the text was made."""
    moved_to: str | None = None
    """Where a page that is only a `<meta>` refresh sends its reader."""
    is_verbatim: bool = False
    needs_scripts: bool = False
    """The page shows nothing, or next to nothing, until its scripts have run."""
    route: str = ""
    """The fragment that chose this page of a script's site."""

    def locate(self, fragment: str) -> int | None:
        """By the page's own ids, else by a heading's words, from which most sites make their ids."""
        fragment = fragment.partition(":~:")[0]
        for name in (fragment, unquote(fragment), f"user-content-{fragment}"):
            if name in self.anchors:
                return self.anchors[name]
        if lines := _LINES.fullmatch(fragment):
            return self._start_of_line(int(lines[1]))
        wanted = letters_of(unquote(fragment))
        return next(
            (heading.offset for heading in self.headings if wanted and letters_of(heading.title) == wanted), None
        )

    def _start_of_line(self, number: int) -> int | None:
        """Only a file that is given as it is has its own line numbers."""
        *before, rest = self.text.split("\n", number - 1)
        is_there = self.is_verbatim and len(before) == number - 1 and rest
        return len(self.text) - len(rest) if is_there else None


def letters_of(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
