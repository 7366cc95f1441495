"""What Rust's queries cannot say."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Language, Node

from seqthink_codegraph.languages.rust.conditions import is_left_out
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.facts import VARIABLES, Expression, Facts, Scope
from seqthink_codegraph.symbols.hooks.reading import Syntax

MODULE_MARK = "mod "
"""Starts the `module` of a `mod` line. The path that follows is from the declaring module's folder."""

_GAP = re.compile(rb"(?:\s+|//.*)*+")
_TEST_MARK = re.compile(r"#\[(?:\w+::)*(?:\w*test|test_case)\b")
_PATH_MARK = re.compile(r'#\[path\s*=\s*"([^"]+)"')
_NAME = re.compile(rb"[A-Za-z]")
_MARKERS = ("attribute", "item", "prefix")


class RustSyntax(Syntax):
    def embedded(self, node: Node, grammar: Language, source: bytes) -> Iterator[tuple[Node, Node]]:
        """A macro's arguments: items between braces, else a tuple or an array."""
        if _NAME.search(source, node.start_byte, node.end_byte):
            yield node, trees.parse_part(grammar, source, node, margin=source[node.start_byte] == ord("{"))

    def finish(self, facts: Facts, source: bytes) -> None:
        facts.apply_bounds()
        _join_prefixes(facts)
        attributes = _attributes(facts, source)
        inline = {one.body: one.name for one in facts.definitions if one.kind == "namespace"}
        field_counts: Counter[Scope] = Counter()
        left_out_until = 0
        for one in sorted(facts.definitions, key=lambda one: one.span[0]):
            own = attributes.get(one.span[0], "")
            if is_left_out(own):
                left_out_until = max(left_out_until, one.span[1])
            if one.start < left_out_until:
                one.flags |= {"inactive"}
            if "module" in one.flags:
                folders = [inline[scope] for scope in one.scope.outwards() if scope in inline][::-1]
                named = _PATH_MARK.search(own)
                one.module = MODULE_MARK + "/".join([*folders, named[1] if named else one.name.removeprefix("r#")])
            elif "numbered" in one.flags:
                one.name, one.signature = str(field_counts[one.scope]), ""
                field_counts[one.scope] += 1
            elif one.kind == "macro":
                one.flags |= {"leaves_out"} if is_left_out(source[slice(*one.span)].decode(errors="replace")) else set()
            elif one.kind in VARIABLES and one.name[:1].isupper() and "item" not in one.flags and one.is_local:
                facts.expressions.append(Expression("use", one.name, one.start, one.line, one.scope))  # As `None`.
                one.name = ""
            elif one.kind == "function" and one.name:
                one.flags |= {"test"} if _TEST_MARK.search(own) else set()
                one.flags |= {"main"} if one.name == "main" and one.scope is facts.top else set()
        facts.add_unparsed(
            source, [(one.start + len(one.name), one.span[1]) for one in facts.definitions if one.kind == "macro"]
        )
        facts.definitions = [one for one in facts.definitions if one.kind not in _MARKERS]


def _attributes(facts: Facts, source: bytes) -> dict[int, str]:
    """The text of each run of attributes, by where the item after it starts."""
    found: dict[int, str] = {}
    for one in (one for one in facts.definitions if one.kind == "attribute"):
        gap = _GAP.match(source, one.span[1])
        found[gap.end() if gap else 0] = found.pop(one.span[0], "") + source[slice(*one.span)].decode(errors="replace")
    return found


def _join_prefixes(facts: Facts) -> None:
    prefixes = [one for one in facts.definitions if one.kind == "prefix"]
    starts = [one.start for one in prefixes]
    for one in (one for one in facts.definitions if one.kind in ("import", "prefix")):
        before = reversed(prefixes[: bisect_right(starts, one.span[0] - 1)][-20:])
        prefix = next((each for each in before if one.span[1] <= each.span[1]), None)
        root = one.value
        while root and root.form == "member":
            root = root.inner
        if prefix and prefix.value and (root is None or (root.name == "self" and root is one.value)):
            one.value, one.name = prefix.value, prefix.value.name if one.name == "self" else one.name
        elif prefix and root:
            root.form, root.parts = "member", (prefix.value,)
        one.span = (prefix.span[0], one.span[1]) if prefix else one.span  # Its own path cannot mean it.
        one.module = prefix.module if prefix else root.name if root else ""
