"""JSON with comments and trailing commas, as editors and compilers accept it."""

import json
import re
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
# A comment that is never closed is kept, for the JSON parser to refuse.
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/|(/\*.*)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[}}\]])")


def load(text: str) -> Any:
    """The value in `text`, or an empty object if it holds none. Raises ValueError.

    >>> load('{"strict": true, /* why */ "paths": ["a//b",],}')
    {'strict': True, 'paths': ['a//b']}
    """
    plain = as_plain_json(text)
    return json.loads(plain) if plain.strip() else {}


def as_plain_json(text: str) -> str:
    """`text` with spaces for its comments and trailing commas, so that an error's position stays true."""
    try:
        json.loads(text)  # Much quicker than the search, and Claude Code's file grows to many megabytes.
    except ValueError:
        return _blank(_TRAILING_COMMA, without_comments(text))
    return text


def without_comments(text: str) -> str:
    return _blank(_COMMENT, text)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Turn each match of `pattern` into spaces. A match in one of its groups is only stepped over."""

    def blanked(match: re.Match[str]) -> str:
        if match.lastindex:
            return match[0]
        return re.sub(".", " ", match[0])

    return pattern.sub(blanked, text)
