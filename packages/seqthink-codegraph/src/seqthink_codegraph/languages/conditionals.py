"""The `#if` of C, C++ and C#. Every branch is read where that parses, and one configuration settles ties."""

import ast
import operator
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from tree_sitter import Language, Node

from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.facts import Definition, Expression, Facts

Span = tuple[int, int]

_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(\w+)((?:\\\n|/\*(?s:.*?)\*/|.)*)", re.MULTILINE)
_COMMENT = re.compile(rb"/\*.*?\*/|//.*|\\\n", re.DOTALL)
_TERM = re.compile(r"defined\s*\(?\s*(\w+)(?:\s*\))?|(\d+)[uUlL]*\b|(\w+)(\s*\([^()]*\))?|&&|\|\||!(?!=)")
_WORDS = {"&&": " and ", "||": " or ", "!": " not "}
_COMPARISONS: dict[type, Callable[[int, int], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Directives(NamedTuple):
    spans: list[Span]
    inactive: list[Span]
    """The branches that the configuration skips."""


def read_directives(source: bytes, defined: Mapping[str, int]) -> Directives:
    found, defined = Directives([], []), dict(defined)
    taken: list[bool] = []
    """For each open conditional, whether one of its branches has been."""
    skipped_from: tuple[int, int] | None = None
    for directive in _DIRECTIVE.finditer(source):
        word, rest = directive[1].decode(), _COMMENT.sub(b" ", directive[2]).decode(errors="replace").strip()
        found.spans.append(directive.span())
        if word in ("elif", "else", "endif") and skipped_from and skipped_from[0] == len(taken):
            found.inactive.append((skipped_from[1], directive.start()))
            skipped_from = None
        if word.startswith("if"):
            taken.append(False)
        if word == "endif":
            del taken[-1:]
        elif word.startswith(("if", "el")) and taken:
            condition = {"ifdef": f"defined {rest}", "ifndef": f"!defined {rest}", "else": "1"}.get(word, rest)
            if not taken[-1] and _holds(condition, defined):
                taken[-1] = True
            else:
                skipped_from = skipped_from or (len(taken), directive.end())
        elif word == "define" and rest and not skipped_from:
            name, *value = rest.split()
            defined[name] = int(value[0]) if value and value[0].isdecimal() else 1
    return found


def parse_branches(grammar: Language, source: bytes, inactive: list[Span]) -> Node:
    """`source` has no directives left. Branches that break the syntax together, as two heads of one body do, go."""
    root = trees.parse(grammar, source)
    if root.has_error and inactive:
        errors = trees.error_spans(root)
        for dropped in ([span for span in inactive if _is_near(span, errors, source)], inactive):
            other = trees.parse(grammar, without(source, dropped)) if dropped and errors else root
            if len(remaining := trees.error_spans(other)) < len(errors):
                root, errors = other, remaining
    return root


def without(source: bytes, spans: Iterable[Span]) -> bytes:
    code = bytearray(source)
    for start, end in spans:
        code[start:end] = trees.blanked(source[start:end])
    return bytes(code)


def mark_inactive(facts: Facts, spans: list[Span]) -> None:
    edges = [edge for span in spans for edge in span]
    parts: list[Definition | Expression] = [*facts.definitions, *facts.expressions] if spans else []
    for one in parts:
        if bisect_right(edges, one.start) % 2:
            one.flags |= {"inactive"}


def _is_near(span: Span, errors: list[Span], source: bytes) -> bool:
    is_unbalanced = any(source.count(pair[:1], *span) != source.count(pair[1:], *span) for pair in (b"{}", b"()"))
    return is_unbalanced or any(start < span[1] + 200 and span[0] - 200 < end for start, end in errors)


def _holds(condition: str, defined: Mapping[str, int]) -> bool:
    def translated(term: re.Match[str]) -> str:
        if term[3]:  # A test for a feature, such as `__has_include(...)`, is taken to pass.
            return "1" if term[3] == "true" or term[4] else str(defined.get(term[3], 0))
        return str(int(term[1] in defined)) if term[1] else term[2].lstrip("0") or "0" if term[2] else _WORDS[term[0]]

    try:
        return bool(_value(ast.parse(_TERM.sub(translated, condition[:2000]).strip(), mode="eval").body))
    except (SyntaxError, ValueError, RecursionError):
        return True


def _value(node: ast.expr) -> int:
    if isinstance(node, ast.BoolOp):
        return (all if isinstance(node.op, ast.And) else any)(map(_value, node.values))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return not _value(node.operand)
    if isinstance(node, ast.Compare) and type(node.ops[0]) in _COMPARISONS:
        return _COMPARISONS[type(node.ops[0])](_value(node.left), _value(node.comparators[0]))
    return int(isinstance(node, ast.Constant) and isinstance(node.value, int) and node.value)
