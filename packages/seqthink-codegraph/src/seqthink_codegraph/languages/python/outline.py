"""Reads the imports and symbols of a Python file."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from seqthink_codegraph.languages.python.plugins import plugin_imports
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.model import (
    EVERY_NAME,
    WHOLE_MODULE,
    Binding,
    Import,
    Outline,
    Symbol,
    SymbolKind,
    Timing,
)
from seqthink_codegraph.symbols.signatures import symbol_for
from seqthink_codegraph.symbols.trees import field_text, line_of, text_of
from seqthink_common.text import one_line

_GRAMMAR = "tree_sitter_python"
_COMMENT_RUN = re.compile(rb"(?:\n{1,3}[ \t]*+#(?!.*(?:\"{3}|'{3})).*+)++")
_STATEMENT_START = re.compile(rb"^(?:import|from|def|class|async def|if|try|\w+(?= *=))\b", re.MULTILINE)
_MAIN_GUARD = re.compile(rb"""\nif[ (]+(?:__name__ *== *['"]__main__['"]|['"]__main__['"] *== *__name__)""")
_COMPUTED = re.compile(rb"(?:import_module|__import__)\(")
_COMPUTED_LIST = re.compile(r"^[^#\n]*\b(?:for|dir|globals|locals|vars)\b(?![\"'])", re.MULTILINE)
_TYPE_CHECKING = re.compile(r"\(?(?:\w+\.)?TYPE_CHECKING\)?")
_TYPE_VALUE = re.compile(rb"(?:\w+\.)?(?:TypeVar|NewType|ParamSpec|TypeVarTuple|TypeAliasType)\(")
_COMPOUND = frozenset(
    (
        *("block", "decorated_definition", "ERROR", "if_statement", "elif_clause", "else_clause", "with_statement"),
        *("try_statement", "except_clause", "finally_clause", "for_statement", "while_statement"),
        *("match_statement", "case_clause"),
    )
)
_UNPACKING = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern")


def parse(source: bytes) -> Node:
    # The grammar looks past a whole run of comments from each of its lines, which takes minutes for a long one.
    if source.count(b"#") > 100:
        source = _COMMENT_RUN.sub(lambda run: trees.blanked(run[0]) if run[0].count(b"\n") > 100 else run[0], source)
    return trees.parse(trees.grammar(_GRAMMAR), source)


def outline(path: str, source: bytes) -> Outline:
    root = parse(source)
    statements = trees.statements_of(root, trees.grammar(_GRAMMAR), source, _STATEMENT_START)
    reader = _SymbolReader(source)
    reader.read(statements, "")
    listed = {} if reader.is_list_computed else reader.listed

    # A package passes on what it imports; so does any module that lists a name in `__all__` or writes `a as a`.
    is_package = path.rpartition("/")[2].startswith("__init__.")
    public = [symbol.name for symbol in reader.symbols if "." not in symbol.name and not symbol.name.startswith("_")]
    imports = []
    for found, repeated in _imports(statements, source, "type" if path.endswith(".pyi") else "runtime"):
        offered = [local for imported, local in found.bindings if is_package and imported and local[:1] != "_"]
        passed_on = [local for _, local in found.bindings if local in (listed or offered) or local in repeated]
        if found.timing != "lazy":
            public += filter(None, passed_on)
        imports.append(found._replace(reexport=True) if passed_on and found.timing != "lazy" else found)
    return Outline(
        imports=(*imports, *plugin_imports(root, source), *_computed_imports(root, source)),
        symbols=tuple(reader.symbols),
        exports={name: name for name in listed or public},
        error_line=trees.first_error_line(statements),
        is_script=source.startswith(b"#!") or path.endswith("__main__.py") or bool(_MAIN_GUARD.search(b"\n" + source)),
    )


def _imports(nodes: Iterable[Node], source: bytes, timing: Timing) -> Iterator[tuple[Import, list[str]]]:
    """Each import, with the names that it repeats as their own alias. Only enters code that holds the keyword."""
    for node in nodes:
        if source.find(b"import", node.start_byte, node.end_byte) < 0:
            continue
        kind = node.type
        if kind == "import_statement":
            for module, alias in _imported_names(node):
                yield Import(module, line_of(node), timing, (Binding(WHOLE_MODULE, alias or module),)), []
        elif kind == "import_from_statement":
            names = _imported_names(node)
            bindings = tuple(Binding(name, alias or name) for name, alias in names) or (Binding(EVERY_NAME, ""),)
            module = _dotted(node.child_by_field_name("module_name"))
            yield Import(module, line_of(node), timing, bindings), [name for name, alias in names if name == alias]
        elif kind == "function_definition":
            yield from _imports(node.named_children, source, "type" if timing == "type" else "lazy")
        elif kind in ("if_statement", "elif_clause") and _TYPE_CHECKING.fullmatch(field_text(node, "condition")):
            yield from _imports(node.children_by_field_name("consequence"), source, "type")
            yield from _imports(node.children_by_field_name("alternative"), source, timing)
        elif kind in _COMPOUND or kind == "class_definition":
            yield from _imports(node.named_children, source, timing)


def _imported_names(statement: Node) -> list[tuple[str, str]]:
    return [
        (_dotted(node.child_by_field_name("name") or node), field_text(node, "alias"))
        for node in statement.children_by_field_name("name")
    ]


def _dotted(node: Node | None) -> str:
    return "".join(text_of(node).replace("\\", "").split())


def _computed_imports(root: Node, source: bytes) -> Iterator[Import]:
    for match in _COMPUTED.finditer(source) if b"import_" in source else ():
        bracket = trees.node_at(root, match.end() - 1)
        if (arguments := bracket.parent) and arguments.type == "argument_list" and bracket.type == "(":
            yield Import(one_line(text_of(arguments.parent), 80), line_of(bracket), "lazy", form="computed")


class _SymbolReader:
    """Walks statement blocks and class bodies, never function bodies or expressions."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self.symbols: list[Symbol] = []
        self.listed: dict[str, None] = {}
        """The names in `__all__`."""
        self.is_list_computed = False

    def read(self, nodes: Iterable[Node], container: str) -> None:
        for node in nodes:
            kind = node.type
            if kind == "function_definition":
                self._add(container + field_text(node, "name"), "method" if container else "function", node)
            elif kind == "class_definition":
                name = container + field_text(node, "name")
                self._add(name, "class", node)
                self.read(node.children_by_field_name("body"), name + ".")
            elif kind == "expression_statement":
                self._read_assignment(node, container)
            elif kind == "type_alias_statement":
                self._add(container + field_text(node, "left").partition("[")[0].strip(), "type", node)
            elif kind in _COMPOUND:
                self.read(node.named_children, container)

    def _add(self, name: str, kind: SymbolKind, node: Node) -> None:
        # The colon, not the body, ends a signature, because comments may lie between them.
        has_body = kind in ("function", "method", "class")
        colon = next((child for child in node.children if child.type == ":"), None) if has_body else None
        self.symbols.append(symbol_for(name, kind, node, self._source, colon))

    def _read_assignment(self, statement: Node, container: str) -> None:
        if self._source.startswith(b"__all__", statement.start_byte):
            self.is_list_computed |= bool(_COMPUTED_LIST.search(text_of(statement)))
            self.listed |= dict.fromkeys(filter(str.isidentifier, _string_contents(statement)))
            return
        node: Node | None = statement.children[0]
        while node and node.type == "assignment":
            value = node.child_by_field_name("right")
            is_type = field_text(node, "type").endswith("TypeAlias") or (
                value and _TYPE_VALUE.match(self._source, value.start_byte)
            )
            for name in _assigned_names(node.children_by_field_name("left")):
                self._add(container + name, "type" if is_type else "variable", statement)
            node = value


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
