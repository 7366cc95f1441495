"""What has changed, as files and as the definitions in them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.reach import Unit
from seqthink_codegraph.queries.definitions import clean_name, find_definitions
from seqthink_codegraph.queries.git_changes import Edit
from seqthink_codegraph.symbols.facts import Definition
from seqthink_common.errors import ToolError

_WORD = re.compile(rb"\w+")


class Change(NamedTuple):
    files: Sequence[str]
    parts: Mapping[str, Sequence[Unit]]
    """For the files of which only a part has changed."""
    is_named: bool = False
    """Whether the caller named the definitions."""

    @property
    def symbols(self) -> list[str]:
        definitions = (one for path, units in self.parts.items() for one in units if isinstance(one, Definition))
        return list(dict.fromkeys(one.full_name for one in definitions if one.file.path in self.parts))

    def units(self, graph: Graph) -> Iterator[Unit]:
        for path in self.files:
            if path in self.parts:
                yield from self.parts[path]
            else:  # For a file that is gone or is no code, those that import it.
                for file in [path] if path in graph.outlines else graph.importers.get(path, ()):
                    yield graph.facts(file)
                    yield from graph.reach.units(file).all


def of_symbols(graph: Graph, files: Sequence[str], names: Sequence[str]) -> Change:
    """With `files`, only the definitions in those. Raises ToolError."""
    parts: dict[str, list[Unit]] = {}
    for name in map(clean_name, names):
        found = find_definitions(graph, name, files[0] if len(files) == 1 else None)
        found = [one for one in found if one.file in files] or (found if len(files) < 2 else [])
        if not found:
            raise ToolError(f"Nothing{' in those files' if files else ''} is defined as {name}. Try find_symbol.")
        for definition in (definition for one in found for definition in one.definitions(graph)):
            units = graph.reach.units(definition.file.path)
            inside = [one for one in units.all if definition.span[0] <= one.start < definition.span[1]]
            parts.setdefault(definition.file.path, []).extend(inside or [units.at(definition.start)])
    return Change(list(parts), parts, is_named=True)


def of_edits(graph: Graph, files: Sequence[str], edits: Mapping[str, Sequence[Edit]]) -> Change:
    edited = [path for path in files if path in edits and path in graph.outlines]
    graph.load(edited)
    return Change(files, {path: list(dict.fromkeys(_edited_units(graph, path, edits[path]))) for path in edited})


def _edited_units(graph: Graph, path: str, edits: Sequence[Edit]) -> Iterator[Unit]:
    units, text = graph.reach.units(path), graph.text(path)
    lines = text.split(b"\n")

    def around(first: int, last: int) -> Unit:
        holders = (one for one in reversed(units.all) if one.lines[0] <= first and last <= one.lines[1])
        return next(holders, units.file)

    for edit in edits:
        written = [line for line in edit.lines if line <= len(lines) and lines[line - 1].strip()]
        yield from (around(line, line) for line in written)
        if not written and edit.removed.strip(b"-\r\n\t "):
            is_indented = edit.removed[1:2] in b" \t"
            yield around(edit.lines.start - 1, edit.lines.start - is_indented)
    # A definition that was removed or renamed breaks the code that still names it.
    defined = {one.name.encode() for one in units.file.definitions}
    removed = {word for edit in edits for word in _WORD.findall(edit.removed)} - defined
    for importer in (path, *graph.importers.get(path, ())):
        for word in removed.intersection(_WORD.findall(graph.text(importer))):
            binder = graph.binder_for(importer)
            uses = graph.facts(importer).uses.get(word.decode(), ())
            lost = (use for use in uses if use.form != "member" or word not in text)
            yield from (graph.reach.units(importer).at(use.start) for use in lost if not binder.known_meanings(use))
