"""Runs a language's queries, and gathers what they say about each node. docs/languages.md lists the capture names.

Each pattern has one capture, its head, that says what the node is, as `@define.class` or `@call` does. Its other
captures give parts, such as `@name`, and flags, such as `@is.static`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, cast, get_args

from tree_sitter import Language, Node, Query, QueryCursor

from seqthink_codegraph.symbols.vocabulary import (
    FLAGS,
    GROUPS,
    KINDS,
    OPERATIONS,
    SCOPE_KINDS,
    Flag,
    Flags,
    Form,
    Kind,
    parse_flags,
)

Mark = Literal["scope", "package", "return", "ignore", "embedded"]
"""The heads that say something about a node, but make it neither a definition nor an expression."""
Head = Form | Mark | Literal["define", "same"]
Part = Literal[
    "name",
    "type",
    "value",
    "base",
    "owner",
    "body",
    "extent",
    "original",
    "module",
    "object",
    "callee",
    "inner",
    "argument",
    "arguments",
]

_PARTS = frozenset(get_args(Part))
_FLAG_PREFIX = "is."
_BARE = ("",)
# What may follow the dot of each head. None allows any name of a type.
_DETAILS: dict[Head, Collection[str] | None] = {
    "define": KINDS,
    "scope": {"", *SCOPE_KINDS},
    "package": _BARE,
    "return": _BARE,
    "ignore": _BARE,
    "embedded": _BARE,
    "use": {"", *FLAGS},
    "member": {"", *FLAGS},
    "load": {"", *FLAGS},
    "self": ("", "type"),
    "super": _BARE,
    "call": _BARE,
    "new": _BARE,
    "generic": _BARE,
    "cast": _BARE,
    "keyword": _BARE,
    "entry": _BARE,
    "union": _BARE,
    "tuple": ("", "type"),
    "group": {"", *GROUPS},
    "same": ("", "qualified"),
    "operation": OPERATIONS,
    "builtin": None,
    "literal": None,
}


class _Pattern(NamedTuple):
    capture: str
    """The whole name of the pattern's head, such as `define.class`."""
    head: Head
    detail: str


class _Unnamed(NamedTuple):
    """The key of a definition that its name does not identify: a nameless one, or one of a name's many narrowings."""

    kind: str
    node_id: int
    name_id: int | None = None


@dataclass(slots=True)
class Match:
    """What the patterns say about one node.

    All matches with the same head and node are merged, so each optional part can have a pattern of its own.
    """

    rank: int
    """The place of its first pattern in the query files."""
    head: Head
    detail: str
    """What follows the dot of the head, such as `class` in `define.class`."""
    node: Node
    captures: dict[str, list[Node]]
    """Several matches may share this, so it is replaced and never changed."""

    @property
    def kind(self) -> Kind:
        """What a match with the head `define` defines."""
        return cast(Kind, self.detail)

    @kind.setter
    def kind(self, kind: Kind) -> None:
        self.detail = kind

    def has(self, part: Part) -> bool:
        return part in self.captures

    def part(self, part: Part) -> Node | None:
        """The first node of a part."""
        nodes = self.captures.get(part)
        return nodes[0] if nodes else None

    def parts(self, part: Part) -> list[Node]:
        """All the nodes of a part, each once, in the order of the source."""
        nodes = self.captures.get(part, [])
        if len(nodes) < 2:
            return nodes
        return sorted(set(nodes), key=lambda node: node.start_byte)

    def set_part(self, part: Part, nodes: list[Node]) -> None:
        self.captures = {**self.captures, part: nodes}

    def remove_part(self, part: Part) -> None:
        self.captures = dict(self.captures)
        self.captures.pop(part, None)

    def add_flag(self, flag: Flag) -> None:
        self.captures = {**self.captures, _FLAG_PREFIX + flag: []}

    def flags(self, with_detail: bool = False) -> Flags:
        """Those that its `@is.` captures set. With `with_detail`, also the one in a head such as `@use.type`."""
        return _flags_among(self.detail if with_detail else "", *self.captures)


@cache
def _flags_among(detail: str, *captures: str) -> Flags:
    words = [name.removeprefix(_FLAG_PREFIX) for name in captures if name.startswith(_FLAG_PREFIX)]
    return parse_flags(" ".join([detail, *words]))


def _is_known(capture: str) -> bool:
    """Whether a query file may use a capture.

    >>> [_is_known(name) for name in ("define.class", "is.static", "define.clas", "is.statik", "use.typo")]
    [True, True, False, False, False]
    """
    if capture in _PARTS or capture.startswith("_"):
        return True
    if capture.startswith(_FLAG_PREFIX):
        return capture.removeprefix(_FLAG_PREFIX) in FLAGS
    head, _, detail = capture.partition(".")
    if head not in _DETAILS:
        return False
    details = _DETAILS[head]
    return details is None or detail in details


@cache
def _compiled(grammar: Language, files: tuple[Path, ...]) -> tuple[Query, dict[int, _Pattern]]:
    """The query of some files, and a place to remember each pattern's head. Raises ValueError for unknown captures."""
    query = Query(grammar, "\n".join(file.read_text(encoding="utf-8") for file in files))
    for name in map(query.capture_name, range(query.capture_count)):
        if not _is_known(name):
            listed = " or ".join(map(str, files))
            raise ValueError(f"@{name} in {listed} is not a capture that the extractor knows. See vocabulary.py.")
    return query, {}


class Captures:
    """The merged matches of one file."""

    def __init__(self, grammar: Language, files: tuple[Path, ...]) -> None:
        self._query, self._patterns = _compiled(grammar, files)
        self.definitions: dict[int | _Unnamed, Match] = {}
        """By the id of the name's node."""
        self.expressions: dict[int, Match] = {}
        """By the id of the node."""
        self.marks: dict[Head, list[Match]] = {mark: [] for mark in get_args(Mark)}

    def read(self, root: Node, ranges: Sequence[tuple[int, int]] = ()) -> None:
        """Adds the matches in a tree. With `ranges`, only those that touch one of them."""
        cursor = QueryCursor(self._query)
        if not ranges:
            self._gather(cursor.matches(root))
        for start, end in ranges:
            cursor.set_byte_range(start, end)
            self._gather(cursor.matches(root))

    def is_nameless_function(self, node: Node) -> bool:
        return _Unnamed("function", node.id) in self.definitions

    def merged_definitions(self) -> list[Match]:
        """The definitions in the order of the source.

        A function that one pattern names, as in `a.f = () => {}`, is not a nameless one besides.
        """
        merged = dict(self.definitions)
        for match in self.definitions.values():
            if match.has("name"):
                nameless = merged.pop(_Unnamed(match.detail, match.node.id), None)
                if nameless:
                    match.captures = nameless.captures | match.captures
        return sorted(merged.values(), key=lambda match: (match.part("name") or match.node).start_byte)

    def _gather(self, matches: list[tuple[int, dict[str, list[Node]]]]) -> None:
        """Files each of tree-sitter's matches under marks, definitions or expressions, merged with earlier ones."""
        for rank, captures in matches:
            if not captures:
                continue
            pattern = self._patterns.get(rank)
            if pattern is None or pattern.capture not in captures:  # Each choice of a pattern may have its own head.
                pattern = self._patterns[rank] = _pattern_of(captures)
            capture, head, detail = pattern
            if head in self.marks:
                for node in captures[capture]:
                    self.marks[head].append(Match(rank, head, detail, node, captures))
                continue
            node = captures[capture][0]
            match = Match(rank, head, detail, node, captures)
            if head == "define":
                self._add_definitions(match)
                continue
            known = self.expressions.setdefault(node.id, match)
            if known is not match:
                self.expressions[node.id] = _merged(known, match)

    def _add_definitions(self, match: Match) -> None:
        """One match defines each name that it captured, as for `var a, b int`."""
        names = match.captures.get("name")
        if not names:
            self._add_definition(_Unnamed(match.detail, match.node.id), match)
            return
        for name in names:
            named = Match(match.rank, match.head, match.detail, match.node, {**match.captures, "name": [name]})
            if match.detail == "narrowing":
                self._add_definition(_Unnamed(match.detail, match.node.id, name.id), named)
            else:
                self._add_definition(name.id, named)

    def _add_definition(self, key: int | _Unnamed, match: Match) -> None:
        known = self.definitions.get(key)
        self.definitions[key] = _merged(known, match) if known else match


def _pattern_of(captures: dict[str, list[Node]]) -> _Pattern:
    """Finds the head among a match's captures. Raises ValueError if it has none."""
    for name in captures:
        head, _, detail = name.partition(".")
        if head in _DETAILS:
            return _Pattern(name, head, detail)
    raise ValueError(f"The pattern with the captures {', '.join(captures)} does not say what it matches.")


def _merged(known: Match, new: Match) -> Match:
    """Joins two matches of one node. The pattern that comes first in the query files decides what the node is."""
    first, second = (known, new) if known.rank <= new.rank else (new, known)
    if first.head == second.head:
        first.captures = dict(first.captures)
        for name, nodes in second.captures.items():
            first.captures[name] = first.captures.get(name, []) + nodes
    return first
