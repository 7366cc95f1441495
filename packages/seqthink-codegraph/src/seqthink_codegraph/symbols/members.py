"""Looks up `a.b`: a type's own members, those written elsewhere, and inherited ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPES, Definition, Expression, Facts, Scope
from seqthink_codegraph.symbols.values import (
    OUTSIDE_MEMBER,
    UNION,
    Module,
    Namespace,
    Outside,
    Value,
    instance_of,
    substituted,
)

if TYPE_CHECKING:
    from seqthink_codegraph.symbols.binder import Binder

_Attached = dict[object, list[Definition]]


class Members:
    def __init__(self, binder: Binder) -> None:
        self.binder = binder
        self._lineages: dict[Definition, list[Value]] = {}
        self._attached: dict[tuple[Facts | None, str], _Attached] = {}

    def find(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """What `owner.name` may mean. Empty when that is unknown."""
        target, scopes = owner.target, self.binder.scopes
        if isinstance(target, Namespace):
            return scopes.in_namespace(target.path, name, use) or self.missing(owner, name, use)
        if isinstance(target, Module):
            return scopes.accepted(use, scopes.in_module(target.path, name))
        if target is UNION:
            return [member for choice in owner.choices for member in self.find(choice, name, use)]
        return self.declared(owner, name, use) or self.missing(owner, name, use)

    def declared(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """From the nearest type that has the name, with the overloads that it inherits."""
        target, binder = owner.target, self.binder
        if not isinstance(target, Definition):
            return [Value(one, receiver=owner) for one in self.attached(target, name)]
        found: list[Value] = []
        for ancestor in self.lineage(target):
            own = self.own(ancestor.target, name) if isinstance(ancestor.target, Definition) else []
            own = [one for one in own if use is None or binder.scopes.accepts(use, one)]
            if found:
                nearer = [one.definition for one in found if one.definition]
                own = [one for one in own if one.kind in FUNCTIONS and not any(self.hides(n, one) for n in nearer)]
            if own:
                seen = owner if ancestor.target is target else substituted(ancestor, self.bindings(owner))
                bindings = self.bindings(seen or ancestor)
                found += [Value(one, (), False, self.bindings_for(one, bindings, seen), owner) for one in own]
                if not (binder.calls.has_overloads and own[0].kind in FUNCTIONS):
                    break
        return found

    def missing(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        """For a name that the owner does not declare. The place for extension methods and dereferencing."""
        target = owner.target
        if isinstance(target, Outside) and not owner.is_instance:
            return [self.binder.outside(f"{target.name}.{name}")]
        if isinstance(target, Namespace):
            return [self.binder.outside(".".join((*target.path, name)))]
        is_outside = not isinstance(target, Definition) or self.binder.is_library(target)
        return [Value(OUTSIDE_MEMBER)] if is_outside else []

    def own(self, definition: Definition, name: str) -> list[Definition]:
        """Those that a use can mean."""
        return self.binder.preferred(self.all_own(definition, name))

    def all_own(self, definition: Definition, name: str) -> list[Definition]:
        found: list[Definition] = []
        for part in self.parts(definition):
            if part.body and part.kind not in FUNCTIONS:
                declared = part.body.names.get(name, ())
                found += [one for one in declared if one.kind != "type_parameter" and "inner" not in one.flags]
        return found + self.attached(definition, name)

    def parts(self, definition: Definition) -> Sequence[Definition]:
        """All the declarations of a type that is written in several."""
        if "partial" not in definition.flags:
            return (definition,)
        scopes, scope = self.binder.scopes, definition.scope
        if scopes.shares_namespaces and scope.kind in ("file", "namespace"):
            same = scopes.namespaces[scopes.path_of(scope)].get(definition.name, [])
        elif scope.owner and scope.kind == "type":
            same = self.own(scope.owner, definition.name)
        else:
            same = scope.names.get(definition.name, [])
        count = len(definition.type_parameters)
        return [one for one in same if "partial" in one.flags and len(one.type_parameters) == count] or (definition,)

    def attached(self, target: object, name: str) -> list[Definition]:
        """The members that are written outside their type. The name "" gives whole extensions, such as `impl`."""
        file = None
        if not self.binder.scopes.shares_namespaces:
            if not isinstance(target, Definition):
                return []
            file = target.file
        if (file, name) not in self._attached:
            by_owner: _Attached = {}
            self._attached[file, name] = by_owner
            for one in _detached(file.named.get(name, ())) if file else self._detached.get(name, ()):
                owner = self.owner_of(one)
                for choice in owner.choices if owner else ():
                    by_owner.setdefault(choice.target, []).append(one)
        return self._attached[file, name].get(target, [])

    def owner_of(self, member: Definition) -> Value | None:
        """The type that a definition is a member of."""
        if member.owner:
            return self.binder.value(member.owner)
        return self.self_of(member.scope) if member.scope.kind == "type" else None

    def self_of(self, scope: Scope) -> Value | None:
        """The instance that code in a scope belongs to."""
        for around in scope.outwards():
            one = around.owner
            if one and one.owner and one.kind not in TYPES:
                return instance_of(self.binder.value(one.owner))
            if one and one.kind in TYPES:
                return Value(one, tuple([Value(each, (), True) for each in self.type_parameters(one)]), True)
            if one and "unbound" in one.flags:
                break
        return None

    def type_parameters(self, definition: Definition) -> Sequence[Definition]:
        return definition.type_parameters

    def bindings(self, value: Value) -> dict[Definition, Value | None]:
        """What each type parameter of a type stands for."""
        bindings = dict(value.bindings)
        if value.definition and value.arguments:
            for part in self.parts(value.definition):
                bindings.update(zip(self.type_parameters(part), value.arguments, strict=False))
        return bindings

    def bindings_for(
        self, member: Definition, bindings: dict[Definition, Value | None], owner: Value | None
    ) -> dict[Definition, Value | None]:
        """A member outside its type has its own names for the type's parameters, as in `impl<U> Box<U>`."""
        written = member.owner or (member.scope.owner and member.scope.owner.owner)
        if not (written and owner and owner.arguments):
            return bindings
        bindings = dict(bindings)
        self.binder.calls.unify(self.binder.instance(written), instance_of(owner), bindings)
        return bindings

    def bases(self, definition: Definition) -> list[Value]:
        """The direct ones, or the bounds of a type parameter."""
        holders = (*self.parts(definition), *self.attached(definition, ""))
        found = (self.binder.instance(base) for holder in holders for base in holder.bases)
        return [choice for base in found if base for choice in base.choices]

    def lineage(self, definition: Definition) -> list[Value]:
        """A type and all its ancestors, in the order in which members are looked up."""
        if definition not in self._lineages:
            self._lineages[definition] = [Value(definition, (), True)]  # For the bases' own look-ups, and for circles.
            ancestors: dict[object, Value] = {}
            for base in self.bases(definition):
                above = self.lineage(base.definition)[1:] if base.definition else []
                bindings = self.bindings(base)
                for ancestor in (base, *(substituted(one, bindings) or one for one in above)):
                    ancestors.pop(ancestor.target, None)  # A shared ancestor comes after all that derive from it.
                    ancestors[ancestor.target] = ancestor
            ancestors.pop(definition, None)
            self._lineages[definition] = [Value(definition, (), True), *ancestors.values()]
        return self._lineages[definition]

    def all_members(self, definition: Definition) -> Iterator[Definition]:
        """Those that are written inside a type and its ancestors."""
        for ancestor in self.lineage(definition):
            body = ancestor.definition.body if ancestor.definition else None
            yield from (one for same in (body.names.values() if body else ()) for one in same)

    def seen_as(self, value: Value, ancestor: object) -> Value | None:
        """A value as one of its ancestors, with that one's type arguments."""
        if value.target == ancestor:
            return value
        above = self.lineage(value.definition) if value.definition else []
        return next((substituted(one, self.bindings(value)) for one in above if one.target == ancestor), None)

    def hides(self, member: Definition, inherited: Definition) -> bool:
        """Whether a member takes the place of an inherited one of its name."""
        if not (self.binder.calls.has_overloads and member.kind in FUNCTIONS):
            return True
        if len(member.parameters) != len(inherited.parameters):
            return False
        for pair in zip(member.parameters, inherited.parameters, strict=True):
            mine, theirs = map(self.binder.type_of, pair)
            if mine and theirs and mine.target != theirs.target and theirs.kind != "type_parameter":
                return False
        return True

    def overridden(self, member: Definition) -> list[Definition]:
        """What a member overrides or implements, nearest first."""
        owner = self.owner_of(member)
        if not (owner and owner.definition) or member.kind == "constructor":
            return []
        ancestors = (one.definition for one in self.lineage(owner.definition)[1:] if one.definition)
        return [one for ancestor in ancestors for one in self.own(ancestor, member.name) if self.hides(member, one)]

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        """Whether the language or outside code may call a member, with no mention of its name in the project."""
        if self.binder.calls.is_constructor(member) or "implicit" in member.flags:
            return True
        return self.has_foreign_base(owner)

    def has_foreign_base(self, definition: Definition) -> bool:
        return any(map(self.is_foreign, self.lineage(definition)[1:]))

    def may_be_required(self, member: Definition, owner: Definition) -> bool:
        """Whether outside code may depend on a member's name."""
        return self.runs_implicitly(member, owner)

    def is_matched_by_shape(self, member: Definition) -> bool:
        """Whether it is of a type that others can fit, or that can fit others, without a declaration to that end."""
        return False

    def is_foreign(self, base: Value) -> bool:
        """Whether a base may have members that we do not know of."""
        return base.definition is None or self.binder.is_library(base.definition)

    @cached_property
    def _detached(self) -> dict[str, list[Definition]]:
        by_name: dict[str, list[Definition]] = {}
        for file in (*self.binder.files, *self.binder.library):
            for one in _detached(file.definitions):
                by_name.setdefault(one.name, []).append(one)
        return by_name


def _detached(definitions: Iterable[Definition]) -> Iterable[Definition]:
    for one in definitions:
        around = one.scope.owner
        if one.owner or (around and around.kind == "extension" and one.name and one.kind != "type_parameter"):
            yield one
