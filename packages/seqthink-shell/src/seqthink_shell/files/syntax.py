"""Tells whether a change has broken a file that parsed before."""

import json
import symtable
import tomllib
import warnings
from collections.abc import Callable
from pathlib import Path

from seqthink_common.files.decoding import Bytes, Encoding

LARGEST_CHECKED = 1024 * 1024
"""Bytes. A parser needs a hundred times the size of its text."""


def _parse_python(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        symtable.symtable(text, "", "exec")  # Quicker than building the tree as Python objects.


_PARSERS: dict[str, tuple[str, Callable[[str], object]]] = {
    ".py": ("Python", _parse_python),
    ".pyi": ("Python", _parse_python),
    ".json": ("JSON", json.loads),
    ".toml": ("TOML", tomllib.loads),
}


def syntax_notes(path: Path, name: str, before: Bytes, after: Bytes, encoding: Encoding) -> list[str]:
    """A file that did not parse before may be a template, or in a newer dialect, so it gets no warning."""
    if path.suffix.lower() not in _PARSERS or max(len(before), len(after)) > LARGEST_CHECKED:
        return []
    language, parse = _PARSERS[path.suffix.lower()]
    error = _error(parse, after, encoding)
    if error is None or _error(parse, before, encoding):
        return []
    return [f"Warning: {name} now has a {language} syntax error: {error}."]


def _error(parse: Callable[[str], object], data: Bytes, encoding: Encoding) -> str | None:
    try:
        parse(data[len(encoding.bom) :].decode(encoding.codec, "replace"))
    except SyntaxError as error:
        return f"{error.msg} (line {error.lineno})"
    except (ValueError, RecursionError, MemoryError) as error:
        return str(error) or "it is nested too deeply"
    return None
