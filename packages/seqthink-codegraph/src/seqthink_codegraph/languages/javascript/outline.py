"""Reads the outline of a script without running the queries, which is several times faster."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from seqthink_codegraph.languages.javascript.commonjs import DEFAULT_EXPORT, WHOLE_EXPORT, exported_name
from seqthink_codegraph.languages.javascript.imports import read_imports
from seqthink_codegraph.languages.javascript.parsing import Script, without_documentation
from seqthink_codegraph.symbols.model import Outline, Symbol, SymbolKind
from seqthink_codegraph.symbols.signatures import symbol_for
from seqthink_codegraph.symbols.trees import field_text, first_error_line, text_of

_DECLARATIONS: dict[str, SymbolKind] = {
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
# What a variable counts as when it holds one of these.
_VALUES: dict[str, SymbolKind] = {
    "arrow_function": "function",
    "function_expression": "function",
    "generator_function": "function",
    "method_definition": "function",
    "class": "class",
}
_HOLD_STATEMENTS = ("ambient_declaration", "expression_statement", "statement_block", "ERROR")
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("field_definition", "public_field_definition")
_NAMES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
# For a part of a pattern, the field that binds names.
_BINDING_FIELDS = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
_QUOTES = "\"'"


def outline(path: str, source: bytes) -> Outline:
    """A script's imports, symbols and exports, in both ESM and CommonJS."""
    script = Script(path, without_documentation(source))
    imports = read_imports(script, only_types=path.endswith((".d.ts", ".d.mts", ".d.cts")))
    reader = _SymbolReader(script.source)
    reader.read(script.statements, container="")

    passed_on: dict[str, str] = {}
    required: set[str] = set()
    for found in imports:
        names = [binding.local for binding in found.bindings]
        if found.reexport:
            passed_on |= {name: name for name in names if name}
        if found.form == "require":
            required.update(names)
    # `const a = require("a")` is an import, and no variable of this file.
    symbols = [symbol for symbol in reader.symbols if symbol.name not in required or "require(" not in symbol.signature]
    return Outline(
        imports=tuple(imports),
        symbols=tuple(symbols),
        exports=passed_on | reader.exports,
        error_line=first_error_line(script.statements),
        is_script=source.startswith(b"#!"),
    )


class _SymbolReader:
    """Walks the top level, namespaces and the members of declarations, never function bodies.

    A `container` is the name of what is around some nodes, with a dot after it. At the top level it is empty.
    """

    def __init__(self, source: bytes) -> None:
        self._source = source
        self.symbols: list[Symbol] = []
        self.exports: dict[str, str] = {}
        """Each exported name, with the name that it has inside the file."""

    def read(self, statements: Iterable[Node], container: str) -> list[str]:
        """Adds the symbols and exports of some statements, and returns the names that they declare."""
        names: list[str] = []
        for node in statements:
            node_type = node.type
            if node_type == "export_statement":
                self._read_export(node, container)
            elif node_type in _DECLARATIONS:
                name = field_text(node, "name")
                self._add(container + name, _DECLARATIONS[node_type], node, value=node)
                names.append(name)
            elif node_type in ("lexical_declaration", "variable_declaration"):
                names += self._read_variables(node, container)
            elif node_type in _HOLD_STATEMENTS:
                names += self.read(node.named_children, container)
            elif node_type == "import_alias":
                name = text_of(node.named_child(0))
                self._add(container + name, "variable", node, value=None)
                names.append(name)
            elif node_type == "assignment_expression" and not container:
                self._read_assignment(node)
        return names

    def _add(self, name: str, kind: SymbolKind, node: Node, value: Node | None, lead: str = "") -> None:
        """Adds a symbol and its members. `value` is the node that has the body, and `lead` starts the signature."""
        if value is None:
            self.symbols.append(symbol_for(name, kind, node, self._source, None, lead))
            return
        if kind == "variable":
            kind = _VALUES.get(value.type, "variable")
        body = value.child_by_field_name("body")
        self.symbols.append(symbol_for(name, kind, node, self._source, body, lead))
        container = name + "."
        if body is None:
            literal = _without_type_assertions(value)
            if literal.type == "object":
                self._read_methods(literal, container)
        elif kind == "class":
            self._read_class(body, container)
        elif kind == "namespace":
            self.read(body.named_children, container)
        elif kind == "enum":
            self._read_enum(body, container)
        elif kind == "type":
            self._read_methods(body, container)

    def _read_enum(self, body: Node, container: str) -> None:
        for member in body.named_children:
            if member.type != "comment":
                name = field_text(member, "name") or text_of(member)
                self._add(container + name.strip(_QUOTES), "variable", member, value=None)

    def _read_methods(self, body: Node, container: str) -> None:
        """Adds the methods of an interface or an object literal. Their other members are too many to be worth it."""
        for member in body.named_children:
            value = member.child_by_field_name("value")
            if member.type in _METHODS:
                self._add(container + field_text(member, "name"), "method", member, value=member)
            elif _is_function(value):
                self._add(container + field_text(member, "key").strip(_QUOTES), "method", member, value)

    def _read_class(self, body: Node, container: str) -> None:
        for member in body.named_children:
            if member.type in _METHODS:
                self._add(container + field_text(member, "name"), "method", member, value=member)
            elif member.type in _FIELDS:
                name = field_text(member, "name") or field_text(member, "property")
                value = member.child_by_field_name("value")
                self._add(container + name, "method" if _is_function(value) else "variable", member, value)

    def _read_variables(self, declaration: Node, container: str) -> list[str]:
        keyword = text_of(declaration.child(0))
        names = []
        for declarator in declaration.named_children:
            value = declarator.child_by_field_name("value")
            for name in _bound_names(declarator.children_by_field_name("name")):
                self._add(container + name, "variable", declarator, value, lead=f"{keyword} ")
                names.append(name)
        return names

    def _read_export(self, statement: Node, container: str) -> None:
        """Reads `export const a`, `export { a as b }` and `export default a`. An `export ... from` is an import."""
        declaration = statement.child_by_field_name("declaration")
        declared = self.read([declaration], container) if declaration else []
        if container:  # What a namespace exports is a member of that, and no export of the file.
            return
        children = {child.type: child for child in statement.children}
        if declaration:
            for dotted_name in declared:
                name = dotted_name.partition(".")[0]  # `namespace A.B` declares A.
                self.exports[DEFAULT_EXPORT if "default" in children else name] = name
        elif "export_clause" in children and "from" not in children:
            for specifier in children["export_clause"].named_children:
                name = field_text(specifier, "name")
                if name:
                    self.exports[field_text(specifier, "alias").strip(_QUOTES) or name] = name
        elif "default" in children or "=" in children:
            values = [child for child in statement.named_children if child.type not in ("comment", "decorator")]
            if values:
                self._export_value(DEFAULT_EXPORT, values[0], statement)

    def _read_assignment(self, assignment: Node) -> None:
        """Reads CommonJS exports, and functions that are assigned to members, such as `A.prototype.f`."""
        target, value = field_text(assignment, "left"), assignment.child_by_field_name("right")
        if value is None:
            return
        exported = DEFAULT_EXPORT if target == WHOLE_EXPORT else exported_name(target)
        if target == WHOLE_EXPORT and value.type == "object":
            self._export_members(value)
        elif exported:
            self._export_value(exported, value, assignment)
        elif value.type in _VALUES and _is_dotted_name(target):
            self._add(target.replace(".prototype.", "."), "method", assignment, value)

    def _export_members(self, literal: Node) -> None:
        """Exports each key of `module.exports = { a, b: c, d() {} }`."""
        for member in literal.named_children:
            if member.type in ("pair", "method_definition", "shorthand_property_identifier"):
                name = field_text(member, "key") or field_text(member, "name") or text_of(member)
                self._export_value(name.strip(_QUOTES), member.child_by_field_name("value") or member, member)

    def _export_value(self, exported: str, value: Node, statement: Node) -> None:
        """Exports a name that the file has, or else makes a symbol of the value."""
        if value.type in _NAMES:
            self.exports[exported] = text_of(value)
            return
        # The first is an import, and the second is what compilers write before the real assignment.
        if self._source.startswith((b"require(", b"void 0"), value.start_byte):
            return
        name = exported
        if exported == DEFAULT_EXPORT and value.type in _VALUES:
            name = field_text(value, "name") or exported
        self.exports[exported] = name
        self._add(name, "variable", statement, value)


def _is_function(value: Node | None) -> bool:
    return value is not None and _VALUES.get(value.type) == "function"


def _is_dotted_name(text: str) -> bool:
    return "." in text and text.replace(".", "").replace("$", "").isidentifier()


def _without_type_assertions(value: Node) -> Node:
    while value.type in ("as_expression", "satisfies_expression"):
        value = value.named_children[0]
    return value


def _bound_names(patterns: Iterable[Node]) -> Iterator[str]:
    """The variables that some names or patterns declare."""
    for pattern in patterns:
        if pattern.type in _NAMES:
            yield text_of(pattern)
        elif pattern.type in _BINDING_FIELDS:
            yield from _bound_names(pattern.children_by_field_name(_BINDING_FIELDS[pattern.type]))
        else:
            yield from _bound_names(pattern.named_children)
