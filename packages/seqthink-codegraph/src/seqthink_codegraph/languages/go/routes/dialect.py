"""Translates Go for the route interpreter, and finds the names of its packages."""

import re
from posixpath import dirname

from tree_sitter import Node

from seqthink_codegraph.routes import code, objects
from seqthink_codegraph.routes.code import SKIPPED, Code
from seqthink_codegraph.routes.framework import Dialect
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.reading import Reader, children, line
from seqthink_codegraph.routes.values import Package, Type, Unknown, Value
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.trees import field_text, text_of

_MAJOR_VERSION = re.compile(r"[/.]v\d+$")
_METHOD_CONSTANT = re.compile(rb"http\.Method(\w+)")
_PACKAGE_CLAUSE = re.compile(rb"^package\s+(\w+)", re.MULTILINE)


class _GoReader(Reader):
    names = frozenset({"identifier", "type_identifier", "package_identifier", "field_identifier"})
    literals = frozenset({"int_literal", "interpreted_string_literal_content", "raw_string_literal_content"})
    strings = frozenset({"interpreted_string_literal", "raw_string_literal"})
    wrappers = frozenset(
        {
            *("parenthesized_expression", "expression_statement", "unary_expression", "literal_element"),
            *("pointer_type", "generic_type", "type_assertion_expression"),
        }
    )

    def read_selector_expression(self, node: Node) -> Code:
        if constant := _METHOD_CONSTANT.fullmatch(node.text or b""):
            return code.Text(constant[1].decode().upper())
        return code.Member(self.field(node, "operand"), field_text(node, "field"))

    def read_qualified_type(self, node: Node) -> Code:
        return code.Member(self.field(node, "package"), _name_of(node))

    def read_index_expression(self, node: Node) -> Code:
        return code.Index(self.field(node, "operand"), self.field(node, "index"))

    def read_variadic_argument(self, node: Node) -> Code:
        return code.Spread(self.read(children(node)[0]))

    def read_call_expression(self, node: Node) -> Code:
        function = self.field(node, "function")
        arguments = self.read_all(children(node.child_by_field_name("arguments")))
        if function == code.Name("append") and arguments:
            return code.Join([arguments[0], code.Items(arguments[1:])])
        if function == code.Name("new") and arguments:
            return code.Record({}, type=arguments[0])
        return code.Call(function, arguments, {}, line(node))

    def read_composite_literal(self, node: Node) -> Code:
        return self._literal(node.child_by_field_name("body"), node.child_by_field_name("type"))

    def _literal(self, body: Node | None, declared: Node | None) -> Code:
        """The elements of a slice or a map may leave their type out."""
        element = declared and (declared.child_by_field_name("element") or declared.child_by_field_name("value"))
        fields, positional = {}, []
        for part in children(body):
            value = children(part.child_by_field_name("value") or part)[0]
            read = self._literal(value, element) if value.type == "literal_value" else self.read(value)
            if part.type == "keyed_element":
                fields[field_text(part, "key").strip('"')] = read
            else:
                positional.append(read)
        if element and not fields:
            return code.Items(positional)
        return code.Record(fields, type=SKIPPED if element else self.read(declared), positional=positional)

    def read_short_var_declaration(self, node: Node) -> Code:
        return self._assignments(children(node.child_by_field_name("left")), node.child_by_field_name("right"))

    read_assignment_statement = read_short_var_declaration

    def read_var_spec(self, node: Node) -> Code:
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        return self._assignments(names, node.child_by_field_name("value"), self.field(node, "type"))

    read_const_spec = read_var_spec

    def _assignments(self, targets: list[Node], values: Node | None, declared: Code = SKIPPED) -> Code:
        """Of a call's several results, only the first is followed."""
        given = [*self.read_all(children(values)), *[SKIPPED] * len(targets)]
        pairs = zip(self.read_all(targets), given, strict=False)
        return code.Block([code.Assign(target, value, declared) for target, value in pairs])

    def read_return_statement(self, node: Node) -> Code:
        results = [result for listed in children(node) for result in children(listed)]
        return code.Return(self.read(results[0]) if results else SKIPPED)

    def read_for_statement(self, node: Node) -> Code:
        body = self.field(node, "body")
        for clause in children(node, "range_clause"):
            entries = code.Call(code.Member(code.Name("Object"), "entries"), [self.field(clause, "right")])
            return code.Loop(code.Items(self.read_all(children(clause.child_by_field_name("left")))), entries, body)
        return body

    def read_import_spec(self, node: Node) -> Code:
        module = field_text(node, "path")[1:-1]
        if _name_of(node) == ".":
            return code.ImportAll(code.Import(module))
        return code.Assign(code.Name(_name_of(node) or _package_name(module)), code.Import(module))

    def read_type_spec(self, node: Node) -> Code:
        declared = self.field(node, "type")
        if isinstance(declared, code.Class):
            declared.name, declared.line = _name_of(node), line(node)
        elif not isinstance(declared, code.Member):
            return SKIPPED
        return code.Assign(code.Name(_name_of(node)), declared)

    def read_struct_type(self, node: Node) -> Code:
        fields: dict[str, code.Assign] = {}
        embedded = []
        for declaration in (field for listed in children(node) for field in children(listed)):
            declared = self.field(declaration, "type")
            names = [text_of(name) for name in declaration.children_by_field_name("name") if name.is_named]
            if not names and isinstance(declared, code.Name | code.Member):
                embedded.append(declared)
                names = [declared.name]
            fields |= {name: code.Assign(code.Name(name), SKIPPED, declared) for name in names}
        return code.Class("", line(node), embedded, fields)

    def read_function_declaration(self, node: Node) -> Code:
        return code.Assign(code.Name(_name_of(node)), self.read_func_literal(node))

    def read_method_declaration(self, node: Node) -> Code:
        """A method is a top-level name such as `Server.routes`, since it may be in another file than its type."""
        function = self.read_func_literal(node)
        for receiver in self._parameters(node.child_by_field_name("receiver")):
            function.receiver = getattr(receiver.target, "name", "")
            return code.Assign(code.Name(f"{getattr(receiver.type, 'name', '')}.{function.name}"), function)
        return SKIPPED

    def read_func_literal(self, node: Node) -> code.Function:
        parameters = self._parameters(node.child_by_field_name("parameters"))
        function = code.Function(
            _name_of(node), line(node), node.text or b"", parameters, lambda: self.field(node, "body")
        )
        result = node.child_by_field_name("result")
        if result and result.type == "parameter_list":
            result = next((first.child_by_field_name("type") for first in children(result)), None)
        function.returns = self.read(result)
        return function

    def _parameters(self, listed: Node | None) -> list[code.Parameter]:
        parameters = []
        for declaration in children(listed):
            names = [text_of(name) for name in declaration.children_by_field_name("name") if name.is_named]
            parameters += [code.Parameter(code.Name(name), self.field(declaration, "type")) for name in names or ["_"]]
            if declaration.type == "variadic_parameter_declaration":
                parameters[-1].takes = "arguments"
        return parameters


def _name_of(node: Node) -> str:
    return field_text(node, "name")


def _package_name(module: str) -> str:
    """
    >>> _package_name("github.com/go-chi/chi/v5")
    'chi'
    """
    return _MAJOR_VERSION.sub("", module).rpartition("/")[2]


class _Go(Dialect):
    suffixes = (".go",)
    declares_in_any_order = True

    def read(self, path: str, source: bytes) -> Code:
        return _GoReader().read(trees.parse(trees.grammar("tree_sitter_go"), source))

    def imported(self, run: Interpreter, path: str, module: str) -> Value:
        for link in run.sources.links_of(path, module):
            if link.leads_to == "namespace":
                return Package("" if link.target == "." else link.target)
        return Unknown(_package_name(module), is_imported=True)

    def global_name(self, run: Interpreter, path: str, name: str) -> Value | None:
        found = self.package_member(run, Package(dirname(path)), name)
        return _package_declared_as(run, path, name) if found is None else found

    def package_member(self, run: Interpreter, package: Package, name: str) -> Value | None:
        for path in run.sources.defining(name):
            if dirname(path) == package.folder and path.endswith(self.suffixes):
                return objects.own_member(run, run.module(path), name)
        return None

    def outside_member(self, run: Interpreter, owner: Type, name: str) -> Value | None:
        return self.package_member(run, Package(dirname(owner.scope.file)), f"{owner.definition.name}.{name}")


def _package_declared_as(run: Interpreter, path: str, name: str) -> Package | None:
    """An imported package whose name is not that of its folder, such as `v1` or `userapi` in `user-api/`."""
    for link in run.sources.links.get(path, ()):
        if link.leads_to == "namespace":
            for file in run.sources.in_folder(link.target)[:1]:
                clause = _PACKAGE_CLAUSE.search(run.sources.text(file))
                if clause and clause[1].decode().removesuffix("_test") == name:
                    return Package(link.target)
    return None


DIALECT = _Go()
