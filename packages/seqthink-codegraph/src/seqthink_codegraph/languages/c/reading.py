"""Parses C and C++ without a preprocessor."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from tree_sitter import Language, Node

from seqthink_codegraph.languages import conditionals
from seqthink_codegraph.languages.c import declarators
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.captures import Captures
from seqthink_codegraph.symbols.facts import FUNCTIONS, Definition, Facts, flag_set
from seqthink_codegraph.symbols.hooks.reading import Parsed, Syntax
from seqthink_codegraph.symbols.model import Import, Outline
from seqthink_common.text import one_line

_USUAL_BUILD = dict.fromkeys(("__linux__", "__unix__", "__x86_64__", "__STDC__"), 1) | {"__GNUC__": 12}
_IN_CPP = _USUAL_BUILD | {"__cplusplus": 201703}
_IN_C = _USUAL_BUILD | {"__STDC_VERSION__": 201710}
_CPP_ONLY = re.compile(
    rb"^[ \t]*(?:namespace[ \w:]*\s*\{|template ?<|class \w[\w ]*[:{;\n]|public:|using [\w ]+(?:::|=))", re.MULTILINE
)
_COMMENT = re.compile(rb"""/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')""", re.DOTALL)
_INCLUDE = re.compile(rb'\s*#\s*(?:include|import)\s*(<[^>]+>|"[^"]+"|\w+)')
_DEFINE = re.compile(rb"\s*#\s*define\s+(\w+)(\([^)]*\))?")
_MACRO = rb"(_*[A-Z][A-Z\d_]{2,}\b(?:\((?:[^()]|\([^()]*\))*\))?)"
# Macros where only an attribute or nothing can stand. The group in each is blanked.
_DECORATIONS = [
    re.compile(pattern % _MACRO, re.MULTILINE)
    for pattern in (
        rb"\b(?:class|struct) %b\s+(?!final)\w+\s*(?:final\s*)?(?:\{|:(?!:))",
        rb"^[ \t]*(?:(?:static|extern|inline|virtual|explicit) )*%b\s+(?!const \w+ *[=;,)])"
        rb"[a-zA-Z_]\w*(?:\s+[a-zA-Z_]|\s*[*&<]|::|\s*\(\w+\)\s*\()",
        rb"^(?:\w+ )*(?:void|int|char|long|bool)[ *]+%b\s+\w+\(",
        rb"\bclass %b\s+\w+;",
        rb"^%b(?<!\))[ \t]*\n(?=\n)",
    )
]
# Such as a macro that stands for some fields of a struct.
_ON_THEIR_OWN_LINES = re.compile(rb"[{;}]((?:[ \t]*\n\s*_*[A-Z][A-Z\d_]+(?=[ \t]*\n))++)(?=\s*[\w}])(?!\s*[\w:]+\s*\()")
# As in `UNUSED(static int f(void))`.
_AROUND_A_HEAD = re.compile(rb"^([A-Z][A-Z\d_]+\()\w+ [\w *]+\((?:[^()]|\([^()]*\))*\)\s*(\))", re.MULTILINE)
# These are taken for attributes only on a line that does not parse.
_TRAILING = re.compile(rb"[\w)\]]\s+%b(?=(?:\s+[A-Z_]{3,}\b(?:\([^()]*\))?)*\s*(?:[;{=]|:\s|override))" % _MACRO)
_LEADING = re.compile(rb"^[ \t]*%b(?=\s+[\w~]|[ \t]*$)" % _MACRO, re.MULTILINE)


class CSyntax(Syntax):
    def parse(self, path: str, source: bytes) -> Parsed:
        is_cpp = _is_cpp(path, source)
        grammar = trees.grammar("tree_sitter_cpp" if is_cpp else "tree_sitter_c")
        code, directives = _read_directives(source, is_cpp)
        code = conditionals.without(code, directives.spans)
        for pattern in (_ON_THEIR_OWN_LINES, *_DECORATIONS):
            code = conditionals.without(code, (one.span(1) for one in pattern.finditer(code)))
        code = conditionals.without(
            code, (one.span(group) for one in _AROUND_A_HEAD.finditer(code) for group in (1, 2))
        )
        root = trees.parse(grammar, code)
        for pattern in (_TRAILING, _LEADING):
            code, root = _without_macros_at_errors(grammar, code, root, pattern)
        if root.has_error:
            root = conditionals.parse_branches(grammar, code, directives.inactive)
        return Parsed(grammar, (*[self.folder / "cpp.scm"] * is_cpp, self.folder / "queries.scm"), [root])

    def error_line(self, roots: Sequence[Node]) -> int:
        """Within a body, it is mostly a macro that takes a type or an operator, and the names there are still read."""
        for start, _ in sorted(trees.error_spans(roots[0])):
            node = trees.node_at(roots[0], start)
            if not any(one.type == "compound_statement" for one in trees.ancestors(node)):
                return trees.line_of(node)
        return 0

    def amend(self, captures: Captures) -> None:
        declarators.amend(captures)

    def finish(self, facts: Facts, source: bytes) -> None:
        is_cpp = _is_cpp(facts.path, source)
        code, directives = _read_directives(source, is_cpp)
        owners = {one.body: one for one in facts.definitions if one.body}
        for one in facts.definitions:
            if one.kind in FUNCTIONS and one.body:
                one.body.body_start = one.start + len(one.name)  # The parameters' types see the members of the class.
                one.flags |= set() if is_cpp else {"plain"}
                one.flags |= {"main"} if one.name == "main" else set()
            elif "constant" in one.flags and (enum := owners.get(one.scope)) and "scoped" not in enum.flags:
                one.scope = enum.scope
                one.type = facts.implied("use", enum.name, one, flags="tag") if enum.name else None
        bodies = []
        for macro in filter(None, (_DEFINE.match(code, *span) for span in directives.spans)):
            facts.definitions.append(_macro(facts, macro, source))
            bodies.append((macro.end(), macro.endpos))
        facts.add_unparsed(code, bodies)
        conditionals.mark_inactive(facts, directives.inactive)
        facts.definitions.sort(key=lambda one: one.start)

    def outline(self, facts: Facts, source: bytes) -> Outline:
        code, directives = _read_directives(source, _is_cpp(facts.path, source))
        includes = []
        for include in filter(None, (_INCLUDE.match(code, *span) for span in directives.spans)):
            name, line = include[1].decode(errors="replace").strip('"'), code.count(b"\n", 0, include.start(1)) + 1
            form: Literal["import", "computed"] = "import" if include[1][:1] in b'<"' else "computed"
            includes.append(Import(name, line, form=form))
        return super().outline(facts, source)._replace(imports=tuple(includes))


def _is_cpp(path: str, source: bytes) -> bool:
    return bool(_CPP_ONLY.search(source)) if path.endswith(".h") else not path.endswith(".c")


@lru_cache(1)
def _read_directives(source: bytes, is_cpp: bool) -> tuple[bytes, conditionals.Directives]:
    """With the text, less its comments."""
    code = _COMMENT.sub(lambda one: one[1] or b"\\\n".join(map(trees.blanked, one[0].split(b"\\\n"))), source)
    return code, conditionals.read_directives(code, _IN_CPP if is_cpp else _IN_C)


def _without_macros_at_errors(
    grammar: Language, code: bytes, root: Node, pattern: re.Pattern[bytes]
) -> tuple[bytes, Node]:
    errors = trees.error_spans(root)
    lines = ((code.rfind(b"\n", 0, max(start - 1, 0)) + 1, code.find(b"\n", end) + 200) for start, end in errors)
    macros = [
        one.span(1)
        for (start, end), error in zip(lines, errors, strict=True)
        for one in pattern.finditer(code, start, end)
        if not code[error[1] : one.start(1)].strip(b" \t\n)").count(b"\n") and error[1] - error[0] < 500
    ]
    if not macros:
        return code, root
    changed = conditionals.without(code, macros)
    other = trees.parse(grammar, changed)
    return (changed, other) if len(trees.error_spans(other)) < len(errors) else (code, root)


def _macro(facts: Facts, macro: re.Match[bytes], source: bytes) -> Definition:
    span, line = (macro.start(), macro.endpos), source.count(b"\n", 0, macro.start(1)) + 1
    lines = line, line + source.count(b"\n", macro.start(1), span[1])
    signature = one_line(source[span[0] : macro.end() if macro[2] else span[1]].decode(errors="replace"), 160)
    flags = flag_set("" if macro[2] else "variant")
    return Definition("macro", macro[1].decode(), macro.start(1), line, span, lines, facts.top, flags, signature)
