"""The part of a file or a listing that a caller asked for, and the notes on the part that it got."""

from dataclasses import dataclass

from seqthink_common.errors import ToolError
from seqthink_common.text import plural
from seqthink_shell.reading.paging import Page


@dataclass(frozen=True)
class Window:
    """The arguments of `read_file`, besides the path."""

    offset: int
    limit: int | None
    column: int
    encoding: str | None = None
    line_numbers: bool = False
    glob: str | None = None


def describe_extent(page: Page, window: Window, total: int | None, noun: str) -> str:
    """Words such as "lines 1-412 of 1530". Raises ToolError when the window lies past the end.

    `total` is None when counting would mean reading a large file to its end.
    """
    if not page.text:
        place = f"offset={window.offset}"
        if window.column:
            place += f" column={window.column}"
        count = page.line_offset if total is None else total
        raise ToolError(
            f"Nothing is at {place}: the end comes after {plural(count, noun)}. A negative offset counts from the end."
        )
    if page.line_offset < 0:
        return f"{plural(page.line_count, noun)}, starting {-page.line_offset:,} from the end"
    extent = f"{noun}s {page.line_offset + 1}-{page.line_offset + page.line_count}"
    return extent if total is None else f"{extent} of {total}"


def ways_on(page: Page, window: Window, size: int) -> list[str]:
    """Notes that say how to get what follows a page, in a source of `size` bytes."""
    notes = []
    bytes_left = size - page.end - page.rest_of_line
    if bytes_left > 0:
        notes.append(f"{plural(bytes_left, 'byte')} more; continue with offset={page.line_offset + page.line_count}")
    if page.rest_of_line:
        notes.append(
            f"This line is cut, with {plural(page.rest_of_line, 'byte')} left. "
            f"For the rest of it, repeat this call with column={window.column + page.end - page.start}"
        )
    return notes
