"""Fits lists into a reply of bounded size."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from seqthink_common.text import compact_json

T = TypeVar("T")

DEFAULT_BYTES = 8_000
_SHOWN_EARLY = 3
_RESERVED = 80
"""For `nextOffset` and the receipt."""


@dataclass(frozen=True)
class Listing(Generic[T]):
    """Only the items that reach the page are rendered."""

    items: Sequence[T]
    render: Callable[[T], object] = lambda item: item
    after: int = 0
    """All but its first few items wait until this offset, which leaves the room to a list that matters more."""
    always: bool = False
    """Sent even when empty, as by the server that ours replaces."""

    @property
    def end(self) -> int:
        count = len(self.items)
        return count if count <= _SHOWN_EARLY else count + max(self.after - _SHOWN_EARLY, 0)

    def at(self, offset: int) -> list[object]:
        index = offset if offset < _SHOWN_EARLY else offset - max(self.after - _SHOWN_EARLY, 0)
        is_due = offset < self.end and not _SHOWN_EARLY <= offset < self.after
        return [self.render(self.items[index])] if is_due else []


@dataclass(frozen=True)
class Page:
    offset: int = 0
    budget: int = DEFAULT_BYTES

    def fill(self, head: Mapping[str, Any], **listings: Listing[Any]) -> dict[str, Any]:
        """`head`, and the same stretch of every list, so that one offset pages through them all."""
        totals = {name: len(listing.items) for name, listing in listings.items() if listing.items}
        longest = max((listing.end for listing in listings.values()), default=0)
        shown: dict[str, list[object]] = {name: [] for name in listings}
        room = self.budget - _RESERVED - size_of({**head, **shown, "totals": totals})
        end = self.offset
        while end < longest:
            row = {name: item for name, listing in listings.items() for item in listing.at(end)}
            room -= size_of([*row.values()]) - 1
            if room < 0 and end > self.offset:
                break
            for name, item in row.items():
                shown[name].append(item)
            end += 1
        reply = {**head, **{name: items for name, items in shown.items() if items or listings[name].always}}
        if self.offset or end < longest:
            reply["totals"] = totals
        return reply | ({"nextOffset": end} if end < longest else {})


def size_of(value: object) -> int:
    return len(compact_json(value).encode(errors="replace"))
