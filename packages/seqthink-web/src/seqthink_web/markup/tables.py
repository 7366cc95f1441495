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
    def is_header(self) -> bool:
        parent = self.element.getparent()
        filled = [cell for cell in self.cells if cell is not None and text_length(cell)]
        return (parent is not None and parent.tag == "thead") or (
            bool(filled) and all(cell.tag == "th" for cell in filled)
        )

    @property
    def is_title(self) -> bool:
        """A heading across the table. It is written above the rows that follow it."""
        return len(self.cells) == 1 and contains(self.element, *HEADINGS)


def rows_of(table: HtmlElement) -> list[Row]:
    rows = []
    covered_until: dict[int, int] = {}
    # A browser supplies the `<tr>` that cells directly in a `<thead>` lack.
    own_rows = (
        row
        for row in table.iter("tr", "thead")
        if next(row.iterancestors("table")) is table and (row.tag == "tr" or not contains(row, "tr"))
    )
    for number, row in enumerate(own_rows):
        cells: list[HtmlElement | None] = []
        for cell in row.iterchildren("td", "th"):
            while covered_until.get(len(cells), 0) > number:
                cells.append(None)
            columns = min(_span(cell, "colspan"), _WIDEST_SPAN)
            covered_until |= dict.fromkeys(range(len(cells), len(cells) + columns), number + _span(cell, "rowspan"))
            cells += [cell, *[None] * (columns - 1)]
        while cells and cells[-1] is None:
            cells.pop()
        if cells:
            rows.append(Row(row, cells))
    return rows


def is_grid(table: HtmlElement, rows: list[Row]) -> bool:
    """Whether it is data in cells, rather than a page laid out with a table."""
    titles, rows = [row.element for row in rows if row.is_title], [row for row in rows if not row.is_title]
    cells = [cell for row in rows for cell in row.cells if cell is not None]
    if len(cells) == len(rows) or table.get("role") == "presentation" or not (length := text_length(table)):
        return False
    if length != sum(map(text_length, [*cells, *titles, *table.iterchildren("caption")])):
        return False  # Broken markup left text between the cells, which a grid would lose.
    if len(rows) == 1 and not _is_one_record(cells):
        return False
    has_header = rows[0].is_header
    return not any(_holds_a_table(cell) or (not has_header and _holds_a_section(cell)) for cell in cells)


def _is_one_record(cells: list[HtmlElement]) -> bool:
    """As in a list of parameters that has only one. Most tables of one row set blocks side by side."""
    lengths = [length for length in map(text_length, cells) if length]
    has_blocks = any(contains(cell, "pre", "ul", "ol", "dl", "img") for cell in cells)
    return len(lengths) > 1 and max(lengths) < _LONGEST_LINE and not has_blocks


def _holds_a_table(cell: HtmlElement) -> bool:
    """But for one that only lines up a few words, which fit in the cell as they are."""
    inner = next(cell.iter("table"), None)
    if inner is None:
        return False
    wide_rows = sum(len(row) > 1 for row in cell.iter("tr"))
    return wide_rows > 1 or text_length(cell) > _LONGEST_LINE or contains(cell, "pre")


def _holds_a_section(cell: HtmlElement) -> bool:
    return contains(cell, *HEADINGS) or text_length(cell) > _LONGEST_CELL


def without_empty_columns(rows: list[Row]) -> list[Row]:
    """They are there for spacing, or for the sake of another table of the same kind."""
    used: set[int] = set()
    for row in rows:
        used.update(column for column, cell in enumerate(row.cells) if column not in used and not _is_empty(cell))
    return [Row(row.element, [cell for column, cell in enumerate(row.cells) if column in used]) for row in rows]


def _is_empty(cell: HtmlElement | None) -> bool:
    return cell is None or not (text_length(cell) or any(image.get("alt") for image in cell.iter("img")))


def pipe_row(cells: list[str], width: int = 0) -> str:
    padded = [*cells, *[""] * (width - len(cells))]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in padded) + " |"


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()
    return max(int(value), 1) if value.isdecimal() and len(value) < 6 else 1
