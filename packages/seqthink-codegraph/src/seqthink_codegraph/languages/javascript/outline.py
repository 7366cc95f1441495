"""Reads the symbols and exports of a script."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from seqthink_codegraph.languages.javascript.imports import commonjs_export, read_imports
from seqthink_codegraph.languages.javascript.parsing import Script, without_documentation
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.model import Outline, Symbol, SymbolKind
from seqthink_codegraph.symbols.signatures import symbol_for
from seqthink_codegraph.symbols.trees import field_text, text_of

DECLARATIONS: dict[str, SymbolKind] = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "function_signature": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "interface_declaration": "type",
    "type_alias_declaration": "type",
    "enum_declaration": "enum",
    "internal_module": "namespace",
    "module": "namespace",
}
_VALUES: dict[str, SymbolKind] = {
    "arrow_function": "function",
    "function_expression": "function",
    "generator_function": "function",
    "method_definition": "function",
    "class": "class",
}
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("field_definition", "public_field_definition")
_NAMES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
_INNER_PATTERN = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}


def outline(path: str, source: bytes) -> Outline:
    script = Script(path, without_documentation(source))
    imports = read_imports(script, only_types=path.endswith((".d.ts", ".d.mts", ".d.cts")))
    reader = _SymbolReader(script.source)
    reader.read(script.statements, "")
    passed_on = {local: local for found in imports if found.reexport for _, local in found.bindings if local}
    imported = {local for found in imports if found.form == "require" for _, local in found.bindings}
    return Outline(
        imports=tuple(imports),
        symbols=tuple(one for one in reader.symbols if one.name not in imported or "require(" not in one.signature),
        exports=passed_on | reader.exports,
        error_line=trees.first_error_line(script.statements),
        is_script=source.startswith(b"#!"),
    )


class _SymbolReader:
    """Walks the top level, namespaces and the members of declarations, never function bodies."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self.symbols: list[Symbol] = []
        self.exports: dict[str, str] = {}

    def read(self, nodes: Iterable[Node], container: str) -> list[str]:
        """Returns the names that the statements declare."""
        names: list[str] = []
        for node in nodes:
            kind = node.type
            if kind == "export_statement":
                self._read_export(node, container)
            elif kind in DECLARATIONS:
                names.append(field_text(node, "name"))
                self._add(container + names[-1], DECLARATIONS[kind], node, node)
            elif kind in ("lexical_declaration", "variable_declaration"):
                names += self._read_variables(node, container)
            elif kind in ("ambient_declaration", "expression_statement", "statement_block", "ERROR"):
                names += self.read(node.named_children, container)
            elif kind == "import_alias":
                names.append(text_of(node.named_child(0)))
                self._add(container + names[-1], "variable", node, None)
            elif kind == "assignment_expression" and not container:
                self._read_assignment(node)
        return names

    def _add(self, name: str, kind: SymbolKind, node: Node, value: Node | None, lead: str = "") -> None:
        """`value` is the node that has the body, if any does."""
        body = value.child_by_field_name("body") if value else None
        if value and kind == "variable" and value.type in _VALUES:
            kind = _VALUES[value.type]
        self.symbols.append(symbol_for(name, kind, node, self._source, body, lead))
        if body and kind == "class":
            self._read_members(body, name + ".")
        elif body and kind == "namespace":
            self.read(body.named_children, name + ".")
        elif body and kind == "enum":
            self._read_enum(body, name + ".")
        elif body and kind == "type":
            self._read_methods(body, name + ".")
        elif value and (literal := _unwrapped(value)).type == "object":
            self._read_methods(literal, name + ".")

    def _read_enum(self, body: Node, container: str) -> None:
        for member in body.named_children:
            if member.type != "comment":
                name = field_text(member, "name") or text_of(member)
                self._add(container + name.strip("\"'"), "variable", member, None)

    def _read_methods(self, body: Node, container: str) -> None:
        """Of an interface or an object literal. Their other members are data, and too many to be worth a look-up."""
        for member in body.named_children:
            if member.type in _METHODS:
                self._add(container + field_text(member, "name"), "method", member, member)
            elif (value := member.child_by_field_name("value")) and _VALUES.get(value.type) == "function":
                self._add(container + field_text(member, "key").strip("\"'"), "method", member, value)

    def _read_members(self, body: Node, container: str) -> None:
        for member in body.named_children:
            if member.type in _METHODS:
                self._add(container + field_text(member, "name"), "method", member, member)
            elif member.type in _FIELDS:
                value = member.child_by_field_name("value")
                name = container + (field_text(member, "name") or field_text(member, "property"))
                self._add(
                    name, "method" if value and _VALUES.get(value.type) == "function" else "variable", member, value
                )

    def _read_variables(self, declaration: Node, container: str) -> Iterator[str]:
        keyword = text_of(declaration.child(0)) + " "
        for declarator in declaration.named_children:
            for name in _bound_names(declarator.children_by_field_name("name")):
                self._add(container + name, "variable", declarator, declarator.child_by_field_name("value"), keyword)
                yield name

    def _read_export(self, statement: Node, container: str) -> None:
        exports = {} if container else self.exports
        keywords = {child.type: child for child in statement.children}
        if declaration := statement.child_by_field_name("declaration"):
            for name in self.read([declaration], container):
                exports["default" if "default" in keywords else name.partition(".")[0]] = name.partition(".")[0]
        elif "export_clause" in keywords and "from" not in keywords:
            for specifier in keywords["export_clause"].named_children:
                if name := field_text(specifier, "name"):
                    exports[field_text(specifier, "alias").strip("\"'") or name] = name
        elif not container and ("default" in keywords or "=" in keywords):
            values = [child for child in statement.named_children if child.type not in ("comment", "decorator")]
            for value in values[:1]:
                self._export_value("default", value, statement)

    def _read_assignment(self, assignment: Node) -> None:
        target = field_text(assignment, "left")
        for value in assignment.children_by_field_name("right"):
            if target == "module.exports" and value.type == "object":
                for member in value.named_children:
                    if member.type in ("pair", "method_definition", "shorthand_property_identifier"):
                        name = field_text(member, "key") or field_text(member, "name") or text_of(member)
                        self._export_value(name.strip("\"'"), member.child_by_field_name("value") or member, member)
            elif exported := "default" if target == "module.exports" else commonjs_export(target):
                self._export_value(exported, value, assignment)
            elif value.type in _VALUES and target.replace(".", "").replace("$", "").isidentifier() and "." in target:
                self._add(target.replace(".prototype.", "."), "method", assignment, value)

    def _export_value(self, exported: str, value: Node, statement: Node) -> None:
        if value.type in _NAMES:
            self.exports[exported] = text_of(value)
        elif not self._source.startswith((b"require(", b"void 0"), value.start_byte):
            own_name = field_text(value, "name") if exported == "default" and value.type in _VALUES else ""
            self.exports[exported] = own_name or exported
            self._add(own_name or exported, "variable", statement, value)


def _unwrapped(value: Node) -> Node:
    while value.type in ("as_expression", "satisfies_expression"):
        value = value.named_children[0]
    return value


def _bound_names(patterns: Iterable[Node]) -> Iterator[str]:
    for pattern in patterns:
        if pattern.type in _NAMES:
            yield text_of(pattern)
        elif field := _INNER_PATTERN.get(pattern.type):
            yield from _bound_names(pattern.children_by_field_name(field))
        else:
            yield from _bound_names(pattern.named_children)
