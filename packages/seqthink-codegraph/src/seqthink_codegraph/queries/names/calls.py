"""What a definition calls in the project, several levels deep."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.names.families import is_abstract, overriding
from seqthink_codegraph.queries.names.references import Judge
from seqthink_codegraph.queries.paging import size_of
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPES, Definition, Expression

_BYTES_FOR_A_LIST = len(',"implementations":[]')

Node = dict[str, Any]
"""A definition as the reply shows it, with its own `calls` and `implementations`."""


class _Pending(NamedTuple):
    """A node whose calls are still to be listed."""

    node: Node
    definitions: Sequence[Definition]
    level: int


class _NoRoom(Exception):
    pass


def call_tree(graph: Graph, definitions: Sequence[Definition], levels: int, room: int, deadline: float) -> Node:
    """The keys that a definition gains in a reply: its `calls`, and `callsCut` if they take more than `room` bytes.

    It is built a level at a time, so a function that is called from several places is spelled out once, nearest the
    top. Going from an interface to its `implementations` counts as no level.
    """
    top: Node = {"calls": []}
    tree = _Tree(graph, room)
    tree.expanded.update(definitions)
    tree.pending.append(_Pending(top, definitions, 1))
    level = 1
    try:
        for definition in definitions:
            if is_abstract(graph, definition):
                tree.add_implementations(top, overriding(graph, definition), 1)
        while tree.pending:
            node, callers, level = tree.pending.popleft()
            if level > levels:
                continue
            if time.monotonic() > deadline:
                raise _NoRoom
            tree.add_calls(node, callers, level)
    except _NoRoom:
        top["callsCut"] = f"Level {level} is not complete. Raise maxLength, or ask about one of these."
    return top


class _Tree:
    def __init__(self, graph: Graph, room: int) -> None:
        self._graph = graph
        self._room = room
        self.pending: deque[_Pending] = deque()
        self.expanded: set[Definition] = set()

    def add_calls(self, node: Node, callers: Sequence[Definition], level: int) -> None:
        listed: set[Definition] = set(callers)
        for use in _uses_inside(callers):
            binder = self._graph.binder_for(use.scope.file.path)
            if not binder.known_meanings(use):
                self._add_unresolved(node, use)
            self._add_classes(node, use)
            for callee in _callees(self._graph, use):
                if callee in listed:
                    continue
                listed.add(callee)
                child = self._add_child(node, "calls", callee, level + 1, called_at=use.line)
                if "seen" not in child:
                    self.add_implementations(child, self._dispatched_to(callee, use), level + 1)

    def add_implementations(self, node: Node, implementations: Sequence[Definition], level: int) -> None:
        for implementation in implementations:
            self._add_child(node, "implementations", implementation, level)

    def _dispatched_to(self, callee: Definition, use: Expression) -> list[Definition]:
        """The overrides that a call of `callee` may run instead."""
        if not callee.is_member or callee.kind in TYPES:
            return []
        overrides = overriding(self._graph, callee)
        return [override for override in overrides if Judge(self._graph, use.name, [override]).may_be_received(use)]

    def _add_child(self, node: Node, key: str, callee: Definition, level: int, called_at: int | None = None) -> Node:
        child: Node = {"name": callee.full_name, "file": callee.file.path, "line": callee.line}
        if called_at:
            child["at"] = called_at
        if callee in self.expanded:
            child["seen"] = True
        self._append(node, key, child)
        if callee not in self.expanded:
            self.expanded.add(callee)
            self.pending.append(_Pending(child, _run_by_calling(self._graph, callee), level))
        return child

    def _add_unresolved(self, node: Node, use: Expression) -> None:
        """Note a call that could not be bound, if the project has a function of its name."""
        is_call = _is_called(self._graph, use)
        is_new = use.name not in node.get("unresolved", ())
        if is_call and is_new and use.name in self._graph.derived(_function_names):
            self._append(node, "unresolved", use.name)

    def _add_classes(self, node: Node, use: Expression) -> None:
        """Note a class that a library works on. That is how code reaches a database through an ORM."""
        for target in self._graph.binder_for(use.scope.file.path).targets(use):
            if target.kind != "class" or target.is_local or not target.symbol:
                continue
            if target.full_name not in node.get("classes", ()) and _is_handed_over(self._graph, use):
                self._append(node, "classes", target.full_name)

    def _append(self, node: Node, key: str, item: object) -> None:
        self._room -= size_of(item) + 1
        if key not in node:
            self._room -= _BYTES_FOR_A_LIST
        if self._room < 0:
            raise _NoRoom
        node.setdefault(key, []).append(item)


def _uses_inside(definitions: Sequence[Definition]) -> Iterator[Expression]:
    """The uses of names in some definitions, in the order of the text."""
    for definition in definitions:
        start, end = definition.span
        inside = []
        for uses in definition.file.uses.values():
            inside += [use for use in uses if start <= use.start < end and use.form != "import"]
        yield from sorted(inside, key=lambda use: use.start)


def _callees(graph: Graph, use: Expression) -> Iterator[Definition]:
    """What a use runs. A function counts even if it is only handed on, since whoever gets it will call it."""
    binder = graph.binder_for(use.scope.file.path)
    for target in binder.targets(use):
        if target.is_local or not target.symbol or use.is_in_import:
            continue
        if target.symbol.kind in ("function", "method") or _is_called(graph, use):
            yield target


def _is_called(graph: Graph, use: Expression) -> bool:
    if graph.binder_for(use.scope.file.path).calls.call_of(use):
        return True
    whole = use.context
    if isinstance(whole, Expression) and whole.form == "generic" and whole.inner is use:
        use, whole = whole, whole.context
    return isinstance(whole, Expression) and whole.form == "new" and whole.inner is use


def _is_handed_over(graph: Graph, use: Expression) -> bool:
    """Whether a class is used as a value, as in `select(Book)`, `model = Book` and `Book.objects`.

    A member that the project defines is listed among the calls instead.
    """
    whole = use.context
    if isinstance(whole, Definition):
        return whole.value is use and whole.kind == "variable"
    if whole is None:
        return False
    if whole.form == "member":
        return not graph.binder_for(use.scope.file.path).known_meanings(whole)
    return whole.form == "call" and whole.inner is not use


def _run_by_calling(graph: Graph, callee: Definition) -> list[Definition]:
    """The code that a call runs: a type's constructors, or the function itself."""
    if callee.kind not in TYPES:
        return [callee]
    binder = graph.binder_for(callee.file.path)
    members = binder.members.all_members(callee)
    constructors = [member for member in members if member.kind in FUNCTIONS and binder.calls.is_constructor(member)]
    return [constructor for constructor in constructors if constructor.scope is constructors[0].scope]


def _function_names(graph: Graph) -> set[str]:
    names = set()
    for outline in graph.outlines.values():
        for symbol in outline.symbols:
            if symbol.kind in ("function", "method"):
                names.add(symbol.name.rpartition(".")[2])
    return names
