"""Translates Java for the route interpreter, and finds its classes."""

from tree_sitter import Node

from seqthink_codegraph.routes import code, objects
from seqthink_codegraph.routes.code import Code
from seqthink_codegraph.routes.framework import Dialect
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.reading import Reader, children, line
from seqthink_codegraph.routes.sources import nearest_first
from seqthink_codegraph.routes.values import Value
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.trees import field_text, text_of


class _JavaReader(Reader):
    names = frozenset({"identifier", "type_identifier", "this"})
    literals = frozenset({"decimal_integer_literal", "string_fragment"})
    lists = frozenset({"element_value_array_initializer", "array_initializer"})
    strings = frozenset({"string_literal"})
    wrappers = frozenset({"parenthesized_expression", "expression_statement", "generic_type"})

    def read_field_access(self, node: Node) -> Code:
        return code.Member(self.field(node, "object"), field_text(node, "field"))

    def read_scoped_identifier(self, node: Node) -> Code:
        return code.Member(self.field(node, "scope"), _name_of(node))

    def read_import_declaration(self, node: Node) -> Code:
        """Classes are found by their names, so only a static import says anything new."""
        if not any(child.type == "static" for child in node.children):
            return code.SKIPPED
        names = text_of(children(node)[0]).split(".")
        if children(node, "asterisk"):
            return code.ImportAll(code.Name(names[-1]))
        return code.Assign(code.Name(names[-1]), code.Member(code.Name("".join(names[-2:-1])), names[-1]))

    def read_method_invocation(self, node: Node) -> Code:
        function: Code = code.Name(_name_of(node))
        if node.child_by_field_name("object"):
            function = code.Member(self.field(node, "object"), _name_of(node))
        return code.Call(function, self.read_all(children(node.child_by_field_name("arguments"))), {}, line(node))

    def read_annotation(self, node: Node) -> Code:
        arguments, keywords = [], {}
        for argument in children(node.child_by_field_name("arguments")):
            if argument.type == "element_value_pair":
                keywords[field_text(argument, "key")] = self.field(argument, "value")
            else:
                arguments.append(self.read(argument))
        return code.Call(self.field(node, "name"), arguments, keywords, line(node))

    read_marker_annotation = read_annotation

    def read_variable_declarator(self, node: Node) -> code.Assign:
        return code.Assign(code.Name(_name_of(node)), self.field(node, "value"))

    def read_assignment_expression(self, node: Node) -> Code:
        return code.Assign(self.field(node, "left"), self.field(node, "right"))

    def read_return_statement(self, node: Node) -> Code:
        return code.Return(self.read(next(iter(children(node)), None)))

    def read_class_declaration(self, node: Node) -> code.Assign:
        bases = [base for clause in children(node, "superclass") for base in children(clause)]
        for clause in children(node, "super_interfaces", "extends_interfaces"):
            bases += children(children(clause)[0])
        fields, methods = {}, []
        for member in children(node.child_by_field_name("body")):
            if member.type == "method_declaration":
                methods.append(self._method(member))
            elif member.type in ("class_declaration", "interface_declaration"):
                fields[_name_of(member)] = self.read_class_declaration(member)
            for declarator in children(member, "variable_declarator"):
                fields[_name_of(declarator)] = self.read_variable_declarator(declarator)
        definition = code.Class(
            _name_of(node), line(node), self.read_all(bases), fields, methods, self._annotations(node)
        )
        definition.is_abstract = node.type == "interface_declaration" or _has_modifier(node, "abstract")
        return code.Assign(code.Name(definition.name), definition)

    read_interface_declaration = read_record_declaration = read_annotation_type_declaration = read_class_declaration

    def _method(self, node: Node) -> code.Function:
        declared = children(node.child_by_field_name("parameters"))
        parameters = [code.Parameter(code.Name(_name_of(parameter))) for parameter in declared]
        name, source = _name_of(node), node.text or b""
        return code.Function(
            name, line(node), source, parameters, lambda: self.field(node, "body"), self._annotations(node), "this"
        )

    def _annotations(self, node: Node) -> list[Code]:
        return [annotation for listed in children(node, "modifiers") for annotation in self.read_all(children(listed))]


def _name_of(node: Node) -> str:
    return field_text(node, "name")


def _has_modifier(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for listed in children(node, "modifiers") for child in listed.children)


class _Java(Dialect):
    suffixes = (".java",)
    declares_in_any_order = True
    has_implicit_receiver = True

    def read(self, path: str, source: bytes) -> Code:
        return _JavaReader().read(trees.parse(trees.grammar("tree_sitter_java"), source))

    def global_name(self, run: Interpreter, path: str, name: str) -> Value | None:
        """The class that an import names, or else the nearest of that name."""
        files = nearest_first([file for file in run.sources.defining(name) if file.endswith(self.suffixes)], path)
        modules = [found.module for found in run.sources.outlines[path].imports if found.module.endswith(f".{name}")]
        if modules:
            files = [file for file in files if file.endswith(f"{modules[0].replace('.', '/')}.java")]
        return objects.own_member(run, run.module(files[0]), name) if files else None


DIALECT = _Java()
