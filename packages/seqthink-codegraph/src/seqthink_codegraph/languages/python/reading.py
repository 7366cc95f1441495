"""What Python's queries cannot say."""

import re
from collections.abc import Iterator

from tree_sitter import Language, Node

from seqthink_codegraph.languages.python.outline import parse
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.facts import Definition, Expression, Facts, Scope
from seqthink_codegraph.symbols.hooks.reading import Parsed, Syntax

_DECORATOR = re.compile(rb"^[ \t]*@([\w.]+)", re.MULTILINE)
_NEXT_DEFINITION = re.compile(rb"\n\n(?=class |def |async def |@)")
_FLAGS = {
    **dict.fromkeys((b"property", b"cached_property", b"abstractproperty", b"setter", b"deleter"), "property"),
    b"staticmethod": "static",
    b"classmethod": "classmethod",
    b"contextmanager": "contextmanager",
    b"asynccontextmanager": "contextmanager",
    b"fixture": "fixture",
}


class PythonSyntax(Syntax):
    can_skim = True

    def broken_by_rename(self, before: bytes, after: bytes, names: frozenset[str]) -> list[int]:
        from seqthink_codegraph.languages.python.checking import undefined_lines  # libcst is slow to import.

        return sorted(undefined_lines(after, names) - undefined_lines(before, names))

    def parse(self, path: str, source: bytes) -> Parsed:
        return Parsed(trees.grammar("tree_sitter_python"), (self.folder / "queries.scm",), [parse(source)])

    def likely_end_after(self, source: bytes, offset: int) -> int:
        following = _NEXT_DEFINITION.search(source, offset)
        return following.end() if following else len(source)

    def embedded(self, node: Node, grammar: Language, source: bytes) -> Iterator[tuple[Node, Node]]:
        if node.type == "string":
            if node.named_child_count == 3 and not _is_data(node):
                root = trees.parse_part(grammar, source, node.named_children[1])
                yield from () if root.has_error else [(node, root)]
        else:
            for child in node.named_children:
                yield from self.embedded(child, grammar, source) if child.type != "type" else ()

    def finish(self, facts: Facts, source: bytes) -> None:
        methods: dict[Scope | None, bool] = {}
        outer = {(one.scope, source[slice(*one.span)].decode()) for one in facts.definitions if one.kind == "outer"}
        for one in facts.definitions:
            if one.kind in ("function", "method"):
                names = _DECORATOR.findall(source, one.span[0], one.start)
                one.flags |= {flag for name in names if (flag := _FLAGS.get(name.rpartition(b".")[2]))}
                if (names and "fixture" not in one.flags) or b"autouse" in source[one.span[0] : one.start]:
                    one.flags |= {"decorated"}
                if one.kind == "method" and "static" not in one.flags:
                    methods[one.body] = True
            elif one.kind == "parameter" and methods.pop(one.scope, False) and "variadic" not in one.flags:
                one.flags |= {"receiver"}
            elif one.kind == "variable":
                _read_type_definition(one)
            if (one.scope, one.name) in outer and one.kind == "variable":
                # It assigns to a variable further out, so it is a use of that.
                facts.expressions.append(Expression("use", one.name, one.start, one.line, one.scope))
                one.name = ""


def _is_data(string: Node) -> bool:
    """Whether a string in an annotation is a value, as in `Literal["a"]`."""
    for node in trees.ancestors(string):
        if node.type in ("subscript", "generic_type"):
            owner = trees.text_of(node.child(0))
            is_first = trees.text_of(node)[len(owner) + 1 :].lstrip().startswith(trees.text_of(string))
            return owner.endswith("Literal") or (owner.endswith("Annotated") and not is_first)
        if node.type == "call":
            return not trees.field_text(node, "function").endswith(("cast", "TypeVar", "extend", "append"))
        if node.type.endswith(("statement", "definition")):
            break
    return False


def _read_type_definition(one: Definition) -> None:
    value = one.value
    if one.type and one.type.name == "TypeAlias":
        one.kind, one.type = "alias", value
    elif value and value.form == "call" and value.inner and value.inner.name == "TypeVar":
        one.kind = "type_parameter"
        one.bases = tuple(part.inner for part in value.parts[1:] if part and part.name == "bound" and part.inner)
