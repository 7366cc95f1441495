"""Reads the modules that a file has pytest load, by listing them in `pytest_plugins`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from seqthink_codegraph.languages.python.imports import computed_import
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.model import WHOLE_MODULE, Binding, Import

_SETTING = re.compile(rb"pytest_plugins(?=\s*(?::|\+?=(?!=)|\.(?:append|extend)\())")
_QUOTED_MODULE = re.compile(r"""["']([\w.]+)["']""")
_LISTS = ("list", "tuple", "expression_list", "argument_list", "parenthesized_expression")
# What pytest brings along, by the short names that it accepts.
_BUILT_IN = ("pytester", "pytester_assertions")


def plugin_imports(root: Node, source: bytes) -> Iterator[Import]:
    """An import for each module that is assigned or appended to `pytest_plugins`."""
    for match in _SETTING.finditer(source):
        name = trees.node_at(root, match.start())
        if trees.text_of(name) != "pytest_plugins":  # It is in a comment, a string or a longer name.
            continue
        setting = next((node for node in trees.ancestors(name) if node.type != "attribute"), name)
        value = setting.child_by_field_name("right") or setting.child_by_field_name("arguments")
        if value:
            yield from _listed_in(value)


def _listed_in(value: Node) -> Iterator[Import]:
    if value.type in _LISTS:
        for item in value.named_children:
            if item.type != "comment":
                yield from _listed_in(item)
        return
    text, line = trees.text_of(value), trees.line_of(value)
    module = _QUOTED_MODULE.fullmatch(text)
    if module is None:
        yield computed_import(text, line)
    elif module[1] not in _BUILT_IN:
        yield Import(module[1], line, bindings=(Binding(WHOLE_MODULE, ""),))
