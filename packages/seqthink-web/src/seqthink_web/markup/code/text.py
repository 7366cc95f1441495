"""The text of a code block: with the line breaks that its markup implies, and without numbers and buttons."""

import re
from itertools import accumulate
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.markup.elements import class_words, classes_of, contains

_LINE_CLASSES = {"line", "cm-line", "code-line", "token-line", "ec-line", "view-line", "crayon-line"}
_GUTTER_WORDS = {"lineno", "linenos", "linenumber", "linenumbers", "lnt", "ln", "gutter", "blobnum"}
_TOOLTIP_WORDS = {"popup", "ttc", "viewcodeback"}
_NUMBER_TOKEN_WORDS = {"number", "mi", "token"}
_REMOVED_WORDS = {"remove", "removed", "deleted", "deletion", "del", "minus"}
_ADDED_WORDS = {"add", "added", "inserted", "insertion", "addition", "ins", "plus"}
_UNSELECTABLE = re.compile(r"user-select:\s*none")
_MOST_DIGITS = 9


class CodeText(NamedTuple):
    text: str
    line_of_id: dict[str, int]
    """The line, counted from 0, on which each id in the block stands."""


def is_line(element: HtmlElement) -> bool:
    """Whether a highlighter has named the element as one line of code."""
    return not _LINE_CLASSES.isdisjoint(classes_of(element))


def counts_up(numbers: list[str]) -> bool:
    """Whether the texts are numbers, each one more than the last.

    >>> counts_up(["9", "10", "11"]), counts_up(["1", "3"]), counts_up([])
    (True, False, False)
    """
    if not numbers or not numbers[0].isdecimal():
        return False
    first = int(numbers[0][:_MOST_DIGITS])
    return numbers == [str(first + step) for step in range(len(numbers))]


def drop_counted_cells(block: HtmlElement) -> None:
    """Empty line numbers that nothing names: each row starts with an element of its own, and those count up."""
    holder = block[0] if len(block) == 1 else block
    rows = [row for row in holder if row.tag != "br"]
    if len(rows) < 2 or not all(map(_starts_with_a_leaf, rows)) or all(len(row) == 1 for row in rows):
        return
    cells = [row[0] for row in rows]
    if not counts_up([(cell.text or "").strip() for cell in cells]):
        return
    is_highlighted_as_code = class_words(cells[0]) & _NUMBER_TOKEN_WORDS or "color" in cells[0].get("style", "")
    if is_highlighted_as_code and not all(row[-1].tag == "div" for row in rows):
        return
    for row in rows:
        row[0].text = ""
        if len(row) > 1 and row[-1].tag == "div":  # The code beside the number does not begin another line.
            row[-1].tag = "span"


def _starts_with_a_leaf(row: HtmlElement) -> bool:
    return len(row) > 0 and not (row.text or "").strip() and len(row[0]) == 0


def mark_changes(block: HtmlElement) -> bool:
    """Give lines the signs of a diff where only colour says that they are removed or added. Returns whether it did."""
    signs = {line: _sign_of(line) for line in block.iter("span", "div") if is_line(line)}
    if "-" not in signs.values():
        return False
    if all(sign == " " or line.text_content().startswith(sign) for line, sign in signs.items()):
        return False
    for line, sign in signs.items():
        line.text = sign + (line.text or "")
    return True


def _sign_of(line: HtmlElement) -> str:
    words = class_words(line)
    if words & _REMOVED_WORDS:
        return "-"
    if words & _ADDED_WORDS:
        return "+"
    return " "


def text_of(block: HtmlElement) -> CodeText:
    """The code in a block, as its author typed it."""
    collector = _Collector(block)
    walk = etree.iterwalk(block, events=("start", "end"))
    for event, element in walk:
        if element is not block and _is_decoration(element):
            if event == "start":
                walk.skip_subtree()
            else:
                collector.pass_over(element)
        elif event == "start":
            collector.enter(element)
        else:
            collector.leave(element)
    return collector.result()


class _Collector:
    """Gathers a block's text while its elements are walked through."""

    def __init__(self, block: HtmlElement) -> None:
        self._block = block
        has_no_newline = "\n" not in block.text_content().strip()
        self._styles_break_lines = has_no_newline and not contains(block, "br")
        self._paragraphs = set(block) if has_no_newline and _is_made_of_paragraphs(block) else set()
        self._pieces = ["\n"]
        self._piece_of_id: dict[str, int] = {}
        self._open_lines: list[int] = []
        """For each line element that has been entered, the index of its first piece."""

    def enter(self, element: HtmlElement) -> None:
        if self._is_a_line(element):
            if not self._is_at_line_start:
                self._add("\n")
            self._open_lines.append(len(self._pieces))
        self._note_id(element)
        self._add("\n" if element.tag == "br" else element.text)

    def leave(self, element: HtmlElement) -> None:
        tail = "" if element is self._block else element.tail or ""
        if self._is_a_line(element):  # It ends with exactly one line break: inside it, after it, or added here.
            is_empty = self._open_lines.pop() == len(self._pieces)
            if is_empty or not self._is_at_line_start:
                self._add("\n")
            tail = tail.removeprefix("\n")
        self._add(tail)

    def pass_over(self, decoration: HtmlElement) -> None:
        for part in decoration.iter():
            self._note_id(part)
        self._add((decoration.tail or "").removeprefix("\xa0"))  # That space sets the code off from its line number.

    def result(self) -> CodeText:
        whole = "".join(self._pieces).replace("\xa0", " ").rstrip()
        code = whole.lstrip("\n")
        dropped_lines = len(whole) - len(code)
        line_of_piece = list(accumulate((piece.count("\n") for piece in self._pieces), initial=-dropped_lines))
        return CodeText(code, {name: max(line_of_piece[piece], 0) for name, piece in self._piece_of_id.items()})

    @property
    def _is_at_line_start(self) -> bool:
        return self._pieces[-1].endswith("\n")

    def _is_a_line(self, element: HtmlElement) -> bool:
        if element.tag in ("div", "p", "li", "tr") or element in self._paragraphs:
            return True
        return self._styles_break_lines and is_line(element)

    def _note_id(self, element: HtmlElement) -> None:
        name = element.get("id") or element.get("name")
        if name:
            self._piece_of_id.setdefault(name, len(self._pieces))

    def _add(self, text: str | None) -> None:
        if text:
            self._pieces.append(text.replace("\r", ""))


def _is_made_of_paragraphs(block: HtmlElement) -> bool:
    """Whether each paragraph of the code is a `<span>` with an id, which a blog's styles show as a block."""
    return not block.text and all(child.tag == "span" and child.get("id") and not child.tail for child in block)


def _is_decoration(element: HtmlElement) -> bool:
    """Whether it is a line number, a button or a tooltip."""
    if element.tag in ("button", "summary", "label", "script", "style", "svg") or element.get("role") == "button":
        return True
    words = class_words(element)
    if words & _GUTTER_WORDS and not is_line(element):  # A wrapper may be named so too, but it holds code.
        return not element.text_content().strip(" \n\t\xa0.:|0123456789")
    if _UNSELECTABLE.search(element.get("style", "")):
        return element.text_content().strip().isdecimal()
    return bool(words & _TOOLTIP_WORDS)
