"""Which code a test can run, judged from the names that each piece of code says.

A definition reaches those that it names. A method is reached once its type is, and some reached code may call it.
"""

import heapq
import re
import time
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import is_test
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPES, VARIABLES, Definition, Expression, Facts
from seqthink_codegraph.symbols.values import Module

Unit = Definition | Facts
"""A definition that is not local, or a file, which stands for its top-level statements."""

NAME_IN_STRING = re.compile(rb"""["'`]((?:\w+[.:])*)(\w+)["'`]""")
PREFIX_IN_STRING = re.compile(rb"""["'`](\w+_)(?:\$?\{|%s|["'] *\+)""")
"""As in `getattr(self, f"visit_{kind}")`."""

# How far each kind of step counts. The surer that the code runs, the shorter.
_NAMED = 1
_BY_NAME = 2
_GUESSED = 4


class _Said(NamedTuple):
    name: str


class _Mentioned(NamedTuple):
    """A type in an annotation, or a module in an import. A change to it matters, but its functions do not run."""

    unit: Unit


class Units:
    """Finds the innermost unit around a place in one file."""

    def __init__(self, file: Facts) -> None:
        self.file = file
        named = (one for one in file.definitions if one.name and one.signature and not one.is_local)
        self.all = sorted(
            (one for one in named if one.kind != "namespace"), key=lambda one: (one.span[0], -one.span[1])
        )
        self._edges, self._units = [0], list[Unit]([file])
        open_units: list[Definition] = []
        for one in [*self.all, None]:
            while open_units and (one is None or open_units[-1].span[1] <= one.span[0]):
                self._edges.append(open_units.pop().span[1])
                self._units.append(open_units[-1] if open_units else file)
            if one:
                open_units.append(one)
                self._edges.append(one.span[0])
                self._units.append(one)

    def at(self, offset: int) -> Unit:
        return self._units[bisect_right(self._edges, offset) - 1]


class Reach:
    """Built a file at a time, so that a query which runs out of time leaves its work to the next."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._units: dict[str, Units] = {}
        self._unread = list(graph.outlines)
        self._steps: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)
        self._methods: dict[Hashable, list[tuple[Hashable, Definition]]] = defaultdict(list)
        """For a type or a name: each method that needs it, with the other thing that the method needs."""
        self._prefixes: list[tuple[Unit, str]] = []

    def build(self, deadline: float) -> bool:
        """Whether it is complete."""
        self._graph.load(self._unread, deadline)
        while self._unread and time.monotonic() < deadline:
            self._read(self.units(self._unread[-1]))
            self._unread.pop()
        if self._prefixes and not self._unread:
            names = sorted(one.name for one in self._methods if isinstance(one, _Said))
            for unit, prefix in self._prefixes:
                for name in names[bisect_left(names, prefix) : bisect_left(names, prefix + "\U0010ffff")]:
                    self._add(unit, _Said(name), _GUESSED)
            self._prefixes = []
        return not self._unread

    def units(self, path: str) -> Units:
        if path not in self._units:
            self._units[path] = Units(self._graph.facts(path))
        return self._units[path]

    def distances(self, tests: Sequence[str], changed: Iterable[Unit]) -> dict[str, int]:
        """For each test file that reaches a changed unit, how far that is. Each test is one bit, so all go at once."""
        reached: dict[Hashable, int] = defaultdict(int)
        waiting: dict[int, dict[Hashable, int]] = {0: defaultdict(int)}
        for number, path in enumerate(tests):
            for start in self._starts(path):
                waiting[0][start] |= 1 << number
        wanted = _with_mentions(changed)
        found: dict[str, int] = {}
        distances = [0]
        while distances:
            distance = heapq.heappop(distances)
            for node, bits in waiting.pop(distance).items():
                new = bits & ~reached[node]
                reached[node] |= new
                if new and node in wanted:
                    found = {test: distance for number, test in enumerate(tests) if new >> number & 1} | found
                for following, step, passed in self._onwards(node, new, reached) if new else ():
                    if passed & ~reached[following]:
                        if distance + step not in waiting:
                            waiting[distance + step] = defaultdict(int)
                            heapq.heappush(distances, distance + step)
                        waiting[distance + step][following] |= passed
        return found

    def users(self, changed: Iterable[Unit], within: Collection[str]) -> set[str]:
        """Of some files, those with code that leads to a changed unit."""
        found = _with_mentions(changed)
        before: dict[Hashable, list[Hashable]] = defaultdict(list)
        for node, steps in self._steps.items():
            for following in steps:
                if not isinstance(following, Facts) or following in found:
                    before[following].append(node)
        pending = list(found)
        while pending:
            node = pending.pop()
            for one in (*before[node], *self._calls_of(node)):
                if one not in found and (
                    isinstance(one, tuple) or _path_of(one) in within or one in self._calls_of(node)
                ):
                    found.add(one)
                    pending.append(one)
        return {_path_of(one) for one in found}

    def _calls_of(self, node: Hashable) -> list[Hashable]:
        """What may run a method without naming it: a call on an unknown receiver, or of what it overrides."""
        if not (isinstance(node, Definition) and node.is_member):
            return []
        return [_Said(node.name), *self._graph.binder_for(node.file.path).members.overridden(node)]

    def _onwards(self, node: Hashable, bits: int, reached: dict[Hashable, int]) -> Iterator[tuple[Hashable, int, int]]:
        for following, step in self._steps.get(node, {}).items():
            yield following, step, bits
        for other, method in self._methods.get(node, ()):
            yield method, _BY_NAME, bits & reached[other]

    def _starts(self, path: str) -> Iterator[Hashable]:
        graph, units = self._graph, self.units(path)
        yield units.file
        yield from (graph.facts(one) for one in graph.linker.implied_by(path) if one in graph.outlines)
        members = graph.binder_for(path).members
        for one in units.all:
            if is_test(path) or "test" in one.flags:
                yield one
                inherited = members.all_members(one) if one.kind in TYPES else ()
                yield from (each for each in inherited if each.name.lower().startswith("test") or "test" in each.flags)

    def _add(self, node: Hashable, following: Hashable, step: int) -> None:
        steps = self._steps[node]
        steps[following] = min(step, steps.get(following, step))

    def _read(self, units: Units) -> None:
        file = units.file
        self._add(file, _Mentioned(file), _NAMED)
        for link in self._graph.import_links[file.path]:
            if link.leads_to == "file" and link.target in self._graph.outlines:
                self._add(_Mentioned(file), _Mentioned(self._graph.facts(link.target)), _GUESSED)
        for one in units.all:
            self._read_definition(one)
        for one in file.definitions:
            if one.kind == "parameter" and one.name:  # A test gets its fixtures by the names of its parameters.
                self._add(units.at(one.start), ("fixture", one.name), _NAMED)
        for use in chain.from_iterable(file.uses.values()):
            unit = units.at(use.start)
            if use.form != "import" and not use.is_in_import:
                self._read_use(unit, use)
        text = self._graph.text(file.path)
        for match in NAME_IN_STRING.finditer(text):
            self._read_string(units.at(match.start()), match[1].decode(), match[2].decode(), file)
        self._prefixes += [(units.at(one.start()), one[1].decode()) for one in PREFIX_IN_STRING.finditer(text)]

    def _read_definition(self, one: Definition) -> None:
        binder = self._graph.binder_for(one.file.path)
        members = binder.members
        self._add(one, one.file, _GUESSED)
        for body in binder.counterparts(one) if "declaration" in one.flags else ():
            self._add(one, body, _NAMED)
        if "fixture" in one.flags:
            self._add(("fixture", one.name), one, _NAMED)
        value = members.owner_of(one) if one.is_member else None
        owner = value and value.definition
        if owner and not owner.name:
            owner = owner.holder
        if owner and (one.kind in VARIABLES or members.runs_implicitly(one, owner)):
            self._add(owner, one, _NAMED if binder.calls.is_constructor(one) else _GUESSED)
        elif owner:
            for call in self._calls_of(one):
                self._methods[owner].append((call, one))
                self._methods[call].append((owner, one))
        elif one.is_member:
            self._add(_Said(one.name), one, _BY_NAME)
        elif "decorated" in one.flags or (one.kind in VARIABLES and one.value and one.value.form in ("call", "new")):
            self._add(one.file, one, _GUESSED)

    def _read_use(self, unit: Unit, use: Expression) -> None:
        binder = self._graph.binder_for(use.scope.file.path)
        meanings = binder.known_meanings(use)
        if use.form == "member" and not meanings:
            self._add(unit, _Said(use.name), _NAMED)
        for meaning in meanings:
            target = meaning.definition
            if isinstance(meaning.target, Module) and meaning.target.path in self._graph.outlines:
                self._add(unit, self._graph.facts(meaning.target.path), _GUESSED)
            elif target and target.is_member and (target.is_local or binder.members.is_matched_by_shape(target)):
                self._add(unit, _Said(use.name), _NAMED)
            if target and not target.is_local and not binder.is_library(target):
                is_annotation = bool(self._graph.language_of(use.scope.file.path).quick_outline) and _is_annotation(use)
                self._add(unit, _Mentioned(target) if is_annotation else target, _NAMED)

    def _read_string(self, unit: Unit, module: str, name: str, file: Facts) -> None:
        self._add(unit, _Said(name), _GUESSED)
        self._add(unit, ("fixture", name), _GUESSED)
        homes = self._graph.files_named(module[:-1]) if module else [file.path]
        for path in homes if not (isinstance(unit, Definition) and unit.name == "__all__") else ():
            for one in self._graph.facts(path).top.names.get(name, ()):
                self._add(unit, one, _GUESSED)


def _with_mentions(changed: Iterable[Unit]) -> set[Hashable]:
    return {node for one in changed for node in (one, _Mentioned(one))}


def _path_of(node: Hashable) -> str:
    return node.file.path if isinstance(node, Definition) else node.path if isinstance(node, Facts) else ""


def _is_annotation(use: Expression) -> bool:
    """Of a function's result or parameter, where naming a type runs none of its code."""
    top = use.outermost
    holder = top.context
    return isinstance(holder, Definition) and holder.type is top and holder.kind in (*FUNCTIONS, "parameter")
