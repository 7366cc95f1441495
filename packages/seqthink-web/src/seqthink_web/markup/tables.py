"""The shape of a table: its rows and cells, and whether a pipe table can hold it."""

from dataclasses import dataclass

from lxml.html import HtmlElement

from seqthink_web.markup.elements import HEADINGS, contains, text_length

_WIDEST_SPAN = 50
_LONGEST_CELL = 3_000
_LONGEST_LINE = 400


@dataclass(frozen=True)
class Row:
    element: HtmlElement
    cells: list[HtmlElement | None]
    """None is a place that a neighbouring cell spans."""

    @property
    def own_cells(self) -> list[HtmlElement]:
        return [cell for cell in self.cells if cell is not None]

    @property
    def filled_cells(self) -> dict[int, HtmlElement]:
        """The cells that have text, by their column."""
        return {column: cell for column, cell in enumerate(self.cells) if cell is not None and text_length(cell)}

    @property
    def is_header(self) -> bool:
        parent = self.element.getparent()
        if parent is not None and parent.tag == "thead":
            return True
        return {cell.tag for cell in self.filled_cells.values()} == {"th"}

    @property
    def is_title(self) -> bool:
        """Whether it is a heading across the table, which is written above the rows that follow it."""
        return len(self.cells) == 1 and contains(self.element, *HEADINGS)


def rows_of(table: HtmlElement) -> list[Row]:
    """The table's own rows that have cells, with each cell in the column where a browser would show it."""
    rows = []
    covered_until: dict[int, int] = {}  # For each column, the first row that no cell from above reaches into.
    for number, element in enumerate(_row_elements(table)):
        cells: list[HtmlElement | None] = []
        for cell in element.iterchildren("td", "th"):
            while covered_until.get(len(cells), 0) > number:
                cells.append(None)
            width = min(_span(cell, "colspan"), _WIDEST_SPAN)
            for column in range(len(cells), len(cells) + width):
                covered_until[column] = number + _span(cell, "rowspan")
            cells += [cell] + [None] * (width - 1)
        while cells and cells[-1] is None:
            cells.pop()
        if cells:
            rows.append(Row(element, cells))
    return rows


def is_grid(table: HtmlElement, rows: list[Row]) -> bool:
    """Whether a table is data in cells, rather than a page that is laid out with a table."""
    titles = [row.element for row in rows if row.is_title]
    rows = [row for row in rows if not row.is_title]
    cells = [cell for row in rows for cell in row.own_cells]
    length = text_length(table)
    has_one_column = len(cells) == len(rows)
    if has_one_column or not length or table.get("role") == "presentation":
        return False
    if length != sum(map(text_length, [*cells, *titles, *table.iterchildren("caption")])):
        return False  # Broken markup left text between the cells, which a grid would lose.
    if len(rows) == 1 and not _is_one_record(cells):
        return False
    if any(map(_holds_a_table, cells)):
        return False
    return rows[0].is_header or not any(map(_holds_a_section, cells))


def without_empty_columns(rows: list[Row]) -> list[Row]:
    """Leave out the columns that are there for spacing, or to line up with another table."""
    used: set[int] = set()
    for row in rows:
        for column, cell in enumerate(row.cells):
            if column not in used and not _is_empty(cell):
                used.add(column)
    narrowed = []
    for row in rows:
        narrowed.append(Row(row.element, [cell for column, cell in enumerate(row.cells) if column in used]))
    return narrowed


def pipe_header(cells: list[str], width: int) -> str:
    """The first two lines of a pipe table with `width` columns."""
    padding = [""] * (width - len(cells))
    return pipe_row(cells + padding) + "\n" + pipe_row(["---"] * width)


def pipe_row(cells: list[str]) -> str:
    """One line of a pipe table."""
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _row_elements(table: HtmlElement) -> list[HtmlElement]:
    rows = []
    for element in table.iter("tr", "thead"):
        # A browser supplies the `<tr>` that cells directly in a `<thead>` lack.
        is_row = element.tag == "tr" or not contains(element, "tr")
        if is_row and next(element.iterancestors("table")) is table:
            rows.append(element)
    return rows


def _span(cell: HtmlElement, attribute: str) -> int:
    value = cell.get(attribute, "").strip()
    if value.isdecimal() and len(value) < 6:
        return max(int(value), 1)
    return 1


def _is_one_record(cells: list[HtmlElement]) -> bool:
    """Whether a table's only row is data, as for a single parameter. Most such tables set blocks side by side."""
    if any(contains(cell, "pre", "ul", "ol", "dl", "img") for cell in cells):
        return False
    lengths = [length for length in map(text_length, cells) if length]
    return len(lengths) > 1 and max(lengths) < _LONGEST_LINE


def _holds_a_table(cell: HtmlElement) -> bool:
    """Whether a cell has a real table in it. One that only lines up a few words fits in the cell as it is."""
    if not contains(cell, "table"):
        return False
    wide_rows = sum(len(row) > 1 for row in cell.iter("tr"))
    return wide_rows > 1 or text_length(cell) > _LONGEST_LINE or contains(cell, "pre")


def _holds_a_section(cell: HtmlElement) -> bool:
    return contains(cell, *HEADINGS) or text_length(cell) > _LONGEST_CELL


def _is_empty(cell: HtmlElement | None) -> bool:
    if cell is None:
        return True
    return not text_length(cell) and not any(image.get("alt") for image in cell.iter("img"))
