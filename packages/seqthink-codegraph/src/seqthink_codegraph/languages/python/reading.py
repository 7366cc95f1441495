"""What Python's queries cannot say."""

import re
from collections.abc import Iterator

from tree_sitter import Language, Node

from seqthink_codegraph.languages.python import fixtures, parsing
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.facts import Definition, Facts, Scope
from seqthink_codegraph.symbols.hooks.reading import Parsed, Syntax
from seqthink_codegraph.symbols.vocabulary import Flag

_DECORATOR = re.compile(rb"^[ \t]*@([\w.]+)", re.MULTILINE)
_DECORATOR_FLAGS: dict[bytes, Flag] = {
    b"property": "property",
    b"cached_property": "property",
    b"abstractproperty": "property",
    b"setter": "property",
    b"deleter": "property",
    b"abstractmethod": "abstract",
    b"staticmethod": "static",
    b"classmethod": "classmethod",
    b"contextmanager": "contextmanager",
    b"asynccontextmanager": "contextmanager",
    b"fixture": "fixture",
}
_ONLY_RAISES = re.compile(
    rb'''(?: r?""" (?:[^"]|"(?!""))*+ """ \s* )?  # A docstring.
         raise [ ] NotImplementedError''',
    re.VERBOSE,
)
_NEXT_DEFINITION = re.compile(rb"\n\n(?=class |def |async def |@)")
# Calls whose string arguments are names or types. `extend` and `append` are those of `__all__`.
_TAKES_CODE = ("cast", "TypeVar", "extend", "append")


class PythonSyntax(Syntax):
    can_skim = True

    def parse(self, path: str, source: bytes) -> Parsed:
        return self.parsed(parsing.parse(source))

    def likely_end_after(self, source: bytes, offset: int) -> int:
        following = _NEXT_DEFINITION.search(source, offset)
        return following.end() if following else len(source)

    def embedded(self, node: Node, grammar: Language, source: bytes) -> Iterator[tuple[Node, Node]]:
        """The strings in an annotation or in `__all__` are code."""
        if node.type != "string":
            for child in node.named_children:
                if child.type != "type":  # An inner annotation has a match of its own.
                    yield from self.embedded(child, grammar, source)
            return
        if node.named_child_count != 3 or _is_data(node):  # A plain string is two quotes and their content.
            return
        root = trees.parse_part(grammar, source, node.named_children[1])
        if not root.has_error:
            yield node, root

    def finish(self, facts: Facts, source: bytes) -> None:
        """Reads decorators, `self`, type aliases, `global` and `nonlocal`, and the fixtures that tests ask for."""
        declared_outer = set()
        for definition in facts.definitions:
            if definition.kind == "outer":
                declared_outer.add((definition.scope, source[definition.start : definition.span.end].decode()))

        # The bodies of the methods whose first parameter, which is `self` or `cls`, has not come yet.
        awaiting_receiver: set[Scope | None] = set()
        for definition in facts.definitions:
            if definition.kind == "function" or definition.kind == "method":
                _read_decorators(definition, source)
                if definition.body and _ONLY_RAISES.match(source, definition.body.body_start, definition.span.end):
                    definition.add_flag("abstract")
                if definition.kind == "method" and "static" not in definition.flags:
                    awaiting_receiver.add(definition.body)
            elif definition.kind == "parameter" and definition.scope in awaiting_receiver:
                awaiting_receiver.remove(definition.scope)
                if "variadic" not in definition.flags:
                    definition.add_flag("receiver")
            elif definition.kind == "type_parameter":
                _drop_default(definition, source)
            elif definition.kind == "variable":
                _read_type_definition(definition)
            if definition.kind == "variable" and (definition.scope, definition.name) in declared_outer:
                facts.turn_into_use(definition)
        fixtures.add_requests(facts, source)

    def broken_by_rename(self, before: bytes, after: bytes, names: frozenset[str]) -> list[int]:
        from seqthink_codegraph.languages.python.checking import undefined_lines  # libcst is slow to import.

        return sorted(undefined_lines(after, names) - undefined_lines(before, names))


def _read_decorators(function: Definition, source: bytes) -> None:
    """Gives a function the flags that its decorators stand for, such as `static` for `@staticmethod`."""
    decorators = source[function.span.start : function.start]
    names = _DECORATOR.findall(decorators)
    for name in names:
        flag = _DECORATOR_FLAGS.get(name.rpartition(b".")[2])
        if flag:
            function.add_flag(flag)
    if "fixture" in function.flags and re.search(rb"\bname\s*=", decorators):
        function.remove_flag("fixture")  # Tests ask for it by another name than the function's.
    # A fixture runs only for the tests that ask for it, unless it is `autouse`.
    if names and ("fixture" not in function.flags or b"autouse" in decorators):
        function.add_flag("decorated")


def _drop_default(type_parameter: Definition, source: bytes) -> None:
    """A default was parsed as a bound, but says nothing about what the parameter stands for."""
    after_name = source[type_parameter.start + len(type_parameter.name) : type_parameter.span.end]
    if after_name.lstrip().startswith(b"="):
        type_parameter.bases = ()


def _is_data(string: Node) -> bool:
    """Whether a string in an annotation is a value, as in `Literal["a"]` and `Annotated[int, "a"]`."""
    for node in trees.ancestors(string):
        if node.type in ("subscript", "generic_type"):
            base = trees.text_of(node.child(0))
            arguments = trees.text_of(node).removeprefix(f"{base}[").lstrip()
            is_first = arguments.startswith(trees.text_of(string))
            return base.endswith("Literal") or (base.endswith("Annotated") and not is_first)
        if node.type == "call":
            return not trees.field_text(node, "function").endswith(_TAKES_CODE)
        if node.type.endswith(("statement", "definition")):
            break
    return False


def _read_type_definition(variable: Definition) -> None:
    """Makes an alias of `A: TypeAlias = B`, and a type parameter of `T = TypeVar("T", bound=B)`."""
    value = variable.value
    if variable.type and variable.type.name == "TypeAlias":
        variable.kind = "alias"
        variable.type = value
    elif value and value.form == "call" and value.inner and value.inner.name == "TypeVar":
        variable.kind = "type_parameter"
        for argument in value.arguments:
            if argument and argument.name == "bound" and argument.inner:
                variable.bases = (argument.inner,)
