"""Says what each name in one language's files means. It works on demand, and remembers for as long as it lives.

A language subclasses `Binder`, and names its subclasses of `Scopes`, `Members` and `Calls` there. `hooks/binding.py`
lists what they may override.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.evaluation import Evaluator
from seqthink_codegraph.symbols.facts import FUNCTIONS, LOCAL_SCOPES, Definition, Expression, Facts
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.model import WHOLE_MODULE, Binding, Import, Link, Timing
from seqthink_codegraph.symbols.project import Project
from seqthink_codegraph.symbols.scopes import Scopes, split_name
from seqthink_codegraph.symbols.values import NULL, Outside, Value, definitions_in


class _Edge(NamedTuple):
    path: str
    """The file that declares what is used."""
    is_inactive: bool
    """Whether the uses lie in code that the usual build skips."""


class Binder(Evaluator):
    """Binds the names of one language. Start with `targets` for what a use refers to, and `known_value` for a type."""

    scopes_class: ClassVar[type[Scopes]] = Scopes
    members_class: ClassVar[type[Members]] = Members
    calls_class: ClassVar[type[Calls]] = Calls

    def __init__(self, project: Project, paths: Sequence[str], resolver: Resolver, library: Sequence[Facts]) -> None:
        super().__init__(project)
        self.paths = paths
        """The project's files in this language."""
        self.resolver = resolver
        self.library = library
        """Declarations of the standard types that hand the project's own types on, such as lists."""
        self.scopes = self.scopes_class(self)
        self.members = self.members_class(self)
        self.calls = self.calls_class(self)
        self._meanings: dict[Expression, Sequence[Value]] = {}

    @cached_property
    def files(self) -> list[Facts]:
        """The facts of all the project's files in this language."""
        return self.project.facts_of(self.paths)

    def all_definitions(self) -> Iterator[Definition]:
        """Every definition in the project's files in this language."""
        for file in self.files:
            yield from file.definitions

    def files_mentioning(self, word: str) -> list[Facts]:
        """The facts of the project's files in this language whose text holds a word."""
        own_paths = set(self.paths)
        return self.project.facts_of(path for path in self.project.files_mentioning(word) if path in own_paths)

    def is_library(self, definition: Definition) -> bool:
        return definition.scope.file.is_library

    # What a use means.

    def targets(self, use: Expression) -> list[Definition]:
        """A use's meanings in the project, with bodies preferred to prototypes. Undecided overloads give nothing."""
        found = []
        for meaning in self.known_meanings(use):
            target = meaning.target
            if type(target) is Definition and not target.scope.file.is_library:
                found.append(target)
        if len(found) < 2:
            return found
        bodies = [target for target in dict.fromkeys(found) if "declaration" not in target.flags]
        found = bodies or found
        functions = [target for target in found if target.kind in FUNCTIONS]
        if len(functions) > 1 and self.calls.has_overloads:
            return []
        return found

    def known_meanings(self, use: Expression) -> Sequence[Value]:
        """All that a use may mean, for callers outside the binder. Empty if working it out overflows the stack."""
        try:
            return self.meanings(use)
        except RecursionError:
            return ()

    def known_value(self, expression: Expression | None) -> Value | None:
        """What an expression stands for, for callers outside the binder. None if working it out overflows the stack."""
        try:
            return self.value(expression)
        except RecursionError:
            return None

    def meanings(self, use: Expression) -> Sequence[Value]:
        """All that a use may mean, outside the project too, remembered. Empty when that is unknown."""
        found = self._meanings.get(use)
        if found is not None:
            return found
        if "unparsed" in use.flags:
            return []
        self._meanings[use] = ()  # What depends on itself is unknown.
        found = self.bind(use)
        call = self.calls.call_of(use)
        if found and call:
            found = self._overloads_for(found, call)
        self._meanings[use] = found
        return found

    def _overloads_for(self, candidates: list[Value], call: Expression) -> list[Value]:
        """The candidates that suit a call best.

        In a language without overloads they are signatures of one function, so all stay, with the best ones first.
        """
        calls = self.calls
        if calls.has_overloads and not any(calls.takes_argument_count(candidate, call) for candidate in candidates):
            return []
        if len(candidates) < 2:
            return candidates
        best = calls.choose(candidates, call)
        if calls.has_overloads:
            return best
        return best + [candidate for candidate in candidates if candidate not in best]

    def bind(self, use: Expression) -> list[Value]:
        """Looks up a bare name, the name in an import, or a member."""
        if use.form == "use":
            return self.scopes.look_up(use)
        if use.definition:
            return self.scopes.imported(use.definition)
        owner = self.value(use.inner)
        return self.members.find(owner, use.name, use) if owner else []

    def builtin(self, name: str) -> Value:
        """The library's declaration of a name, or else something outside."""
        for file in self.library:
            declared = file.top.names.get(name)
            if declared:
                return Value(declared[0])
        return Value(NULL if name == "null" else Outside(name))

    def outside(self, name: str) -> Value:
        return Value(Outside(name))

    def counterparts(self, definition: Definition) -> Sequence[Definition]:
        return (definition,)

    def other_spellings(self, definition: Definition) -> Sequence[str]:
        return ()

    def is_super(self, receiver: Expression) -> bool:
        return receiver.form == "super"

    # Conditional code.

    def without_replaced(self, declared: list[Definition]) -> list[Definition]:
        """Drops, from definitions of one name, each inactive one that an active one replaces.

        Of `#ifdef _WIN32 int f(); #else int f(); #endif` only the second `f` stays. With no `#else`, the first would.
        """
        if len(declared) < 2:
            return declared
        active = [definition for definition in declared if not self.is_inactive(definition)]
        if not active or len(active) == len(declared):
            return declared
        kept = []
        for definition in declared:
            if definition in active or not any(self.replaces(rival, definition) for rival in active):
                kept.append(definition)
        return kept

    def is_inactive(self, definition: Definition) -> bool:
        return "inactive" in definition.flags

    def replaces(self, active: Definition, inactive: Definition) -> bool:
        """A definition replaces one of the same kind and signature, except that a prototype replaces no body."""
        if active.kind != inactive.kind or len(active.type_parameters) != len(inactive.type_parameters):
            return False
        if "declaration" in active.flags and "declaration" not in inactive.flags:
            return False
        return self.members.hides(active, inactive)

    # Edges, for a language whose imports name no files.

    def links(self, file: Facts) -> Iterator[Link]:
        """A link to each outside package that a file imports, and to each file that declares a name which it uses."""
        for definition in file.definitions:
            if definition.kind == "import" and definition.value and definition.module:
                package = self._outside_package(definition)
                if package:
                    yield Link(Import(definition.module, definition.line), "package", package)
        for edge, first_lines in sorted(self._first_uses(file).items()):
            bindings = tuple(Binding(name, WHOLE_MODULE) for name in first_lines)
            timing: Timing = "conditional" if edge.is_inactive else "runtime"
            implied_import = Import(edge.path, min(first_lines.values()), timing, bindings, form="name")
            yield Link(implied_import, "file", edge.path)

    def _first_uses(self, file: Facts) -> dict[_Edge, dict[str, int]]:
        """For each other file whose names a file uses: those names, each with the line of its first use."""
        first_uses: dict[_Edge, dict[str, int]] = {}
        for use in self.uses_named(file, self._shared_names):
            for target in self.targets(use) or self._overload_in_known_file(use):
                home = target.scope.file
                if home is not file:
                    edge = _Edge(home.path, is_inactive="inactive" in use.flags)
                    first_lines = first_uses.setdefault(edge, {})
                    first_lines.setdefault(target.name, use.line)
        return first_uses

    def _overload_in_known_file(self, use: Expression) -> list[Definition]:
        """One of a use's undecided overloads, if they all lie in one file. Which is meant is unknown, but not where."""
        overloads = definitions_in(self.known_meanings(use))
        if len({overload.file for overload in overloads}) != 1 or overloads[0].file.is_library:
            return []
        return overloads[:1]

    def names_of(self, definitions: Iterable[Definition]) -> set[str]:
        """Every name by which a use could reach some definitions: their own, and any that an import gives or takes.

        A use of any other name means none of them, so it need not be bound.
        """
        names = set(self._imported_names)
        for definition in definitions:
            names.add(definition.name)
            names.update(self.other_spellings(definition))
        return names

    def uses_named(self, file: Facts, names: set[str]) -> Iterator[Expression]:
        """A file's uses of any of some names."""
        for name, uses in file.uses.items():
            if name in names:
                yield from uses

    @cached_property
    def _imported_names(self) -> set[str]:
        """Both names of each import, since either may differ from that of what it leads to."""
        names = set()
        for definition in self.all_definitions():
            if definition.kind == "import":
                names.add(definition.name)
                if definition.value and definition.value.form == "import":
                    names.add(definition.value.name)
        return names

    @cached_property
    def _shared_names(self) -> set[str]:
        """The names under which one file may use what another declares."""
        shared = [definition for definition in self.all_definitions() if definition.scope.kind not in LOCAL_SCOPES]
        return self.names_of(shared)

    def _outside_package(self, imported: Definition) -> str:
        """The package that an import takes from, unless that is the project's own or comes with the language."""
        if not any(isinstance(value.target, Outside) for value in self.scopes.imported(imported)):
            return ""
        path = split_name(imported.module)
        if not path or path[0] in self.standard_packages:
            return ""
        return self.package_name(imported.module)

    def package_name(self, module: str) -> str:
        return split_name(module)[0]

    def completed_files(self, file: Facts) -> Iterator[str]:
        """The files of the types that this file adds members or parts to."""
        for definition in file.definitions:
            owner = self.members.owner_of(definition) if definition.owner else None
            if owner:
                completed: Sequence[Definition] = definitions_in([owner])
            elif "partial" in definition.flags:
                completed = self.members.parts(definition)
            else:
                continue
            for part in completed:
                if not part.file.is_library:
                    yield part.file.path


class NamesOnly(Binder):
    """For a language whose rules we do not follow. No use is resolved, so none is resolved wrongly."""

    binds = False

    def bind(self, use: Expression) -> list[Value]:
        return []
