"""Looks up names in Rust's tree of modules. A module's path is its file, and then the inline modules within that."""

from functools import cached_property

from seqthink_codegraph.languages.rust.resolver import RustResolver
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.facts import (
    FUNCTIONS,
    SHARED_SCOPES,
    TYPE_NAMES,
    Definition,
    Expression,
    Facts,
    Lines,
    Scope,
    Span,
    by_name,
)
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.trees import line_at, whole_words
from seqthink_codegraph.symbols.values import Namespace, Path, Value, as_self, class_of
from seqthink_codegraph.symbols.vocabulary import Kind

_RELATIVE_MODULES = ("self", "super", "crate")
_NEVER_VALUES: frozenset[Kind] = frozenset(("interface", "enum", "namespace"))


class RustScopes(Scopes):
    sees_members = "never"
    namespaces_are_values = False

    def __init__(self, binder: Binder) -> None:
        super().__init__(binder)
        self._made_by_macros: dict[tuple[str, str], list[Value]] = {}

    def home(self, file: Facts) -> Path:
        return (file.path,)

    def look_up(self, use: Expression) -> list[Value]:
        """The search ends at the first module, which sees nothing of the modules around it."""
        if use.name == "Self":
            own_type = as_self(class_of(self.binder.members.self_of(use.scope)))
            return [own_type] if own_type else []
        if use.name in _RELATIVE_MODULES and (use.name != "self" or _is_in_path(use)):
            return self.in_namespace(self.path_of(use.scope), use.name, use)
        scope = use.scope
        while scope.parent and scope.kind not in SHARED_SCOPES:
            found = self.in_scope(scope, use, is_direct=False)
            if found is not None:
                return found
            scope = scope.parent
        found = self.in_namespace(self.path_of(scope), use.name, use)
        if found or self._has_unknown_import(scope, use):
            return found
        return self.undeclared(use)

    def _has_unknown_import(self, module: Scope, use: Expression) -> bool:
        """Whether a module imports a use's name from a place that we cannot follow."""
        imports = [definition for definition in module.names.get(use.name, ()) if definition.kind == "import"]
        return bool(imports) and not use.is_in_import and not all(map(self.imported, imports))

    def in_namespace(self, path: Path, name: str, use: Expression | None = None) -> list[Value]:
        """Modules, values and macros may share a name, so all that a use can mean are given."""
        if name in _RELATIVE_MODULES:
            return [Value(Namespace(self._relative_module(path, name)))]
        found = super().in_namespace(path, name, use)
        if (*path, name) in self.namespaces:
            inline_module = Value(Namespace((*path, name)))
            if inline_module not in found:
                found = [*found, inline_module]
        found = self.accepted(use, found)
        if found or use is None:
            return found
        # Only a path that names this very module, as `a::b` does, shows that the name must be in it.
        if use.form != "member" or self.open_wildcards:
            return []
        if "macro" in use.flags or use.is_in_import:
            found = self._macro(name, path[0])
        return found or self._made_by_macro(path[0], name)

    def _relative_module(self, path: Path, name: str) -> Path:
        """The module that `self`, `super` or `crate` means in the module at `path`."""
        if name == "self":
            return path
        upwards = self._upwards(path)
        if name == "super" and len(upwards) > 1:
            return upwards[1]
        return upwards[-1]

    def _made_by_macro(self, path: str, name: str) -> list[Value]:
        """A stand-in for a name that a file does not declare, but hands to a macro, as in `define_id!(UserId)`."""
        if (path, name) not in self._made_by_macros:
            made = self._first_mention_in_macro(path, name) if path in self.binder.project.outlines else None
            self._made_by_macros[path, name] = [Value(made)] if made else []
        return self._made_by_macros[path, name]

    def _first_mention_in_macro(self, path: str, name: str) -> Definition | None:
        """Makes up a type's definition at the first place where a top-level macro call in a file has the name."""
        file, text = self.binder.project.facts(path), self.binder.project.text(path)
        word = whole_words([name])
        for call in file.named.get("", ()):
            if call.kind != "expansion" or call.is_local:
                continue
            mention = word.search(text, *call.span)
            if mention:
                span, line = Span(*mention.span()), line_at(text, mention.start())
                return Definition("class", name, span.start, line, span, Lines(line, line), file.top)
        return None

    def is_offered(self, definition: Definition, use: Expression | None) -> bool:
        """Code that compiles names only what it may see, so `pub` need not be checked."""
        return True

    def accepts(self, use: Expression, definition: Definition) -> bool:
        """Macros, methods, fields, types and values are told apart by their place. A `use` line takes them all."""
        holder = use.context
        if isinstance(holder, Definition) and holder.kind == "import" and "wildcard" not in holder.flags:
            return True
        if "macro" in use.flags or definition.kind == "macro":
            return "macro" in use.flags and definition.kind == "macro"
        if "method" in use.flags:
            return definition.kind in FUNCTIONS
        if "field" in use.flags or "key" in use.flags:
            return definition.kind == "variable"
        if "type" in use.flags:
            return definition.kind in TYPE_NAMES
        is_field = definition.kind == "variable" and definition.is_member and "item" not in definition.flags
        return not is_field and definition.kind not in _NEVER_VALUES

    def follow(self, definition: Definition) -> list[Value]:
        """A `mod` line brings in the module of its file."""
        if "module" not in definition.flags:
            return super().follow(definition)
        for link in self.binder.project.import_links[definition.file.path]:
            if link.source.module == definition.module and link.leads_to == "file":
                return [Value(Namespace((link.target,)))]
        return []

    def undeclared(self, use: Expression) -> list[Value]:
        """A macro from elsewhere in the crate, one of the project's crates, or something from the prelude."""
        file = use.scope.file
        if "macro" in use.flags:
            return self._macro(use.name, file.path)
        if _is_in_path(use) and not file.is_library:
            resolver = self.binder.resolver
            assert isinstance(resolver, RustResolver)
            root = resolver.crates_for(file.path).get(use.name)
            if root:
                return [Value(Namespace((root,)))]
        builtin = self.binder.builtin(use.name)
        return [builtin] if builtin.definition or _is_in_path(use) else []

    def _macro(self, name: str, path: str) -> list[Value]:
        """The macro that a file means: its own, or else its crate's, or else any. Nothing if several files have one."""
        namesakes = self._macros.get(name, [])
        found = [macro for macro in namesakes if macro.file.path == path]
        if not found:
            active = [macro for macro in namesakes if not macro.has_any("inactive", "private")]
            found = [macro for macro in active if self._crate_of(macro.file.path) == self._crate_of(path)] or active
        if len({macro.file for macro in found}) != 1:
            return []
        return list(map(Value, found))

    def _crate_of(self, path: str) -> Path:
        return self._upwards((path,))[-1]

    def _upwards(self, path: Path) -> list[Path]:
        """A module, and those above it up to the root of its crate."""
        modules: list[Path] = []
        module: Path | None = path
        while module and module not in modules:
            modules.append(module)
            module = module[:-1] or self._parents.get(module[0])
        return modules

    @cached_property
    def _parents(self) -> dict[str, Path]:
        """For each file, the module that has its `mod` line."""
        parents: dict[str, Path] = {}
        for definition in self.binder.all_definitions():
            if "module" not in definition.flags:
                continue
            for module in self.follow(definition):
                if isinstance(module.target, Namespace):
                    parents.setdefault(module.target.path[0], self.path_of(definition.scope))
        return parents

    @cached_property
    def _macros(self) -> dict[str, list[Definition]]:
        return by_name(definition for definition in self.binder.all_definitions() if definition.kind == "macro")


def _is_in_path(use: Expression) -> bool:
    """Whether a name stands where a module or a crate can."""
    return "type" in use.flags or use.is_in_import
