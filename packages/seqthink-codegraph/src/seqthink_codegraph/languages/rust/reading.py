"""What Rust's queries cannot say."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Language, Node

from seqthink_codegraph.languages.rust import formats
from seqthink_codegraph.languages.rust.conditions import is_left_out
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.captures import Captures
from seqthink_codegraph.symbols.facts import VARIABLES, Definition, Facts, Scope, Span
from seqthink_codegraph.symbols.gaps import gap
from seqthink_codegraph.symbols.hooks.reading import Syntax
from seqthink_codegraph.symbols.vocabulary import Kind

MODULE_MARK = "mod "
"""Starts the `module` of a `mod` line. The path that follows is from the declaring module's folder."""

_SPACE_AND_COMMENTS = re.compile(rb"(?:\s+|//.*)*+")
_TEST_MARK = re.compile(r"#\[(?:\w+::)*(?:\w*test|test_case)\b")
_PATH_MARK = re.compile(r'#\[path\s*=\s*"([^"]+)"')
_LETTER = re.compile(rb"[A-Za-z]")
_MARKERS: frozenset[Kind] = frozenset(("attribute", "item", "prefix", "format"))


class RustSyntax(Syntax):
    grammar_gaps = (gap(rb"\b(safe) (?:fn|static) "),)

    def embedded(self, node: Node, grammar: Language, source: bytes) -> Iterator[tuple[Node, Node]]:
        """A macro's arguments are read as the items between its braces, or else as a tuple or an array."""
        if _LETTER.search(source, node.start_byte, node.end_byte):
            margin = 1 if source.startswith(b"{", node.start_byte) else 0
            yield node, trees.parse_part(grammar, source, node, margin)

    def amend(self, captures: Captures) -> None:
        formats.mark_strings(captures)

    def finish(self, facts: Facts, source: bytes) -> None:
        """Reads `where` clauses, `use` trees, tuple fields, attributes, format strings and the bodies of macros."""
        facts.apply_bounds()
        _join_prefixes(facts)
        _number_fields(facts)
        _read_attributes(facts, source)
        formats.add_captures(facts, source)
        macro_bodies = []
        for definition in facts.definitions:
            if definition.kind == "macro":
                body = Span(definition.start + len(definition.name), definition.span.end)
                macro_bodies.append(body)
                if is_left_out(_text(source, body)):
                    definition.add_flag("leaves_out")
            elif _is_constant_in_pattern(definition):
                facts.turn_into_use(definition)
        facts.add_unparsed(source, macro_bodies)
        facts.definitions = [definition for definition in facts.definitions if definition.kind not in _MARKERS]


def _text(source: bytes, span: Span) -> str:
    return source[span.start : span.end].decode(errors="replace")


def _is_constant_in_pattern(definition: Definition) -> bool:
    """Whether a name in a pattern only looks like a new variable, as `None` does."""
    if definition.kind not in VARIABLES or "item" in definition.flags:
        return False
    return definition.name[:1].isupper() and definition.is_local


def _number_fields(facts: Facts) -> None:
    """The fields of a tuple struct are called 0, 1 and so on."""
    counts: Counter[Scope] = Counter()
    for field in facts.definitions:
        if "numbered" in field.flags:
            field.name, field.signature = str(counts[field.scope]), ""
            counts[field.scope] += 1


def _read_attributes(facts: Facts, source: bytes) -> None:
    """Applies what `#[cfg]`, `#[path]`, `#[test]` and `#[error]` say about the items after them."""
    runs = _attribute_runs(facts, source)
    owners = facts.owners()
    left_out_until = 0
    for definition in sorted(facts.definitions, key=lambda definition: definition.span.start):
        run = runs.get(definition.span.start)
        attributes = _text(source, run) if run else ""
        if attributes and is_left_out(attributes):
            left_out_until = max(left_out_until, definition.span.end)
        if definition.start < left_out_until:
            definition.add_flag("inactive")

        if "module" in definition.flags:
            definition.module = MODULE_MARK + _module_path(definition, attributes, owners)
        elif definition.kind == "macro" and "macro_export" not in attributes:
            if _ends_with_its_scope(definition, runs, owners, source):
                definition.add_flag("private")
        elif definition.kind == "class" and run:
            formats.add_attribute_captures(facts, definition, run.start, source)
        elif definition.kind == "function" and definition.name:
            if _TEST_MARK.search(attributes):
                definition.add_flag("test")
            if definition.name == "main" and definition.scope is facts.top:
                definition.add_flag("main")


def _ends_with_its_scope(
    macro: Definition, runs: dict[int, Span], owners: dict[Scope, Definition], source: bytes
) -> bool:
    """Whether a macro lies in a function, or in an inline module that does not hand it on with `#[macro_use]`."""
    if macro.scope.kind != "namespace":
        return macro.is_local
    run = runs.get(owners[macro.scope].span.start)
    return run is None or "macro_use" not in _text(source, run)


def _attribute_runs(facts: Facts, source: bytes) -> dict[int, Span]:
    """The span of each run of attributes, by where the item after it starts."""
    runs: dict[int, Span] = {}
    for attribute in facts.definitions:
        if attribute.kind == "attribute":
            earlier = runs.pop(attribute.span.start, attribute.span)
            gap = _SPACE_AND_COMMENTS.match(source, attribute.span.end)
            assert gap  # It may be empty.
            runs[gap.end()] = Span(earlier.start, attribute.span.end)
    return runs


def _module_path(module: Definition, attributes: str, owners: dict[Scope, Definition]) -> str:
    """The path that a `mod` line names: a folder for each inline module around it, and its `#[path]` or its name."""
    written = _PATH_MARK.search(attributes)
    parts = [written[1] if written else module.name.removeprefix("r#")]
    for scope in module.scope.outwards():
        if scope.kind == "namespace":
            parts.insert(0, owners[scope].name)
    return "/".join(parts)


def _join_prefixes(facts: Facts) -> None:
    """Makes the b of `use a::{b}` a member of a, and sets each import's `module` to the first name of its path."""
    open_prefixes: list[Definition] = []
    for definition in facts.definitions:
        if definition.kind != "import" and definition.kind != "prefix":
            continue
        while open_prefixes and open_prefixes[-1].span.end < definition.span.end:
            open_prefixes.pop()
        _put_under(open_prefixes[-1] if open_prefixes else None, definition)
        if definition.value and (definition.kind == "prefix" or "wildcard" in definition.flags):
            definition.value.add_flag("type")  # It is a module or an enum, though a function may have its name.
        if definition.kind == "prefix":
            open_prefixes.append(definition)


def _put_under(prefix: Definition | None, item: Definition) -> None:
    """Joins an item's path to that of the braces around it: in `use a::{b::c}`, `b::c` becomes `a::b::c`."""
    first = item.value
    while first and first.form == "member":
        first = first.inner
    if prefix is None:
        item.module = first.name if first else ""
        return
    is_prefix_itself = first is None or (first.name == "self" and first is item.value)  # `a::{*}` or `a::{self}`
    if is_prefix_itself and prefix.value:
        item.value = prefix.value
        if item.name == "self":
            item.name = prefix.value.name
    elif first:
        first.form, first.parts = "member", (prefix.value,)
    item.span = Span(prefix.span.start, item.span.end)  # So that no part of its own path can mean it.
    item.module = prefix.module
