"""Fits lists into a reply of bounded size.

Think of the lists as the columns of a table. A page is a run of rows, so one offset pages through all of them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from seqthink_common.text import compact_json

T = TypeVar("T")

DEFAULT_BYTES = 8_000
_RESERVED_BYTES = 80
"""For `nextOffset` and the receipt."""


@dataclass(frozen=True)
class Listing(Generic[T]):
    """One list of a reply. Only the items that reach the page are rendered."""

    items: Sequence[T]
    render: Callable[[T], object] = lambda item: item
    after: int = 0
    """The row that its items wait for, which leaves the room to a list that matters more."""
    early: int = 3
    """How many of its first items do not wait."""
    always: bool = False
    """Whether it is sent even when empty, as by the server that ours replaces."""

    @property
    def end(self) -> int:
        """The row after its last item."""
        if len(self.items) <= self.early:
            return len(self.items)
        return len(self.items) + self._empty_rows

    def index_at(self, row: int) -> int | None:
        """The index of the item in a row, if there is one."""
        if row >= self.end or self.early <= row < self.after:
            return None
        if row < self.early:
            return row
        return row - self._empty_rows

    @property
    def _empty_rows(self) -> int:
        return max(self.after - self.early, 0)


@dataclass(frozen=True)
class Page:
    offset: int = 0
    budget: int = DEFAULT_BYTES
    most_rows: int | None = None

    def fill(self, head: Mapping[str, Any], **listings: Listing[Any]) -> dict[str, Any]:
        """`head`, and as many rows of the lists as fit. A reply that lacks some has `totals` and `nextOffset`."""
        totals = {name: len(listing.items) for name, listing in listings.items() if listing.items}
        row_count = max((listing.end for listing in listings.values()), default=0)
        stop = row_count
        if self.most_rows is not None:
            stop = min(stop, self.offset + self.most_rows)

        shown: dict[str, list[object]] = {name: [] for name in listings}
        room = self.budget - _RESERVED_BYTES - size_of({**head, **shown, "totals": totals})
        row = self.offset
        while row < stop:
            cells = _cells(listings, row)
            room -= size_of(list(cells.values())) - 1  # The items and their commas, without the brackets.
            if room < 0 and row > self.offset:  # The first row is always sent, or paging would never get past it.
                break
            for name, cell in cells.items():
                shown[name].append(cell)
            row += 1

        reply = dict(head)
        for name, items in shown.items():
            if items or listings[name].always:
                reply[name] = items
        if self.offset or row < row_count:
            reply["totals"] = totals
        if row < row_count:
            reply["nextOffset"] = row
        return reply


def _cells(listings: Mapping[str, Listing[Any]], row: int) -> dict[str, object]:
    cells = {}
    for name, listing in listings.items():
        index = listing.index_at(row)
        if index is not None:
            cells[name] = listing.render(listing.items[index])
    return cells


def size_of(value: object) -> int:
    """How many bytes a value takes in a reply."""
    return len(compact_json(value).encode(errors="replace"))
