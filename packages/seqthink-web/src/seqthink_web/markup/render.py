"""Writes a cleaned element as Markdown, and notes the offset of every id on the way."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple
from urllib.parse import urljoin

from lxml.html import HtmlElement

from seqthink_web.documents.document import Heading
from seqthink_web.markup import inline
from seqthink_web.markup.code import ids_by_line
from seqthink_web.markup.elements import BLOCKS, HEADINGS, classes_of, contains, is_inside, text_length
from seqthink_web.markup.inline import LINE_BREAK, Run, Style
from seqthink_web.markup.tables import Row, is_grid, pipe_row, rows_of, without_empty_columns
from seqthink_web.markup.writer import Writer

_STRONG = ("strong", "b")
_EMPHASIS = ("em", "i", "var", "dfn")
_CODE = ("code", "kbd", "samp", "tt", "pre")
_EXPONENT = re.compile(r"[-−+]?(?:\d+|[a-z])")
_LONG_EXPONENT = re.compile(r"[-−+]?\w{1,4}(?: ?[-−+*/.] ?\w{1,4})+|\d+[a-z]")
_SIGNATURE_CLASSES = {"sig", "signature", "code-header", "member-signature", "tsd-signature", "memproto"}
_LINK_SCHEMES = ("http:", "https:", "mailto:", "ftp:")
_DEEPEST = 150
"""Below this only the text is kept, since Python's stack is finite."""


class Rendering(NamedTuple):
    markdown: str
    anchors: dict[str, int]
    """The offset of each id."""
    entries: list[int]
    headings: list[Heading]


def render(root: HtmlElement, base_url: str) -> Rendering:
    renderer = _Renderer(base_url)
    renderer.visit(root, Style(), 0)
    renderer.end_paragraph()
    out = renderer.out
    return Rendering(out.text, out.anchors, out.entries, out.headings)


class _Renderer:
    def __init__(self, base_url: str) -> None:
        self.out = Writer()
        self._base_url = base_url
        self._runs: list[Run] = []
        self._line_break: str | None = None
        """Set inside a heading or a cell, where blocks cannot be; it is what stands between them."""
        self._signature_links: set[str] = set()
        self._by_tag: dict[object, Callable[[HtmlElement, Style, int], None]] = {
            **dict.fromkeys(HEADINGS, self._heading),
            **dict.fromkeys(("ul", "ol", "menu"), self._list),
            "pre": self._code_block,
            "blockquote": self._quotation,
            "table": self._table,
        }

    def visit(self, element: HtmlElement, style: Style, depth: int) -> None:
        tag = element.tag
        is_block = tag in BLOCKS
        if is_block:
            self.end_paragraph()
        for name in (element.get("id"), element.get("name") if tag == "a" else None):
            if name:
                self.out.anchor(name)
        if tag in ("dt", "tr") and self._line_break is None and _begins_entry(element):
            self.out.begin_entry()
        if depth > _DEEPEST:
            self._runs.append((" ".join(element.itertext()), style))
        elif self._line_break is None and is_block and _is_signature(element):
            self._signature(element)
        elif self._line_break is None and tag in self._by_tag:
            self._by_tag[tag](element, style, depth)
        else:
            self._phrase(element, style, depth)
        if is_block:
            self.end_paragraph()

    def end_paragraph(self) -> None:
        if self._line_break is not None:
            self._runs.append((self._line_break, Style()))
        elif self._runs:
            self.out.block(inline.paragraph(self._runs))
            self._runs = []

    def _children(self, element: HtmlElement, style: Style, depth: int) -> None:
        self._text(element.text, style)
        for child in element:
            self.visit(child, style, depth + 1)
            self._text(child.tail, style)

    def _text(self, text: str | None, style: Style) -> None:
        if text and (self._runs or not text.isspace()):
            self._runs.append((text, style))

    def _phrase(self, element: HtmlElement, style: Style, depth: int) -> None:
        tag, markdown = element.tag, style._replace(verbatim=True)
        if tag == "br":
            self._break_line(style)
        elif tag == "img":
            self._image(element, style)
        elif tag == "math":
            self._runs.append((element.text or "", markdown))
            return
        elif tag == "a":
            style = style._replace(link=self._address(element.get("href")) or style.link)
        elif tag in _CODE:
            style = Style(style.link, code=True)
        elif tag in _STRONG and not style.code:
            style = style._replace(strong=True)
        elif tag in _EMPHASIS and not style.code:
            style = style._replace(emphasis=True)
        opening, closing = _marks_around(element) if tag in ("sup", "sub", "del", "s") and not style.code else ("", "")
        self._text(opening, markdown)
        self._children(element, style, depth)
        self._text(closing, markdown)

    def _break_line(self, style: Style) -> None:
        last = [text for text, _ in self._runs[-3:] if not text.isspace()][-1:]
        if self._line_break is None and last == [LINE_BREAK]:  # Two in a row are the old way to end a paragraph.
            self.end_paragraph()
        else:
            self._runs.append((self._line_break or LINE_BREAK, style))

    def _address(self, reference: str | None) -> str | None:
        """None for a place on this page, which the outline and `#fragment` serve, and for scripts and data."""
        reference = (reference or "").strip()
        if not reference or reference.startswith("#"):
            return None
        try:
            address = urljoin(self._base_url, reference)
        except ValueError:
            return None
        return address if address.lower().startswith(_LINK_SCHEMES) else None

    def _image(self, image: HtmlElement, style: Style) -> None:
        if not (description := inline.fold(image.get("alt", "")).strip()):
            return
        address = self._address(image.get("data-src") or image.get("src"))
        if address and not style.link and not style.code:
            markdown = "!" + inline.link(inline.escape(description, in_link=True), address)
            self._runs.append((markdown, style._replace(verbatim=True)))
        else:
            self._runs.append((description, style))

    def _line(self, element: HtmlElement, style: Style, depth: int, line_break: str) -> str:
        self._line_break = line_break
        self._children(element, style, depth)
        runs, self._runs, self._line_break = self._runs, [], None
        return inline.single_line(runs, "<br>")

    def _heading(self, element: HtmlElement, style: Style, depth: int) -> None:
        if contains(element, "pre", "table"):  # An end tag is missing, and the heading has swallowed what follows.
            self._children(element, style, depth)
        else:
            self._write_heading(element, self._line(element, style, depth, " "))

    def _write_heading(self, element: HtmlElement, title: str) -> None:
        if title:
            self.out.heading(int(str(element.tag)[1]), re.sub(r"(?<= )#(?=#*$)", r"\\#", title))

    def _signature(self, element: HtmlElement) -> None:
        """One piece of code. The links on its types follow it, each the first time that the page has it."""
        links = []
        for child in element.iterdescendants():
            if name := child.get("id"):
                self.out.anchor(name)
            if child.tag in BLOCKS or child.tag == "br" or "label" in child.get("class", ""):
                child.text = f" {child.text or ''}"
            address = self._address(child.get("href")) if child.tag == "a" else None
            if address and address not in self._signature_links and text_length(child):
                self._signature_links.add(address)
                links.append(inline.single_line([(child.text_content(), Style(address))]))
        code = inline.single_line([(element.text_content(), Style(code=True))])
        if element.tag in HEADINGS:
            self._write_heading(element, code)
        else:
            self.out.block(code)
        self.out.block(" · ".join(links))

    def _code_block(self, element: HtmlElement, style: Style, depth: int) -> None:
        if code := element.text:
            # An id on the first line leads to the fence above it.
            lines = {name: line + 1 if line else 0 for name, line in ids_by_line(element).items()}
            self.out.block(inline.fenced(code, element.get("lang", "")), lines)

    def _quotation(self, element: HtmlElement, style: Style, depth: int) -> None:
        with self.out.inside("> ", "> "):
            self._children(element, style, depth)
            self.end_paragraph()

    def _list(self, element: HtmlElement, style: Style, depth: int) -> None:
        number = _number(element.get("start", ""), 1)
        parent, began = element.getparent(), self.out.length
        is_tight_sublist = (
            number == 1 and parent is not None and parent.tag == "li" and bool((parent.text or "").strip())
        )
        self._text(element.text, style)
        for child in element:
            if child.tag == "li":
                self.end_paragraph()
                if self.out.length > began or is_tight_sublist:
                    self.out.keep_tight()
                number = _number(child.get("value", ""), number)
                marker = f"{number}. " if element.tag == "ol" else "- "
                number += 1
                with self.out.inside(marker, " " * len(marker)):
                    self.visit(child, style, depth + 1)
            else:
                self.visit(child, style, depth + 1)
            self._text(child.tail, style)

    def _table(self, table: HtmlElement, style: Style, depth: int) -> None:
        rows = rows_of(table)
        if not is_grid(table, rows):
            self._children(table, style, depth)
            return
        for caption in table.iterchildren("caption"):
            self.visit(caption, style, depth + 1)
        write = self._records if contains(table, "pre") else self._grid
        for is_title, run in groupby(rows, lambda row: row.is_title):
            if is_title:
                for row in run:
                    self.visit(row.element, style, depth + 2)
            else:
                write(without_empty_columns(list(run)), style, depth + 3)

    def _grid(self, rows: list[Row], style: Style, depth: int) -> None:
        if not (width := max(len(row.cells) for row in rows)):
            return
        rule = pipe_row(["---"] * width)
        has_header = rows[0].is_header
        if not has_header:
            self.out.block(f"{pipe_row([], width)}\n{rule}")
        for row in rows:
            for name in filter(None, (part.get("id") for part in (row.element, *row.element))):
                self.out.anchor(name)
            cells = ["" if cell is None else self._line(cell, style, depth, LINE_BREAK) for cell in row.cells]
            if has_header and row is rows[0]:
                self.out.block(f"{pipe_row(cells, width)}\n{rule}")
            elif any(cells):
                self.out.keep_tight()
                self.out.block(pipe_row(cells))

    def _records(self, rows: list[Row], style: Style, depth: int) -> None:
        """A pipe table cannot hold a code block, so each cell is written out under the name of its column."""
        has_header = rows[0].is_header and not contains(rows[0].element, "pre")
        names = ["" if cell is None else cell.text_content().strip() for cell in rows[0].cells] if has_header else []
        for row in rows[has_header:]:
            self.out.begin_entry()
            for column, cell in enumerate(row.cells):
                if cell is not None and text_length(cell):
                    if column < len(names) and names[column]:
                        self._runs += [(f"{names[column]}:", Style(strong=True)), (" ", style)]
                    self._children(cell, style, depth)
                    self.end_paragraph()


def _marks_around(element: HtmlElement) -> tuple[str, str]:
    """Without them 2<sup>31</sup> would read as 231, and a struck-out claim as a true one."""
    text = element.text_content().strip()
    if not text or contains(element, *BLOCKS):
        return "", ""
    if element.tag == "sub":  # H2O reads well as it is, but a digit must not join a number, nor an index a name.
        previous, parent = element.getprevious(), element.getparent()
        before = (
            previous.tail or previous.text_content() if previous is not None else parent is not None and parent.text
        ) or " "
        is_chemical = text.isdecimal() and not before[-1].isdecimal()
        return (
            ("", "")
            if is_chemical or before[-1].isspace() or len(text) > 12
            else ("_(", ")")
            if len(text) > 1
            else ("_", "")
        )
    if element.tag != "sup":
        return "~~", "~~"
    if contains(element, "a") or is_inside(element, "a"):  # A footnote.
        return ("[", "]") if text.isalnum() and not is_inside(element, "a") else ("", "")
    if _EXPONENT.fullmatch(text):
        return "^", ""
    return ("^(", ")") if _LONG_EXPONENT.fullmatch(text) else ("", "")


def _number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 8 else default


def _begins_entry(element: HtmlElement) -> bool:
    """A term, or a row of a table that is a list. Not a term's synonym, nor a "Parameters" inside its definition."""
    if element.tag == "tr":
        return len(element) == 1 and contains(element, "code")
    previous = element.getprevious()
    is_synonym = previous is not None and previous.tag == "dt"
    is_name = contains(element, "code") or element.text_content().lstrip().startswith("-")
    return not is_synonym and (_is_signature(element) or (is_name and not is_inside(element, "dd")))


def _is_signature(element: HtmlElement) -> bool:
    is_named = not _SIGNATURE_CLASSES.isdisjoint(classes_of(element))
    return is_named and not contains(element, "pre", "p", "dd", "li")
