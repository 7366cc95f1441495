"""The base of each language's translation from a syntax tree into `Code`."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from tree_sitter import Node

from seqthink_codegraph.routes.code import SKIPPED, Block, Code, Either, Items, Join, Name, Text
from seqthink_codegraph.symbols.trees import field_text, text_of


def line(node: Node) -> int:
    """The line of a definition's name, or else the node's first."""
    named = node.child_by_field_name("name") or node
    return named.start_point[0] + 1


def children(node: Node | None, *types: str) -> list[Node]:
    """The named children, without comments. With `types`, only those of these types."""
    if node is None:
        return []
    if types:
        return [child for child in node.named_children if child.type in types]
    return [child for child in node.named_children if not child.is_extra]


class Reader:
    """A node of the type `x` is translated by the method `read_x`, or as one of the tables here says.

    Any other node becomes a block of its children, so that the calls inside it are still made.
    """

    names: ClassVar[frozenset[str]] = frozenset({"identifier"})
    literals: ClassVar[frozenset[str]] = frozenset()
    """Numbers, and the pieces of a string."""
    lists: ClassVar[frozenset[str]] = frozenset()
    wrappers: ClassVar[frozenset[str]] = frozenset()
    """Nodes that stand for their first child, such as brackets and `await`."""
    strings: ClassVar[frozenset[str]] = frozenset()
    """Nodes whose children are joined into one string."""
    ignored: ClassVar[frozenset[str]] = frozenset()

    def read(self, node: Node | None) -> Code:
        if node is None or node.type in self.ignored:
            return SKIPPED
        method: Callable[[Node], Code] | None = getattr(self, f"read_{node.type}", None)
        if method:
            return method(node)
        if node.type in self.names:
            return Name(text_of(node))
        if node.type in self.literals:
            return Text(text_of(node))
        parts = self.read_all(children(node))
        if node.type in self.lists:
            return Items(parts)
        if node.type in self.strings:
            return Join([Text(""), *parts])
        if node.type in self.wrappers and parts:
            return parts[0]
        return Block(parts) if parts else SKIPPED

    def read_all(self, nodes: Iterable[Node]) -> list[Code]:
        return [self.read(node) for node in nodes if node.type not in self.ignored]

    def field(self, node: Node, name: str) -> Code:
        return self.read(node.child_by_field_name(name))

    def read_escape_sequence(self, node: Node) -> Code:
        """Only the escapes that a path or its regular expression can hold are undone."""
        escaped = text_of(node)
        return Text(escaped[1:] if escaped[1:] in ("\\", "/", "'", '"') else escaped)

    def read_binary_expression(self, node: Node) -> Code:
        sides = [self.field(node, "left"), self.field(node, "right")]
        operator = field_text(node, "operator")
        if operator == "+":
            return Join(sides)
        if operator in ("||", "??", "or"):
            return Either(sides)
        return Block(sides)

    def read_ternary_expression(self, node: Node) -> Code:
        return Either([self.field(node, "consequence"), self.field(node, "alternative")])
