"""Reads the imports of a Python file for its outline."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from seqthink_codegraph.symbols.model import EVERY_NAME, WHOLE_MODULE, Binding, Import, Timing
from seqthink_codegraph.symbols.trees import field_text, line_of, node_at, text_of
from seqthink_common.text import one_line

COMPOUND_STATEMENTS = frozenset(
    (
        "block",
        "decorated_definition",
        "if_statement",
        "elif_clause",
        "else_clause",
        "with_statement",
        "try_statement",
        "except_clause",
        "finally_clause",
        "for_statement",
        "while_statement",
        "match_statement",
        "case_clause",
        "ERROR",
    )
)
"""The nodes that hold statements, but open no scope."""

_IMPORT_CALL = re.compile(rb"(?:import_module|__import__)\(")
_TYPE_CHECKING = re.compile(r"\(?(?:\w+\.)?TYPE_CHECKING\)?")
_LONGEST_EXPRESSION = 80


class Statement(NamedTuple):
    found: Import
    repeated_names: list[str]
    """The names written as `a as a`, which by custom passes them on."""


def import_statements(nodes: Iterable[Node], source: bytes, timing: Timing) -> Iterator[Statement]:
    """The imports in some statements, at any depth. Only code that holds the keyword is entered."""
    for node in nodes:
        if source.find(b"import", node.start_byte, node.end_byte) < 0:
            continue
        if node.type == "import_statement":
            for module, alias in _names_and_aliases(node):
                binding = Binding(WHOLE_MODULE, alias or module)
                yield Statement(Import(module, line_of(node), timing, (binding,)), [])
        elif node.type == "import_from_statement":
            yield _from_import(node, timing)
        elif node.type == "function_definition":
            yield from import_statements(node.named_children, source, "type" if timing == "type" else "lazy")
        elif node.type in ("if_statement", "elif_clause") and _TYPE_CHECKING.fullmatch(field_text(node, "condition")):
            yield from import_statements(node.children_by_field_name("consequence"), source, "type")
            yield from import_statements(node.children_by_field_name("alternative"), source, timing)
        elif node.type in COMPOUND_STATEMENTS or node.type == "class_definition":
            yield from import_statements(node.named_children, source, timing)


def _from_import(node: Node, timing: Timing) -> Statement:
    names = _names_and_aliases(node)
    bindings = [Binding(name, alias or name) for name, alias in names] or [Binding(EVERY_NAME, "")]
    module = _dotted_name(node.child_by_field_name("module_name"))
    repeated = [name for name, alias in names if name == alias]
    return Statement(Import(module, line_of(node), timing, tuple(bindings)), repeated)


def _names_and_aliases(statement: Node) -> list[tuple[str, str]]:
    names = []
    for node in statement.children_by_field_name("name"):
        name = _dotted_name(node.child_by_field_name("name") or node)
        names.append((name, field_text(node, "alias")))
    return names


def _dotted_name(node: Node | None) -> str:
    """A node's text without the spaces and line continuations that may stand around its dots."""
    return "".join(text_of(node).replace("\\", "").split())


def computed_imports(root: Node, source: bytes) -> Iterator[Import]:
    """The calls of `import_module` and `__import__`."""
    if b"import_" not in source:
        return
    for match in _IMPORT_CALL.finditer(source):
        bracket = node_at(root, match.end() - 1)
        arguments = bracket.parent
        if bracket.type == "(" and arguments and arguments.type == "argument_list":
            yield computed_import(text_of(arguments.parent), line_of(bracket))


def computed_import(expression: str, line: int) -> Import:
    return Import(one_line(expression, _LONGEST_EXPRESSION), line, "lazy", form="computed")
