"""Writes a cleaned element as Markdown, and notes the offset of every id on the way."""

import re
from collections.abc import Callable
from itertools import groupby
from urllib.parse import urljoin

from lxml.html import HtmlElement

from seqthink_web.documents.document import Document
from seqthink_web.markup import inline
from seqthink_web.markup.code.blocks import ids_by_line
from seqthink_web.markup.elements import BLOCKS, HEADINGS, contains, text_length
from seqthink_web.markup.entries import begins_entry, depth_of, is_signature
from seqthink_web.markup.inline import LINE_BREAK, Run, Style
from seqthink_web.markup.phrases import MARKED_TAGS, Marks, marks_around
from seqthink_web.markup.tables import Row, is_grid, pipe_header, pipe_row, rows_of, without_empty_columns
from seqthink_web.markup.writer import Writer

_STRONG = ("strong", "b")
_EMPHASIS = ("em", "i", "var", "dfn")
_CODE = ("code", "kbd", "samp", "tt", "pre")
_LINK_SCHEMES = ("http:", "https:", "mailto:", "ftp:")
_CLOSING_HASHES = re.compile(r"(?<= )#(?=#*$)")
_DEEPEST = 150
"""Below this many levels only the text is kept, since Python's stack is finite."""


def render(root: HtmlElement, base_url: str) -> Document:
    """The element as Markdown, with the offsets of its headings, ids and entries. Links start from `base_url`."""
    renderer = _Renderer(base_url)
    renderer.visit(root, Style())
    renderer.end_paragraph()
    return renderer.out.document()


class _Renderer:
    """Walks a tree, gathering runs of text until a block ends, and then hands the block to the writer."""

    def __init__(self, base_url: str) -> None:
        self.out = Writer()
        self._base_url = base_url
        self._runs: list[Run] = []
        self._depth = 0
        self._block_separator: str | None = None
        """Set inside a heading or a cell, which cannot hold blocks. It is written between them instead."""
        self._links_given: set[str] = set()
        self._block_writers: dict[object, Callable[[HtmlElement, Style], None]] = {
            **dict.fromkeys(HEADINGS, self._heading),
            **dict.fromkeys(("ul", "ol", "menu"), self._list),
            "pre": self._code_block,
            "blockquote": self._quotation,
            "table": self._table,
        }

    def visit(self, element: HtmlElement, style: Style) -> None:
        """Write an element and all that is in it."""
        is_block = element.tag in BLOCKS
        stands_alone = is_block and self._block_separator is None
        if is_block:
            self.end_paragraph()
        self._note_ids(element)
        if stands_alone and begins_entry(element):
            self.out.begin_entry(depth_of(element))
        self._depth += 1
        if self._depth > _DEEPEST:
            self._runs.append(Run(" ".join(element.itertext()), style))
        elif stands_alone and is_signature(element):
            self._signature(element)
        elif stands_alone and element.tag in self._block_writers:
            self._block_writers[element.tag](element, style)
        else:
            self._phrase(element, style)
        self._depth -= 1
        if is_block:
            self.end_paragraph()

    def end_paragraph(self) -> None:
        if self._block_separator is not None:
            self._runs.append(Run(self._block_separator))
        elif self._runs:
            self.out.block(inline.paragraph(self._runs))
            self._runs = []

    def _note_ids(self, element: HtmlElement) -> None:
        self.out.anchor(element.get("id"))
        if element.tag == "a":
            self.out.anchor(element.get("name"))

    def _children(self, element: HtmlElement, style: Style) -> None:
        self._text(element.text, style)
        for child in element:
            self.visit(child, style)
            self._text(child.tail, style)

    def _text(self, text: str | None, style: Style) -> None:
        if text and (self._runs or not text.isspace()):
            self._runs.append(Run(text, style))

    def _phrase(self, element: HtmlElement, style: Style) -> None:
        """Write an element that needs no block of its own."""
        as_markdown = style._replace(verbatim=True)
        marks = Marks()
        if element.tag == "math":
            self._runs.append(Run(element.text or "", as_markdown))
            return
        if element.tag == "br":
            self._break_line(style)
        elif element.tag == "img":
            self._image(element, style)
        elif element.tag in MARKED_TAGS and not style.code:
            marks = marks_around(element)
        self._text(marks.opening, as_markdown)
        self._children(element, self._style_inside(element, style))
        self._text(marks.closing, as_markdown)

    def _style_inside(self, element: HtmlElement, outer: Style) -> Style:
        tag = element.tag
        if tag == "a":
            return outer._replace(link=self._address(element.get("href")) or outer.link)
        if tag in _CODE or outer.code:
            return Style(outer.link, code=True)
        if tag in _STRONG:
            return outer._replace(strong=True)
        if tag in _EMPHASIS:
            return outer._replace(emphasis=True)
        return outer

    def _break_line(self, style: Style) -> None:
        latest = [run.text for run in self._runs[-3:] if not run.text.isspace()]
        is_second_in_a_row = latest[-1:] == [LINE_BREAK]
        if is_second_in_a_row and self._block_separator is None:  # The old way to end a paragraph.
            self.end_paragraph()
        else:
            self._runs.append(Run(self._block_separator or LINE_BREAK, style))

    def _address(self, reference: str | None) -> str | None:
        """A link's absolute address. None for scripts, data, and places on this page, which the outline serves."""
        reference = (reference or "").strip()
        if not reference or reference.startswith("#"):
            return None
        try:
            address = urljoin(self._base_url, reference)
        except ValueError:
            return None
        return address if address.lower().startswith(_LINK_SCHEMES) else None

    def _image(self, image: HtmlElement, style: Style) -> None:
        description = inline.fold(image.get("alt", "")).strip()
        if not description:
            return
        address = self._address(image.get("data-src") or image.get("src"))
        if address and not style.link and not style.code:
            markdown = "!" + inline.link(inline.escape(description, in_link=True), address)
            self._runs.append(Run(markdown, style._replace(verbatim=True)))
        else:
            self._runs.append(Run(description, style))

    def _as_one_line(self, element: HtmlElement, style: Style, block_separator: str) -> str:
        """The Markdown of a heading's or a cell's content."""
        self._block_separator = block_separator
        self._children(element, style)
        line = inline.single_line(self._runs, "<br>")
        self._runs = []
        self._block_separator = None
        return line

    def _heading(self, element: HtmlElement, style: Style) -> None:
        if contains(element, "pre", "table"):  # An end tag is missing, and the heading has swallowed what follows.
            self._children(element, style)
        else:
            self._write_heading(element, self._as_one_line(element, style, " "))

    def _write_heading(self, element: HtmlElement, title: str) -> None:
        if title:
            level = int(str(element.tag)[1])
            self.out.heading(level, _CLOSING_HASHES.sub(r"\\#", title))

    def _signature(self, element: HtmlElement) -> None:
        """Write a declaration as one piece of code. The links on its types follow, each the first time on the page."""
        links = []
        for part in element.iterdescendants():
            self.out.anchor(part.get("id"))
            if part.tag in BLOCKS or part.tag == "br" or "label" in part.get("class", ""):
                part.text = f" {part.text or ''}"
            address = self._address(part.get("href")) if part.tag == "a" else None
            if address and address not in self._links_given and text_length(part):
                self._links_given.add(address)
                links.append(inline.single_line([Run(part.text_content(), Style(link=address))]))
        code = inline.single_line([Run(element.text_content(), Style(code=True))])
        if element.tag in HEADINGS:
            self._write_heading(element, code)
        else:
            self.out.block(code)
        self.out.block(" · ".join(links))

    def _code_block(self, element: HtmlElement, style: Style) -> None:
        if not element.text:
            return
        # The fence is line 0, and an id on the code's first line leads to it.
        lines = {name: line + 1 if line else 0 for name, line in ids_by_line(element).items()}
        self.out.block(inline.fenced(element.text, element.get("lang", "")), lines)

    def _quotation(self, element: HtmlElement, style: Style) -> None:
        with self.out.inside("> ", "> "):
            self._children(element, style)
            self.end_paragraph()

    def _list(self, element: HtmlElement, style: Style) -> None:
        number = _number(element.get("start", ""), default=1)
        length_before = self.out.length
        follows_its_item = number == 1 and _is_under_a_line_of_an_item(element)
        self._text(element.text, style)
        for child in element:
            if child.tag == "li":
                self.end_paragraph()
                if self.out.length > length_before or follows_its_item:
                    self.out.keep_tight()
                number = _number(child.get("value", ""), default=number)
                marker = f"{number}. " if element.tag == "ol" else "- "
                number += 1
                with self.out.inside(marker, " " * len(marker)):
                    self.visit(child, style)
            else:
                self.visit(child, style)
            self._text(child.tail, style)

    def _table(self, table: HtmlElement, style: Style) -> None:
        rows = rows_of(table)
        if not is_grid(table, rows):
            self._children(table, style)
            return
        for caption in table.iterchildren("caption"):
            self.visit(caption, style)
        write_rows = self._records if contains(table, "pre") else self._grid
        for is_title, group in groupby(rows, lambda row: row.is_title):
            if is_title:
                for row in group:
                    self.visit(row.element, style)
            else:
                write_rows(without_empty_columns(list(group)), style)

    def _grid(self, rows: list[Row], style: Style) -> None:
        """Write rows as a pipe table."""
        width = max(len(row.cells) for row in rows)
        if not width:
            return
        if rows[0].is_header:
            self.out.block(pipe_header(self._cells(rows[0], style), width))
            rows = rows[1:]
        else:
            self.out.block(pipe_header([], width))
        for row in rows:
            cells = self._cells(row, style)
            if any(cells):
                if begins_entry(row.element):
                    self.out.begin_entry(depth_of(row.element))
                self.out.keep_tight()
                self.out.block(pipe_row(cells))

    def _cells(self, row: Row, style: Style) -> list[str]:
        for part in (row.element, *row.element):
            self.out.anchor(part.get("id"))
        return ["" if cell is None else self._as_one_line(cell, style, LINE_BREAK) for cell in row.cells]

    def _records(self, rows: list[Row], style: Style) -> None:
        """Write each cell under the name of its column, since a pipe table cannot hold a code block."""
        names = {}
        if rows[0].is_header and not contains(rows[0].element, "pre"):
            names = {column: cell.text_content().strip() for column, cell in rows[0].filled_cells.items()}
            rows = rows[1:]
        for row in rows:
            self.out.anchor(row.element.get("id"))
            self.out.begin_entry(depth_of(row.element))
            for column, cell in row.filled_cells.items():
                if column in names:
                    self._runs += [Run(f"{names[column]}:", Style(strong=True)), Run(" ", style)]
                self._children(cell, style)
                self.end_paragraph()


def _number(text: str, default: int) -> int:
    """The number that an attribute gives to a list's item, if Markdown can write it."""
    if text.isdecimal() and len(text) < 8:
        return int(text)
    return default


def _is_under_a_line_of_an_item(sublist: HtmlElement) -> bool:
    parent = sublist.getparent()
    return parent is not None and parent.tag == "li" and bool((parent.text or "").strip())
