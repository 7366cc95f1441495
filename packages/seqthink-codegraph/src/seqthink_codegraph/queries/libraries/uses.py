"""The project's own uses of a library's definition.

The graph does not know a library's types, so a use is resolved by what its file spells: the name comes from an import,
or its receiver is declared or made with the name of a class that does.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seqthink_codegraph.dependencies.ecosystem import Entry
from seqthink_codegraph.dependencies.items import Reference
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.languages.ecosystems import ecosystem_of
from seqthink_codegraph.queries.libraries.finding import Finder, Located

_SEPARATOR = re.compile(r"\s*(?:\??\.|::)\s*")
_DOTTED = r"[\w$]+(?:(?:\.|::)[\w$]+)*"
_OWNERS_BEFORE = re.compile(r"(?<![\w$.)\]])(?:[\w$]+\s*(?:\??\.|::)\s*)*$")
_LONGEST_CHAIN = 200
_FACTORY_METHODS = ("new", "default")
"""By custom in any language, these give an instance of the type that they are called on."""
_DECLARATIONS = (
    rf"\??\s*:\s*(?:&|mut |Optional\[|Annotated\[|[\"'])*({_DOTTED})",  # name: Type
    rf"\s*:?=\s*(?:new |await |&)?({_DOTTED})\s*[({{<]",  # name = Type(
    rf" \*?({_DOTTED})\s*[,)\n]",  # name *pkg.Type
)


class Use(NamedTuple):
    file: str
    line: int
    start: int
    is_resolved: bool


def uses_of(finder: Finder, found: Sequence[Located]) -> list[Use]:
    """The project's uses of some definitions, one a line, resolved first. Those that mean another are left out."""
    graph = finder.graph
    wanted = {_place(entry) for located in found for entry in located.entries}
    languages = {located.language for located in found}
    words = {name for located in found for name in (*located.reference.names[-1:], located.entries[0].item.name)}
    by_line: dict[tuple[str, int], Use] = {}
    for path in sorted({path for word in words for path in graph.files_mentioning(word)}):
        if language_of(path) not in languages:
            continue
        aliases = {local for local, target in finder.bindings(path) if words.intersection(target.names[-1:])}
        for use in sorted(_uses_in(finder, path, words | aliases, wanted), key=lambda use: not use.is_resolved):
            by_line.setdefault((path, use.line), use)
    return sorted(by_line.values(), key=lambda use: (not use.is_resolved, use.file, use.line))


def _place(entry: Entry) -> tuple[object, int]:
    return entry.file, entry.item.line


def _uses_in(finder: Finder, path: str, words: set[str], wanted: set[tuple[object, int]]) -> Iterator[Use]:
    """A file's uses of some words that mean a wanted place, and its uses of them as members of something unknown."""
    graph = finder.graph
    text = graph.text(path)
    for word in words:
        for use in graph.facts(path).uses.get(word, ()):
            if graph.binder_for(path).targets(use):
                continue  # It is the project's own.
            before = text[max(use.start - _LONGEST_CHAIN, 0) : use.start].decode(errors="ignore")
            owners = _OWNERS_BEFORE.search(before)
            meant = _meaning(finder, path, _SEPARATOR.split(owners[0] + word)) if owners else []
            if meant and not wanted.isdisjoint(map(_place, meant)):
                yield Use(path, use.line, use.start, is_resolved=True)
            elif not meant and use.form == "member":
                yield Use(path, use.line, use.start, is_resolved=False)


def _meaning(finder: Finder, path: str, names: list[str]) -> list[Entry]:
    """What a dotted name in a file means in a library, as far as the file's own text shows."""
    if found := _through_imports(finder, path, names):
        return found
    if len(names) < 2:
        return []
    text = finder.graph.text(path).decode(errors="ignore")
    for declaration in _DECLARATIONS:
        for declared in set(re.findall(rf"(?<![\w$]){re.escape(names[-2])}{declaration}", text)):
            type_names = _SEPARATOR.split(declared)
            if type_names[-1] in _FACTORY_METHODS:
                type_names.pop()
            if type_names and (found := _through_imports(finder, path, [*type_names, names[-1]])):
                return found
    return []


def _through_imports(finder: Finder, path: str, names: list[str]) -> list[Entry]:
    """What a dotted name means by a file's imports. A binding without a local name imports all of a module."""
    for local, target in finder.bindings(path):
        if local == names[0] or not local or list(target.names[-1:]) == names:
            rest = names[1:] if local else names
            if found := finder.resolve(path, Reference((*target.names, *rest), target.module)):
                return found
    ecosystem = ecosystem_of(language_of(path))
    if ecosystem and not ecosystem.packages_need_imports and len(names) > 1:
        return finder.resolve(path, Reference(tuple(names[1:]), names[0]))
    return []
