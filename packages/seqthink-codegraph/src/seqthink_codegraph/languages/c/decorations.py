"""Blanks the macros that stand for attributes or for nothing, such as `API` and `GUARDED_BY(lock)`.

The grammars cannot read them, and we do not run a preprocessor. Each pattern's groups are what is blanked.
"""

import re

from tree_sitter import Language, Node

from seqthink_codegraph.symbols import gaps, trees
from seqthink_codegraph.symbols.facts import Span

_PARTS = {
    b"arguments": rb"\( (?: [^()] | \([^()]*\) )* \)",
    b"qualifier": rb"""(?: static|extern|inline|const|constexpr|volatile|unsigned|signed|struct|union|enum|class
                         | virtual|explicit|friend|typedef|typename|return|else|new|throw ) \b""",
    b"macro": rb"( _* [A-Z] [A-Z\d_]{2,} \b (?: \( (?: [^()] | \([^()]*\) )* \) )? )",
}
_LONGEST_ERROR = 500
_BYTES_AFTER_LINE = 200


def _pattern(text: bytes) -> re.Pattern[bytes]:
    return re.compile(text % _PARTS, re.MULTILINE | re.VERBOSE)


# In these places a macro can be nothing else.
_CERTAIN = [
    # On lines of their own, as one that stands for some fields of a struct is.
    _pattern(rb"""[{;}] ( (?: [ \t]*\n\s* _*[A-Z][A-Z\d_]+ (?=[ \t]*\n) )++ )
                  (?=\s*[\w}]) (?!\s*[\w:]+\s*\()"""),
    # `class API Row {`
    _pattern(rb"\b(?:class|struct) [ ] %(macro)b \s+ (?!final)\w+ \s* (?:final\s*)? (?: \{ | :(?!:) )"),
    # `API int size(`, where both a type and a name follow.
    _pattern(rb"""^[ \t]* (?: (?:static|extern|inline|virtual|explicit)[ ] )* %(macro)b \s+
                  (?! const[ ]\w+[ ]*[=;,)] )
                  [a-zA-Z_]\w* (?: \s+[a-zA-Z_] | \s*[*&<] | :: | \s*\(\w+\)\s*\( )"""),
    # `int WINAPI size(`, where a type has come already.
    _pattern(rb"""^[ ]* (?:\w+[ ])* (?!%(qualifier)b) (?=\w*[a-z])\w+ [ *]+ %(macro)b \s+ \w+\("""),
    # `int (WINAPI *size)(`
    _pattern(rb"\( %(macro)b [ ]* \* [ ]* \w+ \) \s* \("),
    # `class API Row;`
    _pattern(rb"\bclass [ ] %(macro)b \s+ \w+;"),
    # `BEGIN_DECLS` before an empty line.
    _pattern(rb"^%(macro)b (?<!\)) [ \t]*\n (?=\n)"),
    # `UNUSED(static int size(void))`
    _pattern(rb"^( [A-Z][A-Z\d_]+ \( ) \w+[ ][\w *]+ %(arguments)b \s* ( \) )"),
]
# These are taken for attributes only on a line that does not parse.
_SUSPECT = [
    # `int size GUARDED_BY(lock);`
    _pattern(rb"""[\w)\]] \s+ %(macro)b
                  (?= (?: \s+[A-Z_]{3,}\b (?:\([^()]*\))? )* \s* (?: [;{=] | :\s | override ) )"""),
    # At the start of a line.
    _pattern(rb"^[ \t]* %(macro)b (?= \s+[\w~] | [ \t]*$ )"),
]
# These are not in capitals, or no macros at all, and are blanked if that mends an error.
_GRAMMAR_GAPS = [
    # Qt's `public slots:` and `signals:`.
    gaps.gap(rb"^[ \t]*(?:public|protected|private) (slots|Q_SLOTS)\b"),
    gaps.gap(rb"^[ \t]*((?:signals|Q_SIGNALS):)"),
    # C++20's modules, and C++23's `this` parameter.
    gaps.gap(rb"^((?:export )?(?:module|import)\b[\w .:]*;|export(?= ))"),
    gaps.gap(rb"\((this) \w"),
    # `= {}` as a default argument.
    gaps.gap(rb"\w ?= ?(\{\})\s*[,)]", b"0"),
]
# Qt's `emit done();` would parse as a prototype.
_EMIT = gaps.gap(rb"(emit)(?<!\wemit) (?=\w[\w>.-]*\()")


def parse_without_decorations(grammar: Language, code: bytes) -> tuple[bytes, Node]:
    """The code with such macros blanked, and its tree."""
    code = gaps.patched(_without_certain(code), [_EMIT])
    root = trees.parse(grammar, code)
    for pattern in _SUSPECT:
        errors = trees.error_spans(root)
        suspects = [span for error in errors for span in _macros_at(error, pattern, code)]
        if not suspects:
            continue
        changed = trees.without(code, suspects)
        changed_root = trees.parse(grammar, changed)
        if len(trees.error_spans(changed_root)) < len(errors):
            code, root = changed, changed_root
    return gaps.reparsed(grammar, code, root, _GRAMMAR_GAPS)


def _without_certain(code: bytes) -> bytes:
    """Blanks the macros that can only be decorations.

    >>> _without_certain(b"class API Row {};")
    b'class     Row {};'
    >>> _without_certain(b"API int size(void);")
    b'    int size(void);'
    >>> _without_certain(b"UNUSED(static int size(void)) {}")
    b'       static int size(void)  {}'
    >>> _without_certain(b"API row_t * WINAPI first(int (CALLBACK *keep)(void));")
    b'    row_t *        first(int (         *keep)(void));'
    >>> _without_certain(b"static DWORD size(void);")
    b'static DWORD size(void);'
    """
    for pattern in _CERTAIN:
        groups = range(1, pattern.groups + 1)
        code = trees.without(code, [match.span(group) for match in pattern.finditer(code) for group in groups])
    return code


def _macros_at(error: Span, pattern: re.Pattern[bytes], code: bytes) -> list[tuple[int, int]]:
    """The macros that a pattern finds on the lines of a syntax error, or right after them."""
    if error.end - error.start >= _LONGEST_ERROR:
        return []
    start = code.rfind(b"\n", 0, max(error.start - 1, 0)) + 1
    end = code.find(b"\n", error.end) + _BYTES_AFTER_LINE
    spans = []
    for match in pattern.finditer(code, start, end):
        between = code[error.end : match.start(1)].strip(b" \t\n)")
        if b"\n" not in between:
            spans.append(match.span(1))
    return spans
