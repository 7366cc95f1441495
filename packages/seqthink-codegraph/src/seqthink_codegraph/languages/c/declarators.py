"""Takes apart declarators and qualified names, which nest more deeply than a query can follow."""

import re

from tree_sitter import Node

from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.captures import Captures, Match

_DECLARING = ("function", "variable", "alias", "parameter")
_TEMPLATES = ("template_type", "template_function", "template_method")
_MACRO = re.compile(r"[A-Z][A-Z\d_]+")


def amend(captures: Captures) -> None:
    qualified = [match.node for match in captures.expressions.values() if match.detail == "qualified"]
    for node in qualified:
        if node.parent and node.parent.type != node.type:
            _join_parts(captures, node)
    for key, match in list(captures.definitions.items()):
        if match.detail in _DECLARING and "name" in match.captures:
            _read_declarator(match)
        if not _is_definition(match):
            del captures.definitions[key]
            continue
        for label in match.captures.get("label", ()):
            captures.expressions.pop(label.id, None)
        _read_name(captures, match)
        _read_surroundings(match)


def _parts(node: Node) -> list[Node]:
    """`a::b::c` parses as `a::(b::c)`."""
    if node.type not in ("qualified_identifier", "nested_namespace_specifier", "dependent_name"):
        return [node]
    return [part for child in node.named_children for part in _parts(child)]


def _name_in(part: Node) -> Node:
    return (part.child_by_field_name("name") or part) if part.type in _TEMPLATES else part


def _join_parts(captures: Captures, node: Node) -> None:
    parts = _parts(node)
    for index, name in enumerate(map(_name_in, parts)):
        if index:
            detail = "type" if index < len(parts) - 1 else ""
            captures.expressions[name.id] = Match(
                0, "member", detail, name, {"object": [parts[index - 1]], "name": [name]}
            )
        elif node.children[0].type == "::":
            captures.expressions[name.id] = Match(0, "use", "global", name, {})
    captures.expressions[node.id].captures = {"inner": parts[-1:]}


def _read_declarator(match: Match) -> None:
    captures = match.captures = dict(match.captures)
    node: Node | None = captures["name"][0]
    whole, function = node, None
    while node and node.type.endswith("declarator") and node.type != "structured_binding_declarator":
        if node.type == "init_declarator":
            captures["value"] = node.children_by_field_name("value")
        elif node.type == "function_declarator":
            function = node
        elif "pointer" in node.type or "array" in node.type:
            function, captures["is.pointer"] = None, []  # What points to a function is a variable.
        elif "reference" in node.type:
            captures["is.moved" if node.children[0].type == "&&" else "is.reference"] = []
        inner = (one for one in node.named_children if not one.type.endswith(("qualifier", "modifier", "comment")))
        node = node.child_by_field_name("declarator") or (None if "abstract" in node.type else next(inner, None))
    captures["name"] = [node] if node else []
    words = {trees.text_of(one) for one in (function or match.node).children if one.type == "type_qualifier"}
    if "const" in words:
        captures["is.const"] = []
    if function and match.detail == "variable" and not _is_construction(match.node):
        match.detail, captures["is.declaration"] = "function", []
        is_alone = len(match.node.children_by_field_name("declarator")) == 1
        match.node = match.node if is_alone or not whole else whole
    elif match.detail == "function" and not function and node and node.type != "operator_cast":
        captures["label"], captures["name"] = captures["name"], []  # A macro stands for its head.
        captures |= {"is.test": []} if "TEST" in trees.text_of(match.part("type")) else {}
    if function and match.detail == "function":
        _read_function(match, function)
    if not captures["name"]:
        del captures["name"]


def _read_function(match: Match, function: Node) -> None:
    captures = match.captures
    for child in function.named_children:
        if child.type == "trailing_return_type":
            captures["type"] = child.named_children[:1]
        elif child.type == "parameter_list" and trees.text_of(child).rstrip(") ").endswith("..."):
            captures["is.open"] = []
    if "type" not in captures and captures["name"]:
        is_member = match.node.parent and match.node.parent.type in ("field_declaration_list", "template_declaration")
        name = trees.text_of(captures["name"][0])
        if _MACRO.fullmatch(name) and not is_member:  # As in `TEST_F(Fixture, Name) {}`.
            first = function.named_children[-1].named_child(0)
            captures["name"], captures["is.test"] = [], []
            captures["owner"] = first.children_by_field_name("type") if first and name.endswith(("_F", "_P")) else []
            if "TEST" not in name:
                del captures["is.test"]
        else:
            match.detail = "constructor"


def _is_construction(declaration: Node) -> bool:
    """In a function, `A a(b);` makes a variable, though it parses as a prototype."""
    is_local = declaration.parent is not None and declaration.parent.type in ("compound_statement", "case_statement")
    return is_local and not trees.text_of(declaration).startswith(("extern", "void "))


def _is_definition(match: Match) -> bool:
    node, parent = match.node, match.node.parent
    if match.detail == "parameter":
        declarator = parent and parent.parent
        if not declarator or declarator.type in ("catch_clause", "template_declaration"):
            match.detail = "variable" if declarator and declarator.type == "catch_clause" else "type_parameter"
            return "name" in match.captures
        inner, holder = declarator.child_by_field_name("declarator"), declarator.parent
        is_of_pointer = inner and inner.type.endswith("parenthesized_declarator") and b"*" in (inner.text or b"")
        is_argument = holder and holder.type == "declaration" and _is_construction(holder)
        return not (
            is_of_pointer or is_argument or node.text == b"void" or (holder and holder.type == "type_definition")
        )
    if match.detail == "class":
        return "body" in match.captures
    if match.detail == "namespace":
        return node.children[0].type != "inline"
    return not (parent and parent.type == "friend_declaration")


def _read_name(captures: Captures, match: Match) -> None:
    name = match.part("name")
    if name and match.detail != "namespace" and name.type in ("qualified_identifier", *_TEMPLATES):
        *owners, last = _parts(name)
        match.captures = match.captures | {"name": [_name_in(last)]}
        if match.detail != "import":
            match.captures |= {"owner": owners[-1:]} | ({"is.special": []} if last.type in _TEMPLATES else {})
            captures.expressions.pop(_name_in(last).id, None)
            captures.expressions.pop(last.id, None)


def _read_surroundings(match: Match) -> None:
    node = match.node
    if match.detail in ("parameter", "type_parameter") or (node.parent and node.parent.type == "compound_statement"):
        return
    is_static = any(one.type == "storage_class_specifier" and one.text == b"static" for one in node.children)
    around = list(trees.ancestors(node))
    is_hidden = any(one.type == "namespace_definition" and not one.child_by_field_name("name") for one in around)
    is_member = any(one.type == "field_declaration_list" for one in around[:2])
    if (is_static or is_hidden) and not is_member:
        match.captures = match.captures | {"is.private": []}
    if around and around[0].type == "template_declaration" and match.detail != "variable":
        match.node = around[0]
