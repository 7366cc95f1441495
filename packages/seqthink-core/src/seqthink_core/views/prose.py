"""Finds the code in a thought or a request, so that a view can set it apart.

Only code is recognised. Emphasis, links, escapes and raw HTML stay as they were typed, because a model's text is full
of unmarked code such as `__init__` and `*args`.
"""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_SIGNS_OF_CODE = ("`", "~~~", "    ", "\t")
_FENCE = "```"


class Piece(NamedTuple):
    kind: Literal["text", "span", "block"]
    text: str
    caption: str = ""
    """What followed a block's opening fence, which is usually its language."""


def pieces_of(text: str) -> list[Piece]:
    r"""Cut `text` into plain text, spans of code and blocks of code. Nothing but the fences is dropped.

    A span keeps its backticks, since they may be part of unfenced code, as in a shell command.

    >>> [piece.text for piece in pieces_of("Run echo `date` now")]
    ['Run echo ', '`date`', ' now']
    >>> pieces_of("```c++\nint a;\n```")
    [Piece(kind='block', text='int a;', caption='c++')]
    """
    if not any(sign in text for sign in _SIGNS_OF_CODE):
        return [Piece("text", text)]
    lines = text.split("\n")
    pieces: list[Piece] = []
    next_line = 0
    for token in _parser().parse(text):
        if token.type not in ("fence", "code_block") or token.map is None:
            continue
        start, end = token.map
        pieces += _inline_pieces("\n".join(lines[next_line:start]))
        if token.type == "fence":
            pieces.append(Piece("block", token.content.removesuffix("\n"), caption=token.info.strip()))
        else:
            pieces.append(Piece("block", "\n".join(lines[start:end])))
        next_line = end
    pieces += _inline_pieces("\n".join(lines[next_line:]))
    return pieces


def _inline_pieces(text: str) -> Iterator[Piece]:
    """The text and the spans between two blocks. The parser says where they are, and we cut them from `text`."""
    position = 0
    for token in _parser().parseInline(text)[0].children or []:
        if token.type != "code_inline":
            yield Piece("text", token.content)
            position += len(token.content)
            continue
        length = len(token.content) + 2 * len(token.markup)
        typed = text[position : position + length]
        if typed.replace("\n", " ") != token.markup + token.content + token.markup:
            length += 2  # The parser took a space off each end.
            typed = text[position : position + length]
        position += length
        if token.markup.startswith(_FENCE):  # A fenced block that was written within a line.
            yield Piece("block", typed.removeprefix(token.markup).removesuffix(token.markup).strip("\n"))
        else:
            yield Piece("span", typed)


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero", {"html": False}).enable(["fence", "code", "backticks"])
