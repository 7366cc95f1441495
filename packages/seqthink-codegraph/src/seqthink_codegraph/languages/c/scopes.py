"""Looks up bare names in C and C++, where a file sees what it includes."""

from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPES, Definition, Expression, Scope
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.values import Namespace, Outside, Value

CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx")


class CScopes(Scopes):
    sees_outer_namespaces = True

    def __init__(self, binder: Binder) -> None:
        super().__init__(binder)
        self._included: dict[str, set[str]] = {}

    def look_up(self, use: Expression) -> list[Value]:
        if "primitive" in use.flags:
            return [Value(Outside(use.name))]
        if "global" in use.flags:
            return self.in_namespace((), use.name, use)
        return super().look_up(use)

    def accepts(self, use: Expression, definition: Definition) -> bool:
        """`struct a` is never a typedef, a template's name never a specialisation, and a bare name never `M(name)`."""
        if "tag" in use.flags:
            return definition.kind in TYPES
        if "wrapped" in definition.flags:
            call = use.whole
            return call is not None and call.form == "call" and call.arguments == (use,)
        return "special" not in definition.flags and super().accepts(use, definition)

    def in_type(self, scope: Scope, use: Expression) -> list[Value]:
        """What is defined outside its class or namespace, as `void A::f() {}` is, also sees what is around that."""
        members = self.binder.members
        owner = members.self_of(scope)
        if owner is None:
            return []
        if isinstance(owner.target, Namespace):
            return self.in_namespace(owner.target.path, use.name, use)
        found = members.declared(owner, use.name, use)
        if found or owner.definition is None:
            return found
        if scope.kind == "type":  # As in `class A::B {}`.
            outer = self.binder.instance(owner.definition.owner)
            return members.declared(outer, use.name, use) if outer else []
        around = owner.definition.scope
        if around.kind == "type":
            return super().in_type(around, use)
        if self.path_of(around) != self.path_of(scope):
            return self.in_namespace(self.path_of(around), use.name, use)
        return []

    def is_offered(self, definition: Definition, use: Expression | None) -> bool:
        """A file sees what it includes. A header also sees other headers, which may have been included before it."""
        home = definition.file
        if use is None or home.is_library:
            return True
        user = use.scope.file.path
        if home.path in self._included_by(user):
            return True
        if home.path.endswith(_SOURCE_SUFFIXES) or user.endswith(_SOURCE_SUFFIXES):
            return False
        return definition.kind != "import"

    def closest(self, declared: list[Definition], use: Expression) -> list[Definition]:
        included = self._included_by(use.scope.file.path)
        in_included_files = [definition for definition in declared if definition.file.path in included]
        return super().closest(in_included_files or declared, use)

    def undeclared(self, use: Expression) -> list[Value]:
        if use.name in CASTS or use.name == "va_list":  # That type tells `f(char *, va_list)` from `f(char *, ...)`.
            return [Value(Outside(use.name))]
        return super().undeclared(use)

    def declarations_of(self, definition: Definition) -> list[Definition]:
        """For a function, its prototypes and bodies in every file. A tag and a typedef of one name go together."""
        if definition.kind in TYPES or definition.kind == "alias":
            partners = [other for other in self._linked_namesakes(definition) if _is_typedef_pair(definition, other)]
            return super().declarations_of(definition) + partners
        if definition.kind not in FUNCTIONS:
            return super().declarations_of(definition)
        candidates = []
        for other in self._linked_namesakes(definition):
            has_same_count = other.kind in FUNCTIONS and len(other.parameters) == len(definition.parameters)
            if has_same_count or "plain" in other.flags:
                candidates.append(other)
        # One type can be written in two ways, so a lone prototype and a lone body belong together.
        prototypes = [other for other in candidates if "declaration" in other.flags]
        if len(candidates) != 2 or len(prototypes) != 1:
            candidates = [other for other in candidates if self.binder.members.hides(definition, other)]
        return list(dict.fromkeys([definition, *candidates]))

    def _linked_namesakes(self, function: Definition) -> list[Definition]:
        """What has a function's name in its class or namespace, as far as the linker would see it."""
        members = self.binder.members
        owner = members.owner_of(function)
        if owner and owner.definition:
            return members.all_own(owner.definition, function.name)
        namespace = Namespace(self.path_of(function.scope))
        if owner and isinstance(owner.target, Namespace):
            namespace = owner.target
        declared = self.namespaces.get(namespace.path, {}).get(function.name, [])
        namesakes = declared + members.attached(namespace, function.name)
        # What is static in a file is another thing than its namesake elsewhere.
        files_with_static = {other.file for other in namesakes if "private" in other.flags}
        if function.file in files_with_static:
            return [other for other in namesakes if other.file is function.file]
        return [other for other in namesakes if other.file not in files_with_static]

    def _included_by(self, path: str) -> set[str]:
        """A file, and all that it includes directly or through others."""
        if path not in self._included:
            included, pending = {path}, [path]
            while pending:
                for link in self.binder.project.import_links.get(pending.pop(), ()):
                    if link.leads_to == "file" and link.target not in included:
                        included.add(link.target)
                        pending.append(link.target)
            self._included[path] = included
        return self._included[path]


def _is_typedef_pair(first: Definition, second: Definition) -> bool:
    if first.kind == "alias":
        return second.kind in TYPES
    return second.kind == "alias"
