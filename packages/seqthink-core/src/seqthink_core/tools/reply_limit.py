"""Keeps the reply to a thought within bounds, whatever the caller sent to be echoed."""

from typing import Any

from seqthink_common.server.replies import DEFAULT_LENGTH, take_within
from seqthink_common.text import compact_json

_ROOM_FOR_THE_WARNING = 400
_CUT_LAST = ("warnings", "branches")


def fitted(reply: dict[str, Any]) -> dict[str, Any]:
    """Halve the largest list, or empty the largest object, until it fits."""
    if len(compact_json(reply)) <= DEFAULT_LENGTH:
        return reply
    cut: dict[str, int] = {}
    while len(compact_json(reply)) > DEFAULT_LENGTH - _ROOM_FOR_THE_WARNING:
        sizes = {
            key: len(compact_json(value)) for key, value in reply.items() if value and isinstance(value, list | dict)
        }
        key = max(sizes, key=lambda key: 0 if key in _CUT_LAST else sizes[key])
        cut.setdefault(key, sizes[key])
        reply[key] = take_within(reply[key], sizes[key] // 2) if isinstance(reply[key], list) else {}
    listed = ", ".join(f"{key} (from {size:,} characters)" for key, size in cut.items())
    message = f"Cut to fit this reply: {listed}. Everything was stored; get_thinking_history reads it back."
    return reply | {"warnings": [*reply.get("warnings", []), {"kind": "reply_cut", "message": message}]}
