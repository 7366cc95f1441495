"""Reads a provider's JSON, in which any part may be missing or of another type than promised."""

import json
from typing import Any

from seqthink_common.text import one_line
from seqthink_web.net.messages import Response

_LONGEST_COMPLAINT = 5000
_COMPLAINT_PATHS = (
    ("error", "detail"),
    ("error", "message"),
    ("detail", "error"),
    ("error",),
    ("detail",),
    ("message",),
)


def json_of(response: Response) -> Any:
    """A response's JSON. None when the body is not JSON, as from a gateway in front of the provider."""
    try:
        return json.loads(response.body)
    except (ValueError, RecursionError):
        return None


def dig(value: Any, *path: str | int) -> Any:
    """What lies at a path in JSON, or None.

    >>> dig({"errors": [{"reason": "quota"}]}, "errors", 0, "reason")
    'quota'
    """
    for step in path:
        if isinstance(value, str):  # A number would pick one of its characters.
            return None
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def objects_at(value: Any, *path: str) -> list[dict[str, Any]]:
    """The objects in the list at a path in JSON."""
    found = dig(value, *path)
    if not isinstance(found, list):
        return []
    return [item for item in found if isinstance(item, dict)]


def complaint_in(response: Response) -> str:
    """The provider's own words for a failure, in whichever envelope it uses. Empty when it gives none."""
    reply = json_of(response)
    for path in _COMPLAINT_PATHS:
        complaint = dig(reply, *path)
        if isinstance(complaint, str):
            return one_line(complaint, _LONGEST_COMPLAINT)
    return ""
