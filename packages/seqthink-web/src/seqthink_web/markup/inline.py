"""Writes runs of styled text as one line or paragraph of Markdown."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

LINE_BREAK = "\0"
"""Stands for `<br>` until white space has been folded."""

_SPACE = re.compile(r"[ \t\r\n\f\xa0]{2,}|[\t\r\n\f\xa0]")
_AROUND_BREAK = re.compile(r" ?\0[ \0]*")
_INVISIBLE = re.compile("[\u200b\u00ad\ufeff]")
# Only what a parser would act on is escaped, so that snake_case, a * b and x[0] read as they were written.
_ACTIVE = re.compile(
    r"`|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|\\(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<=\])\(|(?<=~)~"
)
# TeX that the page's scripts would typeset. It must look like a formula, and hold nothing that could become markup.
_IN_TEX = r"(?:(?!\]\(|<[A-Za-z/!?]|\\[)\]])[^$`])"
_FORMULA = rf"(?={_IN_TEX}{{0,200}}?(?:\\[a-zA-Z]{{2}}|[_^]\{{|\w[=^]\w|\b\w_\w\b)){_IN_TEX}{{1,2000}}+"
_TEX_OR_ACTIVE = re.compile(
    rf"\$\${_FORMULA}\$\$|\$(?![\s\d]){_FORMULA}(?<! )\$(?!\w)|\\\({_FORMULA}\\\)|\\\[{_FORMULA}\\\]|{_ACTIVE.pattern}"
)
_MAYBE_ACTIVE = re.compile(r"[`*_\\<&\]~]")  # Far quicker to look for.
_LINE_START = re.compile(
    r"^(?:\d{1,9}(?=[.)](?: |$))|(?=#+(?: |$)|[-+](?: |$)|[>|]|[-=: |]+$|\[[^\]\n]*\]:))", re.MULTILINE
)
_UNSAFE_IN_ADDRESS = re.compile(r"[\x00-\x20()<>\\|`]")


class Style(NamedTuple):
    link: str | None = None
    strong: bool = False
    emphasis: bool = False
    code: bool = False
    verbatim: bool = False
    """The text is Markdown already."""


Run = tuple[str, Style]


def paragraph(runs: Iterable[Run]) -> str:
    lines = single_line(runs, "\n").split("\n")
    return "  \n".join(
        _LINE_START.sub(r"\g<0>\\", line, count=1) if _LINE_START.match(line) else line for line in lines
    )


def single_line(runs: Iterable[Run], line_break: str = " ") -> str:
    text = _linked(runs).strip(" \0")
    return _AROUND_BREAK.sub(line_break, text) if LINE_BREAK in text else text


def link(label: str, address: str) -> str:
    """`label` is Markdown already."""
    return f"[{label}]({_UNSAFE_IN_ADDRESS.sub(lambda match: f'%{ord(match[0]):02X}', address)})"


def escape(text: str, *, in_link: bool = False) -> str:
    if _MAYBE_ACTIVE.search(text):
        text = (_TEX_OR_ACTIVE if "$" in text or "\\" in text else _ACTIVE).sub(_escaped, text)
    return text.replace("[", r"\[").replace("]", r"\]") if in_link else text


def _escaped(match: re.Match[str]) -> str:
    if len(match[0]) == 1:
        return f"\\{match[0]}"
    return match[0] if match[0][0] == "$" else f"${match[0][2:-2].strip()}$"


def fold(text: str) -> str:
    return _SPACE.sub(" ", text if text.isascii() else _INVISIBLE.sub("", text))


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_backtick_run(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _linked(runs: Iterable[Run]) -> str:
    pieces: list[str] = []
    for address, group in groupby(runs, lambda run: run[1].link):
        before, label, after = _split_margins(_emphasized(group))
        if address and label:
            if pieces and pieces[-1].endswith("!") and not before:  # It would turn the link into an image.
                pieces[-1] = pieces[-1][:-1] + r"\!"
            label = link(label.replace(LINE_BREAK, " "), address)
        pieces.append(before + label + after)
    text = "".join(pieces)
    return re.sub("  +", " ", text) if "  " in text else text


def _emphasized(runs: Iterable[Run]) -> str:
    groups = [
        ("*" * weight, _coded(group))
        for weight, group in groupby(runs, lambda run: 2 * run[1].strong + run[1].emphasis)
    ]
    pieces: list[str] = []
    for index, (mark, text) in enumerate(groups):
        before, inner, after = _split_margins(text)
        preceding = before or (pieces[-1][-1:] if pieces else "")
        following = after or (groups[index + 1][1][:1] if index + 1 < len(groups) else "")
        # Marks inside a word split it for every search and quotation, and beside other marks they are misread.
        is_clear = inner and not (preceding.isalnum() or preceding == "*" or following.isalnum())
        pieces.append(f"{before}{mark}{inner}{mark}{after}" if is_clear else text)
    return "".join(pieces)


def _coded(runs: Iterable[Run]) -> str:
    pieces = []
    for style, group in groupby(runs, lambda run: run[1]):
        text = fold("".join(text for text, _ in group))
        if style.verbatim:
            pieces.append(text)
        elif style.code:
            pieces.append(LINE_BREAK.join(map(_code_span, text.split(LINE_BREAK))))
        else:
            pieces.append(escape(text, in_link=bool(style.link)))
    return "".join(pieces)


def _code_span(text: str) -> str:
    before, code, after = _split_margins(text)
    ticks = "`" * (_longest_backtick_run(code) + 1)
    padding = " " if len(ticks) > 1 else ""
    return f"{before}{ticks}{padding}{code}{padding}{ticks}{after}" if code else text


def _split_margins(text: str) -> tuple[str, str, str]:
    inner = text.strip(" \0")
    start = len(text) - len(text.lstrip(" \0"))
    return text[:start], inner, text[start + len(inner) :]
