"""Lists a document's headings for a reply."""

from collections.abc import Sequence

from seqthink_common.text import one_line
from seqthink_web.documents.document import Heading

MOST_OUTLINE_ENTRIES = 40
_LONGEST_LISTED_TITLE = 80


def outline_lines(headings: Sequence[Heading], position: int) -> list[str]:
    """A line for each heading. Of too many, the highest levels win, and then those soonest after `position`.

    >>> outline_lines([Heading(0, 1, "Guide"), Heading(120, 2, "Install")], position=0)
    ['0 # Guide', '120 ## Install']
    """

    def precedence(heading: Heading) -> tuple[int, bool, int]:
        return heading.level, heading.offset < position, abs(heading.offset - position)

    listed = sorted(headings, key=precedence)[:MOST_OUTLINE_ENTRIES]
    lines = []
    for heading in sorted(listed):
        lines.append(f"{heading.offset} {'#' * heading.level} {one_line(heading.title, _LONGEST_LISTED_TITLE)}")
    unlisted = len(headings) - len(listed)
    if unlisted:
        lines.append(f"({unlisted:,} more headings are not listed)")
    return lines
