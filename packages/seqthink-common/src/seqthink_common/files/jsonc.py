"""JSON with comments and trailing commas, as editors and compilers accept it."""

import json
import re
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
# A comment that is never closed is kept, for the JSON parser to refuse.
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/|(/\*.*)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[}}\]])")


def load(text: str) -> Any:
    """Raises ValueError. Text with no value in it is an empty object."""
    plain = as_plain_json(text)
    return json.loads(plain) if plain.strip() else {}


def as_plain_json(text: str) -> str:
    """Every position, and so every error's line, stays the same."""
    try:
        json.loads(text)  # Much quicker than the search, and Claude Code's file grows to many megabytes.
    except ValueError:
        return _blank(_TRAILING_COMMA, without_comments(text))
    return text


def without_comments(text: str) -> str:
    return _blank(_COMMENT, text)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Turn into spaces what the pattern finds outside its groups."""
    return pattern.sub(lambda match: match[0] if match.lastindex else re.sub(".", " ", match[0]), text)
