"""Looks up names in Rust's tree of modules. A module's path is its file, and then the inline modules within that."""

from collections.abc import Iterable
from functools import cached_property

from seqthink_codegraph.languages.rust.resolver import RustResolver
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPE_NAMES, Definition, Expression, Facts, Scope
from seqthink_codegraph.symbols.scopes import Path, Scopes
from seqthink_codegraph.symbols.trees import whole_words
from seqthink_codegraph.symbols.values import Namespace, Value


class RustScopes(Scopes):
    sees_members = "never"

    def home(self, file: Facts) -> Path:
        return (file.path,)

    def look_up(self, use: Expression) -> list[Value]:
        name = use.name
        if name == "Self":
            value = self.binder.members.self_of(use.scope)
            return [value._replace(is_instance=False, is_self=True)] if value else []
        if name in ("crate", "super") or (name == "self" and ("type" in use.flags or use.is_in_import)):
            return self.in_namespace(self.path_of(use.scope), name, use)
        return super().look_up(use)

    def in_scope(self, scope: Scope, use: Expression, is_direct: bool) -> list[Value] | None:
        if scope.kind not in ("file", "namespace"):
            return super().in_scope(scope, use, is_direct)
        found = self.in_namespace(self.path_of(scope), use.name, use)
        if found:
            return found
        is_imported = not use.is_in_import and any(
            one.kind == "import" and not self.imported(one) for one in scope.names.get(use.name, ())
        )
        return [] if is_imported else self.undeclared(use)

    def in_namespace(self, path: Path, name: str, use: Expression | None = None) -> list[Value]:
        if name in ("self", "super", "crate"):
            above = list(self._upwards(path))
            return [Value(Namespace(above[{"self": 0, "super": min(1, len(above) - 1), "crate": -1}[name]]))]
        found = self.accepted(use, super().in_namespace(path, name, use))
        inline = [Value(Namespace((*path, name)))] if (*path, name) in self.namespaces else []
        found += [one for one in self.accepted(use, inline) if one not in found]
        if found or not use or use.form != "member" or self._searching:
            return found
        exported = self._macro(name, path[0]) if "macro" in use.flags or use.is_in_import else []
        return exported or self._made_by_macro(path[0], name)

    def _made_by_macro(self, path: str, name: str) -> list[Value]:
        """A path leads into a module that does not declare the name, but hands it to a macro, which then must."""
        if (path, name) not in self._made and path[0] != "/":
            file, text, word = self.binder.project.facts(path), self.binder.project.text(path), whole_words([name])
            calls = (one for one in file.named.get("", ()) if one.kind == "expansion" and not one.is_local)
            for mention in filter(None, (word.search(text, *one.span) for one in calls)):
                line = text.count(b"\n", 0, mention.start()) + 1
                made = Definition("class", name, mention.start(), line, mention.span(), (line, line), file.top)
                self._made.setdefault((path, name), [Value(made)])
        return self._made.setdefault((path, name), [])

    @cached_property
    def _made(self) -> dict[tuple[str, str], list[Value]]:
        return {}

    def is_offered(self, definition: Definition, use: Expression | None) -> bool:
        return True

    def accepts(self, use: Expression, definition: Definition) -> bool:
        if use.is_in_import and not isinstance(use.context, Expression):
            return True
        if "macro" in use.flags or definition.kind == "macro":
            return "macro" in use.flags and definition.kind == "macro"
        if not use.flags.isdisjoint(("method", "field", "key")):
            return definition.kind in FUNCTIONS if "method" in use.flags else definition.kind == "variable"
        if "type" in use.flags:
            return definition.kind in TYPE_NAMES
        is_field = definition.kind == "variable" and definition.is_member and "item" not in definition.flags
        return not is_field and definition.kind not in ("interface", "enum", "namespace")

    def accepted(self, use: Expression | None, values: Iterable[Value]) -> list[Value]:
        takes_modules = use is None or "type" in use.flags or use.is_in_import
        return [one for one in super().accepted(use, values) if takes_modules or not isinstance(one.target, Namespace)]

    def follow(self, definition: Definition) -> list[Value]:
        if "module" not in definition.flags:
            return super().follow(definition)
        links = self.binder.project.import_links[definition.file.path]
        targets = (one.target for one in links if one.source.module == definition.module and one.leads_to == "file")
        return [Value(Namespace((target,))) for target in targets][:1]

    def undeclared(self, use: Expression) -> list[Value]:
        path = use.scope.file.path
        if "macro" in use.flags:
            return self._macro(use.name, path)
        resolver = self.binder.resolver
        assert isinstance(resolver, RustResolver)
        is_path = "type" in use.flags or use.is_in_import
        if is_path and path[0] != "/" and (root := resolver.crates_for(path).get(use.name)):
            return [Value(Namespace((root,)))]
        builtin = self.binder.builtin(use.name)
        return [builtin] if builtin.definition or is_path else []

    def _macro(self, name: str, path: str) -> list[Value]:
        """Macros are seen by their place in the text or by export, which comes down to the crate, and then any."""
        declared = [one for one in self._macros.get(name, []) if "inactive" not in one.flags or one.file.path == path]
        root = list(self._upwards((path,)))[-1]
        own = [one for one in declared if one.file.path == path]
        own = own or [one for one in declared if list(self._upwards((one.file.path,)))[-1] == root] or declared
        return list(map(Value, own)) if len({one.file for one in own}) == 1 else []

    def _upwards(self, path: Path) -> Iterable[Path]:
        seen = [path]
        while (parent := seen[-1][:-1] or self._parents.get(seen[-1][0])) and parent not in seen:
            seen.append(parent)
        return seen

    @cached_property
    def _parents(self) -> dict[str, Path]:
        parents: dict[str, Path] = {}
        for one in (one for file in self.binder.files for one in file.definitions if "module" in one.flags):
            for module in self.follow(one):
                if isinstance(module.target, Namespace):
                    parents.setdefault(module.target.path[0], self.path_of(one.scope))
        return parents

    @cached_property
    def _macros(self) -> dict[str, list[Definition]]:
        by_name: dict[str, list[Definition]] = {}
        for one in (one for file in self.binder.files for one in file.definitions if one.kind == "macro"):
            by_name.setdefault(one.name, []).append(one)
        return by_name
