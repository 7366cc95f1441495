"""Cuts a file into the pieces of code that run, or change, as a whole."""

from bisect import bisect_right

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.symbols.facts import Definition, Facts

Unit = Definition | Facts
"""A definition that is not local, or a file, which stands for its top-level statements."""


class Units:
    """The units of one file."""

    def __init__(self, file: Facts) -> None:
        self.file = file
        self.definitions = sorted(filter(_is_unit, file.definitions), key=_outer_first)
        """In the order of the text, each before those inside it."""
        # The file as a row of stretches: where each starts, and the innermost unit that it belongs to.
        self._starts = [0]
        self._owners: list[Unit] = [file]
        still_open: list[Definition] = []
        for definition in self.definitions:
            start, _ = definition.span
            self._close(still_open, start)
            still_open.append(definition)
            self._starts.append(start)
            self._owners.append(definition)
        self._close(still_open, float("inf"))

    def at(self, offset: int) -> Unit:
        """The innermost unit around a place."""
        return self._owners[bisect_right(self._starts, offset) - 1]

    def around_lines(self, first: int, last: int) -> Unit:
        """The innermost unit that holds both lines."""
        for definition in reversed(self.definitions):
            own_first, own_last = definition.lines
            if own_first <= first and last <= own_last:
                return definition
        return self.file

    def within(self, outer: Definition) -> list[Unit]:
        """A definition and the units inside it. For a local definition, the unit that it lies in."""
        start, end = outer.span
        inside: list[Unit] = [definition for definition in self.definitions if start <= definition.start < end]
        return inside or [self.at(outer.start)]

    def _close(self, still_open: list[Definition], offset: float) -> None:
        """End the definitions that end by an offset. What follows each belongs to the unit around it."""
        while still_open:
            _, end = still_open[-1].span
            if end > offset:
                return
            still_open.pop()
            self._starts.append(end)
            self._owners.append(still_open[-1] if still_open else self.file)


def units_of(graph: Graph, path: str) -> Units:
    by_path = graph.derived(_units_by_path)
    if path not in by_path:
        by_path[path] = Units(graph.facts(path))
    return by_path[path]


def path_of(unit: Unit) -> str:
    if isinstance(unit, Definition):
        return unit.file.path
    return unit.path


def _units_by_path(graph: Graph) -> dict[str, Units]:
    return {}


def _is_unit(definition: Definition) -> bool:
    return bool(definition.name and definition.signature) and not definition.is_local and definition.kind != "namespace"


def _outer_first(definition: Definition) -> tuple[int, int]:
    start, end = definition.span
    return start, -end
