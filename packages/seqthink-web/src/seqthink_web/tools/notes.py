"""The piece of a text that a call asked for, and the notes that go with it."""

from dataclasses import dataclass
from typing import Self

from seqthink_common.errors import ToolError
from seqthink_common.injection import find_injections
from seqthink_common.text import plural
from seqthink_web.documents.injection import ADVICE

LONGEST_ADDRESS = 2_000

_MOST_FLAGS = 5
_MARGIN = 500
"""Scanned beyond each end of a piece, so that a cut cannot hide a phrase."""


@dataclass(frozen=True)
class Piece:
    whole: str
    start: int
    end: int

    @classmethod
    def of(cls, whole: str, start: int, length: int) -> Self:
        """At most `length` characters from `start`. Raises ToolError."""
        if start and start >= len(whole):
            raise ToolError(f"startIndex {start} is past the end: the text has {plural(len(whole), 'character')}.")
        return cls(whole, start, min(start + length, len(whole)))

    @property
    def text(self) -> str:
        return self.whole[self.start : self.end]

    @property
    def has_more(self) -> bool:
        return self.end < len(self.whole)

    def notes(self, measure: str = "length") -> list[str]:
        """How much of the whole is shown, how to go on, and whether the piece looks like prompt injection."""
        extent = f"{measure}: {len(self.whole)} characters"
        if self.start or self.has_more:
            extent += f"; shown: {self.start} to {self.end}"
        notes = [extent]
        if self.has_more:
            notes.append(f"{len(self.whole) - self.end} more remain: repeat the call with startIndex={self.end}")
        return notes + self._warnings()

    def _warnings(self) -> list[str]:
        origin = max(self.start - _MARGIN, 0)
        flags = []
        for injection in find_injections(self.whole[origin : self.end + _MARGIN]):
            if origin + injection.end > self.start and origin + injection.start < self.end:
                flags.append(f"{injection.kind} at {origin + injection.start}")
        if not flags:
            return []
        listed = ", ".join(flags[:_MOST_FLAGS])
        if len(flags) > _MOST_FLAGS:
            listed += ", and more"
        return [f"warning: some text looks like prompt injection ({listed}). {ADVICE}"]


def cache_note(age: int | None) -> list[str]:
    """One line if a reply came from memory, and otherwise none."""
    if age is None:
        return []
    return [f"from the cache; downloaded {age} s ago"]
