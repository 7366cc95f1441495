"""Looks up `a.b`: a type's own members, those written elsewhere, and inherited ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from seqthink_codegraph.symbols.facts import (
    FUNCTIONS,
    SHARED_SCOPES,
    TYPES,
    Definition,
    Expression,
    Facts,
    Scope,
    by_name,
)
from seqthink_codegraph.symbols.hooks.binding import MemberHooks
from seqthink_codegraph.symbols.values import (
    OUTSIDE_MEMBER,
    UNION,
    Bindings,
    Module,
    Namespace,
    Outside,
    Target,
    Value,
    definitions_in,
    instance_of,
    name_of,
    substituted,
)

if TYPE_CHECKING:
    from seqthink_codegraph.symbols.binder import Binder

WHOLE_EXTENSIONS = ""
"""As a member's name: the blocks that add to a type, such as Rust's `impl`, which have no name."""


class Members(MemberHooks):
    """`find` is the entry. It asks `declared`, which goes through a type's `lineage` for each ancestor's `own` members.

    A type's members may be written in its body, in its other `parts`, or outside it, where they are `attached`.
    """

    def __init__(self, binder: Binder) -> None:
        self.binder = binder
        self.lineages: dict[Definition, list[Value]] = {}
        """What `lineage` has worked out so far."""
        self._attached: dict[tuple[Facts | None, str], dict[Target, list[Definition]]] = {}

    def find(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """Searches a namespace, a module, each choice of a union, or a type."""
        target, scopes = owner.target, self.binder.scopes
        if isinstance(target, Namespace):
            return scopes.in_namespace(target.path, name, use) or self.missing(owner, name, use)
        if isinstance(target, Module):
            return scopes.accepted(use, scopes.in_module(target.path, name))
        if target is UNION:
            found: list[Value] = []
            for choice in owner.choices:
                found += self.find(choice, name, use)
            return found
        return self.declared(owner, name, use) or self.missing(owner, name, use)

    def declared(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """The members of the nearest ancestor that has the name, with the overloads that they inherit."""
        target = owner.target
        if not isinstance(target, Definition):
            return [Value(member, receiver=owner) for member in self.attached(target, name)]
        found: list[Value] = []
        for ancestor in self.lineage(target):
            if not isinstance(ancestor.target, Definition):
                continue
            members = self.own(ancestor.target, name)
            if members and use:
                members = [member for member in members if self.binder.scopes.accepts(use, member)]
            if members and found:
                members = self._other_overloads(members, nearer=definitions_in(found))
            if not members:
                continue
            found += self._as_members_of(owner, ancestor, members)
            may_inherit_overloads = self.binder.calls.has_overloads and members[0].kind in FUNCTIONS
            if not may_inherit_overloads:
                break
        return found

    def _as_members_of(self, owner: Value, ancestor: Value, members: list[Definition]) -> list[Value]:
        """An ancestor's members as they are taken from `owner`: in a `list[Row]`, the T of `Iterable[T]` is `Row`."""
        seen_as: Value | None = owner
        if ancestor.target is not owner.target:
            seen_as = substituted(ancestor, self.bindings(owner))
        bindings = self.bindings(seen_as or ancestor)
        values = []
        for member in members:
            values.append(Value(member, bindings=self._bindings_for(member, bindings, seen_as), receiver=owner))
        return values

    def _other_overloads(self, inherited: list[Definition], nearer: list[Definition]) -> list[Definition]:
        """The inherited functions that no nearer member overrides."""
        overloads = []
        for function in inherited:
            if function.kind in FUNCTIONS and not any(self.hides(member, function) for member in nearer):
                overloads.append(function)
        return overloads

    def missing(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        """A member that we do not know is outside the project if its owner is, and otherwise unknown."""
        target = owner.target
        if isinstance(target, Outside) and not owner.is_instance:
            return [self.binder.outside(f"{target.name}.{name}")]
        if isinstance(target, Namespace):
            return [self.binder.outside(".".join((*target.path, name)))]
        # A library's type parameter that nothing binds, as in a dict of unknown values, may be any of our types.
        if isinstance(target, Definition) and (not target.file.is_library or target.kind == "type_parameter"):
            return []
        return [Value(OUTSIDE_MEMBER)]

    def own(self, definition: Definition, name: str) -> list[Definition]:
        """A type's own members called `name`, without those in an inactive `#if` branch."""
        members = self.all_own(definition, name)
        return self.binder.without_replaced(members) if len(members) > 1 else members

    def all_own(self, definition: Definition, name: str) -> list[Definition]:
        """Every member called `name` that is written in a part of a type, or attached to it from outside."""
        members: list[Definition] = []
        for part in self.parts(definition):
            if part.body is None or part.kind in FUNCTIONS:
                continue
            for member in part.body.names.get(name, ()):
                if member.kind != "type_parameter" and "inner" not in member.flags:
                    members.append(member)
        return members + self.attached(definition, name)

    def parts(self, definition: Definition) -> Sequence[Definition]:
        """All the declarations of a `partial` type. Any other type is its own only part."""
        if "partial" not in definition.flags:
            return (definition,)
        scopes, scope = self.binder.scopes, definition.scope
        if scopes.shares_namespaces and scope.kind in SHARED_SCOPES:
            namesakes = scopes.namespaces[scopes.path_of(scope)].get(definition.name, [])
        elif scope.owner and scope.kind == "type":
            namesakes = self.own(scope.owner, definition.name)
        else:
            namesakes = scope.names.get(definition.name, [])
        count = len(definition.type_parameters)
        parts = [other for other in namesakes if "partial" in other.flags and len(other.type_parameters) == count]
        return parts or (definition,)

    def attached(self, target: Target, name: str) -> list[Definition]:
        """The members called `name` that are written outside their type, as Go's methods are.

        Where each file is a module of its own, only the type's own file is searched.
        """
        file = None
        if not self.binder.scopes.shares_namespaces:
            if not isinstance(target, Definition):
                return []
            file = target.file
        if (file, name) not in self._attached:
            self._attach(file, name)
        return self._attached[file, name].get(target, [])

    def _attach(self, file: Facts | None, name: str) -> None:
        """Finds and remembers the owner of each detached member called `name`, in one file or in all."""
        by_owner: dict[Target, list[Definition]] = {}
        self._attached[file, name] = by_owner  # Stored first, since finding an owner may lead back here.
        members_by_name = file.named if file else self.detached
        for member in filter(_is_detached, members_by_name.get(name, ())):
            owner = self.owner_of(member)
            if owner:
                for choice in owner.choices:
                    by_owner.setdefault(choice.target, []).append(member)

    @cached_property
    def detached(self) -> dict[str, list[Definition]]:
        """All the members and extensions that are written outside their type, by name."""
        definitions: list[Definition] = []
        for file in (*self.binder.files, *self.binder.library):
            definitions += filter(_is_detached, file.definitions)
        return by_name(definitions)

    def owner_of(self, member: Definition) -> Value | None:
        """The type that a definition is a member of."""
        if member.owner:
            return self.binder.value(member.owner)
        if member.scope.kind == "type":
            return self.self_of(member.scope)
        return None

    def self_of(self, scope: Scope) -> Value | None:
        """An instance of the innermost type that a scope is written in, or written for."""
        for around in scope.outwards():
            definition = around.owner
            if definition is None:
                continue
            if definition.kind in TYPES:
                arguments = [Value(parameter, is_instance=True) for parameter in self.type_parameters(definition)]
                return Value(definition, tuple(arguments), is_instance=True)
            if definition.owner:
                return instance_of(self.binder.value(definition.owner))
            if "unbound" in definition.flags:
                break
        return None

    def type_parameters(self, definition: Definition) -> Sequence[Definition]:
        return definition.type_parameters

    def bindings(self, value: Value) -> Bindings:
        """What each type parameter of a type stands for: T is `Row` in `list[Row]`."""
        bindings = dict(value.bindings)
        if value.arguments and value.definition:
            for part in self.parts(value.definition):
                bindings.update(zip(self.type_parameters(part), value.arguments, strict=False))
        return bindings

    def _bindings_for(self, member: Definition, bindings: Bindings, owner: Value | None) -> Bindings:
        """Adds the names that a member outside its type has for the type's parameters, as U in `impl<U> Box<U>`."""
        if owner is None or not owner.arguments:
            return bindings
        written_owner = member.owner
        if written_owner is None and member.scope.owner:
            written_owner = member.scope.owner.owner
        if written_owner is None:
            return bindings
        bindings = dict(bindings)
        self.binder.calls.unify(self.binder.instance(written_owner), instance_of(owner), bindings)
        return bindings

    def bases(self, definition: Definition) -> list[Value]:
        """The direct bases of a type that are known, or the bounds of a type parameter."""
        bases: list[Value] = []
        for written in self._written_bases(definition):
            base = self.binder.instance(written)
            if base:
                bases += base.choices
        return bases

    def _written_bases(self, definition: Definition) -> Iterator[Expression]:
        """The bases that are named by any part of a type, or by a block that extends it."""
        for holder in (*self.parts(definition), *self.attached(definition, WHOLE_EXTENSIONS)):
            yield from holder.bases

    def lineage(self, definition: Definition) -> list[Value]:
        """A type, and then its ancestors depth first. A shared ancestor comes after all that derive from it.

        For `D(B, C)`, where both B and C derive from A, that is D, B, C, A.
        """
        if definition in self.lineages:
            return self.lineages[definition]
        itself = Value(definition, is_instance=True)
        self.lineages[definition] = [itself]  # For looking up the bases' own names, and for circles.
        ancestors: dict[Target, Value] = {}
        for base in self.bases(definition):
            line = [base]
            if base.definition:
                bindings = self.bindings(base)
                line += [substituted(above, bindings) or above for above in self.ancestors(base.definition)]
            for ancestor in line:
                ancestors.pop(ancestor.target, None)  # One that is met again moves to the end.
                ancestors[ancestor.target] = ancestor
        ancestors.pop(definition, None)
        self.lineages[definition] = [itself, *ancestors.values()]
        return self.lineages[definition]

    def ancestors(self, definition: Definition) -> list[Value]:
        """A type's lineage without the type itself."""
        return self.lineage(definition)[1:]

    def all_members(self, definition: Definition) -> Iterator[Definition]:
        """The members that are written inside a type and its ancestors."""
        for ancestor in definitions_in(self.lineage(definition)):
            if ancestor.body:
                for namesakes in ancestor.body.names.values():
                    yield from namesakes

    def seen_as(self, value: Value, ancestor: Target) -> Value | None:
        """A value as one of its ancestors, with that one's type arguments: `list[Row]` as `Iterable[Row]`."""
        if value.target == ancestor:
            return value
        if value.definition:
            for candidate in self.lineage(value.definition):
                if candidate.target == ancestor:
                    return substituted(candidate, self.bindings(value))
        return None

    def hides(self, member: Definition, inherited: Definition) -> bool:
        """Whether a member takes the place of another of its name.

        Where there are overloads, a function does so unless their parameters are known to differ.
        """
        if not (self.binder.calls.has_overloads and member.kind in FUNCTIONS):
            return True
        if len(member.parameters) != len(inherited.parameters):
            return False
        for own_parameter, inherited_parameter in zip(member.parameters, inherited.parameters, strict=True):
            mine, theirs = self.binder.type_of(own_parameter), self.binder.type_of(inherited_parameter)
            if mine and theirs and mine.target != theirs.target and theirs.kind != "type_parameter":
                return False
        return True

    def overridden(self, member: Definition) -> list[Definition]:
        """The members of its owner's ancestors that a member hides."""
        owner = self.owner_of(member)
        if owner is None or owner.definition is None or member.kind == "constructor":
            return []
        overridden = []
        for ancestor in definitions_in(self.ancestors(owner.definition)):
            overridden += [inherited for inherited in self.own(ancestor, member.name) if self.hides(member, inherited)]
        return overridden

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        """True for constructors, the language's `implicit_members`, and every member of a type with a foreign base."""
        return self.is_run_by_language(member) or self.has_foreign_base(owner)

    def is_run_by_language(self, member: Definition) -> bool:
        return member.name in self.implicit_members or self.binder.calls.is_constructor(member)

    def may_be_required(self, member: Definition, owner: Definition) -> bool:
        """Whether outside code may depend on a member's name."""
        return self.runs_implicitly(member, owner)

    def has_foreign_base(self, definition: Definition) -> bool:
        """Whether a type may inherit members that we do not know: from outside, or from a base such as `mixin(A)`."""
        for ancestor in self.ancestors(definition):
            is_outside = ancestor.definition is None or ancestor.definition.file.is_library
            if is_outside and name_of(ancestor) not in self.plain_bases:
                return True
        for known in definitions_in(self.lineage(definition)):
            if any(self.binder.value(base) is None for base in self._written_bases(known)):
                return True
        return False

    def is_matched_by_shape(self, member: Definition) -> bool:
        return False


def _is_detached(definition: Definition) -> bool:
    """Whether a definition names the type that it belongs to, or is a member in a block that does."""
    if definition.owner:
        return True
    around = definition.scope.owner
    if around is None or around.kind != "extension":
        return False
    return bool(definition.name) and definition.kind != "type_parameter"
