"""What a Rust file declares. An `impl` block is an addition to its type, which may be in another file."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from seqthink_codegraph.dependencies.items import Item, Kind, Reference, alias, children_of, item_for
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.trees import field_text, text_of

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("function_item", "function_signature_item"), "function"),
    **dict.fromkeys(("struct_item", "union_item"), "class"),
    **dict.fromkeys(("trait_item", "type_item", "associated_type"), "type"),
    **dict.fromkeys(("const_item", "static_item", "field_declaration", "enum_variant"), "variable"),
    "enum_item": "enum",
    "macro_definition": "macro",
}
_PLAIN_TRAITS = """AsMut AsRef Borrow Clone Copy Debug Default DerefMut Display Drop Eq From FromStr Hash Into Ord
    PartialEq PartialOrd RefUnwindSafe Send Sized Sync TryFrom Unpin UnwindSafe""".split()  # noqa: SIM905
"""Traits of the standard library in which nobody would look for a member that a type lacks."""
_PATH = re.compile(r"(?:::)?\w+(?:::\w+)*")
_WRAPS_ITEMS = re.compile(rb"\b(?:pub|impl|mod)\b")
_PATH_ATTRIBUTE = re.compile(r'#\[path\s*=\s*"([^"]+)"')
_DERIVE = re.compile(r"proc_macro_derive\((\w+)")


def read_module(name: str, source: bytes) -> Item:
    module = Item(name, "module")
    _Reader(module, source).read_block(module, trees.parse(trees.grammar("tree_sitter_rust"), source))
    return module


class _Reader:
    def __init__(self, module: Item, source: bytes) -> None:
        self._module = module
        self._source = source

    def read_block(self, owner: Item, block: Node | None, *, is_all_public: bool = False) -> None:
        for node in children_of(block):
            is_public = is_all_public or any(text_of(child) == "pub" for child in node.named_children[:1])
            for item in self._declared(owner, node):
                item.is_public = is_public or item.kind == "macro"
                if item.kind == "function" and owner.kind != "module":
                    item.kind = "method"
                owner.add(item)

    def _declared(self, owner: Item, node: Node) -> Iterator[Item]:
        """The items that a node declares. Blocks that hold items for their owner add those themselves."""
        if node.type in _KINDS:
            yield self._definition(node)
        elif node.type == "mod_item" and "cfg(test)" not in _attributes(node):
            yield self._inner_module(node)
        elif node.type == "use_declaration":
            yield from _used(owner, node.child_by_field_name("argument"), ())
        elif node.type == "extern_crate_declaration":
            name = field_text(node, "name")
            yield alias(field_text(node, "alias") or name, Reference(("", name)), node)
        elif node.type == "impl_item":
            self._add_impl(owner, node)
        elif node.type == "foreign_mod_item":
            self.read_block(owner, node.child_by_field_name("body"))
        elif node.type == "macro_invocation" and _WRAPS_ITEMS.search(node.text or b""):
            # Many crates wrap their items in a macro, such as `cfg_rt! { pub mod runtime; }`.
            grammar = trees.grammar("tree_sitter_rust")
            self.read_block(owner, trees.parse_part(grammar, self._source, node.named_children[-1], margin=1))

    def _definition(self, node: Node) -> Item:
        kind, name = _KINDS[node.type], field_text(node, "name")
        body = node.child_by_field_name("body")
        end_of_signature = body
        if kind == "macro":
            end_of_signature = node.children[2]
        elif body and body.type == "ordered_field_declaration_list":  # A tuple's fields are part of it.
            end_of_signature = None
        item = item_for(name, kind, node, end_of_signature)
        if derived := _DERIVE.search(_attributes(node)):
            item.name, item.kind = derived[1], "macro"
        if kind in ("class", "enum", "type"):
            self.read_block(item, body, is_all_public=kind != "class")
        for declared in children_of(node.child_by_field_name("bounds")) or node.children_by_field_name("type"):
            item.bases += [base for base in _named_by(declared) if base.names[-1] not in _PLAIN_TRAITS]
        return item

    def _inner_module(self, node: Node) -> Item:
        name, body = field_text(node, "name"), node.child_by_field_name("body")
        if body is None:
            path = _PATH_ATTRIBUTE.search(_attributes(node))
            return alias(name, Reference(module=f"mod {name} {path[1] if path else ''}"), node)
        item = item_for(name, "module", node, body)
        self.read_block(item, body)
        return item

    def _add_impl(self, owner: Item, node: Node) -> None:
        trait = _named_by(node.child_by_field_name("trait"))
        for implemented in _named_by(node.child_by_field_name("type")):
            block = item_for(implemented.names[-1], "type", node, node.child_by_field_name("body"))
            self.read_block(block, node.child_by_field_name("body"), is_all_public=bool(trait))
            block.bases = [base for base in trait if base.names[-1] not in _PLAIN_TRAITS]
            if trait and trait[0].names[-1] == "Deref":
                block.bases = [base for target in block.members.get("Target", ()) for base in target.bases]
            self._module.additions.append(block)


def _attributes(node: Node) -> str:
    texts = []
    before = node.prev_named_sibling
    while before and (before.type == "attribute_item" or before.is_extra):
        texts.append("" if before.is_extra else text_of(before))
        before = before.prev_named_sibling
    return " ".join(texts)


def _named_by(declared: Node | None) -> list[Reference]:
    match = _PATH.match(text_of(declared))
    return [Reference(tuple(match[0].split("::")))] if match else []


def _used(owner: Item, node: Node | None, above: tuple[str, ...]) -> Iterator[Item]:
    """The names that a part of a `use` statement binds, below the path `above`. A glob becomes a base."""
    if node is None or node.is_extra:
        return
    if node.type == "use_list":
        for part in node.named_children:
            yield from _used(owner, part, above)
        return
    written = field_text(node, "path") if node.type in ("scoped_use_list", "use_as_clause") else text_of(node)
    path = (*above, *written.split("::")) if written else above
    if node.type == "scoped_use_list":
        yield from _used(owner, node.child_by_field_name("list"), path)
    elif node.type == "use_wildcard":
        owner.bases.append(Reference(path[:-1]))
    elif path:
        path = path[:-1] if path[-1] == "self" and len(path) > 1 else path
        yield alias(field_text(node, "alias") or path[-1], Reference(path), node)
