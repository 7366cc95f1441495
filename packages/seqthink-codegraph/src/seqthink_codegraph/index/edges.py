"""File edges for languages whose imports name no files. After an edit, only the files that it can affect are bound."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from seqthink_codegraph.symbols.facts import USES, WILDCARD, Definition, Facts
from seqthink_codegraph.symbols.model import Link

if TYPE_CHECKING:
    from seqthink_codegraph.index.graph import Graph


class NameLinks(NamedTuple):
    links: dict[str, tuple[Link, ...]]
    files: dict[str, Facts]
    """What they were worked out from."""


def name_links(graph: Graph, before: NameLinks | None) -> NameLinks:
    """`before` must be of the same files and configs."""
    now = NameLinks(dict(before.links) if before else {}, {})
    for language in graph.linker.resolvers:
        if language.binder.binds and not language.imports_files:
            binder = graph.binder(language)
            now.files.update((file.path, file) for file in binder.files)
            stale = _affected(binder.files, before.files) if before else binder.files
            now.links.update((file.path, tuple(binder.links(file))) for file in stale)
    return now


def _affected(files: list[Facts], before: dict[str, Facts]) -> list[Facts]:
    edited = [file for file in files if file is not before[file.path]]
    names: set[str] = set()
    for file in edited:
        old = before[file.path]
        changes = _declarations(old) ^ _declarations(file)
        if old.package != file.package or any(kind == "namespace" or name == WILDCARD for kind, name, *_ in changes):
            return files
        names.update(name for _, name, *_ in changes)
        if any(kind in ("import", "extension") for kind, *_ in changes):
            names.update(name for one in (old, file) for name in (*one.named, *_owner_names(one)))
    names.discard("")
    # A declaration that mentions a changed name has changed too: it may now return or inherit something else.
    added = set(names)
    while added:
        added = {name for file in files for name in _mentioning(file, added)} - names - {""}
        names |= added
    return [file for file in files if file in edited or not names.isdisjoint(file.uses)]


def _declarations(file: Facts) -> set[tuple[str, str, str, int]]:
    return {(one.kind, one.name, one.full_name, one.checksum) for one in _shared(file)}


def _shared(file: Facts) -> Iterator[Definition]:
    return (one for one in file.definitions if one.checksum and not one.is_local)


def _owner_names(file: Facts) -> Iterator[str]:
    return (one.full_name.partition(".")[0] for one in file.definitions if one.kind == "extension")


def _mentioning(file: Facts, names: set[str]) -> Iterable[str]:
    starts = sorted(use.start for name in names.intersection(file.uses) for use in file.uses[name] if use.form in USES)
    for one in _shared(file) if starts else ():
        end = one.body.body_start if one.body and one.body.body_start > one.body.start else one.span[1]
        if bisect_left(starts, one.span[0]) < bisect_left(starts, end):
            yield one.name or one.full_name.partition(".")[0]
