"""What a tool returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from seqthink_common.receipts.observation import Observation
from seqthink_common.text import compact_json

DEFAULT_LENGTH = 20_000
MAX_LENGTH = 100_000

T = TypeVar("T")


@dataclass
class DataReply:
    """One compact JSON object."""

    data: dict[str, Any]
    structured: bool = False
    """Also send it as `structuredContent`, which doubles its size on the wire."""
    is_error: bool = False
    observed: Observation | None = None
    """Earns the reply a receipt."""


@dataclass
class TextReply:
    """A payload alone in the first block, and notes about it, one a line, in the second."""

    text: str
    notes: list[str] = field(default_factory=list)
    is_error: bool = False
    observed: Observation | None = None
    image: tuple[bytes, str] | None = None
    """Bytes and media type, sent in place of `text`."""
    meta: dict[str, Any] | None = None
    """For the client alone; the model does not see it."""


Reply = DataReply | TextReply


def text_blocks(reply: Reply) -> list[str]:
    """The reply as the model reads it: its payload, and then its notes if it has any."""
    if isinstance(reply, DataReply):
        return [compact_json(reply.data)]
    if reply.notes:
        return [reply.text, "\n".join(reply.notes)]
    return [reply.text]


def without_empty(**values: Any) -> dict[str, Any]:
    """The given reply keys, without those that have nothing to say. Zero and False say something."""
    return {key: value for key, value in values.items() if value not in (None, "", [], {}, ())}


def take_within(items: Iterable[T], budget: int) -> list[T]:
    """The leading items whose JSON fits in `budget` characters."""
    taken = []
    for item in items:
        budget -= len(compact_json(item)) + 1
        if budget < 0:
            break
        taken.append(item)
    return taken
