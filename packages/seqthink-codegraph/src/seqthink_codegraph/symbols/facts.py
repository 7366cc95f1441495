"""All that one file says about names: its scopes, definitions and uses. It depends on the file's name and text alone.

Offsets count bytes of the text as `read_source` gives it, and lines start at 1.
"""

from __future__ import annotations

import json
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from seqthink_codegraph.symbols.model import Symbol, SymbolKind

FUNCTIONS = frozenset(("function", "method", "constructor"))
TYPES = frozenset(("class", "interface", "enum", "object"))
"""The kinds that have members."""
TYPE_NAMES = TYPES | {"alias", "type_parameter", "namespace"}
VARIABLES = frozenset(("variable", "parameter"))
USES = frozenset(("use", "member", "import"))
"""The forms of expression that mention a name."""
WILDCARD = "*"
"""The name of an import that takes every name."""
NO_FLAGS: frozenset[str] = frozenset()

_WORD = re.compile(rb"(\.|->|::)?(?<![\w$])([A-Za-z_$][\w$]*)")
_SYMBOL_KINDS: dict[str, SymbolKind] = {
    "function": "function",
    "macro": "function",
    "method": "method",
    "constructor": "method",
    "class": "class",
    "interface": "type",
    "alias": "type",
    "type_parameter": "type",
    "enum": "enum",
    "namespace": "namespace",
    "variable": "variable",
}


@dataclass(slots=True, eq=False, repr=False)
class Scope:
    kind: str
    """`file`, `namespace`, `type`, `function` or `block`."""
    start: int
    end: int
    body_start: int
    """What stands before this, such as a list of bases, sees only the scope's type parameters."""
    file: Facts
    parent: Scope | None = None
    owner: Definition | None = None
    names: dict[str, list[Definition]] = field(default_factory=dict)

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


@dataclass(slots=True, eq=False, repr=False)
class Expression:
    """A value or a type, reduced to what decides the meaning of names."""

    form: str
    name: str
    start: int
    """Of the name, if it has one."""
    line: int
    scope: Scope
    flags: frozenset[str] = NO_FLAGS
    parts: tuple[Expression | None, ...] = ()
    """The object, callee or inner expression, if the form has one, and then the arguments. None is unknown."""
    definition: Definition | None = None
    """For the forms `definition` and `import`."""
    context: Expression | Definition | None = None
    """What it is a part of, or is the type or value of."""

    @property
    def inner(self) -> Expression | None:
        return self.parts[0] if self.parts else None

    @property
    def outermost(self) -> Expression:
        expression = self
        while isinstance(expression.context, Expression):
            expression = expression.context
        return expression

    @property
    def is_in_import(self) -> bool:
        holder = self.outermost.context
        return isinstance(holder, Definition) and holder.kind == "import"

    def __repr__(self) -> str:
        return f"{self.form}:{self.name}{list(self.parts) or ''}"


@dataclass(slots=True, eq=False, repr=False)
class Definition:
    kind: str
    name: str
    """Empty for a lambda, an object literal or a parameter that is a pattern."""
    start: int
    """Of the name."""
    line: int
    span: tuple[int, int]
    lines: tuple[int, int]
    """The first and the last, with any decorators."""
    scope: Scope
    flags: frozenset[str] = NO_FLAGS
    signature: str = ""
    module: str = ""
    """What an import names, as written."""
    reach: tuple[int, int] = (0, 0)
    """From where a variable has this value, to the end of its block."""
    checksum: int = 0
    """Of the text before its body."""
    body: Scope | None = None
    type: Expression | None = None
    """As declared. A function's is what it returns."""
    value: Expression | None = None
    owner: Expression | None = None
    """The type that it belongs to, when it is written outside of that."""
    bases: tuple[Expression, ...] = ()
    expression: Expression | None = None
    """Itself, where it stands as a value."""
    parameters: tuple[Definition, ...] = ()
    type_parameters: tuple[Definition, ...] = ()

    @property
    def file(self) -> Facts:
        return self.scope.file

    @property
    def is_local(self) -> bool:
        return any(scope.kind in ("function", "block") for scope in self.scope.outwards())

    @property
    def is_member(self) -> bool:
        return self.kind not in ("type_parameter", "import") and bool(self.owner or self.scope.kind == "type")

    @property
    def holder(self) -> Definition | None:
        """The variable whose value this is, as in `const f = () => {}`."""
        context = self.expression and self.expression.context
        return context if isinstance(context, Definition) and context.kind == "variable" else None

    @property
    def full_name(self) -> str:
        """With the definitions around it, as in `Class.method`."""
        if not self.name and self.holder:
            return self.holder.full_name
        owner = self.owner
        while owner and owner.form not in USES:
            owner = owner.inner
        scopes = self.scope.outwards()
        if self.owner and (not owner or "attribute" in self.flags):
            scopes = (scope for scope in scopes if scope.kind == "type")
        elif owner:
            return f"{owner.name}.{self.name}".rstrip(".")
        container = next(
            (scope.owner.full_name for scope in scopes if scope.owner and "package" not in scope.owner.flags), ""
        )
        return f"{container}.{self.name}".strip(".")

    @property
    def symbol(self) -> Symbol | None:
        """How replies show it. None for parameters, imports and the like."""
        kind = _SYMBOL_KINDS.get("variable" if "variant" in self.flags else self.kind)
        if not (kind and self.name and self.signature) or "package" in self.flags:
            return None
        held = self.value.definition if self.value and kind == "variable" else None
        if held and held.kind in ("function", "class"):
            kind = "class" if held.kind == "class" else "method" if self.scope.kind == "type" else "function"
        return Symbol(self.full_name, kind, self.line, self.lines[1], self.signature)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name} {self.file.path}:{self.line}>"


class Facts:
    def __init__(self, path: str) -> None:
        self.path = path
        self.package = ""
        """As its package clause spells it."""
        self.scopes: list[Scope] = []
        """Outer ones first."""
        self.definitions: list[Definition] = []
        self.expressions: list[Expression] = []
        """Parts come before the whole."""
        self.narrowings: dict[str, list[Definition]] = {}
        self.error_line = 0
        self.is_readable = True

    @property
    def top(self) -> Scope:
        return self.scopes[0]

    @cached_property
    def uses(self) -> dict[str, list[Expression]]:
        uses: dict[str, list[Expression]] = {}
        for expression in self.expressions:
            if expression.form in USES and "implied" not in expression.flags:
                uses.setdefault(expression.name, []).append(expression)
        return uses

    @cached_property
    def named(self) -> dict[str, list[Definition]]:
        named: dict[str, list[Definition]] = {}
        for definition in self.definitions:
            named.setdefault(definition.name, []).append(definition)
        return named

    def implied(
        self, form: str, name: str, at: Definition, parts: tuple[Expression | None, ...] = (), flags: str = ""
    ) -> Expression:
        """Adds an expression that a definition means without saying it."""
        one = Expression(form, name, at.start, at.line, at.scope, flag_set(f"implied {flags}"), parts)
        self.expressions.append(one)
        return one

    def apply_bounds(self) -> None:
        """Gives each type parameter the bases that a `where` clause names for it."""
        parameters = {(one.scope, one.name): one for one in self.definitions if one.kind == "type_parameter"}
        for bound in (one for one in self.definitions if one.kind == "bound"):
            around = (parameters.get((scope, bound.name)) for scope in bound.scope.outwards())
            if parameter := next(filter(None, around), None):
                parameter.bases += bound.bases
        self.definitions = [one for one in self.definitions if one.kind != "bound"]

    def add_unparsed(
        self, source: bytes, spans: Iterable[tuple[int, int]], words: Container[str] | None = None
    ) -> None:
        """In text that is code but has no tree, as a macro's body: each word is a use whose meaning is unknown."""
        line, counted_to = 1, 0
        for word in (word for span in sorted(spans) for word in _WORD.finditer(source, *span)):
            name, start = word[2].decode(), word.start(2)
            if word[1] or words is None or name in words:
                line, counted_to = line + source.count(b"\n", counted_to, start), start
                form = "member" if word[1] else "use"
                self.expressions.append(Expression(form, name, start, line, self.top, flag_set("unparsed")))

    def to_json(self) -> str:
        """Each reference to an object becomes its number in a list that starts with None."""
        number: dict[object, int] = {None: 0}
        for objects in (self.scopes, self.definitions, self.expressions):
            number.update(zip(objects, range(1, len(objects) + 1), strict=True))
        scopes = [(one.kind, one.start, one.end, one.body_start, number[one.parent]) for one in self.scopes]
        definitions = [
            (
                (one.kind, one.name, one.start, one.line, one.span, one.lines, number[one.scope], " ".join(one.flags)),
                (one.signature, one.module, one.reach, one.checksum, number[one.body]),
                [number[part] for part in (one.type, one.value, one.owner, *one.bases)],
            )
            for one in self.definitions
        ]
        expressions = [
            (
                *(one.form, one.name, one.start, one.line, number[one.scope], " ".join(one.flags)),
                *([number[part] for part in one.parts], number[one.definition]),
            )
            for one in self.expressions
        ]
        return json.dumps(
            [self.package, self.error_line, scopes, definitions, expressions],
            separators=(",", ":"),
            check_circular=False,
        )

    @classmethod
    def from_json(cls, path: str, text: str) -> Facts:
        """Raises ValueError, TypeError or IndexError."""
        facts = cls(path)
        facts.package, facts.error_line, scope_rows, definition_rows, expression_rows = json.loads(text)
        scopes: list[Any] = [None]
        for kind, start, end, body_start, parent in scope_rows:
            scopes.append(Scope(kind, start, end, body_start, facts, scopes[parent]))
        definitions: list[Any] = [None]
        for (kind, name, start, line, span, lines, scope, flags), rest, _ in definition_rows:
            signature, module, reach, checksum, body = rest
            place = start, line, (*span,), (*lines,), scopes[scope]
            definitions.append(
                Definition(kind, name, *place, flag_set(flags), signature, module, (*reach,), checksum, scopes[body])
            )
        expressions: list[Any] = [None]
        for form, name, start, line, scope, flags, numbers, definition in expression_rows:
            parts = tuple([expressions[number] for number in numbers]) if numbers else ()
            whole = Expression(form, name, start, line, scopes[scope], flag_set(flags), parts, definitions[definition])
            expressions.append(whole)
        for one, (_, _, numbers) in zip(definitions[1:], definition_rows, strict=True):
            one.type, one.value, one.owner, *bases = [expressions[number] for number in numbers]
            one.bases = tuple(bases)
        facts.scopes, facts.definitions, facts.expressions = scopes[1:], definitions[1:], expressions[1:]
        facts.connect()
        return facts

    @classmethod
    def unreadable(cls, path: str) -> Facts:
        facts = cls(path)
        facts.scopes.append(Scope("file", 0, 0, 0, facts))
        facts.is_readable = False
        return facts

    def connect(self) -> None:
        """Fills in what follows from the rest: each scope's names, parameters, and the way from a part to its whole."""
        for expression in self.expressions:
            for part in expression.parts:
                if part:
                    part.context = expression
            if expression.form == "definition" and expression.definition:
                expression.definition.expression = expression
        for one in self.definitions:
            if one.body:
                one.body.owner = one
        for one in self.definitions:
            for part in (one.type, one.value, one.owner, *one.bases):
                if part and not part.context:
                    part.context = one
            _declare(one)


def _declare(one: Definition) -> None:
    owner = one.scope.owner
    if owner and one.kind == "parameter":
        owner.parameters += (one,)
    elif owner and one.kind == "type_parameter":
        owner.type_parameters += (one,)
    if one.kind == "narrowing":
        one.file.narrowings.setdefault(one.name, []).append(one)
    elif one.name and not one.owner:
        scope = one.body if one.body and "inner" in one.flags else one.scope
        scope.names.setdefault(one.name, []).append(one)


@cache
def flag_set(flags: str) -> frozenset[str]:
    return frozenset(flags.split())
