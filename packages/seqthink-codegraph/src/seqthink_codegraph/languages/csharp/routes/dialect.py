"""Translates C# for the route interpreter, and finds its classes and extension methods."""

import re
from dataclasses import replace

from tree_sitter import Node

from seqthink_codegraph.routes import code, objects
from seqthink_codegraph.routes.code import SKIPPED, Code
from seqthink_codegraph.routes.framework import Dialect
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.reading import Reader, children, line
from seqthink_codegraph.routes.sources import nearest_first
from seqthink_codegraph.routes.values import Closure, Invocation, Router, Rule, Type, Value
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.trees import field_text, text_of

_TYPES = ("class_declaration", "record_declaration", "struct_declaration")


class _CSharpReader(Reader):
    names = frozenset({"identifier", "this", "implicit_parameter"})
    literals = frozenset({"integer_literal", "string_literal_content", "raw_string_content"})
    lists = frozenset({"initializer_expression", "collection_expression"})
    strings = frozenset(
        {"string_literal", "verbatim_string_literal", "raw_string_literal", "interpolated_string_expression"}
    )
    wrappers = frozenset(
        {
            *("parenthesized_expression", "expression_statement", "await_expression", "postfix_unary_expression"),
            *("generic_name", "nullable_type", "interpolation", "collection_element", "expression_element"),
            *("implicit_array_creation_expression", "primary_constructor_base_type", "global_statement"),
        }
    )
    ignored = frozenset(
        {"interpolation_start", "interpolation_brace", "interpolation_quote", "raw_string_start", "raw_string_end"}
    )

    read_conditional_expression = Reader.read_ternary_expression

    def read_compilation_unit(self, node: Node) -> Code:
        """Top-level statements are the body of `Main`, and see the local functions that follow them."""
        statements = [child for top in children(node, "global_statement") for child in children(top)]
        declarations = self.read_all(child for child in children(node) if child.type != "global_statement")
        source = b"\n".join(statement.text or b"" for statement in statements)
        main = code.Function("Main", 1, source, [], lambda: self._hoisted(statements))
        return code.Block([code.Assign(code.Name("Main"), main), *declarations])

    def read_block(self, node: Node) -> Code:
        return self._hoisted(children(node))

    def _hoisted(self, statements: list[Node]) -> Code:
        return code.Block(self.read_all(sorted(statements, key=lambda node: node.type != "local_function_statement")))

    def read_using_directive(self, node: Node) -> Code:
        if any(child.type == "static" for child in node.children):
            return code.ImportAll(code.Name(text_of(children(node)[-1]).rpartition(".")[2]))
        return SKIPPED

    def read_string_content(self, node: Node) -> Code:
        return code.Text(text_of(node).replace("{{", "{").replace("}}", "}"))

    def read_member_access_expression(self, node: Node) -> Code:
        owner = node.child_by_field_name("expression") or node.child_by_field_name("qualifier")
        if text_of(node) in ("string.Empty", "String.Empty"):
            return code.Text("")
        return code.Member(self.read(owner), _name_of(node))

    read_qualified_name = read_member_access_expression

    def read_cast_expression(self, node: Node) -> Code:
        return self.field(node, "value")

    def read_array_creation_expression(self, node: Node) -> Code:
        return self.read(next(iter(children(node, "initializer_expression")), None))

    def read_invocation_expression(self, node: Node) -> Code:
        function = node.child_by_field_name("function")
        arguments = node.child_by_field_name("arguments")
        if text_of(function) == "nameof":
            return code.Text(text_of(arguments).strip("()").rpartition(".")[2])
        return self._call(self.read(function), arguments, line(function or node))

    def read_object_creation_expression(self, node: Node) -> Code:
        return self._call(self.field(node, "type"), node.child_by_field_name("arguments"), line(node))

    def read_attribute(self, node: Node) -> Code:
        name = _name_of(node).rpartition(".")[2].removesuffix("Attribute")
        return self._call(code.Name(name), next(iter(children(node, "attribute_argument_list")), None), line(node))

    def _call(self, function: Code, listed: Node | None, at_line: int) -> Code:
        arguments, keywords = [], {}
        for argument in children(listed):
            value = self.read(children(argument)[-1]) if children(argument) else SKIPPED
            if _name_of(argument):
                keywords[_name_of(argument)] = value
            else:
                arguments.append(value)
        return code.Call(function, arguments, keywords, at_line)

    def read_anonymous_object_creation_expression(self, node: Node) -> Code:
        parts = children(node)
        return code.Record(
            {text_of(name): self.read(value) for name, value in zip(parts[::2], parts[1::2], strict=False)}
        )

    def read_variable_declarator(self, node: Node) -> code.Assign:
        values = children(node)[1:]
        return code.Assign(code.Name(_name_of(node)), self.read(values[-1]) if values else SKIPPED)

    def read_assignment_expression(self, node: Node) -> Code:
        return code.Assign(self.field(node, "left"), self.field(node, "right"))

    def read_return_statement(self, node: Node) -> Code:
        return code.Return(self.read(next(iter(children(node)), None)))

    read_arrow_expression_clause = read_return_statement

    def read_foreach_statement(self, node: Node) -> Code:
        return code.Loop(self.field(node, "left"), self.field(node, "right"), self.field(node, "body"))

    def read_local_function_statement(self, node: Node) -> Code:
        return code.Assign(code.Name(_name_of(node)), self.read_lambda_expression(node))

    def read_lambda_expression(self, node: Node) -> code.Function:
        listed = node.child_by_field_name("parameters")
        declared = children(listed)
        if listed and listed.type == "implicit_parameter":  # `x => x`
            declared = [listed]
        parameters = []
        for parameter in declared:
            name = _name_of(parameter) or text_of(parameter)
            default = children(parameter)[-1] if any(child.type == "=" for child in parameter.children) else None
            parameters.append(code.Parameter(code.Name(name), self.field(parameter, "type"), self.read(default)))

        def read_body() -> Code:
            body = self.field(node, "body")
            return body if isinstance(body, code.Block | code.Return) else code.Return(body)

        function = code.Function(_name_of(node), line(node), node.text or b"", parameters, read_body)
        function.decorators = self._attributes(node)
        return function

    def read_class_declaration(self, node: Node) -> code.Assign:
        bases = [base for listed in children(node, "base_list") for base in self.read_all(children(listed))]
        fields, methods = {}, []
        for member in children(node.child_by_field_name("body")):
            if member.type == "method_declaration":
                methods.append(self.read_lambda_expression(member))
                methods[-1].receiver = "this"
                methods[-1].is_public = _has_modifier(member, "public") and not _has_modifier(member, "static")
            elif member.type in _TYPES:
                fields[_name_of(member)] = self.read_class_declaration(member)
            elif member.type == "property_declaration":
                value = self.field(member, "value")
                value = value.value if isinstance(value, code.Return) else value
                fields[_name_of(member)] = code.Assign(SKIPPED, value, self.field(member, "type"))
            for declaration in children(member, "variable_declaration"):
                for declarator in children(declaration, "variable_declarator"):
                    fields[_name_of(declarator)] = self.read_variable_declarator(declarator)
        definition = code.Class(_name_of(node), line(node), bases, fields, methods, self._attributes(node))
        definition.is_abstract = _has_modifier(node, "abstract")
        return code.Assign(code.Name(definition.name), definition)

    read_record_declaration = read_struct_declaration = read_class_declaration

    def _attributes(self, node: Node) -> list[Code]:
        lists = children(node, "attribute_list")
        return [attribute for listed in lists for attribute in self.read_all(children(listed, "attribute"))]


def _name_of(node: Node) -> str:
    return field_text(node, "name").partition("<")[0]


def _has_modifier(node: Node, keyword: str) -> bool:
    return any(text_of(modifier) == keyword for modifier in children(node, "modifier"))


class _CSharp(Dialect):
    suffixes = (".cs",)
    has_implicit_receiver = True

    def read(self, path: str, source: bytes) -> Code:
        return _CSharpReader().read(trees.parse(trees.grammar("tree_sitter_c_sharp"), source))

    def global_name(self, run: Interpreter, path: str, name: str) -> Value | None:
        files = nearest_first([file for file in run.sources.defining(name) if file.endswith(self.suffixes)], path)
        return objects.own_member(run, run.module(files[0]), name) if files else None

    def extension(self, run: Interpreter, path: str, receiver: Value, name: str) -> Value | None:
        """Only on a router, since no other foreign object takes part in routing."""
        if not isinstance(receiver, Router):
            return None
        methods = []
        for file, owner in run.sources.with_member(name):
            if file.endswith(self.suffixes):
                declared = run.look_up(owner, run.module(file))
                methods += [method for method in _methods_of(run, declared) if method.function.name == name]
        if not methods:
            return None

        def call_it(call: Invocation) -> Value:
            fitting = [method for method in methods if len(method.function.parameters) == len(call.arguments) + 1]
            return run.call(replace(call, function=(fitting or methods)[0], arguments=[receiver, *call.arguments]))

        return Rule(call_it)


def _methods_of(run: Interpreter, declared: Value) -> list[Closure]:
    """The extension methods of a class."""
    methods = objects.methods_of(run, declared) if isinstance(declared, Type) else []
    return [method for method in methods if re.search(rb"\(\s*this\s", method.function.source)]


DIALECT = _CSharp()
