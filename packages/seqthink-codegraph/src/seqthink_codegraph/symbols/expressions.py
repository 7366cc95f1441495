"""Builds a file's scopes and expressions from the matches of its queries. `extractor` adds the definitions."""

from bisect import bisect_right
from typing import cast

from tree_sitter import Node

from seqthink_codegraph.symbols.captures import Captures, Head, Match, Part
from seqthink_codegraph.symbols.facts import Definition, Expression, Facts, Scope
from seqthink_codegraph.symbols.vocabulary import NO_FLAGS, Flags, Form, Kind, ScopeKind

_BODY_KINDS: dict[Kind, ScopeKind] = {
    "function": "function",
    "method": "function",
    "constructor": "function",
    "class": "type",
    "interface": "type",
    "enum": "type",
    "object": "type",
    "extension": "type",
    "alias": "type",
    "namespace": "namespace",
}
# The part that comes before the arguments.
_FIRST_PARTS: dict[Head, Part] = {
    "member": "object",
    "call": "callee",
    "new": "type",
    "cast": "type",
    "generic": "inner",
    "operation": "inner",
    "keyword": "inner",
    "entry": "inner",
}
# Unless a pattern says otherwise, the arguments of these are the children of their own node.
_LISTS: frozenset[Head] = frozenset(("tuple", "group", "union"))


class ScopeMap:
    """Adds the scopes to a file's facts, and then finds the innermost one at any offset."""

    def __init__(self, facts: Facts, size: int, definitions: list[Match], blocks: list[Match]) -> None:
        self._bodies: dict[int, Scope] = {}
        self._edges: list[int] = []
        """The offsets at which a scope starts or ends, in order."""
        self._scope_after_edge: list[Scope] = []

        top = Scope("file", 0, size + 1, 0, facts)
        facts.scopes.append(top)
        self._enter(0, top)
        open_scopes = [top]
        for kind, match in _outer_ones_first(definitions, blocks):
            start, end = match.node.byte_range
            while open_scopes[-1].end <= start:
                self._leave(open_scopes)
            body = match.part("body") or match.node
            scope = Scope(kind, start, end, body.start_byte, facts, parent=open_scopes[-1])
            self._bodies[id(match)] = scope
            facts.scopes.append(scope)
            open_scopes.append(scope)
            self._enter(start, scope)
        while len(open_scopes) > 1:
            self._leave(open_scopes)

    def at(self, offset: int) -> Scope:
        return self._scope_after_edge[bisect_right(self._edges, offset) - 1]

    def body_of(self, definition: Match) -> Scope | None:
        """The scope that a definition opens, if its kind opens one."""
        return self._bodies.get(id(definition))

    def _enter(self, offset: int, scope: Scope) -> None:
        self._edges.append(offset)
        self._scope_after_edge.append(scope)

    def _leave(self, open_scopes: list[Scope]) -> None:
        closed = open_scopes.pop()
        self._enter(closed.end, open_scopes[-1])


def _outer_ones_first(definitions: list[Match], blocks: list[Match]) -> list[tuple[ScopeKind, Match]]:
    """The matches that open a scope, each with its kind. A node that a definition opens is no block besides."""
    openers = [(_BODY_KINDS[match.kind], match) for match in definitions if match.kind in _BODY_KINDS]
    taken = {match.node.id for _, match in openers}
    distinct_blocks = {match.node.id: match for match in blocks}
    for node_id, match in distinct_blocks.items():
        if node_id not in taken:
            openers.append((cast(ScopeKind, match.detail or "block"), match))
    openers.sort(key=lambda opener: (opener[1].node.start_byte, -opener[1].node.end_byte))
    return openers


class ExpressionBuilder:
    """Makes the expression of a node on first demand, and adds it to the file's facts."""

    def __init__(
        self, facts: Facts, source: bytes, captures: Captures, scopes: ScopeMap, reparsed: dict[int, Node]
    ) -> None:
        """`reparsed` has the new tree of each node whose text was parsed again, by the node's id."""
        self._facts = facts
        self._source = source
        self._matches = captures.expressions
        self._scopes = scopes
        self._reparsed = reparsed
        self._built: dict[int, Expression | None] = {}
        self.definitions: dict[int, Definition] = {}
        """The definitions that have a body, and so may stand as values, by the id of their node."""

    def expression_of(self, node: Node | None) -> Expression | None:
        """None for a node that no pattern matched, whose value is unknown."""
        if node is None:
            return None
        node_id = node.id
        if node_id not in self._built:
            self._built[node_id] = self._build(node, self._matches.get(node_id))
        return self._built[node_id]

    def add(
        self,
        form: Form,
        name: str,
        node: Node,
        parts: tuple[Expression | None, ...] = (),
        flags: Flags = NO_FLAGS,
        definition: Definition | None = None,
    ) -> Expression:
        """Adds an expression that stands where `node` starts."""
        start, line = node.start_byte, node.start_point[0] + 1
        expression = Expression(form, name, start, line, self._scopes.at(start), flags, parts, definition)
        self._facts.expressions.append(expression)
        return expression

    def text(self, node: Node | None) -> str:
        """A node's text in the file as written. The tree may have been parsed from a changed copy."""
        if node is None:
            return ""
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def _build(self, node: Node, match: Match | None) -> Expression | None:
        """Makes a node's expression, and those of its parts. A wrapper such as brackets gives what it wraps."""
        if match and match.head == "use":
            return self.add("use", self.text(node), node, (), match.flags(with_detail=True))
        if node.id in self.definitions:
            return self.add("definition", "", node, definition=self.definitions[node.id])
        if node.id in self._reparsed:
            return self.expression_of(self._reparsed[node.id])
        if match is None:
            return None
        if match.head == "same":
            return self.expression_of(match.part("inner") or next(iter(_children(node)), None))

        form = cast(Form, match.head)
        parts = tuple(map(self.expression_of, _part_nodes(match)))
        if form == "group" and not any(parts):  # Such as a long table of numbers.
            return None
        name = match.part("name")
        if name is None:
            return self.add(form, match.detail, node, parts, match.flags())
        text = self.text(name)
        if form == "load":
            text = text.strip("\"'`")
        return self.add(form, text, name, parts, match.flags(with_detail=True))


def _part_nodes(match: Match) -> list[Node | None]:
    """The nodes of an expression's parts, in the order of `Expression.parts`: for `f(a, b)`, f, a and b."""
    if match.head == "member":
        return [match.part("object")]
    if match.head in _FIRST_PARTS:
        return [match.part(_FIRST_PARTS[match.head]), *arguments_of(match)]
    return [*arguments_of(match)]


def arguments_of(match: Match) -> list[Node]:
    """The nodes captured as `@argument`, or else the children of `@arguments`."""
    if match.has("argument"):
        return match.parts("argument")
    holder = match.part("arguments")
    if holder:
        return _children(holder)
    if match.head in _LISTS:
        return _children(match.node)
    return []


def _children(node: Node) -> list[Node]:
    """A node's named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]
