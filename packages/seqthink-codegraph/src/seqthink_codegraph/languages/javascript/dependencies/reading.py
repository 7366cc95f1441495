"""What a declaration file, or a TypeScript or JavaScript module, declares and exports."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from seqthink_codegraph.dependencies.items import Item, Reference, alias, item_for
from seqthink_codegraph.languages.javascript.dependencies import commonjs
from seqthink_codegraph.languages.javascript.dependencies.declarations import declared, export, reference_to
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.trees import field_text, text_of

_IMPORTED_TYPE = re.compile(rb"""\bimport\(["']([^"'\n]+)["']\)(?=\.\w)""")
_INCLUDED = re.compile(rb"""^///\s*<reference\s+path=["']([^"']+)""", re.MULTILINE)


def read_module(name: str, source: bytes) -> Item:
    is_declaration = bool(re.search(r"\.d\.[cm]?ts$", name))
    function = "language_typescript" if name.endswith("ts") else "language_tsx"
    module = Item(name, "module", included=[path.decode() for path in _INCLUDED.findall(source)])
    source = _with_imports_named(module, source) if is_declaration else source
    root = trees.parse(trees.grammar("tree_sitter_typescript", function), source)
    _read_block(module, module, root, is_ambient=is_declaration)
    _tidy_signatures(module)
    return module


def _with_imports_named(module: Item, source: bytes) -> bytes:
    """The grammar fails on `import("a/b").C<D>`, so that becomes `$$a_b.C<D>`, with `$$a_b` as an import."""

    def named(match: re.Match[bytes]) -> bytes:
        specifier = match[1].decode()
        name = "$$" + re.sub(r"\W", "_", specifier)
        if name not in module.members:
            module.add(Item(name, "import", is_public=False, target=Reference(module=specifier)))
        return name.encode()

    return _IMPORTED_TYPE.sub(named, source)


def _tidy_signatures(module: Item) -> None:
    """They show `C<D>` alone."""
    pending = [module]
    seen = set(pending)
    for item in pending:
        item.signature = re.sub(r"\$\$\w+\.", "", item.signature)
        inner = {member for named in (item.members, item.visible) for items in named.values() for member in items}
        pending += inner.union(item.additions) - seen
        seen.update(inner)


def _read_block(module: Item, owner: Item, block: Node, *, is_ambient: bool) -> None:
    """In a declaration file everything is exported, unless there is a list of exports."""
    owner.exports = {}
    lists_exports = False
    for statement in block.named_children:
        if statement.type == "import_statement":
            for item in _imported(statement):
                owner.add(item)
        elif statement.type == "export_statement":
            lists_exports |= statement.child_by_field_name("declaration") is None
            _read_export(module, owner, statement)
        elif not commonjs.read_statement(owner, statement):
            for item in _declarations(module, statement, statement):
                owner.add(item)
    if is_ambient and not lists_exports:
        for name, items in owner.members.items():
            if items[0].kind != "import":
                owner.exports[name] = items


def _declarations(module: Item, node: Node, statement: Node) -> Iterator[Item]:
    """The items that a statement declares, namespaces included. `declare module` goes to the module's additions."""
    if node.type in ("ambient_declaration", "expression_statement") and node.named_children:
        node = node.named_children[0]
    if node.type == "statement_block":  # `declare global {}`
        for inner in node.named_children:
            yield from _declarations(module, inner, inner)
    if node.type not in ("internal_module", "module"):
        yield from declared(node, statement)
        return
    name, body = field_text(node, "name"), node.child_by_field_name("body")
    is_quoted = name.startswith(("'", '"'))
    outer_name, *inner_names = [name[1:-1]] if is_quoted else name.split(".")
    outermost = innermost = item_for(outer_name, "namespace", node, body, statement)
    for inner_name in inner_names:
        innermost = innermost.add(item_for(inner_name, "namespace", node, body, statement))
    if body:
        _read_block(module, innermost, body, is_ambient=True)
    if is_quoted:  # `declare module "a" {}` is the module itself, or adds to it.
        module.additions.append(outermost)
    else:
        yield outermost


def _imported(statement: Node) -> Iterator[Item]:
    """An item for each name that an `import` statement binds."""
    module = field_text(statement, "source")[1:-1]
    pending = list(statement.named_children)
    for node in pending:
        if node.type in ("import_clause", "named_imports"):
            pending += node.named_children
        elif node.type == "identifier":
            yield alias(text_of(node), Reference(("default",), module), node)
        elif node.type in ("namespace_import", "import_require_clause"):
            required = field_text(node, "source")[1:-1]
            yield alias(text_of(node.named_children[0]), Reference(module=required or module), node)
        elif node.type == "import_specifier":
            name = field_text(node, "name")
            yield alias(field_text(node, "alias") or name, Reference((name,), module), node)


def _read_export(module: Item, owner: Item, statement: Node) -> None:
    """Adds what an `export` statement declares, exports and passes on."""
    source = field_text(statement, "source")[1:-1] or None
    words = {child.type for child in statement.children}
    declaration = statement.child_by_field_name("declaration")
    value = statement.child_by_field_name("value")
    if declaration:
        for item in _declarations(module, declaration, statement):
            export(owner, owner.add(item), "default" if "default" in words else item.name)
    elif value:
        export(owner, commonjs.item_for_value("default", value, statement))
    elif "=" in words:
        owner.target = reference_to(statement.named_children[-1])
    elif "*" in words and source:
        owner.bases.append(Reference(module=source))
    for clause in statement.named_children:
        if clause.type == "namespace_export":
            export(owner, alias(text_of(clause.named_children[0]), Reference(module=source), clause))
        for specifier in clause.named_children:
            if specifier.type == "export_specifier":
                name = field_text(specifier, "name")
                export(owner, alias(field_text(specifier, "alias") or name, Reference((name,), source), specifier))
