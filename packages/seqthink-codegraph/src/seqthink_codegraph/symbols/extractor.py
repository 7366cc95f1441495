"""Turns what a language's queries capture into a file's facts."""

import zlib
from collections.abc import Sequence

from tree_sitter import Node

from seqthink_codegraph.symbols.captures import Captures, Head, Match
from seqthink_codegraph.symbols.expressions import ExpressionBuilder, ScopeMap, arguments_of
from seqthink_codegraph.symbols.facts import (
    LOCAL_SCOPES,
    VARIABLES,
    WILDCARD,
    Definition,
    Expression,
    Facts,
    Lines,
    Scope,
    Span,
)
from seqthink_codegraph.symbols.hooks.reading import Syntax
from seqthink_codegraph.symbols.signatures import signature_of
from seqthink_codegraph.symbols.trees import line_of
from seqthink_codegraph.symbols.vocabulary import Flags, Kind, flag_set

# What a pattern that takes a value apart is made of, as in `a, (b, *c) = d`.
_PATTERNS: frozenset[Head] = frozenset(("tuple", "group", "entry", "same", "operation"))
# Other expressions are kept only as parts of these, or as the type or value of a definition.
_ALWAYS_KEPT: frozenset[Head] = frozenset(("use", "member", "call", "new"))
# The `@name` of these is a label, such as the `b` of `a.b`.
_LABELLED: frozenset[Head] = frozenset(("member", "keyword", "entry"))
_QUOTES = "\"'"


def extract(syntax: Syntax, path: str, source: bytes, ranges: Sequence[tuple[int, int]] = ()) -> Facts:
    """Reads a file's facts. With `ranges`, they hold only what touches one of those, and the scopes around that."""
    parsed = syntax.parse(path, source)
    captures = Captures(parsed.grammar, parsed.queries)
    for root in parsed.roots:
        captures.read(root, ranges)
    reparsed: dict[int, Node] = {}
    for match in captures.marks["embedded"]:  # The list grows while it is read.
        for node, root in syntax.embedded(match.node, parsed.grammar, source):
            captures.read(root)
            reparsed[node.id] = root
    syntax.amend(captures)
    facts = _Extractor(path, source, captures, reparsed).extract()
    facts.error_line = syntax.error_line(parsed.roots)
    syntax.finish(facts, source)
    return facts


class _Extractor:
    """Makes the definitions of one file from its matches, and has an `ExpressionBuilder` make their parts."""

    def __init__(self, path: str, source: bytes, captures: Captures, reparsed: dict[int, Node]) -> None:
        self._facts = Facts(path)
        self._source = source
        self._captures = captures
        self._definition_matches = captures.merged_definitions()
        self._expression_matches = captures.expressions
        self._scopes = ScopeMap(self._facts, len(source), self._definition_matches, captures.marks["scope"])
        self._builder = ExpressionBuilder(self._facts, source, captures, self._scopes, reparsed)

    def extract(self) -> Facts:
        """Declares every definition before it builds any expression, because a name that defines is not a use."""
        packages = self._captures.marks["package"]
        if packages:
            self._facts.package = self._builder.text(packages[0].node)
        self._drop_labels()

        declared: list[tuple[Match, Definition]] = []
        for match in self._definition_matches:
            if not self._assigns_to_a_part(match):
                declared.append((match, self._declare(match)))
        # Unpacking drops matches, so the patterns are all picked first.
        patterns = [(match, definition) for match, definition in declared if self._is_pattern(match)]
        for match, definition in patterns:
            value = self._builder.add("definition", "", match.node, definition=definition)
            self._unpack(match.captures["name"][0], value, definition)
        for match, definition in declared:
            self._attach_expressions(match, definition)

        # Inner ones first, so that a long chain of calls needs no deep recursion.
        kept = [match.node for match in self._expression_matches.values() if match.head in _ALWAYS_KEPT]
        for node in sorted(kept, key=lambda node: node.end_byte):
            self._builder.expression_of(node)
        self._read_returns()
        self._facts.definitions.sort(key=lambda definition: definition.start)
        return self._facts

    def _drop_labels(self) -> None:
        """A query may call every identifier a use. This takes that back for those that only label something."""
        labels = [match.node for match in self._captures.marks["ignore"]]
        for match in self._expression_matches.values():
            if match.head in _LABELLED:
                labels += match.captures.get("name", ())
        for node in labels:
            self._drop_use(node)

    def _drop_use(self, node: Node) -> None:
        match = self._expression_matches.get(node.id)
        if match and match.head == "use":
            del self._expression_matches[node.id]

    def _is_pattern(self, match: Match) -> bool:
        """Whether a variable's or parameter's name is several, as in `a, b = c`."""
        if match.detail not in VARIABLES:
            return False
        name = match.part("name")
        if name is None:
            return False
        written = self._expression_matches.get(name.id)
        return written is not None and written.head in _PATTERNS

    def _assigns_to_a_part(self, match: Match) -> bool:
        """Whether an assignment is to `a.b` or `a[0]`, which defines nothing. A quoted name is a name."""
        name = match.part("name")
        if match.detail != "variable" or name is None or not name.named_child_count:
            return False
        written = self._expression_matches.get(name.id)
        return written is not None and written.head != "literal" and written.head not in _PATTERNS

    def _declare(self, match: Match) -> Definition:
        """Adds a definition, still without its type, value and bases."""
        name, flags, body = match.part("name"), match.flags(), self._scopes.body_of(match)
        place = name or match.node
        extent = match.part("extent") or match.node
        scope = self._declaring_scope(place, flags, body)
        definition = Definition(
            kind=_kind_of(match, flags, scope),
            name="" if self._is_pattern(match) else self._builder.text(name).strip(_QUOTES),
            start=place.start_byte,
            line=line_of(place),
            span=Span._make(extent.byte_range),
            lines=Lines(line_of(extent), extent.end_point[0] + 1),
            scope=scope,
            flags=flags,
            body=body,
        )
        if name and definition.name and self._source[definition.start] in b"\"'":
            definition.start += 1  # The name of `{"a": 1}` starts after its quote.
        if definition.kind == "import":
            definition.module = self._builder.text(match.part("module")).strip("\"'`<>")
            if "wildcard" in flags:
                definition.name = WILDCARD
        definition.reach = _reach_of(definition, match)
        self._describe(definition, match)
        if name and not _is_name_also_used(definition, match):
            self._drop_use(name)
        if body:
            self._builder.definitions[match.node.id] = definition
        self._facts.definitions.append(definition)
        return definition

    def _declaring_scope(self, place: Node, flags: Flags, body: Scope | None) -> Scope:
        """The scope around a definition. A hoisted one, such as `var a`, belongs to the scope around all blocks."""
        scope = body.parent if body and body.parent else self._scopes.at(place.start_byte)
        if "hoisted" in flags:
            while scope.kind == "block" and scope.parent:
                scope = scope.parent
        return scope

    def _describe(self, definition: Definition, match: Match) -> None:
        """Gives a checksum to a definition that other files may depend on, and a signature if replies show it."""
        if definition.kind == "parameter" or definition.kind == "narrowing":
            return
        function = match.part("value")
        if function and not self._captures.is_nameless_function(function):
            function = None
        is_plain_variable = not (definition.body or function or match.has("owner"))
        if is_plain_variable and definition.scope.kind in LOCAL_SCOPES:
            return

        node = match.node
        body = match.part("body") or (function or node).child_by_field_name("body")
        head_end = body.start_byte if body else node.end_byte
        definition.checksum = zlib.crc32(self._source[node.start_byte : head_end])
        if definition.kind == "import":
            return
        if definition.kind == "type_parameter" and definition.scope.kind != "file":
            return
        is_data = definition.kind == "variable" and function is None
        definition.signature = signature_of(node, self._source, body, is_data=is_data)

    def _attach_expressions(self, match: Match, definition: Definition) -> None:
        """Gives a definition its type, owner, value and bases."""
        builder = self._builder
        definition.type = builder.expression_of(match.part("type"))
        definition.owner = builder.expression_of(match.part("owner"))
        definition.value = builder.expression_of(match.part("value"))
        if match.has("value") and definition.value is None:
            definition.add_flag("opaque")
        if match.has("base"):
            definition.bases = tuple(filter(None, map(builder.expression_of, match.parts("base"))))
        for flag in definition.flags:
            if flag.startswith("of."):  # As in `for x in xs`, where x is not the value but an element of it.
                definition.value = builder.add("operation", flag.removeprefix("of."), match.node, (definition.value,))
        if definition.kind == "import" and not match.has("value"):
            original = match.part("original") or match.part("name")
            if original:
                self._drop_use(original)
                name = builder.text(original).strip(_QUOTES)
                definition.value = builder.add("import", name, original, definition=definition)

    def _unpack(self, node: Node, value: Expression | None, whole: Definition) -> None:
        """Defines the names in a pattern, each with its part of a value. `whole` is the pattern's own definition.

        `const [a, { b }] = c` defines `a` as item 0 of `c`, and `b` as the member `b` of item 1.
        """
        match = self._expression_matches.get(node.id)
        if match is None:
            return
        if match.head == "use":
            self._drop_use(node)
            self._define_part(node, value, whole)
        elif match.head == "entry":
            self._unpack_entry(match, value, whole)
        elif match.head in _PATTERNS:
            self._unpack_list(match, value, whole)

    def _unpack_entry(self, entry: Match, value: Expression | None, whole: Definition) -> None:
        """For `a: pattern` and the shorthand `a`, which both take the member `a` of the value."""
        key, inner = entry.part("name"), entry.part("inner")
        member = None
        if key:
            flags = flag_set("key") if inner else flag_set("key", "shorthand")
            member = self._builder.add("member", self._builder.text(key), key, (value,), flags)
        if inner:
            self._unpack(inner, member, whole)
        elif key:
            self._define_part(key, member, whole)

    def _unpack_list(self, match: Match, value: Expression | None, whole: Definition) -> None:
        """For a pattern with children. Each takes an item of a tuple, an operation's result, or the whole value."""
        builder = self._builder
        if match.has("type"):  # As in `Some(x)`, which looks at the value as one variant.
            variant = builder.expression_of(match.part("type"))
            value = builder.add("cast", "pattern", match.node, (variant, value))
        for index, child in enumerate(match.parts("inner") or arguments_of(match)):
            part = value
            if match.head == "tuple":
                part = builder.add("operation", str(index), child, (value,))
            elif match.head == "operation":
                part = builder.add("operation", match.detail, child, (value,))
            self._unpack(child, part, whole)

    def _define_part(self, name: Node, value: Expression | None, whole: Definition) -> None:
        """Adds the variable for one name in a pattern."""
        variable = Definition(
            kind="variable",
            name=self._builder.text(name),
            start=name.start_byte,
            line=line_of(name),
            span=whole.span,
            lines=whole.lines,
            scope=whole.scope,
            signature=whole.signature,
            reach=whole.reach,
            checksum=whole.checksum,
            value=value,
        )
        self._facts.definitions.append(variable)

    def _read_returns(self) -> None:
        """Gives each function, as its value, the union of what it returns."""
        returned: dict[Scope, list[Expression | None]] = {}
        for match in self._captures.marks["return"]:
            function = self._function_returning(match.node)
            if function and not match.node.is_extra:  # A comment after the value is a child of the statement too.
                returned.setdefault(function, []).append(self._builder.expression_of(match.node))
        for definition in self._facts.definitions:
            body = definition.body
            if body and body in returned:
                parts = tuple(returned[body])
                definition.value = Expression("union", "", definition.start, definition.line, body, parts=parts)
                self._facts.expressions.append(definition.value)

    def _function_returning(self, value: Node) -> Scope | None:
        # A lambda that is returned starts where its own scope does, but it is the function around it that returns it.
        returned_definition = self._builder.definitions.get(value.id)
        innermost = returned_definition.scope if returned_definition else self._scopes.at(value.start_byte)
        for scope in innermost.outwards():
            if scope.kind == "function":
                return scope
        return None


def _kind_of(match: Match, flags: Flags, scope: Scope) -> Kind:
    """The kind that the query gives, except that a named function which belongs to a type is a method."""
    if match.kind != "function" or match.part("name") is None or "inner" in flags:
        return match.kind
    if scope.kind == "type" or match.part("owner"):
        return "method"
    return "function"


def _reach_of(definition: Definition, match: Match) -> Span:
    """From the end of a definition's value to the end of the block that it stands in."""
    value = match.part("value")
    start = max(definition.start, value.end_byte) if value else definition.start
    block = match.node.parent if definition.kind == "variable" else None
    return Span(start, block.end_byte if block else definition.scope.end)


def _is_name_also_used(definition: Definition, match: Match) -> bool:
    """Whether a definition's name is a use of something else as well, as the `a` of `isinstance(a, B)` is."""
    if definition.kind == "narrowing" or "used" in definition.flags:
        return True
    # The `b` of `use a::b` names the import, and is the end of its path.
    return definition.kind == "import" and match.has("value") and match.part("original") is None
