"""What an expression stands for. Wherever a value is expected, None means that it is unknown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from seqthink_codegraph.symbols.facts import Definition


@dataclass(frozen=True, slots=True)
class Namespace:
    """A package or namespace, which any number of files may add to."""

    path: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Module:
    """One file, as other files import it."""

    path: str


@dataclass(frozen=True, slots=True)
class Outside:
    """Something that is known not to be the project's."""

    name: str


UNION = Outside("|")
TUPLE = Outside("()")
NULL = Outside("null")
EXACTLY = Outside("typeof")
"""As a type: its one argument as it is, where another type would stand for its instances."""
OUTSIDE_MEMBER = Outside("")
"""A member of an outside type. What it holds or returns is unknown, and may well be the project's."""


class Value(NamedTuple):
    target: Definition | Namespace | Module | Outside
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
        return self.target if type(self.target) is Definition else None

    @property
    def kind(self) -> str:
        return self.target.kind if type(self.target) is Definition else ""

    def argument(self, index: int) -> Value | None:
        return self.arguments[index] if index < len(self.arguments) else None

    @property
    def choices(self) -> list[Value]:
        """The parts of a union, or itself."""
        return [one for one in self.arguments if one] if self.target is UNION else [self]


def name_of(value: Value) -> str:
    """The last name of a type from outside the project, or from the library. Empty for the project's own."""
    target = value.target
    if isinstance(target, Definition):
        return target.name if target.file.path[0] == "/" and target.kind != "type_parameter" else ""
    return target.name.rpartition(".")[2] if isinstance(target, Outside) else ""


def union(values: Iterable[Value | None]) -> Value | None:
    """Null has no members, so it is left out. One unknown part makes the whole unknown."""
    parts: dict[object, Value] = {}
    for value in values:
        if value is None:
            return None
        for part in value.choices:
            if part.target is not NULL:
                parts.setdefault((part.target, part.is_instance), part)
    if len(parts) > 1:
        return Value(UNION, tuple(parts.values()))
    return next(iter(parts.values()), Value(NULL))


def instance_of(value: Value | None) -> Value | None:
    if value is None or value.is_instance:
        return value
    if value.target is EXACTLY:
        return value.argument(0)
    if value.target is UNION:
        return union(map(instance_of, value.arguments))
    return Value(value.target, value.arguments, True, value.bindings, value.receiver, value.is_self)


def substituted(
    value: Value | None, bindings: Mapping[Definition, Value | None], receiver: Value | None = None
) -> Value | None:
    """A declared type as one use sees it."""
    if value is None or not (bindings or receiver):
        return value
    target = value.target
    if value.is_self and receiver:
        return receiver._replace(is_instance=value.is_instance)
    if type(target) is Definition:
        if target in bindings:
            bound = bindings[target]
            return bound if value.is_instance or not bound else bound._replace(is_instance=False)
        if bindings and (not target.name or target.kind in ("function", "method")):
            inner = {name: substituted(one, bindings) for name, one in value.bindings.items()}
            value = value._replace(bindings={**bindings, **inner})
    if not value.arguments:
        return value
    arguments = tuple([substituted(one, bindings, receiver) for one in value.arguments])
    return union(arguments) if target is UNION else value._replace(arguments=arguments)
