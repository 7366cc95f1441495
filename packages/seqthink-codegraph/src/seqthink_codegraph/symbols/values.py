"""What an expression stands for. Wherever a value is expected, None means that it is unknown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from seqthink_codegraph.symbols.facts import Definition
from seqthink_codegraph.symbols.vocabulary import Flag, Kind

Path = tuple[str, ...]
"""The parts of a namespace's name."""


@dataclass(frozen=True, slots=True)
class Namespace:
    """A package or namespace, which any number of files may add to."""

    path: Path


@dataclass(frozen=True, slots=True)
class Module:
    """One file, as other files import it."""

    path: str


@dataclass(frozen=True, slots=True)
class Outside:
    """Something that is known not to be the project's."""

    name: str


Target = Definition | Namespace | Module | Outside

UNION = Outside("|")
"""A value with this target is any one of its arguments."""
TUPLE = Outside("()")
"""A value with this target has its arguments as its items."""
NULL = Outside("null")
EXACTLY = Outside("typeof")
"""As a type: its one argument as it is, where another type would stand for its instances."""
OUTSIDE_MEMBER = Outside("")
"""A member of an outside type. What it holds or returns is unknown, and may well be the project's."""


class Value(NamedTuple):
    """A type, an instance of one, a function or a module.

    `list[Row]` is the library's `list` with one argument, an instance of `Row`. A variable of that type holds the same
    value with `is_instance` set.
    """

    target: Target
    arguments: tuple[Value | None, ...] = ()
    """Type arguments, or the parts of a union or tuple. They are instances."""
    is_instance: bool = False
    bindings: Mapping[Definition, Value | None] = {}
    """For a member or function: what the type parameters around it stand for."""
    receiver: Value | None = None
    """For a member: what it was taken from."""
    is_self: bool = False
    """Whether it stands for the receiver, whichever subtype that is."""

    @property
    def definition(self) -> Definition | None:
        """The target, if the project or the library defines it."""
        return self.target if type(self.target) is Definition else None

    @property
    def kind(self) -> Kind | Literal[""]:
        return self.target.kind if type(self.target) is Definition else ""

    def has_flag(self, flag: Flag) -> bool:
        return type(self.target) is Definition and flag in self.target.flags

    def argument(self, index: int) -> Value | None:
        return self.arguments[index] if index < len(self.arguments) else None

    @property
    def choices(self) -> list[Value]:
        """The known parts of a union. Any other value is its own only choice."""
        if self.target is UNION:
            return [part for part in self.arguments if part]
        return [self]


Bindings = dict[Definition, Value | None]
"""What each type parameter stands for."""


def definitions_in(values: Iterable[Value]) -> list[Definition]:
    """The targets of those values that have a definition."""
    return [value.target for value in values if type(value.target) is Definition]


def name_of(value: Value | None) -> str:
    """The last name of a type from outside the project, or from the library. Empty for the project's own.

    >>> name_of(Value(Outside("java.util.List")))
    'List'
    """
    if value is None:
        return ""
    target = value.target
    if isinstance(target, Definition):
        is_standard = target.scope.file.is_library and target.kind != "type_parameter"
        return target.name if is_standard else ""
    if isinstance(target, Outside):
        return target.name.rpartition(".")[2]
    return ""


def union(values: Iterable[Value | None]) -> Value | None:
    """A value that is any one of these. Null has no members, so it is left out. One unknown makes the whole unknown.

    >>> path = Value(Outside("Path"))
    >>> union([path, Value(NULL), path]) == path, union([path, None])
    (True, None)
    """
    parts: dict[tuple[Target, bool], Value] = {}
    for value in values:
        if value is None:
            return None
        for part in value.choices:
            if part.target is not NULL:
                parts.setdefault((part.target, part.is_instance), part)
    if len(parts) > 1:
        return Value(UNION, tuple(parts.values()))
    return next(iter(parts.values()), Value(NULL))


def exactly(value: Value | None) -> Value | None:
    """Wraps a value as a type, such as `typeof value`, which `instance_of` turns back into that very value."""
    return Value(EXACTLY, (value,)) if value else None


def instance_of(value: Value | None) -> Value | None:
    """An instance of a type. A value that is an instance already stays as it is."""
    if value is None or value.is_instance:
        return value
    if value.target is EXACTLY:
        return value.argument(0)
    if value.target is UNION:
        return union(map(instance_of, value.arguments))
    return Value(value.target, value.arguments, True, value.bindings, value.receiver, value.is_self)


def class_of(value: Value | None) -> Value | None:
    """The type that a value is an instance of."""
    return value._replace(is_instance=False) if value else None


def as_self(value: Value | None) -> Value | None:
    """The same value, marked as the receiver of the method that it occurs in."""
    return value._replace(is_self=True) if value else None


def substituted(
    value: Value | None, bindings: Mapping[Definition, Value | None], receiver: Value | None = None
) -> Value | None:
    """A declared type as one use sees it: `list[T]` with T bound to `Row` is `list[Row]`, and `Self` is `receiver`."""
    if value is None or not (bindings or receiver):
        return value
    if value.is_self and receiver:
        return receiver._replace(is_instance=value.is_instance)
    target = value.target
    if type(target) is Definition:
        if target in bindings:
            return bindings[target] if value.is_instance else class_of(bindings[target])
        # A function or a nameless type has no type arguments to fill in, so it carries the bindings until it is used.
        carries_bindings = not target.name or target.kind in ("function", "method")
        if bindings and carries_bindings:
            carried = dict(bindings)
            for parameter, bound in value.bindings.items():
                carried[parameter] = substituted(bound, bindings)
            value = value._replace(bindings=carried)
    if not value.arguments:
        return value
    arguments = [substituted(argument, bindings, receiver) for argument in value.arguments]
    if target is UNION:
        return union(arguments)
    return value._replace(arguments=tuple(arguments))
