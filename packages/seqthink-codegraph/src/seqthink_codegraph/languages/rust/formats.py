"""Finds the names that Rust's format strings capture, as `"{count}"` does, and adds them as uses."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.captures import Captures, Match
from seqthink_codegraph.symbols.facts import Definition, Expression, Facts, Scope
from seqthink_codegraph.symbols.vocabulary import NO_FLAGS, Flags, flag_set

# How many arguments come before the format string, for the macros of the standard library, `log` and `anyhow`.
_ARGUMENTS_BEFORE = {
    **dict.fromkeys(("format", "format_args", "print", "println", "eprint", "eprintln"), 0),
    **dict.fromkeys(("panic", "todo", "unimplemented", "unreachable", "anyhow", "bail"), 0),
    **dict.fromkeys(("trace", "debug", "info", "warn", "error"), 0),
    **dict.fromkeys(("write", "writeln", "assert", "debug_assert", "ensure"), 1),
    **dict.fromkeys(("assert_eq", "assert_ne", "debug_assert_eq", "debug_assert_ne"), 2),
}
_STRING_NODES = ("string_literal", "raw_string_literal")
_STRING = re.compile(rb'r(#*)".*?"\1|"(?:\\.|[^"\\])*"', re.DOTALL)
_PLACEHOLDER = re.compile(rb"\{\{|\\u\{|\{(?P<inside>[^{}]*)\}")
# The value at the start of a placeholder, or a width or precision such as `width$`.
_NAME_INSIDE = re.compile(rb"(?<=\{)[A-Za-z_]\w*(?=\s*[:}])|[A-Za-z_]\w*(?=\$)")
# The attributes of `thiserror` and `derive_more`, whose format strings see the fields of their item.
_FORMAT_ATTRIBUTE = re.compile(rb"#\[(?:error|display)\(\s*(?=r?#*\")")


def mark_strings(captures: Captures) -> None:
    """Adds a `format` definition for each string with a brace among a macro's arguments. It spans all the arguments.

    In a macro that we do not know, the string may be a format or not, so it gets the flag `unparsed`.
    """
    for embedded in captures.marks["embedded"]:
        arguments = embedded.node
        macro = trees.field_text(arguments.parent or arguments, "macro").rpartition("::")[2]
        for position, string in _strings_among(arguments):
            if macro in _ARGUMENTS_BEFORE and position != _ARGUMENTS_BEFORE[macro]:
                continue
            match = captures.definitions[string.id] = Match(0, "define", "format", string, {"extent": [arguments]})
            if macro not in _ARGUMENTS_BEFORE:
                match.add_flag("unparsed")


def _strings_among(arguments: Node) -> Iterator[tuple[int, Node]]:
    """The strings with a brace that stand directly in a macro's brackets, each after the number of its argument."""
    if b"{" not in (arguments.text or b""):
        return
    position = 0
    for token in arguments.children:
        if token.type == ",":
            position += 1
        elif token.type in _STRING_NODES and b"{" in (token.text or b""):
            yield position, token


def add_captures(facts: Facts, source: bytes) -> None:
    """Adds a use for each name in the strings that `mark_strings` marked."""
    for string in facts.definitions:
        if string.kind == "format":
            flags = string.flags & flag_set("unparsed")
            for name in _captured_names(source, string.start, string.span.end):
                _add_use(facts, name, string.scope, flags)


def add_attribute_captures(facts: Facts, item: Definition, attributes_start: int, source: bytes) -> None:
    """Adds a use for each name in `#[error("...")]` above a struct or variant: of its field, if it has such a one."""
    for attribute in _FORMAT_ATTRIBUTE.finditer(source, attributes_start, item.span.start):
        fields = {field.name for field in facts.definitions if field.scope is item.body}
        for name in _captured_names(source, attribute.end(), item.span.start):
            if name[0].decode() not in fields:
                _add_use(facts, name, item.scope, NO_FLAGS)
                continue
            owner = Expression("definition", "", item.start, item.line, item.scope, definition=item)
            facts.expressions.append(owner)
            field = _add_use(facts, name, item.scope, flag_set("field"))
            field.form, field.parts = "member", (owner,)


def _captured_names(source: bytes, start: int, arguments_end: int) -> Iterator[re.Match[bytes]]:
    """The names in the string at `start`, except those that the arguments after it give a value.

    >>> code = b'"{a} {{b}} {0} {c:>width$} {d}", 1, d = 2'
    >>> [name[0] for name in _captured_names(code, 0, len(code))]
    [b'a', b'c', b'width']
    """
    string = _STRING.match(source, start)
    if string is None:  # Such as a byte string.
        return
    arguments = source[string.end() : arguments_end]
    for placeholder in _PLACEHOLDER.finditer(source, *string.span()):
        if not placeholder["inside"]:
            continue
        for name in _NAME_INSIDE.finditer(source, *placeholder.span()):
            if not re.search(rb",\s*%b\s*=(?!=)" % name[0], arguments):
                yield name


def _add_use(facts: Facts, name: re.Match[bytes], scope: Scope, flags: Flags) -> Expression:
    use = Expression("use", name[0].decode(), name.start(), trees.line_at(name.string, name.start()), scope, flags)
    facts.expressions.append(use)
    return use
