"""What a patch says, whichever form it was written in."""

import enum
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from seqthink_common.errors import ToolError
from seqthink_common.text import one_line

Mark = Literal[" ", "-", "+"]
_MARKS: dict[str, Mark] = {" ": " ", "-": "-", "+": "+", "": " "}  # Editors strip the space of an empty line.


class PatchRefused(ToolError):
    """The patch cannot be applied whole and where it says."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"Nothing was changed: {reason}")


class Line(NamedTuple):
    mark: Mark
    text: str
    ending: str = "\n"
    """As the patch has it. Empty for the last line of a file that ends without one."""


class Counts(NamedTuple):
    """How many lines a hunk has on each side."""

    old: int
    new: int


@dataclass
class Hunk:
    lines: list[Line] = field(default_factory=list)
    old_start: int | None = None
    """How many lines of the file come before the hunk, if the patch says."""
    declared: Counts | None = None
    """What the hunk's header claims. People and models often miscount."""
    anchors: list[str] = field(default_factory=list)
    """The lines under which the hunk belongs, outermost first, as in `@@ class B:`."""
    heading: str = ""
    """The line that git prints after the numbers. It lies above the hunk, but need not enclose it."""
    is_at_end: bool = False

    def add(self, line: str) -> None:
        """Take one line of the patch, without its line feed. Raises PatchRefused."""
        text = line.removesuffix("\r")
        if text.partition(" ")[0] == "\\" and self.lines:  # "\ No newline at end of file", in any language.
            last = self.lines[-1]
            self.lines[-1] = last._replace(ending="")
            self.is_at_end = True
        elif text[:1] in _MARKS:
            self.lines.append(Line(_MARKS[text[:1]], text[1:], "\r\n" if line.endswith("\r") else "\n"))
        else:
            raise PatchRefused(f"the line {one_line(line, 80)!r} in a hunk starts with neither a space, - nor +.")

    @property
    def old_lines(self) -> list[Line]:
        return [line for line in self.lines if line.mark != "+"]

    @property
    def new_lines(self) -> list[Line]:
        return [line for line in self.lines if line.mark != "-"]

    @property
    def counted(self) -> Counts:
        return Counts(len(self.old_lines), len(self.new_lines))


class Ending(enum.Enum):
    """How a patch ends, in its last file. Only what that file holds can show that nothing was cut off."""

    WHOLE = enum.auto()
    SHORT_HUNK = enum.auto()
    """The last hunk has fewer lines than its header says."""
    OPEN_LINE = enum.auto()
    """The last line is an added one, and has no line feed."""


class Blobs(NamedTuple):
    """The starts of git's hashes of a file before and after the patch, from its `index` line."""

    old: str
    new: str


@dataclass
class FilePatch:
    old_path: str | None
    """None creates the file."""
    new_path: str | None
    """None deletes it."""
    hunks: list[Hunk] = field(default_factory=list)
    mode: int | None = None
    is_copy: bool = False
    blobs: Blobs | None = None
    starts_commit: bool = False
    """Whether it is the first file of a commit, in a patch that holds a series of them."""
    ending: Ending = Ending.WHOLE
    is_from_tool: bool = False
    """Whether git or diff wrote it, so that its counts must be right."""

    def add_hunk(self, hunk: Hunk) -> None:
        """Start a hunk. Several `@@` lines in a row name the blocks around a single one."""
        if self.hunks and not self.hunks[-1].lines:
            hunk.anchors = self.hunks.pop().anchors + hunk.anchors
        self.hunks.append(hunk)


def text_of(lines: list[Line]) -> str:
    """The lines as one text, in which every line ending is a line feed."""
    return "".join(line.text + "\n" if line.ending else line.text for line in lines)
