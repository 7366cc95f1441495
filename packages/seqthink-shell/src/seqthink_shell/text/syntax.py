"""Tells whether a change has broken a file that parsed before."""

import json
import symtable
import tomllib
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from seqthink_common.files.decoding import Bytes, Encoding

LARGEST_CHECKED = 1024 * 1024
"""Bytes. A parser needs a hundred times the size of its text."""


class _Language(NamedTuple):
    name: str
    parse: Callable[[str], object]


def _parse_python(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        symtable.symtable(text, "", "exec")  # Quicker than building the tree as Python objects.


_LANGUAGES = {
    ".py": _Language("Python", _parse_python),
    ".pyi": _Language("Python", _parse_python),
    ".json": _Language("JSON", json.loads),
    ".toml": _Language("TOML", tomllib.loads),
}


def syntax_notes(path: Path, name: str, before: Bytes, after: Bytes, encoding: Encoding) -> list[str]:
    """A warning if the file no longer parses. One that never did may be a template, or in a newer dialect."""
    language = _LANGUAGES.get(path.suffix.lower())
    if language is None or max(len(before), len(after)) > LARGEST_CHECKED:
        return []
    error = _error_in(after, encoding, language)
    if error is None or _error_in(before, encoding, language):
        return []
    return [f"Warning: {name} now has a {language.name} syntax error: {error}."]


def _error_in(data: Bytes, encoding: Encoding, language: _Language) -> str | None:
    try:
        language.parse(data[len(encoding.bom) :].decode(encoding.codec, "replace"))
    except SyntaxError as error:
        return f"{error.msg} (line {error.lineno})"
    except (ValueError, RecursionError, MemoryError) as error:
        return str(error) or "it is nested too deeply"
    return None
