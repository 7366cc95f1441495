"""Finds the headings and code blocks of Markdown text, and takes its markup off."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from seqthink_common.text import one_line
from seqthink_web.documents.document import LONGEST_TITLE, Heading

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LONGEST_TITLE_MARKUP = 2_000

_LINE_END = re.compile(r"\r\n?|\n")
_MDX_COMPONENT = re.compile(r"</?[A-Z][a-z]")
_KEY_LINE = r"\w[\w-]*:.*\n"
_FRONT_MATTER = re.compile(rf"---[ \t]*\n{_KEY_LINE}(?:.*\n){{0,200}}?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_EXPLICIT_ID = re.compile(r"\{ ?(?:/\* ?)?#([\w.:-]+)[^{}]*\}$")  # {#id}, or in MDX {/* #id */}.

_LABEL = r"(?:[^\[\]\\]|\\.){0,300}"
_LINK = re.compile(rf"!?\[({_LABEL})\]\([^()\s]*\)")
_CODE_SPAN = r"(?<!`)(?P<ticks>`+)(?!`)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)"
_ESCAPE_OR_CODE_SPAN = re.compile(rf"\\.|{_CODE_SPAN}")
_ESCAPE = re.compile(r"\\([^\w\s]|_)")
_ESCAPES = str.maketrans({sign: f"\\{sign}" for sign in "\\*[]"})
_STRONG = re.compile(r"\*\*(?=\S)(.{1,500}?)(?<=[^\s\\])\*\*(?!\*)")
_EMPHASIS = re.compile(r"(?<![\w*\\])\*(\\?\w[^*\n]{0,60}?)(?<![\s\\])\*(?![\w*])")


class CodeBlock(NamedTuple):
    start: int
    end: int
    fence: str


class Headings(NamedTuple):
    headings: list[Heading]
    anchors: dict[str, int]
    """The offsets of those that name their own id, as `## Title {#id}` does."""


class _Block(NamedTuple):
    token: "Token"
    start: int
    end: int


def front_matter(text: str) -> str:
    """The YAML between two `---` lines at the start of a text, with those lines. Empty if there is none."""
    found = _FRONT_MATTER.match(text)
    return found[0] if found else ""


def find_headings(text: str) -> Headings:
    r"""The headings of a text, outside its code.

    >>> find_headings("Intro\n\n## Set *up* {#install}\n")
    Headings(headings=[Heading(offset=7, level=2, title='Set up')], anchors={'install': 7})
    """
    found = Headings([], {})
    level = 0
    for token, start, _ in _blocks(text, len(front_matter(text)), len(text)):
        if token.type == "heading_open":
            level = int(token.tag[1])
        elif level:  # The token after the opening has the words.
            title = token.content[:_LONGEST_TITLE_MARKUP]
            explicit_id = _EXPLICIT_ID.search(title)
            if explicit_id:
                title = title[: explicit_id.start()]
                found.anchors[explicit_id[1]] = start
            found.headings.append(Heading(start, level, plain_title(title)))
            level = 0
    return found


def code_blocks(text: str, start: int, end: int) -> list[CodeBlock]:
    """The fenced blocks in a part of the text that begins outside any."""
    if text.find("```", start, end) < 0 and text.find("~~~", start, end) < 0:
        return []
    fences = (block for block in _blocks(text, start, end) if block.token.type == "fence")
    return [CodeBlock(block.start, block.end, block.token.markup) for block in fences]


def plain_links(text: str) -> str:
    """The text with each link's words in place of the link.

    >>> plain_links("See [the guide](https://example.org/guide).")
    'See the guide.'
    """
    return _LINK.sub(r"\1", text)


def without_links(text: str) -> str:
    """The text without its links, words and all."""
    return _LINK.sub("", text)


def plain_words(text: str) -> str:
    r"""The text without links, emphasis and escapes. What is in code spans comes through as it is.

    >>> plain_words(r"**Never** pass `**kwargs` or `a[i](x)` to \_run")
    'Never pass **kwargs or a[i](x) to _run'
    """
    text = _ESCAPE_OR_CODE_SPAN.sub(_code_as_escaped_text, text)
    text = plain_links(text)
    for markup in (_STRONG, _EMPHASIS, _ESCAPE):
        text = markup.sub(r"\1", text)
    return text


def plain_title(title: str) -> str:
    """A heading's words on one line of bounded length."""
    return one_line(plain_words(title[:_LONGEST_TITLE_MARKUP]), LONGEST_TITLE)


def _code_as_escaped_text(found: re.Match[str]) -> str:
    if found["ticks"]:
        return found["code"].translate(_ESCAPES)
    return found[0]


def _blocks(text: str, start: int, end: int) -> Iterator[_Block]:
    """Each block in a part of the text, with the offsets at which its lines start and end."""
    line_starts = [start, *(line_end.end() for line_end in _LINE_END.finditer(text, start, end)), end]
    for token in _parser().parse(text[start:end]):
        if token.map:
            first_line, line_after = token.map
            yield _Block(token, line_starts[first_line], line_starts[min(line_after, len(line_starts) - 1)])


@cache
def _parser() -> "MarkdownIt":
    """A parser of blocks alone, for which what stands in an MDX component such as `<Tabs>` is Markdown."""
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock, html_block

    def html_but_not_mdx(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        is_component = _MDX_COMPONENT.match(state.src, state.bMarks[line] + state.tShift[line])
        return not is_component and html_block(state, line, end, silent)

    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    parser.block.ruler.at("html_block", html_but_not_mdx, {"alt": ["paragraph", "reference", "blockquote"]})
    return parser
