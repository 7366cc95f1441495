"""Where the rules for names in C and C++ differ from the general ones.

A call is bound to what its file has seen declared, and then stands for that declaration's body.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

from seqthink_codegraph.disk.layout import nearness
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPE_NAMES, TYPES, USES, Definition, Expression, Facts, Scope
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.values import Namespace, Outside, Value, instance_of, name_of

_NUMBERS = "int unsigned long size_t uint64_t uint32_t int64_t int32_t short double float bool char"
_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_SOURCES = (".c", ".cc", ".cpp", ".cxx")


class CScopes(Scopes):
    sees_outer_namespaces = True

    def look_up(self, use: Expression) -> list[Value]:
        if "primitive" in use.flags:
            return [Value(Outside(use.name))]
        return self.in_namespace((), use.name, use) if "global" in use.flags else super().look_up(use)

    def accepts(self, use: Expression, definition: Definition) -> bool:
        if "tag" in use.flags:
            return definition.kind in TYPES
        return "special" not in definition.flags and super().accepts(use, definition)

    def in_type(self, scope: Scope, use: Expression) -> list[Value]:
        """A member that is defined outside its class also sees what is around the class."""
        owner = self.binder.members.self_of(scope)
        if owner and isinstance(owner.target, Namespace):
            return self.in_namespace(owner.target.path, use.name, use)
        found = super().in_type(scope, use)
        if not found and scope.kind == "type" and scope.owner and scope.owner.owner:
            outer = self.binder.instance(scope.owner.owner)
            return self.binder.members.declared(outer, use.name, use) if outer else []
        around = owner.definition.scope if owner and owner.definition and scope.kind != "type" else None
        if found or not around:
            return found
        if around.kind == "type":
            return super().in_type(around, use)
        path = self.path_of(around)
        return self.in_namespace(path, use.name, use) if path != self.path_of(scope) else []

    def is_offered(self, definition: Definition, use: Expression | None) -> bool:
        path = definition.file.path
        if use is None or path[0] == "/" or path in self.included_by(use.scope.file.path):
            return True
        # A header may count on what was included before it.
        return not (path.endswith(_SOURCES) or use.scope.file.path.endswith(_SOURCES) or definition.kind == "import")

    def closest(self, declared: list[Definition], use: Expression) -> list[Definition]:
        included = self.included_by(use.scope.file.path)
        return super().closest([one for one in declared if one.file.path in included] or declared, use)

    def undeclared(self, use: Expression) -> list[Value]:
        return [Value(Outside(use.name))] if use.name in _CASTS else super().undeclared(use)

    def declarations_of(self, definition: Definition) -> list[Definition]:
        if definition.kind not in FUNCTIONS:
            return super().declarations_of(definition)
        members, owner = self.binder.members, self.binder.members.owner_of(definition)
        if owner and owner.definition:
            same = members.all_own(owner.definition, definition.name)
        else:
            path = (
                owner.target.path if owner and isinstance(owner.target, Namespace) else self.path_of(definition.scope)
            )
            same = self.namespaces.get(path, {}).get(definition.name, []) + members.attached(
                Namespace(path), definition.name
            )
            # What is static in a file is another thing than its namesake elsewhere.
            hiding = {one.file for one in same if "private" in one.flags}
            same = [
                one
                for one in same
                if (one.file is definition.file if definition.file in hiding else one.file not in hiding)
            ]
        same = [
            one
            for one in same
            if "plain" in one.flags or (one.kind in FUNCTIONS and len(one.parameters) == len(definition.parameters))
        ]
        # One type can be written in two ways, so a lone declaration and a lone body belong together.
        is_pair = sorted("declaration" in one.flags for one in same) == [False, True]
        return list(dict.fromkeys([definition, *(one for one in same if is_pair or members.hides(definition, one))]))

    def included_by(self, path: str) -> set[str]:
        if path not in self._included:
            found, pending = {path}, [path]
            while pending:
                links = self.binder.project.import_links.get(pending.pop(), ())
                new = {link.target for link in links if link.leads_to == "file"} - found
                found |= new
                pending += new
            self._included[path] = found
        return self._included[path]

    @cached_property
    def _included(self) -> dict[str, set[str]]:
        return {}


class CMembers(Members):
    def own(self, definition: Definition, name: str) -> list[Definition]:
        found = [one for one in super().own(definition, name) if one.kind != "import"]
        if not found and definition.kind == "enum":  # Unless it is an `enum class`, its names lie around it.
            return [one for one in definition.scope.names.get(name, ()) if "constant" in one.flags]
        return found

    def find(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        arrows = self.declared(owner, "operator->") if use and "arrow" in use.flags else []
        target = self.binder.calls.returned(arrows[0]) if arrows else None
        return (self.declared(target, name, use) if target else []) or super().find(owner, name, use)

    def hides(self, member: Definition, inherited: Definition) -> bool:
        if member.kind not in FUNCTIONS or "plain" in member.flags | inherited.flags:
            return True
        return _signature(member) == _signature(inherited)

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        return member.name.startswith("operator") or super().runs_implicitly(member, owner)


class CCalls(Calls):
    call_member = "operator()"
    widenings: ClassVar = dict.fromkeys(_NUMBERS.split(), _NUMBERS) | {"text": "string_view string"}

    def takes(self, callee: Value, call: Expression) -> bool:
        flags = callee.definition.flags if callee.definition else frozenset()
        return "plain" in flags or "open" in flags or super().takes(callee, call)

    def choose(self, candidates: Sequence[Value], call: Expression) -> list[Value]:
        best = super().choose(candidates, call)
        wants_const = len(best) > 1 and self._is_const(call.inner)
        best = [one for one in best if one.definition and ("const" in one.definition.flags) == wants_const] or best
        copying = [one for one in best if not any("moved" in each.flags for each in self.parameters(one))]
        is_moving = any(one and one.form == "call" for one in call.parts[1:])
        return ([one for one in best if one not in copying] if is_moving else copying) or best

    def fit(self, given: Value | None, wanted: Value | None) -> float:
        fit = super().fit(given, wanted)
        is_made = (
            fit < 0
            and wanted
            and wanted.definition
            and self.binder.members.own(wanted.definition, wanted.definition.name)
        )
        return -0.5 if is_made else fit  # A constructor may convert it.

    def result(self, call: Expression) -> Value | None:
        callee = self.binder.value(call.inner)
        return callee.argument(0) if callee and name_of(callee) in _CASTS else super().result(call)

    def _is_const(self, callee: Expression | None) -> bool:
        callee = callee.inner if callee and callee.form == "generic" else callee
        receiver = callee.inner if callee and callee.form == "member" else None
        for one in (
            (each.definition for each in self.binder.meanings(receiver)) if receiver and receiver.form in USES else ()
        ):
            if one and ("const" in one.flags or "pointer" in one.flags or not one.is_member):
                return "const" in one.flags
        around = (scope.owner for scope in callee.scope.outwards() if scope.kind == "function") if callee else ()
        return (not receiver or receiver.form != "call") and any(one and "const" in one.flags for one in around)


class CBinder(Binder):
    scopes_class = CScopes
    members_class = CMembers
    calls_class = CCalls

    def bind(self, use: Expression) -> list[Value]:
        found = super().bind(use)
        if len(found) < 2:
            return found
        found = (
            [one for one in found if one.kind == "macro"][:1]
            or [one for one in found if one.kind not in TYPE_NAMES]
            or found
        )
        distinct: list[Value] = []
        for one in sorted(found, key=lambda one: not (one.definition and "declaration" in one.definition.flags)):
            earlier = (each.definition for each in distinct if each.kind in FUNCTIONS)
            if not (
                one.kind in FUNCTIONS
                and any(each and one.definition and self.members.hides(each, one.definition) for each in earlier)
            ):
                distinct.append(one)
        return distinct

    def targets(self, use: Expression) -> list[Definition]:
        found = super().targets(use)
        if len(found) != 1 or found[0].kind not in FUNCTIONS:
            return found
        bodies = self._bodies_of(found[0])
        if len(bodies) < 2:
            return bodies or found
        user, resolver = use.scope.file.path, self.resolver
        closeness = {one: (resolver.can_see(user, one.file.path), nearness(user, one.file.path)) for one in bodies}
        return [one for one in bodies if closeness[one] == max(closeness.values())]

    def counterparts(self, definition: Definition) -> Sequence[Definition]:
        return self.scopes.declarations_of(definition) if definition.kind in FUNCTIONS else (definition,)

    def replaces(self, one: Definition, other: Definition) -> bool:
        return "macro" in (one.kind, other.kind) or super().replaces(one, other)

    def value_of(self, meaning: Value) -> Value | None:
        return None if meaning.kind == "macro" else super().value_of(meaning)

    def infer(self, definition: Definition) -> Value | None:
        value = super().infer(definition)
        is_text = value and name_of(value) == "char" and "pointer" in definition.flags
        return instance_of(self.builtin("text")) if is_text else value

    def operate(self, operation: Expression, operand: Value) -> Value | None:
        """Pointers and arrays are seen through, so without an operator of its own a value gives itself."""
        if operation.name.isdigit():
            return operand.argument(int(operation.name))
        value: Value | None = operand
        for step in {"index": ["operator[]"], "target": ["operator*"], "element": ["begin", "operator*"]}[
            operation.name
        ]:
            found = self.members.declared(value, step) if value else []
            value = self.calls.returned(found[0]) if found else value if value and not name_of(value) else None
        return value

    def is_super(self, receiver: Expression) -> bool:
        return "type" in receiver.flags

    def completed_files(self, file: Facts) -> Iterator[str]:
        for one in file.definitions:
            if one.kind in FUNCTIONS and one.name and one.flags.isdisjoint(("declaration", "private", "main")):
                declarations = (each for each in self.scopes.declarations_of(one) if "declaration" in each.flags)
                yield from (each.file.path for each in declarations)

    def _bodies_of(self, function: Definition) -> list[Definition]:
        """Several where each platform has its own."""
        if function not in self._bodies:
            bodies = [one for one in self.scopes.declarations_of(function) if "declaration" not in one.flags]
            is_seen = "declaration" not in function.flags
            self._bodies[function] = (
                [function] if is_seen else [one for one in bodies if not self._is_replaced(one, bodies)]
            )
        return self._bodies[function]

    def _is_replaced(self, body: Definition, bodies: list[Definition]) -> bool:
        return self.is_inactive(body) and any(one.file is body.file and not self.is_inactive(one) for one in bodies)

    @cached_property
    def _bodies(self) -> dict[Definition, list[Definition]]:
        return {}


def _signature(function: Definition) -> tuple[object, ...]:
    """As written, so that a declaration and its body compare equal without binding either."""
    parameters = []
    for one in function.parameters:
        written = one.type.inner if one.type and one.type.form == "generic" else one.type
        passing = one.flags & {"pointer", "reference", "moved"}
        parameters.append((written and written.name, passing, bool(passing) and "const" in one.flags))
    return "const" in function.flags, *parameters
