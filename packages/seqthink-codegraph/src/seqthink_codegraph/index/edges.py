"""File edges for languages whose imports name no files. After an edit, only the files that it can affect are bound."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.facts import USES, WILDCARD, Definition, Facts
from seqthink_codegraph.symbols.model import Link


class NameLinks(NamedTuple):
    links: dict[str, tuple[Link, ...]]
    """For each file, a link to every file that declares a name which it uses."""
    files: dict[str, Facts]
    """What the links were worked out from."""


class _Declaration(NamedTuple):
    """All that other files can see of a definition."""

    kind: str
    name: str
    full_name: str
    checksum: int


def name_links(binders: Iterable[Binder], before: NameLinks | None) -> NameLinks:
    """The links of the binders' files. `before` must be of the same set of files and the same configs."""
    now = NameLinks({}, {})
    if before:
        now.links.update(before.links)
    for binder in binders:
        stale = binder.files
        if before:
            stale = _affected(binder.files, before.files)
        for file in stale:
            now.links[file.path] = tuple(binder.links(file))
        for file in binder.files:
            now.files[file.path] = file
    return now


def _affected(files: list[Facts], before: dict[str, Facts]) -> list[Facts]:
    """The files that were edited, and those that use a name whose meaning or type the edits may have changed."""
    edited = [file for file in files if file is not before[file.path]]
    names: set[str] = set()
    for file in edited:
        old = before[file.path]
        changes = _declarations(old) ^ _declarations(file)
        kinds = {change.kind for change in changes}
        changed_names = {change.name for change in changes}
        if old.package != file.package or "namespace" in kinds or WILDCARD in changed_names:
            return files
        names |= changed_names
        if "import" in kinds or "extension" in kinds:  # Everything that the file declares may now mean something else.
            names |= _declared_names(old) | _declared_names(file)
    names = _with_dependent_names(names - {""}, files)
    return [file for file in files if file in edited or not names.isdisjoint(file.uses)]


def _with_dependent_names(changed: set[str], files: list[Facts]) -> set[str]:
    """Add each declaration that mentions a changed name, since it may now return or inherit something else."""
    names = set(changed)
    added = changed
    while added:
        mentioning: set[str] = set()
        for file in files:
            mentioning.update(_declarations_mentioning(file, added))
        added = mentioning - names - {""}
        names |= added
    return names


def _declarations_mentioning(file: Facts, names: set[str]) -> Iterator[str]:
    """The names of the definitions that use one of `names` before their bodies start."""
    use_starts = []
    for name in names.intersection(file.uses):
        use_starts += [use.start for use in file.uses[name] if use.form in USES]
    if not use_starts:
        return
    use_starts.sort()
    for definition in _shared_definitions(file):
        start, end = definition.span
        body = definition.body
        if body and body.body_start > body.start:
            end = body.body_start
        if bisect_left(use_starts, start) < bisect_left(use_starts, end):
            yield definition.name or _outermost_name(definition)


def _declarations(file: Facts) -> set[_Declaration]:
    return {
        _Declaration(definition.kind, definition.name, definition.full_name, definition.checksum)
        for definition in _shared_definitions(file)
    }


def _shared_definitions(file: Facts) -> list[Definition]:
    """The definitions that can matter to other files."""
    return [definition for definition in file.definitions if definition.checksum and not definition.is_local]


def _declared_names(file: Facts) -> set[str]:
    """The names that a file defines, and those of the types that it extends."""
    extended = {_outermost_name(definition) for definition in file.definitions if definition.kind == "extension"}
    return extended.union(file.named)


def _outermost_name(definition: Definition) -> str:
    return definition.full_name.partition(".")[0]
