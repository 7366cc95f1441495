"""Finds the mentions of some names in a Python file, with libcst's scope analysis."""

import re

import libcst as cst
from libcst import metadata
from libcst.helpers import get_full_name_for_node

from seqthink_codegraph.languages.python.pruning import without_unrelated_code
from seqthink_codegraph.symbols.model import Use


def uses(source: bytes, words: frozenset[str]) -> list[Use] | None:
    try:
        module = cst.parse_module(without_unrelated_code(source, words).decode())
        wrapper = metadata.MetadataWrapper(module, unsafe_skip_copy=True)
        wrapper.visit(finder := _Finder(words))
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError):
        return None
    return finder.found


class _Finder(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (metadata.ScopeProvider, metadata.PositionProvider)

    def __init__(self, words: frozenset[str]) -> None:
        self._words = words
        self._strings: set[cst.CSTNode] = set()
        self._labels: set[cst.CSTNode] = set()
        """Names that look nothing up: parameters, keywords and attributes."""
        self.found: list[Use] = []

    def visit_Import(self, node: cst.Import | cst.ImportFrom) -> bool:
        for alias in () if isinstance(node.names, cst.ImportStar) else node.names:
            if {alias.evaluated_name, alias.evaluated_alias} & self._words:
                local = alias.evaluated_alias or alias.evaluated_name
                self.found.append(Use(*self._place(alias), (local,), self._place(node)[0]))
        return False

    def visit_ImportFrom(self, node: cst.ImportFrom) -> bool:
        return self.visit_Import(node)

    def visit_Param(self, node: cst.Param) -> None:
        self._labels.add(node.name)

    def visit_Arg(self, node: cst.Arg) -> None:
        if node.keyword:
            self._labels.add(node.keyword)

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self._labels.add(node.attr)
        if node.attr.value not in self._words:
            return
        attributes: list[str] = []
        base: cst.BaseExpression = node
        while isinstance(base, cst.Attribute):
            attributes.insert(0, base.attr.value)
            base = base.value
        origins = self._origins(base, base.value, attributes) if isinstance(base, cst.Name) else []
        for path, imported_at in origins or [(("", node.attr.value), 0)]:
            self.found.append(Use(*self._place(node.attr), path, imported_at))

    def visit_Name(self, node: cst.Name) -> None:
        if node.value in self._words and node not in self._labels:
            self.found += [Use(*self._place(node), *origin) for origin in self._origins(node, node.value, [])]

    def visit_Annotation(self, node: cst.Annotation) -> None:
        self._strings.update(_quoted_types(node.annotation))

    def visit_SimpleString(self, node: cst.SimpleString) -> None:
        for match in re.finditer(r"[\w.]+", node.raw_value) if node in self._strings else ():
            names = match[0].split(".")
            for end in (index + 1 for index, name in enumerate(names) if name in self._words):
                self.found += [Use(*self._place(node), *found) for found in self._origins(node, names[0], names[1:end])]

    def _origins(self, node: cst.CSTNode, name: str, attributes: list[str]) -> list[tuple[tuple[str, ...], int]]:
        """What a dotted name may stand for, as a path and the line of its import. Nothing for a local variable."""
        scope = self.get_metadata(metadata.ScopeProvider, node, None)
        origins: list[tuple[tuple[str, ...], int]] = []
        for assignment in scope[name] if scope else ():
            owner = assignment.scope
            if isinstance(owner, metadata.GlobalScope | metadata.BuiltinScope):
                origins.append(((name, *attributes), 0))
            elif isinstance(assignment, metadata.ImportAssignment):
                origins.append(((name, *attributes), self._place(assignment.node)[0]))
            elif isinstance(owner, metadata.ClassScope) and (classes := _enclosing_classes(owner)):
                origins.append(((*classes, name, *attributes), 0))
            elif name in ("self", "cls") and attributes and (classes := _enclosing_classes(owner.parent)):
                origins.append(((*classes, *attributes), 0))
        is_unbound = not (scope and scope[name])  # It may come from `import *`.
        return [((name, *attributes), 0)] if is_unbound else sorted(set(origins))

    def _place(self, node: cst.CSTNode) -> tuple[int, int]:
        start = self.get_metadata(metadata.PositionProvider, node).start
        return start.line, start.column


def _enclosing_classes(scope: metadata.Scope) -> list[str]:
    """The dotted name of a class scope; nothing when it is no class, or lies inside a function."""
    names: list[str] = []
    while not isinstance(scope, metadata.GlobalScope | metadata.BuiltinScope):
        if isinstance(scope, metadata.FunctionScope):
            return []
        if isinstance(scope, metadata.ClassScope):
            names.insert(0, scope.name or "")
        scope = scope.parent
    return names


def _quoted_types(node: cst.CSTNode) -> list[cst.CSTNode]:
    if isinstance(node, cst.Subscript) and (get_full_name_for_node(node.value) or "").endswith("Literal"):
        return []
    if isinstance(node, cst.SimpleString):
        return [node]
    return [found for child in node.children for found in _quoted_types(child)]
