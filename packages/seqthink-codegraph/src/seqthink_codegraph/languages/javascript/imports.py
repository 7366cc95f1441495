"""Reads the imports of a script.

The clauses are read from the text, and the tree only says whether a keyword is code. So an import survives both the
grammar's gaps and a half-written line above it, and no time goes into walking function bodies.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from seqthink_codegraph.languages.javascript.commonjs import DEFAULT_EXPORT, WHOLE_EXPORT, exported_name
from seqthink_codegraph.languages.javascript.parsing import Script
from seqthink_codegraph.languages.javascript.programs import started_programs
from seqthink_codegraph.symbols.model import EVERY_NAME, WHOLE_MODULE, Binding, Import, Timing
from seqthink_codegraph.symbols.trees import ancestors, field_text, parent_type, text_of, whole_words
from seqthink_common.text import one_line

_FUNCTIONS = frozenset(
    (
        "function_declaration",
        "function_expression",
        "arrow_function",
        "method_definition",
        "generator_function",
        "generator_function_declaration",
    )
)
_NOT_CODE = frozenset(
    (
        "comment",
        "html_comment",
        "hash_bang_line",
        "string",
        "string_fragment",
        "template_string",
        "regex_pattern",
        "jsx_text",
        "property_identifier",
    )
)
_WRAPPERS = ("await_expression", "parenthesized_expression", "as_expression")
_PARTS = {
    b"comment": rb"/\*[\s\S]*?\*/|//[^\n]*",
    b"gap": rb"(?:\s|/\*[\s\S]*?\*/|//[^\n]*)*+",
    b"name": rb"""(?:[\w$\x80-\xff]++|"[^"\n]*"|'[^'\n]*')""",
    b"module": rb"""(?P<quote>["'`])(?P<module>(?:(?!\$\{)[^"'`\n])*+)(?P=quote)""",
}
_KEYWORDS = (
    whole_words(["import"]),
    whole_words(["require"]),
    re.compile(rb"export(?<![\w$]export)(?=%(gap)b(?:type\b%(gap)b)?[*{])" % _PARTS),
)
_DECLARATION = re.compile(
    rb"""(?:im|ex)port %(gap)b
         (?: (?P<type> type(?:of)?\b %(gap)b (?!from\s*["']) )?
             (?: defer\s+(?=\*) )?
             (?: (?P<default>[\w$\x80-\xff]++) %(gap)b ,? %(gap)b )?
             (?: (?P<star>\*) %(gap)b (?: as\b %(gap)b (?P<namespace>%(name)b) )?
               | \{ (?P<list> (?:%(comment)b|[^{}])*+ ) \} )?
             %(gap)b from %(gap)b
         )? %(module)b"""
    % _PARTS,
    re.VERBOSE,
)
_CALL = re.compile(rb"(?:import|require)%(gap)b\((?:%(gap)b%(module)b%(gap)b(?:\)|,))?" % _PARTS)
# The bundler picks the files for these.
_FOLDER_IMPORT = re.compile(rb"(?:import\.meta\.(?:glob\w*|webpackContext)|require\.context)\s*[(<][^)\n]{0,200}\)?")
# What stands before `require` in TypeScript's `import a = require("a")`.
_IMPORT_EQUALS = re.compile(rb"import\s+(?P<type>type\s+)?(?P<name>[\w$]+)\s*=\s*\Z")
_TYPE_MEMBER = re.compile(rb"\s*\.(?!then\b|catch\b|finally\b)[\w$]")
_REQUIRE_PARAMETER = re.compile(r"[(,]\s*require\s*[,)]")
_COMMENT = re.compile(_PARTS[b"comment"])
_BYTES_LOOKED_BACK = 200
_LONGEST_EXPRESSION = 80


class _Stored(NamedTuple):
    """Where the result of `require()` or `await import()` is put."""

    bindings: tuple[Binding, ...] = ()
    is_export: bool = False


def read_imports(script: Script, only_types: bool) -> list[Import]:
    """All that a script imports, requires or starts. With `only_types`, as for a `.d.ts` file, none of it runs.

    >>> [found] = read_imports(Script("a.ts", b'import b, { type C, d as e } from "./b"'), only_types=False)
    >>> found.module, [tuple(binding) for binding in found.bindings]
    ('./b', [('default', 'b'), ('C', 'C'), ('d', 'e')])
    """
    source = script.source
    imports = list(script.script_files)
    offsets = sorted(match.start() for keyword in _KEYWORDS for match in keyword.finditer(source))
    line, counted_to = 1, 0
    for offset in offsets:
        keyword_node = script.node_at(offset)
        if keyword_node.type in _NOT_CODE:
            continue
        line += source.count(b"\n", counted_to, offset)
        counted_to = offset
        found = _import_at(source, offset, keyword_node, line)
        if found:
            imports.append(found)
    imports += started_programs(script)
    if only_types:
        return [found._replace(timing="type") for found in imports]
    return imports


def _import_at(source: bytes, offset: int, keyword: Node, line: int) -> Import | None:
    """The import that starts at an `import`, `export` or `require`, if one does."""
    declaration = _DECLARATION.match(source, offset)
    if declaration:
        return _declared(declaration, line)
    call = _CALL.match(source, offset)
    if call:
        return _called(call, keyword, line)
    folder_import = _FOLDER_IMPORT.match(source, offset)
    if folder_import:
        return _computed(folder_import[0].decode(errors="ignore"), line)
    return None


def _computed(expression: str, line: int) -> Import:
    return Import(one_line(expression, _LONGEST_EXPRESSION), line, "lazy", form="computed")


def _declared(declaration: re.Match[bytes], line: int) -> Import:
    """The import of an `import ... from` or `export ... from` statement."""
    bindings = []
    if declaration["default"]:
        bindings.append(Binding(DEFAULT_EXPORT, _unquoted(declaration["default"])))
    if declaration["namespace"]:
        bindings.append(Binding(WHOLE_MODULE, _unquoted(declaration["namespace"])))
    elif declaration["star"]:
        bindings.append(Binding(EVERY_NAME, ""))

    type_count = 0
    for specifier in _COMMENT.sub(b" ", declaration["list"] or b"").split(b","):
        words = specifier.split()
        if not words:
            continue
        if words[0] in (b"type", b"typeof") and len(words) in (2, 4):  # `type as b` takes a value called `type`.
            type_count += 1
            del words[0]
        bindings.append(Binding(_unquoted(words[0]), _unquoted(words[-1])))

    takes_only_types = bool(bindings) and type_count == len(bindings)
    timing: Timing = "type" if declaration["type"] or takes_only_types else "runtime"
    is_export = declaration[0].startswith(b"export")
    return Import(_unquoted(declaration["module"]), line, timing, tuple(bindings), reexport=is_export)


def _unquoted(text: bytes) -> str:
    return text.decode().strip("\"'")


def _called(match: re.Match[bytes], keyword: Node, line: int) -> Import | None:
    """The import of `require(...)` or `import(...)`."""
    is_require = match[0].startswith(b"require")
    functions = [node for node in ancestors(keyword) if node.type in _FUNCTIONS]
    if is_require and any(map(_is_bundled_module, functions)):
        return None
    call = _call_of(keyword)
    if match["module"] is None:
        return _computed(text_of(call), line) if call else None

    module = _unquoted(match["module"])
    before = match.string[max(match.start() - _BYTES_LOOKED_BACK, 0) : match.start()]
    stored = _stored_in(call) if call else _Stored()
    if not is_require:
        is_type = before.rstrip().endswith(b"typeof") or _TYPE_MEMBER.match(match.string, match.end())
        return Import(module, line, "type" if is_type else "lazy", stored.bindings)
    import_equals = None if call else _IMPORT_EQUALS.search(before)
    if import_equals:
        binding = Binding(WHOLE_MODULE, _unquoted(import_equals["name"]))
        return Import(module, line, "type" if import_equals["type"] else "runtime", (binding,), form="require")
    timing: Timing = "runtime" if all(map(_is_called_at_once, functions)) else "lazy"
    return Import(module, line, timing, stored.bindings, stored.is_export, form="require")


def _call_of(keyword: Node) -> Node | None:
    """The call whose callee is this `require` or `import`. None in a type, or in `import a = require("a")`."""
    holder = keyword.parent
    if holder and holder.type == "import":
        holder = holder.parent
    return holder if holder and holder.type == "call_expression" else None


def _is_bundled_module(function: Node) -> bool:
    """A bundle hands each of its modules a `require` that loads no file. The one that `define(...)` hands over does."""
    if parent_type(function) == "arguments":
        return False
    return _REQUIRE_PARAMETER.search(field_text(function, "parameters")) is not None


def _is_called_at_once(function: Node) -> bool:
    """Whether a function is called where it is written, as in `(function () {})()`."""
    outer = function.parent
    if outer and outer.type == "parenthesized_expression":
        function, outer = outer, outer.parent
    return outer is not None and outer.type == "call_expression" and outer.child(0) == function


def _stored_in(call: Node) -> _Stored:
    """Follows the result of a call up to the variable or export that takes it, or one member of it.

    `const b = require("m").a` gives the binding of `a` as `b`.
    """
    imported = WHOLE_MODULE
    for node in ancestors(call):
        if node.type == "member_expression" and imported == WHOLE_MODULE:
            imported = field_text(node, "property")
        elif node.type == "variable_declarator":
            return _Stored(tuple(_variables(node.child_by_field_name("name"), imported)))
        elif node.type in ("assignment_expression", "spread_element", "pair"):
            return _exported(node, imported)
        elif node.type not in _WRAPPERS:
            break
    return _Stored()


def _variables(target: Node | None, imported: str) -> Iterator[Binding]:
    """The bindings that `const a = ...` or `const { a, b: c } = ...` makes."""
    if target and target.type == "identifier":
        yield Binding(imported, text_of(target))
    if target is None or target.type != "object_pattern" or imported != WHOLE_MODULE:
        return
    for part in target.named_children:
        if part.type == "pair_pattern":
            without_default = field_text(part, "value").partition("=")[0].strip()
            yield Binding(field_text(part, "key"), without_default)
        elif part.type in ("shorthand_property_identifier_pattern", "object_assignment_pattern"):
            name = field_text(part, "left") or text_of(part)
            yield Binding(name, name)


def _exported(holder: Node, imported: str) -> _Stored:
    """For `module.exports = require()`, `exports.a = require()` and `module.exports = {a: require(), ...require()}`."""
    assignment: Node | None = holder
    if holder.type != "assignment_expression":
        assignment = holder.parent.parent if holder.parent else None
    target = field_text(assignment, "left") if assignment else ""
    name = field_text(holder, "key") if target == WHOLE_EXPORT else exported_name(target)
    if name:
        return _Stored((Binding(imported, name),), is_export=True)
    if target == WHOLE_EXPORT and imported == WHOLE_MODULE:
        return _Stored((Binding(EVERY_NAME, ""),), is_export=True)
    return _Stored()
