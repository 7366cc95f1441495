"""Runs a language's queries, and gathers what they say about each node. docs/languages.md lists the capture names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Language, Node, Query, QueryCursor

_HEADS = frozenset(
    (
        *("define", "scope", "package", "return", "ignore", "embedded"),
        *("use", "member", "call", "new", "generic", "same", "cast", "union", "tuple", "group", "entry", "keyword"),
        *("operation", "builtin", "literal", "self", "super", "load"),
    )
)
_PARTS = frozenset(
    (
        *("name", "type", "value", "base", "owner", "body", "extent", "original", "module"),
        *("object", "callee", "inner", "argument", "arguments"),
    )
)


class _Pattern(NamedTuple):
    capture: str
    head: str
    detail: str
    """What follows the dot, as in `define.class`."""


@dataclass(slots=True)
class Match:
    """All matches with the same head and node are merged, so each optional part can have a pattern of its own."""

    rank: int
    head: str
    detail: str
    node: Node
    captures: dict[str, list[Node]]

    def part(self, name: str) -> Node | None:
        nodes = self.captures.get(name)
        return nodes[0] if nodes else None

    def parts(self, name: str) -> list[Node]:
        nodes = self.captures.get(name, [])
        return nodes if len(nodes) < 2 else sorted(set(nodes), key=lambda node: node.start_byte)

    @property
    def flags(self) -> str:
        return " ".join([name[3:] for name in self.captures if name[:3] == "is."])


@cache
def _compiled(grammar: Language, files: tuple[Path, ...]) -> tuple[Query, dict[int, _Pattern]]:
    query = Query(grammar, "\n".join(file.read_text(encoding="utf-8") for file in files))
    for name in map(query.capture_name, range(query.capture_count)):
        if not (name in _PARTS or name.partition(".")[0] in _HEADS or name.startswith(("is.", "_"))):
            raise ValueError(f"@{name} in {files[-1]} is not a capture that the extractor knows.")
    return query, {}


class Captures:
    def __init__(self, grammar: Language, files: tuple[Path, ...]) -> None:
        self._query, self._patterns = _compiled(grammar, files)
        self.definitions: dict[object, Match] = {}
        """By the node of the name."""
        self.expressions: dict[int, Match] = {}
        """By node."""
        self.others: dict[str, list[Match]] = {"scope": [], "package": [], "return": [], "ignore": [], "embedded": []}

    def read(self, root: Node, ranges: Sequence[tuple[int, int]] = ()) -> None:
        """With `ranges`, only the matches that touch one of them."""
        cursor = QueryCursor(self._query)
        if not ranges:
            self._gather(cursor.matches(root))
        for start, end in ranges:
            cursor.set_byte_range(start, end)
            self._gather(cursor.matches(root))

    def merged_definitions(self) -> list[Match]:
        """In order. A function that one pattern names, as in `a.f = () => {}`, is not a nameless one besides."""
        found = dict(self.definitions)
        for match in self.definitions.values():
            if "name" in match.captures and (nameless := found.pop((match.detail, match.node.id, False), None)):
                match.captures = nameless.captures | match.captures
        return sorted(found.values(), key=lambda one: (one.part("name") or one.node).start_byte)

    def _gather(self, matches: list[tuple[int, dict[str, list[Node]]]]) -> None:
        patterns, others = self._patterns, self.others
        for rank, captures in matches:
            if not captures:
                continue
            pattern = patterns.get(rank)
            if pattern is None or pattern.capture not in captures:
                pattern = patterns[rank] = _pattern_of(captures)
            capture, head, detail = pattern
            node = captures[capture][0]
            if head in others:
                others[head] += [Match(rank, head, detail, one, captures) for one in captures[capture]]
            elif head != "define":
                new = Match(rank, head, detail, node, captures)
                known = self.expressions.setdefault(node.id, new)
                if known is not new:
                    self.expressions[node.id] = _merged(known, new)
            else:
                table = self.definitions
                for name in captures.get("name") or [node]:
                    is_named = "name" in captures
                    key = name.id if is_named and detail != "narrowing" else (detail, name.id, is_named and node.id)
                    new = Match(rank, head, detail, node, captures | {"name": [name]} if is_named else captures)
                    table[key] = _merged(table[key], new) if key in table else new


def _pattern_of(captures: dict[str, list[Node]]) -> _Pattern:
    for name in captures:
        head, _, detail = name.partition(".")
        if head in _HEADS:
            return _Pattern(name, head, detail)
    raise ValueError(f"The pattern with the captures {', '.join(captures)} does not say what it matches.")


def _merged(one: Match, other: Match) -> Match:
    """The pattern that comes first in the query file decides what the node is."""
    first, second = (one, other) if one.rank <= other.rank else (other, one)
    if first.head == second.head:
        first.captures = dict(first.captures)
        for name, nodes in second.captures.items():
            first.captures[name] = first.captures.get(name, []) + nodes
    return first
