"""What the result of a query rests on, so that an unrelated edit does not outdate its receipt."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from seqthink_codegraph.queries.excerpts import ELLIPSIS
from seqthink_codegraph.queries.paths import module_name
from seqthink_codegraph.queries.search.matching import Pattern
from seqthink_common.receipts.observation import Matches
from seqthink_common.secrets import MASK

_MOST_FILES = 2000
_REPEATED_GROUP = r"\)[*+{]"
_THREE_REPEATS = r"(?:[*+].*){3}"
_MAY_BACKTRACK = re.compile(f"{_REPEATED_GROUP}|{_THREE_REPEATS}")


def of_search(data: Mapping[str, Any], files: Container[str], pattern: Pattern, globs: Sequence[str]) -> Matches:
    """A search holds while its lines stand. One that was shown whole also needs that no other line matches."""
    seen = _texts_by_file(data, files)
    if len(data.get("matches", ())) != data["matchCount"]:
        return Matches(seen, None, globs)
    if pattern.is_regex and _MAY_BACKTRACK.search(pattern.text):
        return Matches(seen, None, globs)  # Another process would run the expression, with no way to stop it.
    expression = pattern.text if pattern.is_regex else re.escape(pattern.text)
    if pattern.ignore_case:
        expression = f"(?i){expression}"
    return Matches(seen, expression, globs)


def of_symbol(data: Mapping[str, Any], files: Container[str], name: str) -> Matches:
    """A symbol's places hold while they stand. A whole list of references also needs that there is no new call."""
    word = re.split(r"[.:]+", name)[-1]
    seen = _texts_by_file(data, files)
    for place in (*data.get("definitions", ()), *data.get("references", ())):
        texts = seen.get(place["file"])
        if texts is not None and word not in texts:
            texts.append(word)
    if len(data.get("references", ())) != data.get("referenceCount"):
        return Matches(seen)
    return Matches(seen, rf"\b{re.escape(word)}\s*\(")


def of_relationships(data: Mapping[str, Any], files: Container[str], path: str) -> Matches:
    """A file's neighbours hold while each importer names what it imports, and no other file imports this one."""
    module = module_name(path)
    seen = _texts_by_file(data, files)
    for importer in data.get("importedBy", ()):
        if importer in files:
            seen[importer] = [module]
    seen[path] = [module_name(imported) for imported in data.get("imports", ())]
    if "nextOffset" in data:
        return Matches(seen)
    return Matches(seen, rf"\b(?:import|require|include|use|from)\b.*\b{re.escape(module)}\b")


def of_listing(data: object, files: Container[str]) -> Matches:
    """A list of files holds while they exist."""
    return Matches(_texts_by_file(data, files))


def _texts_by_file(data: object, files: Container[str]) -> dict[str, list[str]]:
    """Each project file that a reply names, with the pieces of its text that the reply shows."""
    seen: dict[str, list[str]] = {}
    for path, text in _places(data, files):
        if path not in seen and len(seen) >= _MOST_FILES:
            continue
        pieces = text.strip(ELLIPSIS).split(MASK)
        seen.setdefault(path, []).extend(piece for piece in pieces if piece)
    return seen


def _places(value: object, files: Container[str]) -> Iterator[tuple[str, str]]:
    """The files that are named anywhere in a reply's data, each with the text that is shown beside it, if any."""
    if isinstance(value, str):
        if value in files:
            yield value, ""
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _places(item, files)
    elif isinstance(value, dict):
        path = value.get("file")
        if isinstance(path, str) and path in files:
            yield path, value.get("text") or value.get("body") or ""
        for item in value.values():
            if isinstance(item, list | dict):
                yield from _places(item, files)
