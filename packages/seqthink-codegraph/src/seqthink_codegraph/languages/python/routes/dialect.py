"""Translates Python for the route interpreter, and follows its imports."""

from posixpath import basename, dirname, join, splitext

from tree_sitter import Node

from seqthink_codegraph.routes import code, objects
from seqthink_codegraph.routes.code import SKIPPED, Code
from seqthink_codegraph.routes.framework import Dialect
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.reading import Reader, children, line
from seqthink_codegraph.routes.sources import nearest_first
from seqthink_codegraph.routes.values import Package, Unknown, Value, is_known
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.model import WHOLE_MODULE
from seqthink_codegraph.symbols.trees import field_text, text_of

_TOP_PACKAGE = "^"
"""Before a module's name: the package that `import a.b.c` binds, which is `a`."""


class _PythonReader(Reader):
    names = frozenset({"identifier", "none", "true", "false"})
    literals = frozenset({"integer"})
    lists = frozenset({"list", "tuple", "set", "expression_list", "pattern_list", "tuple_pattern"})
    wrappers = frozenset({"parenthesized_expression", "await", "expression_statement", "type", "decorator"})
    strings = frozenset({"string", "concatenated_string"})
    ignored = frozenset({"string_start", "string_end"})

    read_boolean_operator = Reader.read_binary_expression

    def read_string_content(self, node: Node) -> Code:
        opening = text_of(node.parent.children[0]).lower() if node.parent else ""
        content = text_of(node) if "r" in opening else text_of(node).replace("\\\\", "\\")
        return code.Text(content.replace("{{", "{").replace("}}", "}") if "f" in opening else content)

    def read_interpolation(self, node: Node) -> Code:
        return self.field(node, "expression")

    def read_binary_operator(self, node: Node) -> Code:
        if field_text(node, "operator") == "%":
            return code.Call(code.Member(self.field(node, "left"), "%"), [self.field(node, "right")])
        return self.read_binary_expression(node)

    def read_conditional_expression(self, node: Node) -> Code:
        return code.Either(self.read_all(children(node)[::2]))

    def read_attribute(self, node: Node) -> Code:
        return code.Member(self.field(node, "object"), field_text(node, "attribute"))

    def read_subscript(self, node: Node) -> Code:
        return code.Index(self.field(node, "value"), self.field(node, "subscript"))

    def read_list_splat(self, node: Node) -> Code:
        return code.Spread(self.read(children(node)[0]))

    def read_dictionary(self, node: Node) -> Code:
        fields = {}
        for pair in children(node, "pair"):
            fields[field_text(pair, "key").strip("'\"")] = self.field(pair, "value")
        return code.Record(fields)

    def read_list_comprehension(self, node: Node) -> Code:
        result = code.Name(f"list at {node.start_byte}")
        body: Code = code.Call(code.Member(result, "append"), [self.field(node, "body")])
        for clause in reversed(children(node, "for_in_clause")):
            body = code.Loop(self.field(clause, "left"), self.field(clause, "right"), body)
        return code.Either([code.Block([code.Assign(result, code.Items([])), body]), result])

    def read_call(self, node: Node) -> Code:
        arguments, keywords = [], {}
        for argument in children(node.child_by_field_name("arguments")):
            if argument.type == "keyword_argument":
                keywords[field_text(argument, "name")] = self.field(argument, "value")
            elif argument.type == "dictionary_splat":
                keywords[code.OTHER_KEYWORDS] = self.read(children(argument)[0])
            else:
                arguments.append(self.read(argument))
        return code.Call(self.field(node, "function"), arguments, keywords, line(node))

    def read_assignment(self, node: Node) -> Code:
        return code.Assign(self.field(node, "left"), self.field(node, "right"), self.field(node, "type"))

    def read_augmented_assignment(self, node: Node) -> Code:
        target = self.field(node, "left")
        return code.Assign(target, code.Join([target, self.field(node, "right")]))

    def read_return_statement(self, node: Node) -> Code:
        return code.Return(self.read(next(iter(children(node)), None)))

    def read_for_statement(self, node: Node) -> Code:
        return code.Loop(self.field(node, "left"), self.field(node, "right"), self.field(node, "body"))

    def read_import_statement(self, node: Node) -> Code:
        statements = []
        for imported in node.children_by_field_name("name"):
            module, alias = _name_and_alias(imported)
            if alias:
                statements.append(code.Assign(code.Name(alias), code.Import(module)))
            else:
                statements.append(code.Assign(code.Name(module.partition(".")[0]), code.Import(_TOP_PACKAGE + module)))
        return code.Block(statements)

    def read_import_from_statement(self, node: Node) -> Code:
        module = code.Import(field_text(node, "module_name"))
        if children(node, "wildcard_import"):
            return code.ImportAll(module)
        statements = []
        for name, alias in map(_name_and_alias, node.children_by_field_name("name")):
            statements.append(code.Assign(code.Name(alias or name), code.Member(module, name)))
        return code.Block(statements)

    def read_decorated_definition(self, node: Node) -> Code:
        definition = self.field(node, "definition")
        if isinstance(definition, code.Assign) and isinstance(definition.value, code.Function | code.Class):
            definition.value.decorators = self.read_all(children(node, "decorator"))
        return definition

    def read_function_definition(self, node: Node) -> Code:
        name = field_text(node, "name")
        return code.Assign(code.Name(name), self._function(node, name))

    def read_lambda(self, node: Node) -> Code:
        return self._function(node, "")

    def _function(self, node: Node, name: str) -> code.Function:
        parameters = []
        for parameter in children(node.child_by_field_name("parameters")):
            if not parameter.type.endswith("separator"):
                written = text_of(next(iter(children(parameter)), parameter))
                target = code.Name(written.lstrip("*"))
                parameters.append(code.Parameter(target, self.field(parameter, "type"), self.field(parameter, "value")))
                if text_of(parameter).startswith("*"):
                    parameters[-1].takes = "keywords" if text_of(parameter).startswith("**") else "arguments"

        def read_body() -> Code:
            return self.field(node, "body") if name else code.Return(self.field(node, "body"))

        return code.Function(name, line(node), node.text or b"", parameters, read_body)

    def read_class_definition(self, node: Node) -> Code:
        name = field_text(node, "name")
        bases = self.read_all(children(node.child_by_field_name("superclasses")))
        fields, methods = {}, []
        for member in self.read_all(children(node.child_by_field_name("body"))):
            if not (isinstance(member, code.Assign) and isinstance(member.target, code.Name)):
                continue
            if isinstance(member.value, code.Function):
                methods.append(_as_method(member.value))
            else:
                fields[member.target.name] = member
        constructor = next((method for method in methods if method.name == "__init__"), None)
        bases = [base.owner if isinstance(base, code.Index) else base for base in bases]
        return code.Assign(code.Name(name), code.Class(name, line(node), bases, fields, methods, (), constructor))


def _name_and_alias(node: Node) -> tuple[str, str]:
    if node.type == "aliased_import":
        return field_text(node, "name"), field_text(node, "alias")
    return text_of(node), ""


def _as_method(function: code.Function) -> code.Function:
    function.is_property = any(getattr(each, "name", "").endswith("property") for each in function.decorators)
    first = function.parameters[0].target if function.parameters else SKIPPED
    if isinstance(first, code.Name) and code.Name("staticmethod") not in function.decorators:
        function.receiver = first.name
        function.parameters = function.parameters[1:]
    return function


class _Python(Dialect):
    suffixes = (".py",)

    def read(self, path: str, source: bytes) -> Code:
        return _PythonReader().read(trees.parse(trees.grammar("tree_sitter_python"), source))

    def imported(self, run: Interpreter, path: str, module: str) -> Value:
        name = module.removeprefix(_TOP_PACKAGE)
        levels_up = name.count(".") if module != name else 0
        for link in run.sources.links_of(path, name):
            if link.leads_to == "file":
                stem = _stem_of(link.target)
                # `from a import b` is linked to the file of `b`, when that is a module.
                is_submodule = basename(stem) != name.rpartition(".")[2] or bool(link.unless)
                is_submodule &= all(binding.imported == WHOLE_MODULE for binding in link.source.bindings)
                for _ in range(levels_up + is_submodule):
                    stem = dirname(stem)
                return _module_at(run, stem)
        return Unknown(name.partition(".")[0] if module != name else name, is_imported=True)

    def package_member(self, run: Interpreter, package: Package, name: str) -> Value | None:
        found = objects.own_member(run, run.module(join(package.folder, "__init__.py")), name)
        stem = join(package.folder, name)
        if found is not None and (is_known(found) or not _exists(run, stem)):
            return found
        return _module_at(run, stem) if _exists(run, stem) else None


def _stem_of(path: str) -> str:
    return splitext(path)[0].removesuffix("__init__").rstrip("/")


def _exists(run: Interpreter, stem: str) -> bool:
    return f"{stem}.py" in run.sources.files or f"{stem}/__init__.py" in run.sources.files


def _module_at(run: Interpreter, stem: str) -> Value:
    return run.module(f"{stem}.py") if f"{stem}.py" in run.sources.files else Package(stem)


def module_named(run: Interpreter, dotted: str, near: str) -> Value | None:
    """The module that a string such as `shop.urls` names."""
    stem = "/" + dotted.replace(".", "/")
    endings = f"{stem}.py", f"{stem}/__init__.py"
    paths = [path for path in run.sources.ending_in(".py") if f"/{path}".endswith(endings)]
    # The string is the whole name, so the folder above it is not itself a package.
    whole = [path for path in paths if join(_stem_of(path)[: -len(stem) + 1], "__init__.py") not in run.sources.files]
    return run.module(nearest_first(whole or paths, near)[0]) if paths else None


DIALECT = _Python()
