"""What plain JavaScript exports and defines by assignment, written by hand or by a compiler."""

import re

from tree_sitter import Node

from seqthink_codegraph.dependencies.items import Item, Reference, alias
from seqthink_codegraph.languages.javascript.dependencies.declarations import (
    FUNCTION_VALUES,
    export,
    members_of_object,
    reference_to,
    valued,
)
from seqthink_codegraph.symbols.trees import field_text, text_of

_ASSIGNED = re.compile(r"(?P<owner>module\.exports|[\w$]+)(?P<prototype>\.prototype)?(?:\.(?P<name>[\w$]+))?")
_EXPORTS = ("module.exports", "exports")
_EXPORTS_ALL = re.compile(r"""[\w.]*__export(?:Star)?\(require\(["']([^"']+)""")
_EXPORTS_BY_GETTER = re.compile(
    r"""Object\.defineProperty\(exports,\s*["']([\w$]+)["'].*?return\s+([\w$.]+)""", re.DOTALL
)


def read_statement(module: Item, statement: Node) -> bool:
    """Adds what a statement exports or defines by assignment. True if there is nothing else to it."""
    for declarator in statement.named_children:
        if declarator.type == "variable_declarator" and re.match(
            r"(?:module\.)?exports\s*=", field_text(declarator, "value")
        ):
            module.target = Reference((field_text(declarator, "name"),))
    if statement.type != "expression_statement" or not statement.named_children:
        return False
    node: Node | None = statement.named_children[0]
    if node and node.type == "call_expression":
        _read_call(module, node)
        return True
    targets = []
    while node and node.type == "assignment_expression":
        targets.append(field_text(node, "left"))
        node = node.child_by_field_name("right")
    for target in map(_ASSIGNED.fullmatch, targets):
        if target and node and text_of(node) not in ("void 0", "undefined"):
            _assign(module, target, node, statement)
    return bool(targets)


def _read_call(module: Item, call: Node) -> None:
    head = (call.text or b"")[:300].decode(errors="ignore")
    if everything := _EXPORTS_ALL.match(head):
        module.bases.append(Reference(module=everything[1]))
    elif getter := _EXPORTS_BY_GETTER.match(head):
        export(module, alias(getter[1], Reference(tuple(getter[2].split("."))), call))


def _assign(module: Item, target: re.Match[str], value: Node, statement: Node) -> None:
    """For `exports.a = …`, `A.b = …`, `A.prototype.b = …`, `A.prototype = {…}` and `module.exports = …`."""
    name, is_export = target["name"], target["owner"] in _EXPORTS
    owners = module.members.get(target["owner"], [])
    if name and is_export and not target["prototype"]:
        export(module, valued(name, statement, value, statement))
    elif name and owners:
        member = owners[0].add(valued(name, statement, value, statement))
        member.is_public = not name.startswith("_")
        if member.kind == "function":
            member.kind = "method"
    elif target["prototype"] and owners:
        for member in members_of_object(value):
            owners[0].add(member)
    elif target[0] == "module.exports":
        _export_whole(module, value, statement)


def _export_whole(module: Item, value: Node, statement: Node) -> None:
    """`module.exports = value`. An object's properties become exports, and anything else stands for the module."""
    if value.type == "object":
        for member in members_of_object(value):
            export(module, member)
        for spread in value.named_children:
            if spread.type == "spread_element":
                module.bases += filter(None, [reference_to(spread.named_children[0])])
        return
    module.target = reference_to(value)
    if module.target is None:
        whole = module.add(item_for_value(field_text(value, "name") or "exports", value, statement))
        module.target = Reference((whole.name,))


def item_for_value(name: str, value: Node, statement: Node) -> Item:
    """For `export default value` and `module.exports = value`."""
    target = reference_to(value)
    if target:
        return alias(name, target, statement)
    return valued(name, value if value.type in FUNCTION_VALUES else statement, value, statement)
