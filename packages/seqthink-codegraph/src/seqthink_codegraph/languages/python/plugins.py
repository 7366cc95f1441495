"""Reads the modules that a file has pytest load."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.model import WHOLE_MODULE, Binding, Import
from seqthink_common.text import one_line

_SETTING = re.compile(rb"pytest_plugins(?=\s*(?::|\+?=(?!=)|\.(?:append|extend)\())")
_MODULE = re.compile(r"""["']([\w.]+)["']""")
# What pytest brings along, by the short names that it accepts.
_BUILT_IN = ("pytester", "pytester_assertions")


def plugin_imports(root: Node, source: bytes) -> Iterator[Import]:
    for match in _SETTING.finditer(source):
        name = trees.node_at(root, match.start())
        setting = next((node for node in trees.ancestors(name) if node.type != "attribute"), name)
        value = setting.child_by_field_name("right") or setting.child_by_field_name("arguments")
        if value and trees.text_of(name) == "pytest_plugins":
            yield from _listed(value)


def _listed(value: Node) -> Iterator[Import]:
    text, line = trees.text_of(value), trees.line_of(value)
    if value.type in ("list", "tuple", "expression_list", "argument_list", "parenthesized_expression"):
        for item in value.named_children:
            yield from _listed(item)
    elif module := _MODULE.fullmatch(text):
        if module[1] not in _BUILT_IN:
            yield Import(module[1], line, bindings=(Binding(WHOLE_MODULE, ""),))
    elif value.type != "comment":
        yield Import(one_line(text, 80), line, "lazy", form="computed")
