"""Colour and a pager, when a person is reading."""

import os
import shutil
import sys
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from seqthink_common.text import inert


class Style(StrEnum):
    """The terminal's codes."""

    PLAIN = ""
    BOLD = "1"
    DIM = "2"
    RED = "31"
    GREEN = "32"
    YELLOW = "33"
    CYAN = "36"


class Span(NamedTuple):
    text: str
    style: Style = Style.PLAIN


Line = Sequence[Span]


def show(lines: Sequence[Line]) -> None:
    """Print lines, through the user's pager when they do not fit on the screen."""
    is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    has_colour = (is_terminal or bool(os.environ.get("FORCE_COLOR"))) and not os.environ.get("NO_COLOR")
    text = "".join(_painted(line, has_colour) + "\n" for line in lines)
    if is_terminal and len(lines) >= shutil.get_terminal_size().lines:
        import pydoc

        os.environ.setdefault("LESS", "FRX")  # As git does. R lets the colours through.
        pydoc.pager(text)
    else:
        sys.stdout.write(text)


def _painted(line: Line, has_colour: bool) -> str:
    painted = ""
    for text, style in line:
        safe = inert(text)
        painted += f"\x1b[{style}m{safe}\x1b[0m" if has_colour and style else safe
    return painted
