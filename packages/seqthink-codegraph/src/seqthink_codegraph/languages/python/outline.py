"""Reads the outline of a Python file without running the queries, which is several times faster."""

import re
from collections.abc import Collection, Iterable, Iterator

from tree_sitter import Node

from seqthink_codegraph.languages.python import parsing
from seqthink_codegraph.languages.python.imports import (
    COMPOUND_STATEMENTS,
    Statement,
    computed_imports,
    import_statements,
)
from seqthink_codegraph.languages.python.plugins import plugin_imports
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.model import WHOLE_MODULE, Outline, Symbol, SymbolKind, Timing
from seqthink_codegraph.symbols.signatures import symbol_for
from seqthink_codegraph.symbols.trees import field_text, text_of

_STATEMENT_START = re.compile(rb"^(?:import|from|def|class|async def|if|try|\w+(?= *=))\b", re.MULTILINE)
_MAIN_GUARD = re.compile(rb"""\nif[ (]+(?:__name__ *== *['"]__main__['"]|['"]__main__['"] *== *__name__)""")
# A word, outside comments and quotes, that shows that `__all__` is worked out when the module runs.
_COMPUTED_LIST = re.compile(r"^[^#\n]*\b(?:for|dir|globals|locals|vars)\b(?![\"'])", re.MULTILINE)
_TYPE_VALUE = re.compile(rb"(?:\w+\.)?(?:TypeVar|NewType|ParamSpec|TypeVarTuple|TypeAliasType)\(")
_UNPACKING = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern")


def outline(path: str, source: bytes) -> Outline:
    """A file's imports, symbols and exports. It exports the names in `__all__`, or without that its public names."""
    root = parsing.parse(source)
    statements = trees.statements_of(root, parsing.grammar(), source, _STATEMENT_START)
    reader = _SymbolReader(source)
    reader.read(statements, container="")
    listed = {} if reader.is_list_computed else reader.listed

    is_package = path.rpartition("/")[2].startswith("__init__.")
    public = [symbol.name for symbol in reader.symbols if "." not in symbol.name and not symbol.name.startswith("_")]
    imports = []
    timing: Timing = "type" if path.endswith(".pyi") else "runtime"
    for statement in import_statements(statements, source, timing):
        passed_on = _passed_on(statement, listed, is_package)
        public += filter(None, passed_on)
        imports.append(statement.found._replace(reexport=True) if passed_on else statement.found)
    return Outline(
        imports=(*imports, *plugin_imports(root, source), *computed_imports(root, source)),
        symbols=tuple(reader.symbols),
        exports={name: name for name in listed or public},
        error_line=trees.first_error_line(statements),
        is_script=_is_script(path, source),
    )


def _passed_on(statement: Statement, listed: Collection[str], is_package: bool) -> list[str]:
    """The names of an import that its file offers to others.

    They are those in `__all__` or, in a package without that, all public ones. Any file offers one written `a as a`.
    """
    if statement.found.timing == "lazy":
        return []
    names = []
    for imported, local in statement.found.bindings:
        if listed:
            is_offered = local in listed
        else:
            is_offered = is_package and imported != WHOLE_MODULE and not local.startswith("_")
        if is_offered or local in statement.repeated_names:
            names.append(local)
    return names


def _is_script(path: str, source: bytes) -> bool:
    if source.startswith(b"#!") or path.endswith("__main__.py"):
        return True
    return _MAIN_GUARD.search(b"\n" + source) is not None


class _SymbolReader:
    """Walks statement blocks and class bodies, never function bodies or expressions."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self.symbols: list[Symbol] = []
        self.listed: dict[str, None] = {}
        """The names in `__all__`, in order."""
        self.is_list_computed = False

    def read(self, statements: Iterable[Node], container: str) -> None:
        """Adds the symbols that some statements define. `container` is the name of their class with a dot, or empty."""
        for node in statements:
            node_type = node.type
            if node_type == "function_definition":
                self._add(container + field_text(node, "name"), "method" if container else "function", node)
            elif node_type == "class_definition":
                name = container + field_text(node, "name")
                self._add(name, "class", node)
                self.read(node.children_by_field_name("body"), name + ".")
            elif node_type == "expression_statement":
                self._read_assignment(node, container)
            elif node_type == "type_alias_statement":
                name = field_text(node, "left").partition("[")[0].strip()
                self._add(container + name, "type", node)
            elif node_type in COMPOUND_STATEMENTS:
                self.read(node.named_children, container)

    def _add(self, name: str, kind: SymbolKind, node: Node) -> None:
        colon = None
        if kind in ("function", "method", "class"):
            # The colon, not the body, ends a signature, because comments may lie between them.
            colon = next((child for child in node.children if child.type == ":"), None)
        self.symbols.append(symbol_for(name, kind, node, self._source, colon))

    def _read_assignment(self, statement: Node, container: str) -> None:
        """Adds the variables that a statement assigns to, or the names that it puts in `__all__`."""
        if self._source.startswith(b"__all__", statement.start_byte):
            if _COMPUTED_LIST.search(text_of(statement)):
                self.is_list_computed = True
            self.listed |= dict.fromkeys(filter(str.isidentifier, _string_contents(statement)))
            return
        node: Node | None = statement.children[0]
        while node and node.type == "assignment":  # `a = b = 1` nests to the right.
            kind: SymbolKind = "type" if self._defines_type(node) else "variable"
            for name in _assigned_names(node.children_by_field_name("left")):
                self._add(container + name, kind, statement)
            node = node.child_by_field_name("right")

    def _defines_type(self, assignment: Node) -> bool:
        if field_text(assignment, "type").endswith("TypeAlias"):
            return True
        value = assignment.child_by_field_name("right")
        return value is not None and _TYPE_VALUE.match(self._source, value.start_byte) is not None


def _assigned_names(targets: Iterable[Node]) -> Iterator[str]:
    for target in targets:
        if target.type == "identifier":
            yield text_of(target)
        elif target.type in _UNPACKING:
            yield from _assigned_names(target.named_children)


def _string_contents(node: Node) -> Iterator[str]:
    if node.type == "string_content":
        yield text_of(node)
    for child in node.named_children:
        yield from _string_contents(child)
