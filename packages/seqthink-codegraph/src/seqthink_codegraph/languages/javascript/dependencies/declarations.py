"""The items of single TypeScript and JavaScript declarations."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from seqthink_codegraph.dependencies.items import Item, Kind, Reference, alias, children_of, item_for
from seqthink_codegraph.symbols.trees import field_text, text_of

FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("function_declaration", "generator_function_declaration", "function_signature"), "function"),
    **dict.fromkeys(("class_declaration", "abstract_class_declaration", "class"), "class"),
    **dict.fromkeys(("method_definition", "method_signature", "abstract_method_signature"), "method"),
    **dict.fromkeys(("public_field_definition", "property_signature", "enum_assignment"), "variable"),
    **dict.fromkeys(("interface_declaration", "type_alias_declaration"), "type"),
    "enum_declaration": "enum",
}
_UNNAMED_MEMBERS = {"call_signature": "(call)", "construct_signature": "(new)", "index_signature": "(index)"}
_REQUIRED = re.compile(r"""(?:\w+\()?(?:require|import)\(\s*["']([^"']+)["']\s*\)\)?((?:\.[\w$]+)*)""")
_DOTTED = re.compile(r"[\w$]+(?:\.[\w$]+)*")
_SAME_MEMBERS = ("Partial", "Readonly", "Required", "Omit", "Pick", "NonNullable", "InstanceType")
_COMBINED_TYPES = ("generic_type", "union_type", "intersection_type", "parenthesized_type")
_USES_MEMBERS_OF = r"(?:^|keyof |& |(?:Omit|Pick|Partial|Required|Readonly)<){}\b(?! extends)"
_LONGEST_VARIABLE = 300


def export(owner: Item, item: Item, name: str | None = None) -> None:
    if owner.exports is not None:
        owner.exports.setdefault(name or item.name, []).append(item)


def reference_to(node: Node | None) -> Reference | None:
    """What `a.b`, `require("a").b` or `import("a").B` names."""
    text = text_of(node) if node and node.end_byte - node.start_byte < _LONGEST_VARIABLE else ""
    if required := _REQUIRED.fullmatch(text):
        return Reference(tuple(required[2].split(".")[1:]), required[1])
    return Reference(tuple(text.split("."))) if _DOTTED.fullmatch(text) else None


def declared(node: Node, statement: Node) -> Iterator[Item]:
    if node.type in ("lexical_declaration", "variable_declaration"):
        for declarator in node.named_children:
            yield from _variables(declarator, statement, text_of(node.children[0]))
    elif node.type == "import_alias" and (target := reference_to(node.named_children[-1])):
        yield alias(text_of(node.named_children[0]), target, node)
    elif node.type in _KINDS:
        yield definition(field_text(node, "name").strip("'\"") or "default", node, statement)


def definition(name: str, node: Node, statement: Node) -> Item:
    """The item for a function, class, type, enum or member. `statement` is what holds it, with any `export`."""
    kind = _KINDS.get(node.type, "function")
    body = node.child_by_field_name("body")
    item = item_for(name, kind, node, body, statement)
    item.is_overload = node.type.endswith("signature") and kind != "variable"
    words = item.signature.partition(name)[0].split()
    item.is_public = not name.startswith(("_", "#", "[")) and "private" not in words and "protected" not in words
    item.gives_way = "static" in words
    if kind in ("class", "type", "enum"):
        _add_members(item, body)
    for clause in node.named_children:
        if clause.type in ("class_heritage", "extends_type_clause"):
            _add_type(item, clause)
    if kind == "variable" or "get" in words:
        _add_type(item, node.child_by_field_name("type") or node.child_by_field_name("return_type"))
    elif node.type == "type_alias_declaration":
        _add_type(item, node.child_by_field_name("value"))
        first = re.match(r"<\s*(\w+)", field_text(node, "type_parameters"))
        if first:
            item.has_members_of_argument = bool(re.search(_USES_MEMBERS_OF.format(first[1]), field_text(node, "value")))
            item.bases = [base for base in item.bases if base.names != (first[1],)]
    return item


def _add_members(owner: Item, body: Node | None) -> None:
    for member in children_of(body):
        if member.type in _UNNAMED_MEMBERS:
            owner.add(item_for(_UNNAMED_MEMBERS[member.type], "method", member)).is_overload = True
            if member.type == "construct_signature" and owner.kind == "variable":  # It stands for a class.
                _add_type(owner, member.child_by_field_name("type"))
        elif member.type == "property_identifier":
            owner.add(item_for(text_of(member), "variable", member))
        for item in declared(member, member):
            owner.add(item)


def _add_type(item: Item, node: Node | None) -> None:
    """Gives an item the members of a type: those written in place, and the named types as bases."""
    if node is None or node.type in ("implements_clause", "type_arguments"):
        return
    if node.type == "object_type":
        _add_members(item, node)
    elif node.type == "generic_type" and field_text(node, "name") in _SAME_MEMBERS:
        _add_type(item, node.named_children[-1].named_children[0])
    elif node.type == "generic_type" and (named := reference_to(node.child_by_field_name("name"))):
        first = next(iter(node.named_children[-1].named_children), None)
        if first and first.type == "generic_type":
            first = first.child_by_field_name("name")
        item.bases.append(named._replace(argument=reference_to(first)))
    elif node.type.endswith(("identifier", "member_expression", "call_expression")):
        item.bases += filter(None, [reference_to(node)])
    elif node.type.endswith(("annotation", "heritage", "clause", "query")) or node.type in _COMBINED_TYPES:
        for child in node.named_children:
            _add_type(item, child)


def _variables(declarator: Node, statement: Node, keyword: str) -> Iterator[Item]:
    """The names that one declarator binds. Those that take their value from `require` are imports."""
    name, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
    target = reference_to(value)
    if name is None:
        return
    if name.type == "object_pattern" and target:  # `const {a, b: c} = require("d")`
        for part in name.named_children:
            key, local = field_text(part, "key") or text_of(part), field_text(part, "value") or text_of(part)
            yield alias(local, Reference((*target.names, key), target.module), part)
    elif target and target.module:
        yield alias(text_of(name), target, declarator)
    elif name.type == "identifier":
        item = valued(text_of(name), declarator, value, statement)
        item.signature = f"{keyword} {item.signature}"
        _add_type(item, declarator.child_by_field_name("type"))
        yield item


def valued(name: str, node: Node, value: Node | None, statement: Node) -> Item:
    """The item for a node that gives a name a value, such as `a = 1` or `a: function () {}`."""
    while value and value.type == "assignment_expression":  # `var a = module.exports = function () {}`
        value = value.child_by_field_name("right")
    if value and value.type == "class":
        return definition(name, value, statement)
    if value and value.type in FUNCTION_VALUES:
        return item_for(name, "function", node, value.child_by_field_name("body"), statement)
    item = item_for(name, "variable", node, None, statement)
    if len(item.signature) > _LONGEST_VARIABLE:
        item.signature = f"{item.signature[:_LONGEST_VARIABLE]}…"
    item.target = reference_to(value)
    if value and value.type == "new_expression":
        _add_type(item, value.child_by_field_name("constructor"))
    for member in members_of_object(value):
        item.add(member)
    return item


def members_of_object(value: Node | None) -> Iterator[Item]:
    """The properties of an object literal. Any other value has none."""
    if value is None or value.type != "object":
        return
    for part in value.named_children:
        if part.type == "pair":
            yield valued(field_text(part, "key").strip("'\""), part, part.child_by_field_name("value"), part)
        elif part.type == "shorthand_property_identifier":
            yield alias(text_of(part), Reference((text_of(part),)), part)
        else:
            yield from declared(part, part)
