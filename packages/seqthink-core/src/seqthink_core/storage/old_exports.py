"""Brings a session that was exported as JSON in format 1 or 2 up to format 3, as `schema.py` does for the store."""

import re
from typing import Any

_EXIT_CODE = re.compile(r"exit code (\d+)")


def upgrade(document: dict[str, Any]) -> dict[str, Any]:
    """Whatever has the wrong shape is left as it is, for the reader to refuse."""
    if document["version"] >= 3:
        return document
    for citation in _objects_in(document.get("citations")):
        summary = str(citation.get("summary"))
        citation["facts"] = summary if citation.get("status") == "verified" else summary.partition(" — ")[0]
    for activity in _objects_in(document.get("activity")):
        tests = activity.pop("tests", None)
        if isinstance(tests, dict):
            activity["checks"] = [{"kind": "tests", **tests}]
        exit_code = _EXIT_CODE.match(str(activity.get("outcome")))
        if exit_code:
            activity["exit_code"] = int(exit_code[1])
    return document


def _objects_in(value: object) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]
