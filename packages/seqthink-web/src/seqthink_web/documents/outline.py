"""The structure of Markdown text: its headings, and its code blocks."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from seqthink_common.text import one_line
from seqthink_web.documents.document import Heading

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MOST_OUTLINE_ENTRIES = 40

_LINE_END = re.compile(r"\r\n?|\n")
_COMPONENT = re.compile(r"</?[A-Z][a-z]")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?:\w[\w-]*:.*\n)(?:.*\n){0,200}?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_LINK = re.compile(r"!?\[((?:[^\[\]\\]|\\.){0,300})\]\([^()\s]*\)")
_ESCAPE_OR_CODE = re.compile(r"\\.|(?<!`)(`+)(?!`)(.{1,2000}?)(?<!`)\1(?!`)")
_ESCAPE = re.compile(r"\\([^\w\s]|_)")
_ESCAPED = str.maketrans({sign: f"\\{sign}" for sign in "\\*[]"})
_STRONG = re.compile(r"\*\*(?=\S)(.{1,500}?)(?<=[^\s\\])\*\*(?!\*)")
_EMPHASIS = re.compile(r"(?<![\w*\\])\*(\\?\w[^*\n]{0,60}?)(?<![\s\\])\*(?![\w*])")
_EXPLICIT_ID = re.compile(r"\{ ?(?:/\* ?)?#([\w.:-]+)[^{}]*\}$")


class CodeBlock(NamedTuple):
    start: int
    end: int
    fence: str


def front_matter(text: str) -> str:
    return match[0] if (match := _FRONT_MATTER.match(text)) else ""


def find_headings(text: str) -> tuple[list[Heading], dict[str, int]]:
    """The headings, and the offsets of those that name their own id, as in `## Title {#id}`."""
    headings, anchors = [], {}
    level = 0
    for token, start, _ in _blocks(text, len(front_matter(text)), len(text)):
        if level:
            title = token.content[:2000]
            if explicit := _EXPLICIT_ID.search(title):
                title, anchors[explicit[1]] = title[: explicit.start()], start
            headings.append(Heading(start, level, plain_title(title)))
        level = int(token.tag[1]) if token.type == "heading_open" else 0
    return headings, anchors


def code_blocks(text: str, start: int, end: int) -> list[CodeBlock]:
    """The fenced blocks in a part of the text that begins outside any."""
    if text.find("```", start, end) < 0 and text.find("~~~", start, end) < 0:
        return []
    blocks = _blocks(text, start, end)
    return [CodeBlock(first, last, token.markup) for token, first, last in blocks if token.type == "fence"]


def _blocks(text: str, start: int, end: int) -> Iterator[tuple["Token", int, int]]:
    """Each block with the offsets of its lines."""
    lines = [start, *(match.end() for match in _LINE_END.finditer(text, start, end)), end]
    for token in _parser().parse(text[start:end]):
        if token.map:
            yield token, lines[token.map[0]], lines[min(token.map[1], len(lines) - 1)]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock, html_block

    def html_but_not_mdx(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        """What stands in a component such as `<Tabs>` is Markdown."""
        is_component = _COMPONENT.match(state.src, state.bMarks[line] + state.tShift[line])
        return not is_component and html_block(state, line, end, silent)

    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    parser.block.ruler.at("html_block", html_but_not_mdx, {"alt": ["paragraph", "reference", "blockquote"]})
    return parser


def place_to_cut(text: str, earliest: int, latest: int) -> int:
    """At the last blank line in the range, else after its last line, else after its last word."""
    gaps = (text.rfind(gap, earliest, latest) + 1 for gap in ("\n\n", "\n", " "))
    return next(filter(None, gaps), latest)


def plain_links(text: str) -> str:
    """Each link's words without its address."""
    return _LINK.sub(r"\1", text)


def plain_words(text: str) -> str:
    """Without links, emphasis and escapes. Code is escaped first, so that `**kwargs` and `a[i](x)` come through."""
    text = _ESCAPE_OR_CODE.sub(lambda found: found[2].translate(_ESCAPED) if found[1] else found[0], text)
    return _ESCAPE.sub(r"\1", _EMPHASIS.sub(r"\1", _STRONG.sub(r"\1", plain_links(text))))


def plain_title(title: str) -> str:
    return one_line(plain_words(title), 200)


def outline_lines(headings: Sequence[Heading], position: int) -> list[str]:
    """When there are too many to list, the highest levels win, and then those that come soonest after `position`."""
    ranked = sorted(headings, key=lambda h: (h.level, h.offset < position, abs(h.offset - position)))
    listed = sorted(ranked[:MOST_OUTLINE_ENTRIES])
    lines = [f"{heading.offset} {'#' * heading.level} {one_line(heading.title, 80)}" for heading in listed]
    if unlisted := len(headings) - len(listed):
        lines.append(f"({unlisted:,} more headings are not listed)")
    return lines
