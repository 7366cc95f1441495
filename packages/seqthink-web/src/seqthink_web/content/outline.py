"""The structure of Markdown text: its headings, and the blocks between which it can be cut."""

import re
from collections.abc import Iterator, Sequence

from seqthink_common.text import one_line
from seqthink_web.content.document import Heading

MOST_OUTLINE_ENTRIES = 40

_CONTAINERS = r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) [ >]*+)*+"
_FENCE = re.compile(rf"{_CONTAINERS}(`{{3,}}+(?=[^`]*$)|~{{3,}}+)(.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.+)")
_UNDERLINE = re.compile(r" {0,3}(?:(=+)|-{2,})[ \t]*")
_NOT_A_PARAGRAPH = re.compile(r"    |\t| *(?:[|><#]|[-*+] |\d+[.)] |[-=]+ *$)")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?:\w[\w-]*:.*\n)(?:.*\n){0,200}?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_LINK = re.compile(r"!?\[((?:[^\[\]\\]|\\.){0,300})\]\([^()\s]*\)")
_EXPLICIT_ID = re.compile(r"\{ ?(?:/\* ?)?#([\w.:-]+)[^{}]*\}$")


def front_matter(text: str) -> str:
    return match[0] if (match := _FRONT_MATTER.match(text)) else ""


def lines_outside_code(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, str]]:
    """Each line with its offset. A fenced block is given as its opening line alone."""
    fence = ""
    for line in text[start:end].split("\n"):
        if not fence:
            yield start, line
        if "```" in line or "~~~" in line:
            fence = _fence_after(line, fence)
        start += len(line) + 1


def open_fence(text: str) -> str:
    """The fence of the code block in which the text ends, if it does."""
    fence = ""
    for line in text.split("\n"):
        if "```" in line or "~~~" in line:
            fence = _fence_after(line, fence)
    return fence


def _fence_after(line: str, fence: str) -> str:
    if not (match := _FENCE.match(line)):
        return fence
    if not fence:
        return match[1]
    return "" if match[1].startswith(fence) and not match[2].strip() else fence


def find_headings(text: str) -> tuple[list[Heading], dict[str, int]]:
    """The headings, and the offsets of those that name their own id, as in `## Title {#id}`."""
    headings, anchors = [], {}
    before, previous, previous_offset = "", "", 0
    for offset, line in lines_outside_code(text, len(front_matter(text))):
        if match := _HEADING.match(line):
            title = match[2].strip()[:2000]
            if explicit := _EXPLICIT_ID.search(title):
                title, anchors[explicit[1]] = title[: explicit.start()], offset
            headings.append(Heading(offset, len(match[1]), _plain(re.sub(r" #+$", "", title))))
        elif not before.strip() and (match := _UNDERLINE.fullmatch(line)) and _is_paragraph(previous):
            headings.append(Heading(previous_offset, 1 if match[1] else 2, _plain(previous[:2000])))
        before, previous, previous_offset = previous, line, offset
    return headings, anchors


def _is_paragraph(line: str) -> bool:
    return bool(line.strip()) and not (_NOT_A_PARAGRAPH.match(line) or _FENCE.match(line))


def plain_links(text: str) -> str:
    """Each link's words without its address."""
    return _LINK.sub(r"\1", text)


def _plain(title: str) -> str:
    return one_line(re.sub(r"\\(\W|_)|`|\*\*", r"\1", plain_links(title)), 200)


def outline_lines(headings: Sequence[Heading], position: int) -> list[str]:
    """When there are too many to list, the highest levels win, and then those that come soonest after `position`."""
    ranked = sorted(headings, key=lambda h: (h.level, h.offset < position, abs(h.offset - position)))
    listed = sorted(ranked[:MOST_OUTLINE_ENTRIES])
    lines = [f"{heading.offset} {'#' * heading.level} {one_line(heading.title, 80)}" for heading in listed]
    if unlisted := len(headings) - len(listed):
        lines.append(f"({unlisted:,} more headings are not listed)")
    return lines
