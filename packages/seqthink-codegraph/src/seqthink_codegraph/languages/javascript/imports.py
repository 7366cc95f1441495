"""Reads the imports of a script.

The clauses are read from the text, and the tree only says whether a keyword is code. So an import survives both the
grammar's gaps and a half-written line above it, and no time goes into walking function bodies.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from seqthink_codegraph.languages.javascript.parsing import Script
from seqthink_codegraph.languages.javascript.programs import started_programs
from seqthink_codegraph.symbols.model import EVERY_NAME, WHOLE_MODULE, Binding, Import, Timing
from seqthink_codegraph.symbols.trees import ancestors, field_text, text_of, whole_words
from seqthink_common.text import one_line

FUNCTIONS = frozenset(
    (
        *("function_declaration", "function_expression", "arrow_function", "method_definition"),
        *("generator_function", "generator_function_declaration"),
    )
)
_NOT_CODE = frozenset(
    (
        *("comment", "string", "string_fragment", "template_string", "regex_pattern", "jsx_text", "hash_bang_line"),
        *("property_identifier", "html_comment"),
    )
)
_PARTS = {
    b"comment": rb"/\*[\s\S]*?\*/|//[^\n]*",
    b"gap": rb"(?:\s|/\*[\s\S]*?\*/|//[^\n]*)*+",
    b"name": rb"""(?:[\w$\x80-\xff]++|"[^"\n]*"|'[^'\n]*')""",
    b"module": rb"""(?P<quote>["'`])(?P<module>(?:(?!\$\{)[^"'`\n])*+)(?P=quote)""",
}
_KEYWORDS = [whole_words([word]) for word in ("import", "require")]
_EXPORT = re.compile(rb"export(?<![\w$]export)(?=%(gap)b(?:type\b%(gap)b)?[*{])" % _PARTS)
_DECLARATION = re.compile(
    rb"""(?:im|ex)port%(gap)b (?:
        (?P<type>type(?:of)?\b%(gap)b(?!from\s*["']))? (?:defer\s+(?=\*))?
        (?:(?P<default>[\w$\x80-\xff]++) %(gap)b ,? %(gap)b)?
        (?:(?P<star>\*) %(gap)b (?:as\b %(gap)b (?P<namespace>%(name)b))? | \{(?P<list>(?:%(comment)b|[^{}])*+)\})?
        %(gap)b from %(gap)b
    )? %(module)b"""
    % _PARTS,
    re.VERBOSE,
)
_CALL = re.compile(rb"(?:import|require)%(gap)b\((?:%(gap)b%(module)b%(gap)b(?:\)|,))?" % _PARTS)
_FOLDER_IMPORT = re.compile(rb"(?:import\.meta\.(?:glob\w*|webpackContext)|require\.context)\s*[(<].{0,200}")
_ASSIGNED_REQUIRE = re.compile(rb"import\s+(type\s+)?([\w$]+)\s*=\s*\Z")
_TYPE_MEMBER = re.compile(rb"\s*\.(?!then\b|catch\b|finally\b)[\w$]")
_COMMENT = re.compile(_PARTS[b"comment"])


def read_imports(script: Script, only_types: bool) -> list[Import]:
    source = script.source
    imports = [Import(address, line) for address, line in script.external]
    line, counted = 1, 0
    for offset in sorted(match.start() for pattern in (*_KEYWORDS, _EXPORT) for match in pattern.finditer(source)):
        if (node := script.node_at(offset)).type in _NOT_CODE:
            continue
        line, counted = line + source.count(b"\n", counted, offset), offset
        if declaration := _DECLARATION.match(source, offset):
            imports.append(_declared(declaration, line))
        elif (call := _CALL.match(source, offset)) and (found := _called(call, node, line)):
            imports.append(found)
        elif folder := _FOLDER_IMPORT.match(source, offset):  # The bundler picks the files.
            call_text = "".join(folder[0].decode(errors="ignore").partition(")")[:2])
            imports.append(Import(one_line(call_text, 80), line, "lazy", form="computed"))
    imports += started_programs(script)
    return [found._replace(timing="type") for found in imports] if only_types else imports


def _declared(match: re.Match[bytes], line: int) -> Import:
    bindings = []
    if match["default"]:
        bindings.append(Binding("default", _name(match["default"])))
    if match["star"]:
        bindings.append(
            Binding(WHOLE_MODULE, _name(match["namespace"])) if match["namespace"] else Binding(EVERY_NAME, "")
        )
    has_values = bool(bindings)
    specifiers = list(filter(None, map(bytes.split, _COMMENT.sub(b" ", match["list"] or b"").split(b","))))
    for words in specifiers:
        is_type = words[0] in (b"type", b"typeof") and len(words) in (2, 4)
        has_values |= not is_type
        bindings.append(Binding(_name(words[is_type]), _name(words[-1])))
    timing: Timing = "type" if match["type"] or (specifiers and not has_values) else "runtime"
    return Import(_name(match["module"]), line, timing, tuple(bindings), reexport=match[0].startswith(b"export"))


def _name(text: bytes) -> str:
    return text.decode().strip("\"'")


def _called(match: re.Match[bytes], keyword: Node, line: int) -> Import | None:
    callee = keyword.parent if keyword.parent and keyword.parent.type == "import" else keyword
    call = callee.parent if callee.parent and callee.parent.type == "call_expression" else None
    functions = [node for node in ancestors(keyword) if node.type in FUNCTIONS]
    if match[0].startswith(b"require") and any(map(_is_bundled_module, functions)):
        return None
    if match["module"] is None:
        return Import(one_line(text_of(call), 80), line, "lazy", form="computed") if call else None
    module = _name(match["module"])
    before = match.string[max(match.start() - 200, 0) : match.start()]
    bindings, reexport = _taken_from(call) if call else ((), False)
    if match[0].startswith(b"import"):
        is_type = before.rstrip().endswith(b"typeof") or _TYPE_MEMBER.match(match.string, match.end())
        return Import(module, line, "type" if is_type else "lazy", bindings)
    if assigned := call is None and _ASSIGNED_REQUIRE.search(before):
        bindings = (Binding(WHOLE_MODULE, _name(assigned[2])),)
        return Import(module, line, "type" if assigned[1] else "runtime", bindings, form="require")
    is_lazy = not all(map(_is_called_at_once, functions))
    return Import(module, line, "lazy" if is_lazy else "runtime", bindings, reexport, "require")


def _is_bundled_module(function: Node) -> bool:
    """A bundle hands each of its modules a `require` that loads no file. The one that `define(...)` hands over does."""
    is_argument = function.parent and function.parent.type == "arguments"
    return not is_argument and bool(re.search(r"[(,]\s*require\s*[,)]", field_text(function, "parameters")))


def _is_called_at_once(function: Node) -> bool:
    outer = function.parent
    if outer and outer.type == "parenthesized_expression":
        function, outer = outer, outer.parent
    return bool(outer and outer.type == "call_expression" and outer.child(0) == function)


def _taken_from(call: Node) -> tuple[tuple[Binding, ...], bool]:
    """The names that the result of `require()` or `await import()` is stored in, and whether they are exports."""
    imported = WHOLE_MODULE
    for node in ancestors(call):
        if node.type == "member_expression" and imported == WHOLE_MODULE:
            imported = field_text(node, "property")
        elif node.type == "variable_declarator" and (target := node.child_by_field_name("name")):
            if target.type == "identifier":
                return (Binding(imported, text_of(target)),), False
            return tuple(_unpacked(target)) if imported == WHOLE_MODULE else (), False
        elif node.type in ("assignment_expression", "spread_element", "pair"):
            return _exported(node, imported)
        elif node.type not in ("await_expression", "parenthesized_expression", "as_expression"):
            break
    return (), False


def _unpacked(pattern: Node) -> Iterator[Binding]:
    for part in pattern.named_children if pattern.type == "object_pattern" else ():
        if part.type == "pair_pattern":
            yield Binding(field_text(part, "key"), field_text(part, "value").partition("=")[0].strip())
        elif part.type in ("shorthand_property_identifier_pattern", "object_assignment_pattern"):
            name = field_text(part, "left") or text_of(part)
            yield Binding(name, name)


def _exported(holder: Node, imported: str) -> tuple[tuple[Binding, ...], bool]:
    """For `module.exports = require()`, `exports.a = require()` and `module.exports = {a: require(), ...require()}`."""
    assignment = holder if holder.type == "assignment_expression" else holder.parent and holder.parent.parent
    target = field_text(assignment, "left") if assignment else ""
    if name := commonjs_export(target) or (target == "module.exports" and field_text(holder, "key")):
        return (Binding(imported, name),), True
    if target == "module.exports" and imported == WHOLE_MODULE:
        return (Binding(EVERY_NAME, ""),), True
    return (), False


def commonjs_export(target: str) -> str | None:
    """The name that an assignment to `exports.name` or `module.exports.name` exports."""
    owner, _, name = target.rpartition(".")
    return name if owner in ("exports", "module.exports") else None
