"""All that one file says about names: its scopes, definitions and uses. It depends on the file's name and text alone.

Offsets count bytes of the text as `read_source` gives it, and lines start at 1.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from seqthink_codegraph.symbols.model import Symbol, SymbolKind
from seqthink_codegraph.symbols.vocabulary import NO_FLAGS, Flag, Flags, Form, Kind, ScopeKind, flag_set

FUNCTIONS: frozenset[Kind] = frozenset(("function", "method", "constructor"))
TYPES: frozenset[Kind] = frozenset(("class", "interface", "enum", "object"))
"""The kinds that have members."""
TYPE_NAMES: frozenset[Kind] = frozenset((*TYPES, "alias", "type_parameter", "namespace"))
"""The kinds whose names may stand where a type is expected."""
VARIABLES: frozenset[Kind] = frozenset(("variable", "parameter"))
USES: frozenset[Form] = frozenset(("use", "member", "import"))
"""The forms of expression that mention a name."""
LOCAL_SCOPES: frozenset[ScopeKind] = frozenset(("function", "block"))
SHARED_SCOPES: frozenset[ScopeKind] = frozenset(("file", "namespace"))
"""The scopes whose names other files may see without going through a type."""
WILDCARD = "*"
"""The name of an import that takes every name."""

_WORD = re.compile(rb"(?P<accessor>\.|->|::)?(?<![\w$])(?P<name>[A-Za-z_$][\w$]*)")
_SYMBOL_KINDS: dict[Kind, SymbolKind] = {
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


class Span(NamedTuple):
    """A range of bytes. `end` is just past it."""

    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


class Lines(NamedTuple):
    first: int
    last: int


_NOWHERE = Span(0, 0)


@dataclass(slots=True, eq=False, repr=False)
class Scope:
    """A part of a file in which names can be declared."""

    kind: ScopeKind
    start: int
    end: int
    body_start: int
    """What stands before this, such as a list of bases, sees only the scope's type parameters."""
    file: Facts
    parent: Scope | None = None
    owner: Definition | None = None
    """The definition whose body this is."""
    names: dict[str, list[Definition]] = field(default_factory=dict)

    def outwards(self) -> Iterator[Scope]:
        """This scope, and then each one around it up to the file's."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


@dataclass(slots=True, eq=False, repr=False)
class Expression:
    """A value or a type, reduced to what decides the meaning of names."""

    form: Form
    name: str
    start: int
    """Where the name starts, or the whole expression if it has no name."""
    line: int
    scope: Scope
    flags: Flags = NO_FLAGS
    parts: tuple[Expression | None, ...] = ()
    """The object, callee or inner expression, if the form has one, and then the arguments. None is unknown."""
    definition: Definition | None = None
    """What an expression of the form `definition` or `import` stands for."""
    context: Expression | Definition | None = None
    """The expression that this is a part of, or the definition whose type or value it is."""

    @property
    def inner(self) -> Expression | None:
        """The first part: the `a` of `a.b`, `a(b)` and `a<b>`."""
        return self.parts[0] if self.parts else None

    @property
    def arguments(self) -> tuple[Expression | None, ...]:
        """The parts after the first: the `b` of `a(b)` and `a<b>`."""
        return self.parts[1:]

    @property
    def whole(self) -> Expression | None:
        """The expression that this is a part of."""
        return self.context if isinstance(self.context, Expression) else None

    @property
    def outermost(self) -> Expression:
        """The largest expression that this is a part of: `a.b(c)` for its `a`."""
        expression = self
        while isinstance(expression.context, Expression):
            expression = expression.context
        return expression

    @property
    def is_in_import(self) -> bool:
        holder = self.outermost.context
        return isinstance(holder, Definition) and holder.kind == "import"

    def add_flag(self, flag: Flag) -> None:
        self.flags |= flag_set(flag)

    def __repr__(self) -> str:
        return f"{self.form}:{self.name}{list(self.parts) or ''}"


@dataclass(slots=True, eq=False, repr=False)
class Definition:
    """Anything that declares a name or opens a scope: a class, a parameter, an import, a lambda."""

    kind: Kind
    name: str
    """Empty for a lambda, an object literal or a parameter that is a pattern."""
    start: int
    """Where the name starts."""
    line: int
    """The line of the name."""
    span: Span
    lines: Lines
    """Those of the whole definition, with any decorators."""
    scope: Scope
    """The scope that it is declared in."""
    flags: Flags = NO_FLAGS
    signature: str = ""
    """Empty for what replies never show, such as a local variable."""
    module: str = ""
    """What an import names, as written."""
    reach: Span = _NOWHERE
    """From where a variable has this value, to the end of its block."""
    checksum: int = 0
    """A hash of the text before its body, which shows whether an edit can matter to other files."""
    body: Scope | None = None
    type: Expression | None = None
    """The declared type. A function's is what it returns."""
    value: Expression | None = None
    """What a variable is set to, a function returns, or an import takes."""
    owner: Expression | None = None
    """The type that it belongs to, when it is written outside of that."""
    bases: tuple[Expression, ...] = ()
    expression: Expression | None = None
    """The expression that is this definition, where it stands as a value."""
    parameters: tuple[Definition, ...] = ()
    type_parameters: tuple[Definition, ...] = ()

    @property
    def file(self) -> Facts:
        return self.scope.file

    @property
    def is_local(self) -> bool:
        """Whether it lies somewhere inside a function or a block."""
        scope: Scope | None = self.scope
        while scope:
            if scope.kind in LOCAL_SCOPES:
                return True
            scope = scope.parent
        return False

    @property
    def is_member(self) -> bool:
        if self.kind == "type_parameter" or self.kind == "import":
            return False
        return self.owner is not None or self.scope.kind == "type"

    @property
    def holder(self) -> Definition | None:
        """The variable whose value this is, as in `const f = () => {}`."""
        if self.expression is None:
            return None
        context = self.expression.context
        if isinstance(context, Definition) and context.kind == "variable":
            return context
        return None

    @property
    def full_name(self) -> str:
        """The name with those of the definitions around it, as in `Class.method`."""
        if not self.name and self.holder:
            return self.holder.full_name
        return f"{self._container_name()}.{self.name}".strip(".")

    def _container_name(self) -> str:
        """The name of the type that this is written for, or else the full name of the definition around it."""
        written = self.owner
        while written and written.form not in USES:
            written = written.inner
        if written and "attribute" not in self.flags:
            return written.name
        for scope in self.scope.outwards():
            if self.owner and scope.kind != "type":
                continue  # `self.a = 1` defines a member of the class, not of the method.
            if scope.owner and "package" not in scope.owner.flags:
                return scope.owner.full_name
        return ""

    @property
    def symbol(self) -> Symbol | None:
        """How replies show this definition. None for parameters, imports and the like."""
        if not self.name or not self.signature or "package" in self.flags:
            return None
        kind = self._symbol_kind()
        if kind is None:
            return None
        return Symbol(self.full_name, kind, self.line, self.lines.last, self.signature)

    def _symbol_kind(self) -> SymbolKind | None:
        """A variable that holds a class or a function is shown as that."""
        if self.kind != "variable" and "variant" not in self.flags:
            return _SYMBOL_KINDS.get(self.kind)
        held = self.value.definition if self.value else None
        if held and held.kind == "class":
            return "class"
        if held and held.kind == "function":
            return "method" if self.scope.kind == "type" else "function"
        return "variable"

    def add_flag(self, flag: Flag) -> None:
        self.flags |= flag_set(flag)

    def remove_flag(self, flag: Flag) -> None:
        self.flags -= flag_set(flag)

    def has_any(self, *flags: Flag) -> bool:
        return not self.flags.isdisjoint(flags)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name} {self.file.path}:{self.line}>"


class Facts:
    """The scopes, definitions and expressions of one file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.is_library = path.startswith("/")
        """Whether this is one of our own declarations of standard types, whose paths alone are absolute."""
        self.package = ""
        """The file's package, as its package clause spells it."""
        self.scopes: list[Scope] = []
        """Outer scopes come first."""
        self.definitions: list[Definition] = []
        self.expressions: list[Expression] = []
        """Parts come before the whole."""
        self.narrowings: dict[str, list[Definition]] = {}
        """By the name of the variable that they narrow."""
        self.error_line = 0
        """The first line that did not parse, or 0."""
        self.is_readable = True

    @classmethod
    def unreadable(cls, path: str) -> Facts:
        """Empty facts, which stand for a file that could not be parsed."""
        facts = cls(path)
        facts.scopes.append(Scope("file", 0, 0, 0, facts))
        facts.is_readable = False
        return facts

    @property
    def top(self) -> Scope:
        return self.scopes[0]

    @cached_property
    def uses(self) -> dict[str, list[Expression]]:
        """The mentions of each name that the source spells out."""
        uses: dict[str, list[Expression]] = {}
        for expression in self.expressions:
            if expression.form in USES and "implied" not in expression.flags:
                uses.setdefault(expression.name, []).append(expression)
        return uses

    @cached_property
    def named(self) -> dict[str, list[Definition]]:
        """The definitions of each name, in any scope."""
        return by_name(self.definitions)

    def owners(self) -> dict[Scope, Definition]:
        """The definition that each scope is the body of, for use before `connect` has set `Scope.owner`."""
        return {definition.body: definition for definition in self.definitions if definition.body}

    def add_implied(
        self, form: Form, name: str, at: Definition, *parts: Expression | None, flags: Flags = NO_FLAGS
    ) -> Expression:
        """Adds an expression that a definition means without saying it, such as the type of an enum's constant."""
        implied = Expression(form, name, at.start, at.line, at.scope, flags | flag_set("implied"), parts)
        self.expressions.append(implied)
        return implied

    def turn_into_use(self, definition: Definition) -> None:
        """Makes a use of what only looked like a definition, such as an assignment to a global variable."""
        self.expressions.append(Expression("use", definition.name, definition.start, definition.line, definition.scope))
        definition.name = ""

    def apply_bounds(self) -> None:
        """Gives each type parameter the bases that a `where` clause names for it, and removes those clauses."""
        parameters: dict[tuple[Scope, str], Definition] = {}
        bounds: list[Definition] = []
        for definition in self.definitions:
            if definition.kind == "type_parameter":
                parameters[definition.scope, definition.name] = definition
            elif definition.kind == "bound":
                bounds.append(definition)
        for bound in bounds:
            for scope in bound.scope.outwards():
                if (scope, bound.name) in parameters:
                    parameters[scope, bound.name].bases += bound.bases
                    break
        self.definitions = [definition for definition in self.definitions if definition.kind != "bound"]

    def add_unparsed(
        self, source: bytes, spans: Iterable[tuple[int, int]], words: Container[str] | None = None
    ) -> None:
        """Adds a use of unknown meaning for each word in text that is code but has no tree, such as a macro's body.

        With `words`, other bare names are left out. A word after a dot is always kept.
        """
        flags = flag_set("unparsed")
        line, counted_to = 1, 0
        for start, end in sorted(spans):
            for word in _WORD.finditer(source, start, end):
                name, offset = word["name"].decode(), word.start("name")
                form: Form = "member" if word["accessor"] else "use"
                if form == "use" and words is not None and name not in words:
                    continue
                line += source.count(b"\n", counted_to, offset)
                counted_to = offset
                self.expressions.append(Expression(form, name, offset, line, self.top, flags))

    def connect(self) -> None:
        """Fills in what follows from the rest: each scope's names, parameters, and the way from a part to its whole."""
        for expression in self.expressions:
            for part in expression.parts:
                if part:
                    part.context = expression
            if expression.form == "definition" and expression.definition:
                expression.definition.expression = expression
        for definition in self.definitions:
            if definition.body:
                definition.body.owner = definition
        for definition in self.definitions:
            for part in (definition.type, definition.value, definition.owner, *definition.bases):
                if part and not part.context:
                    part.context = definition
            self._declare(definition)

    def _declare(self, definition: Definition) -> None:
        """Enters a definition in the names of its scope, and in the parameters of that scope's owner."""
        owner = definition.scope.owner
        if owner and definition.kind == "parameter":
            owner.parameters += (definition,)
        elif owner and definition.kind == "type_parameter":
            owner.type_parameters += (definition,)

        if definition.kind == "narrowing":
            self.narrowings.setdefault(definition.name, []).append(definition)
        elif definition.name and not definition.owner:
            scope = definition.scope
            if definition.body and "inner" in definition.flags:
                scope = definition.body
            scope.names.setdefault(definition.name, []).append(definition)


def by_name(definitions: Iterable[Definition]) -> dict[str, list[Definition]]:
    """Groups definitions by their names, keeping their order."""
    groups: dict[str, list[Definition]] = {}
    for definition in definitions:
        groups.setdefault(definition.name, []).append(definition)
    return groups
