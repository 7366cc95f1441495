"""Describes a library's definition, or says what it has in place of a member that it lacks."""

import difflib
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from seqthink_codegraph.dependencies.docs import cut
from seqthink_codegraph.dependencies.ecosystem import Entry
from seqthink_codegraph.dependencies.packages import Package
from seqthink_codegraph.queries.excerpts import source_lines
from seqthink_codegraph.queries.libraries.finding import Located
from seqthink_codegraph.queries.paging import size_of
from seqthink_common.server.replies import without_empty
from seqthink_common.text import shorten

_MOST_SUGGESTIONS = 8
_SUGGESTIONS_WHEN_NONE_IS_SIMILAR = 3
_SIMILAR_ENOUGH = 0.6
_LONGEST_OVERLOAD = 200
_CONTAINERS = ("module", "namespace")
# Each part's share of the room for one definition.
_SHARE_OF_OVERLOADS = 0.25
_SHARE_OF_MEMBERS = 0.3
_SHARE_OF_DOC = 0.4
_SHARE_OF_DOC_BESIDE_BODY = 0.15


def main_entry(entries: Sequence[Entry]) -> Entry:
    """Of the declarations of one name, the one that says most: a function before the namespace that merges with it."""
    return min(entries, key=lambda entry: (entry.item.kind in _CONTAINERS, entry.item.kind == "variable"))


def shown_path(file: Path, top: Path) -> str:
    return (file.relative_to(top) if file.is_relative_to(top) else file).as_posix()


def about(package: Package) -> dict[str, Any]:
    return without_empty(
        package=package.name, version=package.version, types=package.types_from, documentation=package.documentation
    )


def describe(located: Located, top: Path, room: int, *, wants_body: bool) -> dict[str, Any]:
    """One of `find_symbol`'s definitions, in about `room` bytes. Paths are shown from `top`, the project's folder."""
    entry = main_entry(located.entries)
    declared = located.typed or located.entries
    item = entry.item
    described: dict[str, Any] = {"name": entry.full_name, "kind": item.kind, **about(entry.package)}
    described |= {"file": shown_path(entry.file, top), "line": item.line, "endLine": item.last_line}
    described["signature"] = shorten(main_entry(declared).item.signature or f"module {item.name}", room // 2)
    if located.typed:
        stub = main_entry(located.typed)
        described["stub"] = f"{shown_path(stub.file, top)}:{stub.item.line}"
    described |= _overloads(declared, int(room * _SHARE_OF_OVERLOADS))
    if not wants_body or item.kind in _CONTAINERS:
        described |= _members(located, declared, int(room * _SHARE_OF_MEMBERS))
    doc = doc_of(located)
    if doc:
        described["doc"] = cut(doc, int(room * (_SHARE_OF_DOC_BESIDE_BODY if wants_body else _SHARE_OF_DOC)))
    if wants_body:
        described |= source_lines(entry.source(), item.first_line, item.last_line, room - size_of(described))
    return described


def doc_of(located: Located) -> str:
    """A definition's documentation, from the first of its declarations that has any."""
    ecosystem = located.lookup.ecosystem
    for entry in [main_entry(located.entries), *located.entries, *located.typed]:
        if entry.item.kind == "module" and entry.module is entry:
            doc = ecosystem.module_doc(entry)
        else:
            doc = ecosystem.doc(entry.source(), entry.item.first_line)
        if doc:
            return doc
    return ""


def _overloads(entries: Sequence[Entry], room: int) -> dict[str, Any]:
    callables = [entry.item for entry in entries if entry.item.kind in ("function", "method")]
    overloads = [item for item in callables if item.is_overload] or callables
    if len(overloads) < 2:
        return {}
    return _as_many_as_fit("overload", [shorten(item.signature, _LONGEST_OVERLOAD) for item in overloads], room)


def _members(located: Located, entries: Sequence[Entry], room: int) -> dict[str, Any]:
    """The `members` of a type or module, its `constructor`, and as `overloads` the ways in which it can be called."""
    described: dict[str, Any] = {}
    entry = main_entry(entries)
    if entry.item.kind in ("class", "variable"):
        for name in located.lookup.ecosystem.constructor_names:
            if constructors := located.lookup.member(entry, name):
                described["constructor"] = constructors[0].item.signature
                break
    if entry.item.kind in ("type", "variable"):
        calls = located.lookup.member(entry, "(call)")
        signatures = [shorten(call.item.signature, _LONGEST_OVERLOAD) for call in calls]
        described |= _as_many_as_fit("overload", signatures, room // 2)
    return described | _as_many_as_fit("member", member_names(located), room)


def member_names(located: Located) -> list[str]:
    names = list(located.lookup.public_members([*located.entries, *located.typed]))
    ecosystem = located.lookup.ecosystem
    if located.entries[0].item.kind == "module" and ecosystem.submodules_are_members:
        names += ecosystem.submodules(located.entries[0])
    constructors = ecosystem.constructor_names
    return [name for name in dict.fromkeys(names) if name not in constructors and not name.startswith("(")]


def _as_many_as_fit(noun: str, items: list[str], room: int) -> dict[str, Any]:
    """The first items that fit in `room` bytes. For the noun `member`: `members`, and `memberCount` if any are cut."""
    shown = []
    for item in items:
        room -= size_of(item) + 1
        if room < 0:
            break
        shown.append(item)
    return without_empty(**{f"{noun}s": shown, f"{noun}Count": len(items) if len(shown) < len(items) else None})


def near_miss(located: Located) -> tuple[str, dict[str, Any]]:
    """A note that the installed version lacks a member, and the fields that go with it."""
    owner, lookup = main_entry(located.entries), located.lookup
    if owner.item.kind == "import":
        return f"{owner.package} takes {owner.item.name} from {owner.item.target}, which cannot be read.", {}
    lookup.unread.clear()
    names = member_names(located)
    parts = [part for part in located.reference.names if part != lookup.ecosystem.default_export]
    name = ".".join(parts) or located.reference.module
    note = f"{name} has no {located.missing} in {owner.package}, the installed version."
    if name == located.reference.module == owner.package.name:
        note = f"{owner.package}, the installed version, has no {located.missing}."
    if lookup.unread:
        note += f" It could still come from {', '.join(list(lookup.unread)[:3])}, which could not be read."
    elif _takes_any_member(located):
        note += " It could still be made at run time."
    return note, about(owner.package) | without_empty(suggestions=closest(located.missing, names))


def _takes_any_member(located: Located) -> bool:
    """Whether a definition, or anything that it inherits from, can make up members at run time."""
    lookup = located.lookup
    holders = chain.from_iterable(map(lookup.holders, located.entries))
    return any(map(lookup.ecosystem.takes_any_member, holders))


def closest(wanted: str, names: Sequence[str]) -> list[str]:
    """The names that are spelled most like one, or hold it, or are held in it. All of them if there are only a few.

    >>> closest("exec", ["execute", "expire", "add", "scalars", "a", "b", "c", "d", "e"])
    ['execute', 'expire']
    """

    def likeness(name: str) -> float:
        first, second = (text.casefold().replace("_", "") for text in (wanted, name))
        is_held = min(len(first), len(second)) > 2 and (first in second or second in first)
        ratio = difflib.SequenceMatcher(None, first, second).ratio()
        return max(ratio, _SIMILAR_ENOUGH + ratio / 3) if is_held else ratio

    ranked = sorted(names, key=likeness, reverse=True)[:_MOST_SUGGESTIONS]
    similar = [name for name in ranked if likeness(name) >= _SIMILAR_ENOUGH]
    if len(names) <= _MOST_SUGGESTIONS:
        return ranked
    return similar or ranked[:_SUGGESTIONS_WHEN_NONE_IS_SIMILAR]
