"""C and C++. They are one language here, because they share headers.

`reading` parses a file in the language that `dialects` decides on, with the macros that `decorations` finds blanked,
and `declarators` corrects the matches. `resolver` follows `#include`. `scopes` and `binding` look names up.
"""

import re

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.c.binding import CBinder
from seqthink_codegraph.languages.c.reading import CSyntax
from seqthink_codegraph.languages.c.resolver import CResolver

_TEST = re.compile(
    r"""(?: (?:^|/) (?:tests?|check) [-_] [^/]*  # test_ring.c
          | [-_] (?:unit)? tests?                # ring_unittest.cc
          | [a-z] Tests?                         # RingTest.cpp
          | (?:^|/) tests? / [^/]*               # tests/ring.c
        ) \.c (?:c|pp|xx)? $""",
    re.VERBOSE,
)

LANGUAGE = Language(
    suffixes={
        **dict.fromkeys((".c", ".h"), "C"),
        **dict.fromkeys((".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".inl", ".ipp"), "C++"),
    },
    manifests=("compile_commands.json", "meson.build", "configure.ac"),
    syntax=CSyntax(__file__, "tree_sitter_c"),
    binder=CBinder,
    resolver=CResolver,
    is_test=lambda path: bool(_TEST.search(path)),
    imports_files=True,
    keywords="""auto bool break case catch char class const continue default delete do double else enum extern false
        float for friend goto if inline int long namespace new operator private protected public register return short
        signed sizeof static struct switch template this throw true try typedef typename union unsigned using virtual
        void volatile while""",
)
