"""Turns what a language's queries capture into a file's facts."""

from __future__ import annotations

import zlib
from bisect import bisect_right
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tree_sitter import Node

from seqthink_codegraph.symbols.captures import Captures, Match
from seqthink_codegraph.symbols.facts import (
    FUNCTIONS,
    NO_FLAGS,
    TYPES,
    VARIABLES,
    WILDCARD,
    Definition,
    Expression,
    Facts,
    Scope,
    flag_set,
)
from seqthink_codegraph.symbols.signatures import symbol_for

if TYPE_CHECKING:
    from seqthink_codegraph.symbols.hooks.reading import Syntax

_SCOPE_KINDS = {
    **dict.fromkeys(FUNCTIONS, "function"),
    **dict.fromkeys((*TYPES, "extension", "alias"), "type"),
    "namespace": "namespace",
}
_PATTERNS = frozenset(("tuple", "group", "entry", "same", "operation"))
_ALWAYS_KEPT = frozenset(("use", "member", "call", "new"))
_FIRST_PARTS = {
    "member": "object",
    "call": "callee",
    "new": "type",
    "cast": "type",
    **dict.fromkeys(("generic", "operation", "keyword", "entry"), "inner"),
}


def extract(syntax: Syntax, path: str, source: bytes, ranges: Sequence[tuple[int, int]] = ()) -> Facts:
    """With `ranges`, the facts hold only what touches them, and the scopes around that."""
    parsed = syntax.parse(path, source)
    captures = Captures(parsed.grammar, parsed.queries)
    for root in parsed.roots:
        captures.read(root, ranges)
    extractor = _Extractor(path, source, captures)
    for match in captures.others["embedded"]:  # The list grows while it is read.
        for node, root in syntax.embedded(match.node, parsed.grammar, source):
            captures.read(root)
            extractor.replaced[node.id] = root
    syntax.amend(captures)
    facts = extractor.facts()
    facts.error_line = syntax.error_line(parsed.roots)
    syntax.finish(facts, source)
    return facts


class _Extractor:
    def __init__(self, path: str, source: bytes, captures: Captures) -> None:
        self._facts = Facts(path)
        self._source = source
        self._captures = captures
        self._forms = captures.expressions
        self.replaced: dict[int, Node] = {}
        """For a node whose text was parsed again, the result."""
        self._built: dict[int, Expression | None] = {}
        self._bodies: dict[int, Scope] = {}
        self._by_node: dict[int, Definition] = {}
        self._edges: list[int] = []
        self._scope_from_edge: list[Scope] = []

    def facts(self) -> Facts:
        facts, others = self._facts, self._captures.others
        facts.package = next((self._text(match.node) for match in others["package"]), "")
        matches = self._captures.merged_definitions()
        self._read_scopes(matches)
        self._drop_labels()
        declared = [(match, one) for match in matches if (one := self._declare(match))]
        patterns = [(match, one) for match, one in declared if self._is_pattern(match)]
        for match, definition in patterns:
            value = self._add("definition", "", match.node, definition=definition)
            self._unpack(match.captures["name"][0], value, definition)
        for match, definition in declared:
            self._complete(match, definition)
        # Inner ones first, so that a long chain of calls needs no deep recursion.
        kept = [match.node for match in self._forms.values() if match.head in _ALWAYS_KEPT]
        for node in sorted(kept, key=lambda node: node.end_byte):
            self._expression(node)
        self._read_returns()
        facts.definitions.sort(key=lambda one: one.start)
        return facts

    def _read_scopes(self, definitions: list[Match]) -> None:
        facts = self._facts
        found = [(_SCOPE_KINDS[match.detail], match) for match in definitions if match.detail in _SCOPE_KINDS]
        owned = {match.node.id for _, match in found}
        blocks = {match.node.id: match for match in self._captures.others["scope"] if match.node.id not in owned}
        found += [(match.detail or "block", match) for match in blocks.values()]
        found.sort(key=lambda pair: (pair[1].node.start_byte, -pair[1].node.end_byte))
        stack = [Scope("file", 0, len(self._source) + 1, 0, facts)]
        facts.scopes.append(stack[0])
        self._enter(0, stack[0])
        for kind, match in found:
            start, end = match.node.byte_range
            while stack[-1].end <= start:
                self._enter(stack.pop().end, stack[-1])
            scope = Scope(kind, start, end, (match.part("body") or match.node).start_byte, facts, stack[-1])
            self._bodies[id(match)] = scope
            facts.scopes.append(scope)
            stack.append(scope)
            self._enter(start, scope)
        while len(stack) > 1:
            self._enter(stack.pop().end, stack[-1])

    def _enter(self, offset: int, scope: Scope) -> None:
        self._edges.append(offset)
        self._scope_from_edge.append(scope)

    def _scope_at(self, offset: int) -> Scope:
        return self._scope_from_edge[bisect_right(self._edges, offset) - 1]

    def _drop_labels(self) -> None:
        """A query may call every identifier a use. Those that are a part of something else are none."""
        labels = [match.node for match in self._captures.others["ignore"]]
        for match in self._forms.values():
            if match.head in ("member", "keyword", "entry"):
                labels += match.captures.get("name", ())
        for node in labels:
            self._drop_use(node)

    def _drop_use(self, node: Node | None) -> None:
        if node and (match := self._forms.get(node.id)) and match.head == "use":
            del self._forms[node.id]

    def _is_pattern(self, match: Match) -> bool:
        name = match.part("name")
        form = self._forms.get(name.id) if name and match.detail in VARIABLES else None
        return bool(form and form.head in _PATTERNS)

    def _declare(self, match: Match) -> Definition | None:
        kind, node, name = match.detail, match.node, match.part("name")
        is_pattern = self._is_pattern(match)
        if name and kind == "variable" and name.named_child_count and name.id in self._forms and not is_pattern:
            return None  # An assignment to `a.b` or `a[0]`.
        flags, body = flag_set(match.flags), self._bodies.get(id(match))
        place = name or node
        scope = (body and body.parent) or self._scope_at(place.start_byte)
        while "hoisted" in flags and scope.kind == "block" and scope.parent:
            scope = scope.parent
        if kind == "function" and name and "inner" not in flags and (scope.kind == "type" or match.part("owner")):
            kind = "method"
        text = self._text(name).strip("\"'") if name and not is_pattern else ""
        extent = match.part("extent") or node
        lines = extent.start_point[0] + 1, extent.end_point[0] + 1
        line = place.start_point[0] + 1
        one = Definition(kind, text, place.start_byte, line, extent.byte_range, lines, scope, flags, body=body)
        if kind == "import":
            one.name = WILDCARD if "wildcard" in flags else text
            one.module = self._text(match.part("module")).strip("\"'`<>")
        self._describe(one, match)
        is_use = kind == "narrowing" or "used" in flags
        if not is_use and not (kind == "import" and "value" in match.captures and not match.part("original")):
            self._drop_use(name)
        if body:
            self._by_node[node.id] = one
        self._facts.definitions.append(one)
        return one

    def _describe(self, one: Definition, match: Match) -> None:
        node, value = match.node, match.part("value")
        block = node.parent if one.kind == "variable" else None
        one.reach = max(one.start, value.end_byte if value else 0), block.end_byte if block else one.scope.end
        holds_function = bool(value and ("function", value.id, False) in self._captures.definitions)
        is_shown = (
            one.body or holds_function or "owner" in match.captures or one.scope.kind not in ("function", "block")
        )
        if is_shown and one.kind not in ("parameter", "narrowing"):
            body = match.part("body") or (value if holds_function else node).child_by_field_name("body")  # type: ignore[union-attr]
            one.checksum = zlib.crc32(self._source[node.start_byte : body.start_byte if body else node.end_byte])
            if one.kind != "import" and not (one.kind == "type_parameter" and one.scope.kind != "file"):
                is_data = one.kind == "variable" and not holds_function
                shown = symbol_for("", "variable" if is_data else "function", node, self._source, body)
                one.signature = shown.signature

    def _complete(self, match: Match, one: Definition) -> None:
        captures = match.captures
        one.type, one.owner = self._expression(match.part("type")), self._expression(match.part("owner"))
        one.value = self._expression(match.part("value"))
        if "value" in captures and not one.value:
            one.flags |= {"opaque"}
        if "base" in captures:
            one.bases = tuple(filter(None, map(self._expression, match.parts("base"))))
        for flag in one.flags:
            if flag.startswith("of."):  # As in `for x in xs`, where x is not the value but an element of it.
                one.value = self._add("operation", flag[3:], match.node, (one.value,))
        original = match.part("original") or match.part("name")
        if one.kind == "import" and original and "value" not in captures:
            self._drop_use(original)
            one.value = self._add("import", self._text(original).strip("\"'"), original, definition=one)

    def _unpack(self, node: Node, value: Expression | None, whole: Definition) -> None:
        """Defines the names in a pattern, each with its part of a value."""
        match = self._forms.get(node.id)
        if match is None or match.head == "use":
            if match:
                self._drop_use(node)
                self._define_part(node, value, whole)
        elif match.head == "entry":
            key, inner = match.part("name"), match.part("inner")
            flags = flag_set("key" if inner else "key shorthand")
            part = self._add("member", self._text(key), key, (value,), flags) if key else None
            if inner:
                self._unpack(inner, part, whole)
            elif key:
                self._define_part(key, part, whole)
        elif match.head in _PATTERNS:
            if "type" in match.captures:  # As in `Some(x)`, which looks at the value as one variant.
                value = self._add("cast", "pattern", node, (self._expression(match.part("type")), value))
            children = match.parts("inner") or list(filter(None, self._arguments(match)))
            for index, child in enumerate(children):
                name = {"tuple": str(index), "operation": match.detail}.get(match.head)
                self._unpack(child, self._add("operation", name, child, (value,)) if name else value, whole)

    def _define_part(self, node: Node, value: Expression | None, whole: Definition) -> None:
        place = node.start_byte, node.start_point[0] + 1, whole.span, whole.lines, whole.scope
        one = Definition("variable", self._text(node), *place, NO_FLAGS, whole.signature, "", whole.reach, value=value)
        one.checksum = whole.checksum
        self._facts.definitions.append(one)

    def _read_returns(self) -> None:
        returned: dict[Scope, list[Expression | None]] = {}
        for match in self._captures.others["return"]:
            scopes = self._scope_at(match.node.start_byte).outwards()
            is_own = self._by_node.get(match.node.id)  # A lambda that is all of another's body.
            scopes = is_own.scope.outwards() if is_own else scopes
            if function := next((scope for scope in scopes if scope.kind == "function"), None):
                returned.setdefault(function, []).append(self._expression(match.node))
        for one in self._facts.definitions:
            if one.body in returned and one.body:
                parts = tuple(returned[one.body])
                one.value = Expression("union", "", one.start, one.line, one.body, NO_FLAGS, parts)
                self._facts.expressions.append(one.value)

    def _expression(self, node: Node | None) -> Expression | None:
        if node is None:
            return None
        key = node.id
        if key not in self._built:
            self._built[key] = self._build(node, self._forms.get(key))
        return self._built[key]

    def _build(self, node: Node, match: Match | None) -> Expression | None:
        if match and match.head == "use":
            flags = flag_set(f"{match.detail} {match.flags}" if len(match.captures) > 1 else match.detail)
            return self._add("use", self._text(node), node, (), flags)
        key = node.id
        if key in self._by_node:
            return self._add("definition", "", node, definition=self._by_node[key])
        if key in self.replaced:
            return self._expression(self.replaced[key])
        if match is None:
            return None
        form, captures = match.head, match.captures
        if form == "same":
            return self._expression(
                captures["inner"][0] if captures.get("inner") else next(iter(_children(node)), None)
            )
        first = [match.part(_FIRST_PARTS[form])] if form in _FIRST_PARTS else []
        parts = tuple(map(self._expression, first if form == "member" else first + self._arguments(match)))
        if form == "group" and not any(parts):  # Such as a long table of numbers.
            return None
        if name := match.part("name"):
            text, flags = self._text(name), flag_set(f"{match.detail} {match.flags}")
            return self._add(form, text.strip("\"'`") if form == "load" else text, name, parts, flags)
        return self._add(form, match.detail, node, parts, flag_set(match.flags))

    def _arguments(self, match: Match) -> list[Node | None]:
        if "argument" in match.captures:
            return [*match.parts("argument")]
        holder = match.part("arguments") or (match.node if match.head in ("tuple", "group", "union") else None)
        return [*_children(holder)] if holder else []

    def _add(
        self,
        form: str,
        name: str,
        node: Node,
        parts: tuple[Expression | None, ...] = (),
        flags: frozenset[str] = NO_FLAGS,
        definition: Definition | None = None,
    ) -> Expression:
        start = node.start_byte
        one = Expression(form, name, start, node.start_point[0] + 1, self._scope_at(start), flags, parts, definition)
        self._facts.expressions.append(one)
        return one

    def _text(self, node: Node | None) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""


def _children(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]
