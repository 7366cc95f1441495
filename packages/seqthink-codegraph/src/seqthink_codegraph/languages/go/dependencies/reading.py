"""What a Go file declares. Methods are additions to their types, which may be in other files."""

from collections.abc import Iterator

from tree_sitter import Node

from seqthink_codegraph.dependencies.items import Item, Reference, alias, children_of, item_for
from seqthink_codegraph.languages.go.dependencies.installed import package_name
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.trees import field_text, text_of

_GROUPS = ("import_declaration", "import_spec_list", "type_declaration", "const_declaration", "var_declaration")


def read_file(name: str, source: bytes) -> Item:
    file = Item(name, "module", exports={})
    pending = list(trees.parse(trees.grammar("tree_sitter_go"), source).named_children)
    for node in pending:
        if node.type in (*_GROUPS, "var_spec_list"):
            pending += node.named_children
        elif node.type == "import_spec":
            module = field_text(node, "path")[1:-1]
            file.add(alias(field_text(node, "name") or package_name(module), Reference(module=module), node))
        elif node.type == "method_declaration":
            _add_method(file, node)
        for item in _declared(node):
            file.visible.setdefault(item.name, []).append(file.add(_with_visibility(item)))
    return file


def _with_visibility(item: Item) -> Item:
    item.is_public = item.name[:1].isupper()
    return item


def _add_method(file: Item, node: Node) -> None:
    receivers = node.child_by_field_name("receiver")
    for receiver in children_of(receivers):
        for owner in _named_by(receiver.child_by_field_name("type")):
            block = Item(owner.names[-1], "type")
            method = item_for(field_text(node, "name"), "method", node, node.child_by_field_name("body"))
            block.add(_with_visibility(method))
            file.additions.append(block)


def _declared(node: Node) -> Iterator[Item]:
    """The items of a function, type, variable, constant or field. Any other node has none."""
    if node.type == "function_declaration":
        yield item_for(field_text(node, "name"), "function", node, node.child_by_field_name("body"))
    elif node.type in ("type_spec", "type_alias"):
        yield _type(node)
    elif node.type in ("var_spec", "const_spec", "field_declaration"):
        for name in node.children_by_field_name("name"):
            if name.is_named:
                item = item_for(text_of(name), "variable", node)
                if node.type != "field_declaration":
                    item.signature = f"{node.type.removesuffix('_spec')} {item.signature}"
                item.bases = _named_by(node.child_by_field_name("type"))
                yield item


def _type(node: Node) -> Item:
    """A type with its fields or its interface's methods. What it embeds becomes its bases."""
    declared = node.child_by_field_name("type")
    has_body = declared is not None and declared.type in ("struct_type", "interface_type")
    item = item_for(field_text(node, "name"), "type", node, declared.children[1] if declared and has_body else None)
    item.signature = f"type {item.signature}"
    if node.type == "type_alias":
        item.target = next(iter(_named_by(declared)), None)
    members = list(declared.named_children) if declared and has_body else []
    for member in members:
        if member.type == "field_declaration_list":
            members += member.named_children
        elif member.type == "method_elem":
            item.add(_with_visibility(item_for(field_text(member, "name"), "method", member)))
        elif member.type in ("type_elem", "field_declaration") and not member.child_by_field_name("name"):
            item.bases += _named_by(member.named_children[0])
        for field in _declared(member):
            item.add(_with_visibility(field))
    return item


def _named_by(declared: Node | None) -> list[Reference]:
    while declared and declared.type in ("pointer_type", "generic_type"):
        declared = declared.named_children[0]
    if declared is None or declared.type not in ("type_identifier", "qualified_type"):
        return []
    return [Reference(tuple(text_of(declared).split(".")))]
