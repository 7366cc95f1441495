"""What the result of a query rests on, so that an unrelated edit does not outdate its receipt."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from seqthink_codegraph.queries.matching import Pattern
from seqthink_common.receipts.observation import Matches

_MOST_FILES = 2000
_REPEATED_GROUP = re.compile(r"\)[*+{]|(?:[*+].*){3}")
_FOLDER_MODULES = ("__init__", "index", "mod")


def of_search(data: Mapping[str, Any], files: Container[str], pattern: Pattern, globs: Sequence[str]) -> Matches:
    # Another process will run the expression, with no way to stop it.
    may_backtrack = pattern.is_regex and _REPEATED_GROUP.search(pattern.text)
    is_whole = len(data.get("matches", ())) == data["matchCount"]
    expression = "(?i)" * pattern.ignore_case + (pattern.text if pattern.is_regex else re.escape(pattern.text))
    return Matches(_named_files(data, files), expression if is_whole and not may_backtrack else None, globs)


def of_symbol(data: Mapping[str, Any], files: Container[str], name: str) -> Matches:
    word = re.split(r"[.:]+", name)[-1]
    found = {path: [*lines, word] for path, lines in _named_files(data, files).items()}
    is_whole = "referenceCount" in data and len(data.get("references", ())) == data["referenceCount"]
    return Matches(found, rf"\b{re.escape(word)}\s*\(" if is_whole else None)


def of_relationships(data: Mapping[str, Any], files: Container[str], path: str) -> Matches:
    importing = rf"\b(?:import|require|include|use|from)\b.*\b{re.escape(_module_name(path))}\b"
    found = _named_files(data, files)
    found |= {importer: [_module_name(path)] for importer in data.get("importedBy", ()) if importer in files}
    found[path] = [_module_name(imported) for imported in data.get("imports", ())]
    return Matches(found, None if "nextOffset" in data else importing)


def of_listing(data: object, files: Container[str]) -> Matches:
    """A list of files holds while they exist."""
    return Matches(_named_files(data, files))


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem in _FOLDER_MODULES else file.stem


def _named_files(data: object, files: Container[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path, text in _places(data, files):
        if path in found or len(found) < _MOST_FILES:
            found.setdefault(path, []).extend([text.strip("…")] if text else [])
    return found


def _places(value: object, files: Container[str]) -> Iterator[tuple[str, str | None]]:
    if isinstance(value, str) and value in files:
        yield value, None
    elif isinstance(value, dict):
        if isinstance(value.get("file"), str) and value["file"] in files:
            yield value["file"], value.get("text") or value.get("body")
        for item in value.values():
            if isinstance(item, list | dict):
                yield from _places(item, files)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _places(item, files)
