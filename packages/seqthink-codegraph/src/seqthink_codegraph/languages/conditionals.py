"""The `#if` of C, C++ and C#. Every branch is read where that parses, and one configuration settles ties."""

import ast
import operator
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Language, Node

from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.facts import FUNCTIONS, Definition, Expression, Facts, Span

_DIRECTIVE = re.compile(
    rb"""^[ \t]* \# [ \t]* (?P<word>\w+)
         (?P<rest> (?: \\\n | /\*(?s:.*?)\*/ | . )* )  # A backslash or a comment carries it on to the next line.""",
    re.MULTILINE | re.VERBOSE,
)
_COMMENT = re.compile(rb"/\*.*?\*/|//.*|\\\n", re.DOTALL)
_TERM = re.compile(
    r"""defined \s* \(? \s* (?P<tested>\w+) (?:\s*\))?
      | (?P<number>\d+) [uUlL]* \b
      | (?P<macro>\w+) (?P<arguments>\s*\([^()]*\))?
      | && | \|\| | !(?!=)""",
    re.VERBOSE,
)
# Compilers and systems set these, so one that the usual build lacks is known to be unset.
_PLATFORM_MACRO = re.compile(r"_\w+|WIN(?:32|64)|false")
_PYTHON_OPERATORS = {"&&": " and ", "||": " or ", "!": " not "}
_COMPARISONS: dict[type, Callable[[int, int], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_LONGEST_CONDITION = 2000
_NEAR_BYTES = 200


class Directives(NamedTuple):
    spans: list[Span]
    """Those of the directives themselves."""
    inactive: list[Span]
    """The branches that the configuration skips."""
    undecided: list[Span]
    """The inactive branches that a macro which we do not know could switch on."""


@dataclass
class _Conditional:
    """An `#if` whose `#endif` has not come yet."""

    has_taken_a_branch: bool = False
    is_sure: bool = False
    """Whether the branch was taken whatever the unknown macros are."""


class _SkippedBranch(NamedTuple):
    depth: int
    start: int
    is_undecided: bool


def read_directives(source: bytes, defined: Mapping[str, int]) -> Directives:
    r"""Finds a file's directives, and the branches that are skipped when these macros and the file's own are set.

    >>> read_directives(b"#if A\na\n#else\nb\n#endif", {"A": 1}).inactive
    [Span(start=13, end=16)]
    """
    found = Directives([], [], [])
    defined = dict(defined)
    open_conditionals: list[_Conditional] = []
    skipped: _SkippedBranch | None = None
    for directive in _DIRECTIVE.finditer(source):
        found.spans.append(Span(*directive.span()))
        word = directive["word"].decode()
        rest = _COMMENT.sub(b" ", directive["rest"]).decode(errors="replace").strip()
        ends_a_branch = word == "endif" or word.startswith("el")
        if ends_a_branch and skipped and skipped.depth == len(open_conditionals):
            found.inactive.append(Span(skipped.start, directive.start()))
            if skipped.is_undecided:
                found.undecided.append(found.inactive[-1])
            skipped = None

        if word.startswith("if"):
            open_conditionals.append(_Conditional())
        if word == "endif":
            del open_conditionals[-1:]
        elif word.startswith(("if", "el")) and open_conditionals:
            is_taken, is_sure = _enter_branch(open_conditionals[-1], _condition_of(word, rest), defined)
            if not is_taken and skipped is None:
                skipped = _SkippedBranch(len(open_conditionals), directive.end(), is_undecided=not is_sure)
        elif word == "define" and rest and not skipped:
            name, *value = rest.split()
            defined[name] = int(value[0]) if value and value[0].isdecimal() else 1
    return found


def _condition_of(word: str, rest: str) -> str:
    """The condition of a directive, as `#if` would spell it.

    >>> _condition_of("ifndef", "A"), _condition_of("elif", "B > 1"), _condition_of("else", "")
    ('!defined A', 'B > 1', '1')
    """
    if word.endswith("ifdef"):
        return f"defined {rest}"
    if word.endswith("ifndef"):
        return f"!defined {rest}"
    return "1" if word == "else" else rest


def _enter_branch(conditional: _Conditional, condition: str, defined: Mapping[str, int]) -> tuple[bool, bool]:
    """Whether the next branch of a conditional is taken, and whether that is so whatever the unknown macros are."""
    if conditional.is_sure:
        return False, True
    holds = _holds(condition, defined, unknown=0)
    is_sure = holds == _holds(condition, defined, unknown=1)
    if conditional.has_taken_a_branch:
        return False, is_sure and not holds
    if holds:
        conditional.has_taken_a_branch = True
        conditional.is_sure = is_sure
    return holds, is_sure


def _holds(condition: str, defined: Mapping[str, int], unknown: int) -> bool:
    """Whether a condition holds if every unknown macro has the value `unknown`. One that we cannot read does.

    >>> _holds("defined(A) && B > 1", {"A": 1, "B": 2}, 0), _holds("C", {}, 1), _holds("defined _WIN32", {}, 1)
    (True, True, False)
    """

    def value_of_unset(name: str) -> int:
        return 0 if _PLATFORM_MACRO.fullmatch(name) else unknown

    def in_python(term: re.Match[str]) -> str:
        if term["tested"]:
            return "1" if term["tested"] in defined else str(value_of_unset(term["tested"]))
        if term["number"]:
            return term["number"].lstrip("0") or "0"
        if term["macro"] == "true" or term["arguments"]:  # A test such as `__has_include(...)` is taken to pass.
            return "1"
        if term["macro"]:
            return str(defined.get(term["macro"], value_of_unset(term["macro"])))
        return _PYTHON_OPERATORS[term[0]]

    translated = _TERM.sub(in_python, condition[:_LONGEST_CONDITION]).strip()
    try:
        return bool(_value(ast.parse(translated, mode="eval").body))
    except (SyntaxError, ValueError, RecursionError):
        return True


def _value(node: ast.expr) -> int:
    """The value of logic and comparisons on whole numbers. Arithmetic gives 0."""
    if isinstance(node, ast.BoolOp):
        values = map(_value, node.values)
        return all(values) if isinstance(node.op, ast.And) else any(values)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return not _value(node.operand)
    if isinstance(node, ast.Compare) and type(node.ops[0]) in _COMPARISONS:
        compare = _COMPARISONS[type(node.ops[0])]
        return compare(_value(node.left), _value(node.comparators[0]))
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    return 0


def parse_branches(grammar: Language, code: bytes, root: Node, inactive: list[Span]) -> Node:
    """A tree of `code` with fewer errors than `root`, if leaving out inactive branches gives one.

    Branches can break the syntax together, as two heads of one body do. Those near an error go first, and then all.
    """
    errors = trees.error_spans(root) if inactive else []
    if not errors:
        return root
    suspects = [branch for branch in inactive if _may_cause(branch, errors, code)]
    for dropped in (suspects, inactive):
        if dropped and errors:
            other = trees.parse(grammar, trees.without(code, dropped))
            remaining = trees.error_spans(other)
            if len(remaining) < len(errors):
                root, errors = other, remaining
    return root


def _may_cause(branch: Span, errors: list[Span], code: bytes) -> bool:
    """Whether a branch leaves a bracket open, or lies near a syntax error."""
    for opening, closing in ((b"{", b"}"), (b"(", b")")):
        if code.count(opening, *branch) != code.count(closing, *branch):
            return True
    return any(error.start < branch.end + _NEAR_BYTES and branch.start - _NEAR_BYTES < error.end for error in errors)


def mark_inactive(facts: Facts, directives: Directives) -> None:
    """Flags the definitions and expressions that lie in skipped branches."""
    for inactive in _inside(directives.inactive, [*facts.definitions, *facts.expressions]):
        inactive.add_flag("inactive")
    for undecided in _inside(directives.undecided, [*facts.definitions]):
        undecided.add_flag("undecided")


def _inside(spans: list[Span], items: list[Definition | Expression]) -> Iterator[Definition | Expression]:
    """The items that start in one of some spans, which are in order and do not overlap."""
    if not spans:
        return
    edges = [edge for span in spans for edge in span]
    for item in items:
        if bisect_right(edges, item.start) % 2:  # After an odd number of edges, a span is still open.
            yield item


def with_other_bodies(targets: list[Definition], is_same: Callable[[Definition, Definition], bool]) -> list[Definition]:
    """Some targets of a use, and the bodies that their functions have in branches which we cannot rule out.

    `is_same` says whether two functions of one name are one overload.
    """
    found = list(targets)
    for function in targets:
        if function.kind not in FUNCTIONS:
            continue
        for other in function.file.named[function.name]:
            if "undecided" not in other.flags or "declaration" in other.flags or other in found:
                continue
            is_twin = other.kind == function.kind and other.full_name == function.full_name
            if is_twin and is_same(function, other):
                found.append(other)
    return found
