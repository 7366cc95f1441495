"""The steps by which one unit of code can run another, judged from the names that it says.

A unit leads to the definitions that it names. A method also runs when its type is in use and some code may call it.
"""

import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import module_rules_of
from seqthink_codegraph.queries.impact.strings import NAME_IN_STRING, PREFIX_IN_STRING, NamedFiles
from seqthink_codegraph.queries.impact.units import Unit, Units, units_of
from seqthink_codegraph.queries.names.families import is_abstract, owner_of
from seqthink_codegraph.symbols.facts import FUNCTIONS, VARIABLES, Definition, Expression, Facts
from seqthink_codegraph.symbols.values import Module

# How long each kind of step is. The surer that the code runs, the shorter.
NAMED = 1
BY_NAME = 2
GUESSED = 4

_MOST_INJECTED = 3
"""An abstract member with no more implementations than this is taken to run them, since a container may supply one."""
_LAST_CHARACTER = "\U0010ffff"

Node = Hashable
"""A unit, or one of the two stand-ins below."""


class Said(NamedTuple):
    """A member's name, said of a receiver whose type is unknown."""

    name: str


class Mentioned(NamedTuple):
    """A type in an annotation, or a module in an import. A change to it matters, but its functions do not run."""

    unit: Unit


class Condition(NamedTuple):
    """A method that runs once two nodes are reached: its type, and a call that may mean it."""

    other: Node
    method: Definition


class StepGraph:
    """Built a file at a time, so that a query which runs out of time leaves its work to the next."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._unread = list(graph.outlines)
        self._prefixes: list[tuple[Unit, str]] = []
        self._implementations: dict[Definition, list[Definition]] = defaultdict(list)
        self.lengths: dict[Node, dict[Node, int]] = defaultdict(dict)
        """For each node: those that it leads to, with the length of the step."""
        self.conditions: dict[Node, list[Condition]] = defaultdict(list)
        """For a type or a call: the methods that wait for it."""

    def build(self, deadline: float) -> bool:
        """Read on until the deadline. True once every file is read."""
        self._graph.load(self._unread, deadline)
        while self._unread:
            if time.monotonic() >= deadline:
                return False
            self._read(units_of(self._graph, self._unread[-1]))
            self._unread.pop()
        self._add_names_from_prefixes()
        self._add_injected_implementations()
        return True

    def calls_of(self, node: Node) -> list[Node]:
        """What may run a method without naming it: a call on an unknown receiver, or of what it overrides."""
        if not (isinstance(node, Definition) and node.is_member):
            return []
        return [Said(node.name), *self._graph.binder_for(node.file.path).members.overridden(node)]

    def _add(self, node: Node, following: Node, length: int) -> None:
        lengths = self.lengths[node]
        lengths[following] = min(length, lengths.get(following, length))

    def _read(self, units: Units) -> None:
        file = units.file
        self._add(file, Mentioned(file), NAMED)
        for link in self._graph.import_links[file.path]:
            if link.leads_to == "file" and link.target in self._graph.outlines:
                self._add(Mentioned(file), Mentioned(self._graph.facts(link.target)), GUESSED)
        for definition in units.definitions:
            self._read_definition(definition)
        for uses in file.uses.values():
            for use in uses:
                if use.form != "import" and not use.is_in_import:
                    self._read_use(units.at(use.start), use)
        text = self._graph.text(file.path)
        for match in NAME_IN_STRING.finditer(text):
            self._read_string(units.at(match.start()), match["module"].decode(), match["name"].decode(), file)
        for match in PREFIX_IN_STRING.finditer(text):
            self._prefixes.append((units.at(match.start()), match["prefix"].decode()))

    def _read_definition(self, definition: Definition) -> None:
        self._add(definition, definition.file, GUESSED)
        if "declaration" in definition.flags:
            for body in self._graph.binder_for(definition.file.path).counterparts(definition):
                self._add(definition, body, NAMED)
        if "fixture" in definition.flags:  # Code may also ask for it by a string.
            self._add(Said(definition.name), definition, NAMED)
        if definition.is_member:
            self._read_member(definition)
        elif _runs_with_its_file(definition):
            self._add(definition.file, definition, GUESSED)

    def _read_member(self, member: Definition) -> None:
        binder = self._graph.binder_for(member.file.path)
        owner = owner_of(self._graph, member)
        if owner and not owner.name:  # An object literal goes by the variable that holds it.
            owner = owner.holder
        if owner is None:
            self._add(Said(member.name), member, BY_NAME)
            return
        calls = self.calls_of(member)
        for base in calls:
            if isinstance(base, Definition) and not binder.is_library(base) and is_abstract(self._graph, base):
                self._implementations[base].append(member)
        if binder.calls.is_constructor(member):
            self._add(owner, member, NAMED)
        elif member.kind in VARIABLES or binder.members.runs_implicitly(member, owner):
            self._add(owner, member, GUESSED)
        else:
            for call in calls:
                self.conditions[owner].append(Condition(call, member))
                self.conditions[call].append(Condition(owner, member))

    def _read_use(self, unit: Unit, use: Expression) -> None:
        path = use.scope.file.path
        binder = self._graph.binder_for(path)
        meanings = binder.known_meanings(use)
        if use.form == "member" and not meanings:
            self._add(unit, Said(use.name), NAMED)
        is_script = self._graph.language_of(path).quick_outline is not None
        if meanings and not is_script:  # An `#if` that cannot be decided leaves a function several bodies.
            for body in binder.targets(use):
                if body.kind in FUNCTIONS and not body.is_local:
                    self._add(unit, body, NAMED)
        for meaning in meanings:
            if isinstance(meaning.target, Module) and meaning.target.path in self._graph.outlines:
                self._add(unit, self._graph.facts(meaning.target.path), GUESSED)
            target = meaning.definition
            if target is None:
                continue
            is_local = target.is_local
            if target.is_member and (is_local or binder.members.is_matched_by_shape(target)):
                self._add(unit, Said(use.name), NAMED)
            if is_local or binder.is_library(target):
                continue
            # In a compiled language, a declared type decides which code runs. In a script it does not.
            if is_script and _is_annotation(use):
                self._add(unit, Mentioned(target), NAMED)
            else:
                self._add(unit, target, NAMED)

    def _read_string(self, unit: Unit, module: str, name: str, file: Facts) -> None:
        """A string may name a member, a fixture, a module, or a top-level definition of a module or of its own file."""
        self._add(unit, Said(name), GUESSED)
        if isinstance(unit, Definition) and module_rules_of(file.path).is_export_list(unit.name):
            return  # To list a name is not to use it.
        homes = [file]
        if module:
            named = self._graph.derived(NamedFiles).files_for(module + name)
            homes = self._graph.facts_of(path for path in named if path in self._graph.outlines)
        for home in homes:
            definitions = home.top.names.get(name, ())
            for definition in definitions:
                self._add(unit, definition, GUESSED)
            if module and not definitions:
                self._add(unit, home, GUESSED)

    def _add_names_from_prefixes(self) -> None:
        """Let `f"visit_{kind}"` say every method whose name starts so."""
        if not self._prefixes:
            return
        names = sorted(node.name for node in self.conditions if isinstance(node, Said))
        for unit, prefix in self._prefixes:
            for name in names[bisect_left(names, prefix) : bisect_left(names, prefix + _LAST_CHARACTER)]:
                self._add(unit, Said(name), GUESSED)
        self._prefixes = []

    def _add_injected_implementations(self) -> None:
        for base, implementations in self._implementations.items():
            if len(implementations) <= _MOST_INJECTED:
                for implementation in implementations:
                    self._add(base, implementation, GUESSED)
        self._implementations.clear()


def _runs_with_its_file(definition: Definition) -> bool:
    """Whether loading its file hands it to other code, or runs a call to give it its value."""
    if "decorated" in definition.flags:
        return True
    return definition.kind in VARIABLES and definition.value is not None and definition.value.form in ("call", "new")


def _is_annotation(use: Expression) -> bool:
    """Whether it is in the type of a function's result or parameter, where naming a type runs none of its code."""
    written = use.outermost
    holder = written.context
    return isinstance(holder, Definition) and holder.type is written and holder.kind in (*FUNCTIONS, "parameter")
