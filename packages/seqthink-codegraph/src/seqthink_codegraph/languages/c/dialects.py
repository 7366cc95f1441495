"""Decides whether a file is C or C++, and reads its directives as a compiler for that language would."""

import re
from functools import lru_cache
from typing import NamedTuple

from seqthink_codegraph.languages.conditionals import Directives, read_directives
from seqthink_codegraph.symbols import trees

_USUAL_BUILD = {"__linux__": 1, "__unix__": 1, "__x86_64__": 1, "__STDC__": 1, "__GNUC__": 12}
_IN_C = _USUAL_BUILD | {"__STDC_VERSION__": 201710}
_IN_CPP = _USUAL_BUILD | {"__cplusplus": 201703}

_COMMENT_OR_STRING = re.compile(
    rb"""/\*.*?\*/ | //[^\n]* | (?P<string> "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' )""", re.DOTALL | re.VERBOSE
)
# These need the C++ grammar wherever they stand.
_CPP_DECLARATION = re.compile(
    rb"""^[ \t]* (?: namespace [ \w:]* \s* \{
                   | template [ ]? <
                   | class [ ] \w[\w ]* [:{;\n]
                   | public:
                   | using [ ] [\w ]+ (?: :: | = ) )""",
    re.MULTILINE | re.VERBOSE,
)
# These show that a header is C++ when they stand in code that a C compiler would read.
_CPP_SIGN = re.compile(
    rb"""^[ \t]* (?: (?:private|protected) [ \t]* :
                   | (?:virtual|explicit|friend) [ ]
                   | \# [ \t]* include [ \t]* <[a-z_]+>
                   | enum [ ] (?:class|struct) [ ] )
       | \bstruct [ ] \w+ \s* (?:final\s*)? : \s* \w                              # A base.
       | \bstruct [ ] \w+ \s* \{ [^{}]*? [\s*&~] (?!sizeof|typeof|alignas|void\b|int\b)
             [A-Za-z] \w* [a-z] \w* \( (?! \s* (?:\w+\s*)? \* \s* \w+ \) \s* \( )  # A method, not a pointer to one.
             [^()]* \) \s* [;{:]
       | \w::[\w~]
       | \boperator \s* [^\w\s,;)]+ \s* \(
       | \) [ \t]* (?:const|noexcept|override) \s* [;{]
       | \bconst [ ] \w+ [ ]? &""",
    re.MULTILINE | re.VERBOSE,
)
_STRING = re.compile(rb'"(?:\\.|[^"\\\n])*"')


class Preprocessed(NamedTuple):
    is_cpp: bool
    code: bytes
    """The source with its comments blanked."""
    directives: Directives


@lru_cache(1)  # Each step of reading one file asks again.
def preprocess(path: str, source: bytes) -> Preprocessed:
    r"""Reads a file's directives. A `.h` file is C++ when it holds anything that C does not have.

    >>> preprocess("a.h", b"struct A {\n  bool Open(int turns);\n};").is_cpp
    True
    >>> preprocess("a.h", b"struct A {\n  bool (*open)(int turns); /* As in A::open. */\n};").is_cpp
    False
    """
    code = _COMMENT_OR_STRING.sub(_blanked_if_comment, source)
    if path.endswith(".c"):
        return Preprocessed(is_cpp=False, code=code, directives=read_directives(code, _IN_C))
    if path.endswith(".h") and not _CPP_DECLARATION.search(code):
        directives = read_directives(code, _IN_C)
        seen_by_c = _STRING.sub(b"", trees.without(code, directives.inactive))
        if not _CPP_SIGN.search(seen_by_c):
            return Preprocessed(is_cpp=False, code=code, directives=directives)
    return Preprocessed(is_cpp=True, code=code, directives=read_directives(code, _IN_CPP))


def _blanked_if_comment(match: re.Match[bytes]) -> bytes:
    if match["string"]:
        return match[0]
    # A comment inside a macro keeps the backslashes that carry the macro on.
    return b"\\\n".join(map(trees.blanked, match[0].split(b"\\\n")))
