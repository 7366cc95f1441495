"""Translates TypeScript and JavaScript for the route interpreter, and follows their imports.

Both kinds of module are read as CommonJS: `export const a` sets `exports.a`.
"""

from tree_sitter import Node

from seqthink_codegraph.routes import code, objects
from seqthink_codegraph.routes.code import Code
from seqthink_codegraph.routes.framework import Dialect
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.reading import Reader, children, line
from seqthink_codegraph.routes.values import Object, Scope, Unknown, Value, settled
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.trees import field_text, text_of

_EXPORTS = code.Name("exports")
_DEFAULT_OF = "default of "
"""Before a module's name: what `import a from "module"` binds."""
_ALL_OF = "all of"
"""A member of `exports` for each `export * from "module"`."""


class _ScriptReader(Reader):
    names = frozenset(
        {
            "identifier",
            "this",
            "type_identifier",
            "shorthand_property_identifier",
            "shorthand_property_identifier_pattern",
        }
    )
    literals = frozenset({"number", "string_fragment"})
    lists = frozenset({"array", "array_pattern"})
    strings = frozenset({"string", "template_string"})
    wrappers = frozenset(
        {
            *("parenthesized_expression", "await_expression", "expression_statement", "template_substitution"),
            *("as_expression", "satisfies_expression", "non_null_expression", "type_annotation", "generic_type"),
            *("instantiation_expression", "decorator", "assignment_pattern", "object_assignment_pattern"),
        }
    )
    ignored = frozenset({"interface_declaration", "type_alias_declaration", "jsx_element", "jsx_self_closing_element"})

    def read_statement_block(self, node: Node) -> Code:
        """Functions are hoisted."""
        statements = sorted(children(node), key=lambda statement: not _declares_function(statement))
        return code.Block(self.read_all(statements))

    read_program = read_statement_block

    def read_member_expression(self, node: Node) -> Code:
        return code.Member(self.field(node, "object"), field_text(node, "property"))

    def read_nested_type_identifier(self, node: Node) -> Code:
        return code.Member(self.field(node, "module"), field_text(node, "name"))

    def read_subscript_expression(self, node: Node) -> Code:
        return code.Index(self.field(node, "object"), self.field(node, "index"))

    def read_spread_element(self, node: Node) -> Code:
        return code.Spread(self.read(children(node)[0]))

    def read_regex(self, node: Node) -> Code:
        return code.Call(code.Name("RegExp"), [code.Text(field_text(node, "pattern"))])

    def read_object(self, node: Node) -> Code:
        fields, spreads = {}, []
        for part in children(node):
            if part.type in ("pair", "pair_pattern"):
                key = field_text(part, "key").strip("'\"")
                fields[key] = _named(self.field(part, "value"), key, part)
            elif part.type == "method_definition":
                fields[_name_of(part)] = self._function(part)
            elif isinstance(value := self.read(part), code.Name):
                fields[value.name] = value
            elif isinstance(value, code.Spread):
                spreads.append(value.items)
        return code.Record(fields, spreads)

    read_object_pattern = read_object

    def read_call_expression(self, node: Node) -> Code:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        given = children(node.child_by_field_name("arguments"))
        if text_of(function) in ("require", "import") and given and given[0].type == "string":
            return code.Import(text_of(given[0])[1:-1])
        # In a chain of calls, each is on the line of its own name.
        called = function and function.child_by_field_name("property")
        return code.Call(self.read(function), self.read_all(given), {}, line(called or node))

    read_new_expression = read_call_expression

    def read_variable_declarator(self, node: Node) -> Code:
        value = _named(self.field(node, "value"), _name_of(node), node)
        return code.Assign(self.field(node, "name"), value, self.field(node, "type"))

    def read_assignment_expression(self, node: Node) -> Code:
        target, value = self.field(node, "left"), self.field(node, "right")
        if isinstance(target, code.Name | code.Member) and target.name != "exports":
            value = _named(value, target.name, node)
        return code.Assign(target, value)

    def read_return_statement(self, node: Node) -> Code:
        return code.Return(self.read(next(iter(children(node)), None)))

    def read_for_in_statement(self, node: Node) -> Code:
        return code.Loop(self.field(node, "left"), self.field(node, "right"), self.field(node, "body"))

    def read_enum_declaration(self, node: Node) -> Code:
        members = children(node.child_by_field_name("body"), "enum_assignment")
        fields = {_name_of(member): self.field(member, "value") for member in members}
        return code.Assign(code.Name(_name_of(node)), code.Record(fields))

    def read_import_statement(self, node: Node) -> Code:
        module = _source_of(node)
        statements = []
        for required in children(node, "import_require_clause"):
            statements.append(code.Assign(self.read(children(required)[0]), code.Import(_source_of(required))))
        for part in (part for clause in children(node, "import_clause") for part in children(clause)):
            if part.type == "identifier":
                statements.append(code.Assign(self.read(part), code.Import(_DEFAULT_OF + module)))
            elif part.type == "namespace_import":
                statements.append(code.Assign(self.read(children(part)[0]), code.Import(module)))
            for name, alias in map(_name_and_alias, children(part, "import_specifier")):
                statements.append(code.Assign(code.Name(alias), code.Member(code.Import(module), name)))
        return code.Block(statements)

    def read_export_statement(self, node: Node) -> Code:
        module = _source_of(node)
        declaration = node.child_by_field_name("declaration")
        statements = [self.read(declaration)]
        exported: dict[str, Code] = {}
        if declaration:
            is_default = any(child.type == "default" for child in node.children)
            for declared in children(declaration, "variable_declarator") or [declaration]:
                for name in self._declared_names(declared):
                    exported["default" if is_default else name] = code.Name(name)
        for clause in children(node, "export_clause"):
            for name, alias in map(_name_and_alias, children(clause, "export_specifier")):
                exported[alias] = code.Member(code.Import(module), name) if module else code.Name(name)
        for namespace in children(node, "namespace_export"):
            exported[text_of(children(namespace)[0])] = code.Import(module)
        if node.child_by_field_name("value"):
            exported["default"] = self.field(node, "value")
        elif module and not exported:
            exported[f"{_ALL_OF} {module}"] = code.Import(module)
        elif any(child.type == "=" for child in node.children):
            statements.append(code.Assign(code.Member(code.Name("module"), "exports"), self.read(children(node)[-1])))
        statements += [code.Assign(code.Member(_EXPORTS, name), value) for name, value in exported.items()]
        return code.Block(statements)

    def _declared_names(self, declared: Node) -> list[str]:
        """The name that a declaration binds, or each of those in `const { GET, POST } = handlers`."""
        target = self.field(declared, "name")
        if isinstance(target, code.Record):
            return [part.name for part in target.fields.values() if isinstance(part, code.Name)]
        return [_name_of(declared)]

    def read_function_declaration(self, node: Node) -> Code:
        return code.Assign(code.Name(_name_of(node)), self._function(node))

    def _function(self, node: Node) -> code.Function:
        parameters = []
        for parameter in children(node.child_by_field_name("parameters")) or node.children_by_field_name("parameter"):
            target = parameter.child_by_field_name("pattern") or parameter
            default = parameter.child_by_field_name("value") or parameter.child_by_field_name("right")
            parameters.append(code.Parameter(self.read(target), self.field(parameter, "type"), self.read(default)))
            if target.type == "rest_pattern":
                parameters[-1] = code.Parameter(code.Name(text_of(target).lstrip(". ")), takes="arguments")

        def read_body() -> Code:
            body = node.child_by_field_name("body")
            if body and body.type != "statement_block":
                return code.Return(self.read(body))
            return code.Block([*_parameter_properties(node), self.read(body)])

        function = code.Function(_name_of(node), line(node), node.text or b"", parameters, read_body)
        function.receiver = "" if node.type == "arrow_function" else "this"
        return function

    read_arrow_function = read_function_expression = _function

    def read_class_declaration(self, node: Node) -> Code:
        return code.Assign(code.Name(_name_of(node)), self.read_class(node))

    read_abstract_class_declaration = read_class_declaration

    def read_class(self, node: Node) -> Code:
        decorators = children(node, "decorator")
        if node.parent and node.parent.type == "export_statement":
            decorators += children(node.parent, "decorator")
        bases = []
        for heritage in children(node, "class_heritage"):
            for clause in children(heritage):
                if clause.type != "implements_clause":
                    bases.append(self.read(clause.child_by_field_name("value") or clause))
        fields, methods = self._members(node.child_by_field_name("body"))
        constructor = next((method for method in methods if method.name == "constructor"), None)
        return code.Class(_name_of(node), line(node), bases, fields, methods, self.read_all(decorators), constructor)

    def _members(self, body: Node | None) -> tuple[dict[str, code.Assign], list[code.Function]]:
        """A class's fields by name, and its methods."""
        fields, methods = {}, []
        decorators = []  # In TypeScript's grammar they stand before their method, and in JavaScript's inside it.
        for member in children(body):
            if member.type == "decorator":
                decorators.append(member)
                continue
            if member.type == "method_definition":
                methods.append(self._function(member))
                methods[-1].decorators = self.read_all([*decorators, *children(member, "decorator")])
            elif member.type.endswith("field_definition"):
                name = _name_of(member) or field_text(member, "property")
                value = _named(self.field(member, "value"), name, member)
                fields[name] = code.Assign(code.Name(name), value, self.field(member, "type"))
            decorators = []
        return fields, methods


def _name_of(node: Node) -> str:
    return field_text(node, "name")


def _name_and_alias(specifier: Node) -> tuple[str, str]:
    return _name_of(specifier), field_text(specifier, "alias") or _name_of(specifier)


def _source_of(node: Node) -> str:
    return field_text(node, "source")[1:-1]


def _declares_function(statement: Node) -> bool:
    return (statement.child_by_field_name("declaration") or statement).type == "function_declaration"


def _parameter_properties(function: Node) -> list[Code]:
    """`constructor(private users: Users)` also sets `this.users`."""
    statements: list[Code] = []
    for parameter in children(function.child_by_field_name("parameters")):
        if any(child.type in ("accessibility_modifier", "readonly") for child in parameter.children):
            name = field_text(parameter, "pattern")
            statements.append(code.Assign(code.Member(code.Name("this"), name), code.Name(name)))
    return statements


def _named(value: Code, name: str, definition: Node) -> Code:
    """A function literal takes the name that it is assigned to, also through wrappers: `const a = wrap(() => {})`."""
    inner = value
    while isinstance(inner, code.Call) and inner.arguments and not isinstance(inner.arguments[0], code.Join):
        inner = inner.arguments[-1] if isinstance(inner.arguments[-1], code.Function) else inner.arguments[0]
    if isinstance(inner, code.Function) and not inner.name and name.isidentifier():
        inner.name, inner.line = name, line(definition)
    return value


class _Script(Dialect):
    suffixes = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")

    def read(self, path: str, source: bytes) -> Code:
        if path.endswith("ts"):
            grammar = trees.grammar("tree_sitter_typescript", "language_typescript")
        else:
            grammar = trees.grammar("tree_sitter_typescript", "language_tsx")
        return _ScriptReader().read(trees.parse(grammar, source))

    def prepare(self, scope: Scope) -> None:
        exports = Object()
        scope.names |= {"exports": exports, "module": Object({"exports": exports})}

    def imported(self, run: Interpreter, path: str, module: str) -> Value:
        name = module.removeprefix(_DEFAULT_OF)
        for link in run.sources.links_of(path, name):
            if link.leads_to == "file":
                exports = exports_of(run, link.target)
                default = objects.own_member(run, exports, "default") if name != module else None
                return exports if default is None else default
        return Unknown(name, is_imported=not name.startswith("."))


def exports_of(run: Interpreter, path: str) -> Value:
    exports = objects.member(run, run.module(path).names["module"], "exports")
    if isinstance(record := settled(exports), Object) and not record.fallbacks:
        record.fallbacks = [value for name, value in record.fields.items() if name.startswith(_ALL_OF)]
    return exports


DIALECT = _Script()
