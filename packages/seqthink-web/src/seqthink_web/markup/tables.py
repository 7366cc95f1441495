"""The shape of a table: its rows and cells, and whether a pipe table can hold it."""

from dataclasses import dataclass

from lxml.html import HtmlElement

from seqthink_web.markup.elements import HEADINGS, contains, text_length

_WIDEST_SPAN = 50
_LONGEST_CELL = 3_000


@dataclass(frozen=True)
class Row:
    element: HtmlElement
    cells: list[HtmlElement | None]
    """None is a place that a neighbouring cell spans."""

    @property
    def is_header(self) -> bool:
        parent = self.element.getparent()
        filled = [cell for cell in self.cells if cell is not None and text_length(cell)]
        return (parent is not None and parent.tag == "thead") or all(cell.tag == "th" for cell in filled)


def rows_of(table: HtmlElement) -> list[Row]:
    rows = []
    covered_until: dict[int, int] = {}
    own_rows = (row for row in table.iter("tr") if next(row.iterancestors("table")) is table)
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
    cells = [cell for row in rows for cell in row.cells if cell is not None]
    if len(rows) < 2 or len(cells) == len(rows) or table.get("role") == "presentation":
        return False
    if not (length := text_length(table)):
        return False
    if length != sum(map(text_length, [*cells, *table.iterchildren("caption")])):
        return False  # Broken markup left text between the cells, which a grid would lose.
    has_header = rows[0].is_header
    return not any(
        contains(cell, "table") or (not has_header and (contains(cell, *HEADINGS) or text_length(cell) > _LONGEST_CELL))
        for cell in cells
    )


def pipe_row(cells: list[str], width: int = 0) -> str:
    padded = [*cells, *[""] * (width - len(cells))]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in padded) + " |"


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()
    return max(int(value), 1) if value.isdecimal() and len(value) < 6 else 1
