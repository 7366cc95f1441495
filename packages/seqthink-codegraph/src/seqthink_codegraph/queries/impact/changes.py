"""What has changed, as files and as the definitions in them."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.project import Project
from seqthink_codegraph.queries.impact import git
from seqthink_codegraph.queries.impact.units import Unit, Units, units_of
from seqthink_codegraph.queries.names.definitions import Found, clean_name, definitions_of_all, find_definitions
from seqthink_codegraph.queries.names.families import owner_of
from seqthink_codegraph.queries.paths import Locator
from seqthink_codegraph.symbols.facts import Definition
from seqthink_common.errors import ToolError

_WORD = re.compile(rb"\w+")


class Request(NamedTuple):
    """What the caller said. With neither files nor symbols, git says what has changed."""

    files: Sequence[str]
    symbols: Sequence[str]
    base: str | None


class Change(NamedTuple):
    files: Sequence[str]
    parts: Mapping[str, Sequence[Unit]]
    """The changed units of each file of which only a part has changed."""
    is_named: bool = False
    """Whether the caller named the definitions."""
    base: str | None = None
    """The branch or commit that the change is measured from, if that is not the last commit."""

    @property
    def symbols(self) -> list[str]:
        """The full names of the changed definitions, in the files of which only a part has changed."""
        names = []
        for units in self.parts.values():
            names += [unit.full_name for unit in units if isinstance(unit, Definition) and unit.file.path in self.parts]
        return list(dict.fromkeys(names))

    def units(self, graph: Graph) -> Iterator[Unit]:
        """Every changed unit. For a file that is gone or is no code, those of the files that import it."""
        for path in self.files:
            if path in self.parts:
                yield from self.parts[path]
            elif path in graph.outlines:
                yield from all_units(graph, path)
            else:
                for importer in graph.importers.get(path, ()):
                    yield from all_units(graph, importer)


def all_units(graph: Graph, path: str) -> list[Unit]:
    units = units_of(graph, path)
    return [units.file, *units.definitions]


def read_change(project: Project, graph: Graph, locator: Locator, request: Request) -> tuple[Graph, Change]:
    """The change that a request means, and the graph to judge it in, which has its deleted files. Raises ToolError."""
    since = git.LAST_COMMIT
    if request.base:
        since = git.fork_point(project.folder, request.base)
    is_left_to_git = not request.files and not request.symbols
    files = _named_files(locator, request.files, since)
    if is_left_to_git:
        files = git.changed_files(project.folder, since)
    deleted = [path for path in files if not os.path.lexists(project.folder / path)]
    if deleted:
        graph = project.with_deleted(graph, deleted)

    with graph.lock:
        if request.symbols:
            return graph, _of_symbols(graph, files, request.symbols)
        edits = {}
        if is_left_to_git or request.base:
            edits = git.edits_by_file(project.folder, since)
        return graph, Change(files, _edited_parts(graph, files, edits), base=request.base)


def _named_files(locator: Locator, given: Sequence[str], since: str) -> list[str]:
    files: list[str] = []
    for path in given:
        try:
            files += locator.files(path)
        except ToolError:
            deleted = _deleted_at(locator, path, since)
            if not deleted:
                raise
            files += deleted
    return list(dict.fromkeys(files))


def _deleted_at(locator: Locator, given: str, since: str) -> list[str]:
    """A file that was just deleted is a fair question, and git knows it from a mistyped one."""
    try:
        changed = git.changed_files(locator.folder, since)
    except ToolError:
        return []
    return [path for path in locator.readings(given) if path in changed]


def _of_symbols(graph: Graph, files: Sequence[str], names: Sequence[str]) -> Change:
    parts: dict[str, list[Unit]] = {}
    for name in map(clean_name, names):
        candidates = _defined_in(graph, name, files)
        if not candidates:
            where = " in those files" if files else ""
            raise ToolError(f"Nothing{where} is defined as {name}. Try find_symbol.")
        for definition in definitions_of_all(graph, candidates):
            path = definition.file.path
            parts.setdefault(path, []).extend(units_of(graph, path).within(definition))
    return Change(list(parts), parts, is_named=True)


def _defined_in(graph: Graph, name: str, files: Sequence[str]) -> list[Found]:
    """The definitions of a name in some files, or anywhere if there are none. A single file may also import it."""
    if not files:
        return find_definitions(graph, name, None)
    if len(files) > 1:
        return [found for found in find_definitions(graph, name, None) if found.file in files]
    candidates = find_definitions(graph, name, files[0])
    return [found for found in candidates if found.file in files] or candidates


def _edited_parts(graph: Graph, files: Sequence[str], edits: Mapping[str, Sequence[git.Edit]]) -> dict[str, list[Unit]]:
    edited = [path for path in files if path in edits and path in graph.outlines]
    graph.load(edited)
    parts = {}
    for path in edited:
        lines = graph.text(path).split(b"\n")
        units: list[Unit] = []
        for edit in edits[path]:
            units += _units_around(edit, units_of(graph, path), lines)
        units = _with_values_made_from(graph, units)
        units += _broken_by_removals(graph, path, edits[path])
        parts[path] = list(dict.fromkeys(units))
    return parts


def _with_values_made_from(graph: Graph, changed: Sequence[Unit]) -> list[Unit]:
    """Adds the unit around each changed member of an object literal that no variable holds.

    No code names the `age` of `const User = schema({ age: number() })`. It matters through `User`.
    """
    units = list(changed)
    for unit in units:  # The list grows while it is read, for literals inside literals.
        if not (isinstance(unit, Definition) and unit.is_member):
            continue
        owner = owner_of(graph, unit)
        if owner and not owner.name and owner.holder is None:
            start, _ = owner.span
            around = units_of(graph, unit.file.path).at(start)
            if around not in units:
                units.append(around)
    return units


def _units_around(edit: git.Edit, units: Units, lines: list[bytes]) -> list[Unit]:
    """The units that an edit changes. Blank lines change nothing."""
    written = [line for line in edit.lines if line <= len(lines) and lines[line - 1].strip()]
    if written:
        return [units.around_lines(line, line) for line in written]
    if not edit.removed.strip(b"-\r\n\t "):
        return []
    before_the_gap = edit.lines.start - 1
    if edit.removed.startswith((b"- ", b"-\t")):  # Indented lines may have been the end of the definition above.
        return [units.around_lines(before_the_gap, before_the_gap)]
    return [units.around_lines(before_the_gap, edit.lines.start)]


def _broken_by_removals(graph: Graph, path: str, edits: Sequence[git.Edit]) -> Iterator[Unit]:
    """The units that still name a definition which the edits removed or renamed."""
    removed: set[bytes] = set()
    for edit in edits:
        removed.update(_WORD.findall(edit.removed))
    removed -= {definition.name.encode() for definition in graph.facts(path).definitions}
    text = graph.text(path)
    for user in (path, *graph.importers.get(path, ())):
        for word in removed.intersection(_WORD.findall(graph.text(user))):
            for use in graph.facts(user).uses.get(word.decode(), ()):
                # A member is often unbound for other reasons, so it counts only if its name is gone from the file.
                if use.form == "member" and word in text:
                    continue
                if not graph.binder_for(user).known_meanings(use):
                    yield units_of(graph, user).at(use.start)
