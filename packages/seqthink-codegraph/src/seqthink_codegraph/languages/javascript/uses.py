"""Finds the mentions of some names in a script, leaving out those that an inner scope shadows."""

from tree_sitter import Node

from seqthink_codegraph.languages.javascript.imports import FUNCTIONS, read_imports
from seqthink_codegraph.languages.javascript.outline import DECLARATIONS
from seqthink_codegraph.languages.javascript.parsing import Script
from seqthink_codegraph.languages.syntax import ancestors, field_text, line_of, text_of, whole_words
from seqthink_codegraph.symbols.model import Use

_VARIABLES = ("identifier", "type_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
_DOTTED = ("member_expression", "nested_identifier", "nested_type_identifier")
_BLOCKS = frozenset(("program", "statement_block", "for_statement", "for_in_statement", "switch_body"))
_CLASSES = ("class", "class_declaration", "abstract_class_declaration")
# Where a name stands in the node above it when it is being declared; None is anywhere.
_PATTERNS = {
    **dict.fromkeys(("object_pattern", "array_pattern", "rest_pattern")),
    **dict.fromkeys(("assignment_pattern", "object_assignment_pattern"), "left"),
    **dict.fromkeys(("required_parameter", "optional_parameter"), "pattern"),
    "pair_pattern": "value",
    "type_parameter": "name",
}
_OWN_SCOPES = {
    **dict.fromkeys(("arrow_function", "catch_clause"), "parameter"),
    **dict.fromkeys(("function_expression", "generator_function", "class"), "name"),
}


def uses(path: str, source: bytes, words: frozenset[str]) -> list[Use]:
    script = Script(path, source)
    finder = _Finder(script)
    found: list[Use] = []
    for match in whole_words(words).finditer(source):
        if script.source.startswith(match[0], match.start()):
            node = script.node_at(match.start())
            if origin := finder.origin_of(node):
                found.append(Use(line_of(node), node.start_point[1], *origin))
        else:  # In a component's markup, whose scopes are unknown.
            column = match.start() - source.rfind(b"\n", 0, match.start()) - 1
            found.append(Use(source.count(b"\n", 0, match.start()) + 1, column, ("", match[0].decode())))
    return found


class _Finder:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._imports = read_imports(script, only_types=False)
        self._scopes: dict[str, list[tuple[Node, Node]]] = {}

    def origin_of(self, node: Node) -> tuple[tuple[str, ...], int] | None:
        """The dotted name that ends at a node, and the line of its import. None for what is no use of a name."""
        parent = node.parent or node
        if parent.type in ("import_specifier", "export_specifier"):
            statement = next((above for above in ancestors(parent) if above.type.endswith("_statement")), parent)
            if statement.child_by_field_name("source"):
                return (field_text(parent, "alias") or field_text(parent, "name"),), line_of(statement)
            return ((field_text(parent, "name"),), 0) if _is_field(node, "name") else None
        if parent.type == "pair_pattern" and _is_field(node, "key"):
            origin = self._look_up(field_text(parent, "value"), node)
            return origin if origin and self._import_line(origin[0][0], node) else (("", text_of(node)), 0)
        if parent.type in _DOTTED and parent.child(0) != node:
            return self._dotted(parent) or (("", text_of(node)), 0)
        if parent.parent and parent.parent.type == "class_body" and node.type.endswith("property_identifier"):
            owner = parent.parent.parent
            origin = self._look_up(field_text(owner, "name"), owner) if owner else None
            return origin and ((*origin[0], text_of(node)), 0)
        if node.type in _VARIABLES and parent.type != "jsx_closing_element":
            return self._look_up(text_of(node), node)
        return None

    def _dotted(self, node: Node) -> tuple[tuple[str, ...], int] | None:
        attributes: list[str] = []
        while node.type in _DOTTED:
            attributes.insert(0, text_of(node.named_children[-1]))
            node = node.children[0]
        origin = self._look_up(text_of(node), node) if node.type in _VARIABLES else None
        if node.type == "this" and (owner := _class_of_this(node)):
            origin = self._look_up(field_text(owner, "name"), owner)
        return origin and ((*origin[0], *attributes), origin[1])

    def _look_up(self, name: str, place: Node) -> tuple[tuple[str, ...], int] | None:
        scopes = self._scopes_of(name) if name else []
        around = [pair for pair in scopes if pair[0].start_byte <= place.start_byte < pair[0].end_byte]
        if not around:
            return (name,), 0
        scope, declared = max(around, key=lambda pair: pair[0].start_byte)
        if line := self._import_line(name, declared):
            return (name,), line
        if (owner := scope.parent) and owner.type == "internal_module":
            outer = self._look_up(field_text(owner, "name"), owner)
            return outer and ((*outer[0], name), 0)
        return ((name,), 0) if scope.type == "program" else None

    def _import_line(self, name: str, declared: Node) -> int:
        """The line of the `require()` or `import()` that a declaration takes a name from, or 0."""
        holder = next((node for node in ancestors(declared) if not node.type.endswith("_pattern")), declared)
        lines = range(line_of(holder), holder.end_point[0] + 2) if holder.type == "variable_declarator" else ()
        imports = (found for found in self._imports if found.line in lines)
        return next((found.line for found in imports for _, local in found.bindings if local == name), 0)

    def _scopes_of(self, name: str) -> list[tuple[Node, Node]]:
        """Each scope that declares a name, with the declaring node."""
        if name not in self._scopes:
            nodes = (self._script.node_at(match.start()) for match in whole_words([name]).finditer(self._script.source))
            self._scopes[name] = [
                (scope, node) for node in nodes if node.type in _VARIABLES and (scope := _scope(node))
            ]
        return self._scopes[name]


def _scope(node: Node) -> Node | None:
    """The scope in which this node declares its name, if it does."""
    for holder in ancestors(node):
        if holder.type not in _PATTERNS or not _is_field(node, _PATTERNS[holder.type]):
            break
        node = holder
    else:
        return None
    if holder.type in ("formal_parameters", "type_parameters"):
        return holder.parent
    if holder.type in _OWN_SCOPES and _is_field(node, _OWN_SCOPES[holder.type]):
        return holder
    if holder.type == "for_in_statement" and _is_field(node, "left") and holder.child_by_field_name("kind"):
        return holder
    if (holder.type == "variable_declarator" or holder.type in DECLARATIONS) and _is_field(node, "name"):
        is_hoisted = holder.parent and holder.parent.type == "variable_declaration"
        return next(
            (above for above in ancestors(holder) if above.type in (FUNCTIONS if is_hoisted else _BLOCKS)), None
        )
    return None


def _is_field(node: Node, field: str | None) -> bool:
    return field is None or bool(node.parent and node.parent.child_by_field_name(field) == node)


def _class_of_this(node: Node) -> Node | None:
    for above in ancestors(node):
        if above.type in _CLASSES:
            return above if above.child_by_field_name("name") else None
        is_method = above.parent and above.parent.type == "class_body"
        if above.type in FUNCTIONS and above.type != "arrow_function" and not is_method:
            break
    return None
