"""What a Python file declares, with every branch of its `if` and `try` statements."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from inspect import cleandoc

from tree_sitter import Node

from seqthink_codegraph.dependencies.items import Item, Reference, alias, children_of, item_for
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.trees import field_text, text_of

_DOTTED = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
_WRAPPING_TYPE = re.compile(r"^(?:(?:\w+\.)?(?:Optional|Final|ClassVar|Annotated|Type|type)\[)+")
_WITHOUT_MEMBERS = ("object", "Generic", "Protocol", "ABC")
_OWN_ATTRIBUTE = re.compile(rb"self\.\w+\s*(?::[^=\n]+)?=")
_PROPERTY = re.compile(r"property|attribute$")
_FOR_TYPE_CHECKERS = re.compile(r"(?<![\w.])(?<!not )(?:\w+\.)?TYPE_CHECKING")
_VERSION_TEST = re.compile(r"sys\.version_info(?:\[:2\])?\s*(?P<operator>>=|<)\s*\((?P<major>\d),\s*(?P<minor>\d+).*\)")
_BEYOND_ANY_VERSION = (99,)
_LONGEST_VARIABLE = 200


def _parse(source: bytes) -> Node:
    return trees.parse(trees.grammar("tree_sitter_python"), source)


def read_module(name: str, source: bytes) -> Item:
    module = Item(name, "module")
    root = _parse(source)
    _read_block(module, root)
    listed = set(_listed_in_all(root))
    for member_name, items in module.members.items():
        for item in items:
            if listed:
                item.is_public = member_name in listed
            elif item.kind == "import":
                item.is_public &= name.startswith("__init__.") and _may_be_passed_on(item.target)
    return module


def _may_be_passed_on(imported: Reference | None) -> bool:
    """Whether a package's `__init__` may import it for its users, and not only for itself."""
    if imported is None or not imported.names:
        return False
    return (imported.module or "").partition(".")[0] not in (*sys.stdlib_module_names, "typing_extensions")


def _read_block(owner: Item, block: Node | None) -> None:
    """Adds the members of a module or class, with the likeliest meaning of each name first."""
    for statement in _statements(block):
        condition, holds = _guard_of(statement)
        for item in _declared(owner, statement):
            item.is_public = not item.name.startswith("_") or item.name in ("__init__", "__call__")
            item.gives_way = owner.kind == "class" and holds and bool(_FOR_TYPE_CHECKERS.search(condition))
            item.versions = _versions(condition, holds)
            owner.add(item)
    for items in owner.members.values():
        # The last one holds, but `a = wrap(a)` and `a = None` say less than the definition.
        overloads = [item for item in items if item.is_overload]
        others = [item for item in reversed(items) if not item.is_overload]
        items[:] = [*sorted(others, key=lambda item: item.kind == "variable" and item.target is None), *overloads]
    if owner.kind == "module":  # A later `import *` hides an earlier one.
        owner.bases.reverse()


def _guard_of(statement: Node) -> tuple[str, bool]:
    """The condition of the `if` directly around a statement, and whether it holds there."""
    around = statement.parent and statement.parent.parent
    if around and around.type == "else_clause" and around.parent:
        return field_text(around.parent, "condition"), False
    return (field_text(around, "condition") if around else ""), True


def _versions(condition: str, holds: bool) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
    """
    >>> _versions("sys.version_info >= (3, 12)", holds=False)
    ((), (3, 12))
    """
    test = _VERSION_TEST.fullmatch(condition)
    if not test:
        return None
    version = int(test["major"]), int(test["minor"])
    return (version, _BEYOND_ANY_VERSION) if (test["operator"] == ">=") == holds else ((), version)


def _statements(block: Node | None) -> Iterator[Node]:
    """In an order in which the branch that is likeliest to run comes last."""
    for statement in children_of(block):
        if statement.type not in ("if_statement", "try_statement", "with_statement"):
            yield statement
            continue
        branches = [child for child in statement.named_children if child.type == "block"]
        for clause in statement.named_children:
            if clause.type.endswith("_clause"):
                branches += [child for child in clause.named_children if child.type == "block"]
        condition = field_text(statement, "condition")
        is_first_likelier = re.search(r"version_info\s*>|^not |!=", condition) and not _FOR_TYPE_CHECKERS.search(
            condition
        )
        if statement.type == "try_statement" or is_first_likelier:
            branches.reverse()
        if "__main__" not in condition:
            for branch in branches:
                yield from _statements(branch)


def _declared(owner: Item, statement: Node) -> Iterator[Item]:
    """The items that one statement declares."""
    node = statement.child_by_field_name("definition") or statement
    if node.type == "expression_statement" and node.named_children:
        node = node.named_children[0]
    if node.type == "function_definition":
        yield from _function(owner, node, statement)
    elif node.type == "class_definition":
        yield _class(node, statement)
    elif node.type == "assignment":
        yield from _variables(node, node.child_by_field_name("left"))
    elif node.type == "type_alias_statement":
        yield item_for(field_text(node, "left").partition("[")[0], "type", node)
    elif node.type in ("import_statement", "import_from_statement"):
        yield from _imports(owner, node)


def _function(owner: Item, node: Node, statement: Node) -> Iterator[Item]:
    """A function, after the attributes that it sets on `self`. A property's setter adds nothing."""
    decorators = [text_of(child) for child in statement.named_children if child.type == "decorator"]
    if any(decorator.endswith((".setter", ".deleter")) for decorator in decorators):
        return
    body = node.child_by_field_name("body")
    item = item_for(field_text(node, "name"), "method" if owner.kind == "class" else "function", node, body, statement)
    item.is_overload = any(decorator.endswith("overload") for decorator in decorators)
    if any(map(_PROPERTY.search, decorators)):
        item.signature = f"@property {item.signature}"
        item.bases = _named_by(field_text(node, "return_type"))
    if owner.kind == "class" and body and _OWN_ATTRIBUTE.search(body.text or b""):
        for attribute in _attributes_set_in(body):
            if attribute.name not in owner.members:
                yield attribute
    yield item


def _attributes_set_in(body: Node) -> Iterator[Item]:
    pending = [body]
    while pending:
        node = pending.pop()
        left = node.child_by_field_name("left") if node.type == "assignment" else None
        if left and field_text(left, "object") == "self":
            for attribute in _variables(node, left.child_by_field_name("attribute")):
                attribute.target = None
                yield attribute
        elif node.type.endswith(("block", "statement", "clause")):
            pending += reversed(node.named_children)


def _class(node: Node, statement: Node) -> Item:
    body = node.child_by_field_name("body")
    item = item_for(field_text(node, "name"), "class", node, body, statement)
    superclasses = node.child_by_field_name("superclasses")
    for base in children_of(superclasses):
        if base.type != "keyword_argument" and not base.is_extra:
            item.bases += [named for named in _named_by(text_of(base)) if named.names[-1] not in _WITHOUT_MEMBERS]
    _read_block(item, body)
    return item


def _variables(assignment: Node, target: Node | None) -> Iterator[Item]:
    """The names that an assignment binds. `a = b.c` is an alias, and `a = B()` has the members of `B`."""
    value = assignment.child_by_field_name("right")
    if value and value.type == "assignment":  # `a = b = c`
        yield from _variables(value, value.child_by_field_name("left"))
    while value and value.type == "assignment":
        value = value.child_by_field_name("right")
    if target and target.type in ("pattern_list", "tuple_pattern"):
        for part in target.named_children:
            yield item_for(text_of(part), "variable", assignment)
    if target is None or target.type != "identifier":
        return
    item = item_for(text_of(target), "variable", assignment)
    if len(item.signature) > _LONGEST_VARIABLE:
        item.signature = f"{item.signature[:_LONGEST_VARIABLE]}…"
    item.bases = _named_by(field_text(assignment, "type"))
    if value and _DOTTED.fullmatch(text_of(value)) and value.type in ("identifier", "attribute"):
        item.target = Reference(tuple(re.sub(r"\.(?:fget|__func__)$", "", text_of(value)).split(".")))
    elif value and value.type in ("call", "subscript") and not item.bases:
        item.bases = _named_by(text_of(value.named_children[0]))
    yield item


def _named_by(annotation: str) -> list[Reference]:
    """The class that an annotation is about.

    >>> _named_by('Optional["orm.Session[int]"]')
    [Reference(names=('orm', 'Session'), module=None, argument=None)]
    """
    match = _DOTTED.match(_WRAPPING_TYPE.sub("", annotation).lstrip("'\""))
    return [Reference(tuple(match[0].split(".")))] if match else []


def _imports(owner: Item, node: Node) -> Iterator[Item]:
    """The names that an import binds. `import *` becomes a base of the module."""
    module = field_text(node, "module_name")
    if any(child.type == "wildcard_import" for child in node.named_children):
        owner.bases.append(Reference(module=module))
    for imported in node.children_by_field_name("name"):
        name, local = field_text(imported, "name") or text_of(imported), field_text(imported, "alias")
        if module:
            item = alias(local or name, Reference((name,), module), imported)
        else:
            name = name if local else name.partition(".")[0]
            item = alias(local or name, Reference(module=name), imported)
        item.signature = f"from {module} import {item.signature}" if module else f"import {item.signature}"
        yield item


def _listed_in_all(root: Node) -> Iterator[str]:
    for statement in _statements(root):
        if (statement.text or b"").startswith(b"__all__"):
            yield from re.findall(r"""["'](\w+)["']""", text_of(statement))


def docstring(source: bytes, first_line: int) -> str:
    """That of the definition on a line, or the string after a variable. Line 0 stands for the module."""
    root = _parse(source)
    if first_line == 0:
        return _string_in(next((child for child in root.named_children if not child.is_extra), None))
    line = source.split(b"\n", first_line)[first_line - 1]
    point = first_line - 1, len(line) - len(line.lstrip())
    node = root.named_descendant_for_point_range(point, point)
    while node and node.parent and node.parent.type not in ("block", "module"):
        node = node.parent
    if node is None:
        return ""
    body = (node.child_by_field_name("definition") or node).child_by_field_name("body")
    return _string_in(body.named_children[0] if body and body.named_children else node.next_named_sibling)


def _string_in(statement: Node | None) -> str:
    if statement is None or not re.match(r"""[rRuU]?["']""", text_of(statement)):
        return ""
    try:
        with warnings.catch_warnings(action="ignore"):  # About escapes that Python does not know.
            value = ast.literal_eval(f"({text_of(statement)})")
    except (SyntaxError, ValueError):
        return ""
    return cleandoc(value).strip() if isinstance(value, str) else ""
