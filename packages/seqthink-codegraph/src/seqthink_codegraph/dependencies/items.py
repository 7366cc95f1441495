"""What a library's file declares. It depends on the file's text alone, so it can be cached by that."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tree_sitter import Node

from seqthink_common.text import one_line

Kind = Literal["module", "namespace", "class", "type", "enum", "function", "method", "variable", "macro", "import"]

_LONGEST_SIGNATURE = 1_200
_PADDING = re.compile(r"(?<=[(\[<]) |,? (?=[)\]])")


class Reference(NamedTuple):
    """A dotted name. It starts in `module` if there is one, and otherwise where it is written."""

    names: tuple[str, ...] = ()
    module: str | None = None
    argument: Reference | None = None
    """The first type argument, as in `Partial<Options>`."""

    def __str__(self) -> str:
        return ".".join(filter(None, (self.module, *self.names)))


@dataclass(eq=False)
class Item:
    """A module, or one declaration in it."""

    name: str
    kind: Kind
    line: int = 1
    """That of its name."""
    first_line: int = 1
    last_line: int = 1
    signature: str = ""
    is_public: bool = True
    is_overload: bool = False
    """Whether it is a signature without a body, for a function that may have several."""
    gives_way: bool = False
    """Whether an inherited member of its name is likelier meant, as for a static one or one for type checkers only."""
    versions: tuple[tuple[int, ...], tuple[int, ...]] | None = None
    """The first version of the language in which it exists, and the first in which it does not."""
    has_members_of_argument: bool = False
    """Whether it is a type like `Partial<T>`."""
    members: dict[str, list[Item]] = field(default_factory=dict)
    """The likeliest meaning of a name comes first."""
    exports: dict[str, list[Item]] | None = None
    """What is visible from outside, where that is not `members`."""
    target: Reference | None = None
    """What it stands for, if it is an import or another name for something."""
    bases: list[Reference] = field(default_factory=list)
    """Where else its members are: what a class inherits, a variable's type, or a module's `import *`."""
    additions: list[Item] = field(default_factory=list)
    """Blocks in a module that add members to a type declared elsewhere, each under that type's name."""
    included: list[str] = field(default_factory=list)
    """Other files whose `additions` take effect with this module."""

    def add(self, member: Item) -> Item:
        self.members.setdefault(member.name, []).append(member)
        return member

    @property
    def visible(self) -> dict[str, list[Item]]:
        return self.members if self.exports is None else self.exports


def item_for(name: str, kind: Kind, node: Node, body: Node | None = None, outer: Node | None = None) -> Item:
    """The item that a node declares. Its signature is the node's text up to `body`, and its lines are `outer`'s."""
    outer = outer or node
    named = node.child_by_field_name("name") or node
    lines = (named.start_point[0] + 1, outer.start_point[0] + 1, outer.end_point[0] + 1)
    return Item(name, kind, *lines, _signature(node, body))


def children_of(node: Node | None) -> list[Node]:
    """The named children of a node that may be missing."""
    return node.named_children if node else []


def alias(name: str, target: Reference, node: Node) -> Item:
    """The item for an import, or for an export of something that is declared elsewhere."""
    item = item_for(name, "import", node)
    item.target = target
    return item


def _signature(node: Node, body: Node | None) -> str:
    """The declaration on one line, without comments and decorators."""
    end = min(body.start_byte if body else node.end_byte, node.start_byte + 50 * _LONGEST_SIGNATURE)
    head = bytearray((node.text or b"")[: end - node.start_byte])
    pending = [node] if re.search(rb"[#@]|/[/*]", head) else []
    while pending:
        inner = pending.pop()
        if inner.is_extra or inner.type == "decorator":
            start, stop = inner.start_byte - node.start_byte, min(inner.end_byte, end) - node.start_byte
            head[start:stop] = b" " * (stop - start)
        else:
            pending += [child for child in inner.named_children if child.start_byte < end]
    text = " ".join(head.decode(errors="ignore").split())
    return one_line(_PADDING.sub("", text), _LONGEST_SIGNATURE).rstrip(":;,= ")
