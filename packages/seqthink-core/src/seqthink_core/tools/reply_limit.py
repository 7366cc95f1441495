"""Keeps the reply to a thought within bounds, whatever the caller sent to be echoed."""

from typing import Any

from seqthink_common.server.replies import DEFAULT_LENGTH, take_within
from seqthink_common.text import compact_json

_ROOM_FOR_THE_WARNING = 400
_CUT_LAST = ("warnings", "branches")


def fitted(reply: dict[str, Any]) -> dict[str, Any]:
    """`reply` within the usual length. Its largest list is halved, or its largest object emptied, until it fits."""
    if _size(reply) <= DEFAULT_LENGTH:
        return reply
    original_sizes: dict[str, int] = {}
    while _size(reply) > DEFAULT_LENGTH - _ROOM_FOR_THE_WARNING:
        key = _next_to_cut(reply)
        size = _size(reply[key])
        original_sizes.setdefault(key, size)
        if isinstance(reply[key], list):
            reply[key] = take_within(reply[key], size // 2)
        else:
            reply[key] = {}
    listed = ", ".join(f"{key} (from {size:,} characters)" for key, size in original_sizes.items())
    message = f"Cut to fit this reply: {listed}. Everything was stored; get_thinking_history reads it back."
    return reply | {"warnings": [*reply.get("warnings", []), {"kind": "reply_cut", "message": message}]}


def _next_to_cut(reply: dict[str, Any]) -> str:
    keys = [key for key, value in reply.items() if value and isinstance(value, list | dict)]
    return max(keys, key=lambda key: 0 if key in _CUT_LAST else _size(reply[key]))


def _size(value: object) -> int:
    return len(compact_json(value))
