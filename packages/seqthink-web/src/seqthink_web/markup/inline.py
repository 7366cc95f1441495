r"""Writes runs of styled text as one line or paragraph of Markdown.

>>> single_line([Run("Call "), Run("go()", Style(code=True)), Run(" now", Style(strong=True))])
'Call `go()` **now**'
"""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

LINE_BREAK = "\0"
"""Stands for `<br>` until white space has been folded."""

_SPACE = re.compile(r"[ \t\r\n\f\xa0]{2,}|[\t\r\n\f\xa0]")
_AROUND_BREAK = re.compile(r" ?\0[ \0]*")
_INVISIBLE = re.compile("[\u200b\u00ad\ufeff]")
_UNSAFE_IN_ADDRESS = re.compile(r"[\x00-\x20()<>\\|`]")

# The characters that a Markdown parser would act on, each only where it would.
_LETTER_OR_DIGIT = r"[^\W_]"
_ACTIVE_SIGNS = (
    r"`",
    r"(?<! )\*|\*(?! )",  # But for one between spaces.
    rf"(?<!{_LETTER_OR_DIGIT})_|_(?!{_LETTER_OR_DIGIT})",  # But for one inside a word.
    rf"\\(?!{_LETTER_OR_DIGIT})",
    r"<(?=[A-Za-z/!?])",  # The start of a tag.
    r"&(?=#?\w+;)",  # The start of an entity.
    r"(?<=\])\(",  # The start of a link's address.
    r"(?<=~)~",
)
_ACTIVE = re.compile("|".join(_ACTIVE_SIGNS))
_MAYBE_ACTIVE = re.compile(r"[`*_\\<&\]~]")  # Far quicker to look for.

# TeX that the page's scripts would typeset. It must look like a formula, and hold nothing that could become markup.
_TEX_CHARACTER = r"(?:(?!\]\(|<[A-Za-z/!?]|\\[)\]])[^$`])"
_SIGN_OF_TEX = r"\\[a-zA-Z]{2}|[_^]\{|\w[=^]\w|\b\w_\w\b"
_FORMULA = rf"(?={_TEX_CHARACTER}{{0,200}}?(?:{_SIGN_OF_TEX})){_TEX_CHARACTER}{{1,2000}}+"
_DELIMITED_FORMULAS = (
    rf"\$\${_FORMULA}\$\$",
    rf"\$(?![\s\d]){_FORMULA}(?<! )\$(?!\w)",  # Not two prices in one sentence.
    rf"\\\({_FORMULA}\\\)",
    rf"\\\[{_FORMULA}\\\]",
)
_FORMULA_OR_ACTIVE = re.compile("|".join([*_DELIMITED_FORMULAS, *_ACTIVE_SIGNS]))

# What would start a block at the start of a line. The match ends where the backslash has to go.
_ITEM_NUMBER = r"\d{1,9}(?=[.)](?: |$))"
_HEADING_OR_BULLET = r"(?:#+|[-+])(?: |$)"
_RULE = r"[-=: |]+$"
_LINK_DEFINITION = r"\[[^\]\n]*\]:"
_BLOCK_START = re.compile(rf"^(?:{_ITEM_NUMBER}|(?={_HEADING_OR_BULLET}|[>|]|{_RULE}|{_LINK_DEFINITION}))")


class Style(NamedTuple):
    link: str | None = None
    strong: bool = False
    emphasis: bool = False
    code: bool = False
    verbatim: bool = False
    """The text is Markdown already."""

    @property
    def stars(self) -> str:
        return "**" * self.strong + "*" * self.emphasis


class Run(NamedTuple):
    text: str
    style: Style = Style()


def paragraph(runs: Iterable[Run]) -> str:
    r"""The runs as a paragraph, none of whose lines can be taken for the start of another block.

    >>> print(paragraph([Run("1986. What a year")]))
    1986\. What a year
    """
    lines = single_line(runs, "\n").split("\n")
    return "  \n".join(_BLOCK_START.sub(_with_backslash, line, count=1) for line in lines)


def single_line(runs: Iterable[Run], line_break: str = " ") -> str:
    """The runs as Markdown, with `line_break` in place of each `<br>`."""
    text = _with_links(runs).strip(" \0")
    if LINE_BREAK in text:
        return _AROUND_BREAK.sub(line_break, text)
    return text


def link(label: str, address: str) -> str:
    """A link whose `label` is Markdown already."""
    safe_address = _UNSAFE_IN_ADDRESS.sub(lambda sign: f"%{ord(sign[0]):02X}", address)
    return f"[{label}]({safe_address})"


def escape(text: str, *, in_link: bool = False) -> str:
    r"""Escape only what a parser would act on, and leave formulas whole.

    >>> print(escape(r"snake_case, a * b, x[0], *args, <div>, \(a_1 * b\)"))
    snake_case, a * b, x[0], \*args, \<div>, $a_1 * b$
    """
    if "$" in text or "\\" in text:
        text = _FORMULA_OR_ACTIVE.sub(_escaped, text)
    elif _MAYBE_ACTIVE.search(text):
        text = _ACTIVE.sub(_escaped, text)
    if in_link:
        return text.replace("[", r"\[").replace("]", r"\]")
    return text


def fold(text: str) -> str:
    """Fold white space as a browser does, and drop the characters that have no width."""
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
    return _SPACE.sub(" ", text)


def fenced(code: str, language: str = "") -> str:
    """A code block, whose fence is longer than any that the code holds."""
    fence = "`" * max(3, _longest_backtick_run(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def _with_backslash(match: re.Match[str]) -> str:
    return match[0] + "\\"


def _escaped(match: re.Match[str]) -> str:
    found = match[0]
    if len(found) == 1:
        return f"\\{found}"
    if found.startswith("$"):
        return found
    return f"${found[2:-2].strip()}$"


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _with_links(runs: Iterable[Run]) -> str:
    pieces = [""]
    for address, group in groupby(runs, lambda run: run.style.link):
        before, label, after = _split_margins(_with_emphasis(group))
        if address and label:
            if pieces[-1].endswith("!") and not before:  # It would turn the link into an image.
                pieces[-1] = pieces[-1][:-1] + r"\!"
            label = link(label.replace(LINE_BREAK, " "), address)
        pieces.append(before + label + after)
    text = "".join(pieces)
    return re.sub("  +", " ", text) if "  " in text else text


def _with_emphasis(runs: Iterable[Run]) -> str:
    groups = [(stars, _with_code(group)) for stars, group in groupby(runs, lambda run: run.style.stars)]
    following_texts = [*(text for _, text in groups[1:]), ""]
    pieces = [""]
    for (stars, text), following_text in zip(groups, following_texts, strict=False):
        before, inner, after = _split_margins(text)
        preceding = before or pieces[-1][-1:]
        following = after or following_text[:1]
        # Stars inside a word split it for every search and quotation, and beside other stars they are misread.
        if not inner or preceding.isalnum() or preceding == "*" or following.isalnum():
            pieces.append(text)
        else:
            pieces.append(f"{before}{stars}{inner}{stars}{after}")
    return "".join(pieces)


def _with_code(runs: Iterable[Run]) -> str:
    pieces = []
    for style, group in groupby(runs, lambda run: run.style):
        text = fold("".join(run.text for run in group))
        if style.verbatim:
            pieces.append(text)
        elif style.code:
            pieces.append(LINE_BREAK.join(map(_code_span, text.split(LINE_BREAK))))
        else:
            pieces.append(escape(text, in_link=bool(style.link)))
    return "".join(pieces)


def _code_span(text: str) -> str:
    before, code, after = _split_margins(text)
    if not code:
        return text
    ticks = "`" * (_longest_backtick_run(code) + 1)
    if "`" in code:
        code = f" {code} "
    return f"{before}{ticks}{code}{ticks}{after}"


def _split_margins(text: str) -> tuple[str, str, str]:
    """The white space before a text, the text, and the white space after it. Marks have to go inside the margins."""
    inner = text.strip(" \0")
    start = len(text) - len(text.lstrip(" \0"))
    return text[:start], inner, text[start + len(inner) :]
