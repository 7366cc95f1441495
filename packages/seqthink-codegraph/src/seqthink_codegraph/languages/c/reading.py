"""Reads C and C++ without a preprocessor. Directives are read from the text, and blanked before the rest is parsed."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from seqthink_codegraph.languages import conditionals
from seqthink_codegraph.languages.c import declarators
from seqthink_codegraph.languages.c.decorations import parse_without_decorations
from seqthink_codegraph.languages.c.dialects import Preprocessed, preprocess
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.captures import Captures
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPES, Definition, Facts, Lines, Scope, Span
from seqthink_codegraph.symbols.hooks.reading import Parsed, Syntax
from seqthink_codegraph.symbols.model import Import, Outline
from seqthink_codegraph.symbols.signatures import LONGEST_SIGNATURE
from seqthink_codegraph.symbols.vocabulary import NO_FLAGS, flag_set
from seqthink_common.text import one_line

_INCLUDE = re.compile(rb'\s*#\s*(?:include|import)\s*(?P<target><[^>]+>|"[^"]+"|(?P<macro>\w+))')
_DEFINE = re.compile(rb"\s*#\s*define\s+(?P<name>\w+)(?P<parameters>\([^)]*\))?")


class CSyntax(Syntax):
    def parse(self, path: str, source: bytes) -> Parsed:
        is_cpp, code, directives = preprocess(path, source)
        grammar = trees.grammar("tree_sitter_cpp") if is_cpp else self.grammar
        query_files = ("cpp.scm", "queries.scm") if is_cpp else ("queries.scm",)
        code, root = parse_without_decorations(grammar, trees.without(code, directives.spans))
        root = conditionals.parse_branches(grammar, code, root, directives.inactive)
        return Parsed(grammar, tuple(self.folder / name for name in query_files), [root])

    def error_line(self, roots: Sequence[Node]) -> int:
        """An error in a body does not count. It is mostly a macro that takes a type, and the names are still read."""
        for error in sorted(trees.error_spans(roots[0])):
            node = trees.node_at(roots[0], error.start)
            if not any(outer.type == "compound_statement" for outer in trees.ancestors(node)):
                return trees.line_of(node)
        return 0

    def amend(self, captures: Captures) -> None:
        declarators.amend(captures)

    def finish(self, facts: Facts, source: bytes) -> None:
        """Moves names to the scopes that C puts them in, adds the macros, and marks what `#if` skips."""
        file = preprocess(facts.path, source)
        owners = facts.owners()
        for definition in facts.definitions:
            if definition.kind in FUNCTIONS:
                _read_function(definition, file.is_cpp)
            elif definition.name and (definition.kind in TYPES or definition.kind == "alias"):
                _lift_out_of_typedef(definition, owners)
            elif "constant" in definition.flags and definition.scope in owners:
                _read_enum_constant(facts, definition, owners)
        _promote_anonymous_members(facts, owners)
        macros = list(_directives_like(_DEFINE, file))
        facts.definitions += [_macro_definition(macro, source, facts.top) for macro in macros]
        facts.add_unparsed(file.code, [(macro.end(), macro.endpos) for macro in macros])
        conditionals.mark_inactive(facts, file.directives)
        facts.definitions.sort(key=lambda definition: definition.start)

    def outline(self, facts: Facts, source: bytes) -> Outline:
        """The imports of a file are its `#include` lines. `<a.h>` keeps its brackets, and `"a.h"` loses its quotes."""
        includes = []
        for include in _directives_like(_INCLUDE, preprocess(facts.path, source)):
            target = include["target"].decode(errors="replace").strip('"')
            line = trees.line_at(source, include.start("target"))
            includes.append(Import(target, line, form="computed" if include["macro"] else "import"))
        return super().outline(facts, source)._replace(imports=tuple(includes))


def _directives_like(pattern: re.Pattern[bytes], file: Preprocessed) -> Iterator[re.Match[bytes]]:
    """The matches of a pattern at the starts of directives. The `endpos` of each is the end of its directive."""
    for span in file.directives.spans:
        match = pattern.match(file.code, span.start, span.end)
        if match:
            yield match


def _read_function(function: Definition, is_cpp: bool) -> None:
    """Marks `main`, and marks a function of plain C as one that has no overloads and takes any arguments."""
    if function.body is None:
        return
    function.body.body_start = function.start + len(function.name)  # The parameters' types see the class's members.
    if not is_cpp:
        function.flags |= flag_set("plain", "open")
    if function.name == "main":
        function.add_flag("main")


def _promote_anonymous_members(facts: Facts, owners: dict[Scope, Definition]) -> None:
    """The fields of a nameless struct or union that declares no variable belong to the scope around it."""
    types_of_something = {definition.type.definition for definition in facts.definitions if definition.type}
    for field in facts.definitions:
        holder = owners.get(field.scope) if field.kind == "variable" else None
        while holder and holder.kind == "class" and not holder.name and holder not in types_of_something:
            field.scope = holder.scope
            holder = owners.get(field.scope)


def _lift_out_of_typedef(definition: Definition, owners: dict[Scope, Definition]) -> None:
    """What `typedef struct tag {...} name` declares on the way lies in the scope around the typedef."""
    typedef = owners.get(definition.scope)
    while typedef and typedef.kind == "alias":  # Each name of `typedef ... a, *b` has a scope of its own.
        definition.scope = typedef.scope
        typedef = owners.get(definition.scope)
    if definition.body:
        definition.body.parent = definition.scope


def _read_enum_constant(facts: Facts, constant: Definition, owners: dict[Scope, Definition]) -> None:
    """Unless it is an `enum class`, an enum's constants lie in the scope around it."""
    enum = owners[constant.scope]
    if "scoped" in enum.flags:
        return
    constant.scope = enum.scope
    _lift_out_of_typedef(constant, owners)
    if enum.name:
        constant.type = facts.add_implied("use", enum.name, constant, flags=flag_set("tag"))


def _macro_definition(macro: re.Match[bytes], source: bytes, top: Scope) -> Definition:
    """A macro with parameters is shown as a function with its head, and any other as a variable with its value."""
    start, end = macro.start("name"), macro.endpos
    line = trees.line_at(source, start)
    shown = source[macro.start() : macro.end() if macro["parameters"] else end]
    return Definition(
        kind="macro",
        name=macro["name"].decode(),
        start=start,
        line=line,
        span=Span(macro.start(), end),
        lines=Lines(line, line + source.count(b"\n", start, end)),
        scope=top,
        flags=NO_FLAGS if macro["parameters"] else flag_set("variant"),
        signature=one_line(shown.decode(errors="replace"), LONGEST_SIGNATURE),
    )
