"""C#.

`reading` turns a file into facts, and `resolver` reads the `.csproj` files. `scopes` looks up bare names, and `binding`
has the rest of the rules. `routes/` finds the routes of ASP.NET Core.
"""

import re

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.csharp.binding import CSharpBinder
from seqthink_codegraph.languages.csharp.reading import CSharpSyntax
from seqthink_codegraph.languages.csharp.resolver import CSharpResolver

_TEST = re.compile(r"[a-z\d](?:Tests?|Specs?|Facts)\.cs$")

LANGUAGE = Language(
    suffixes={".cs": "C#"},
    manifests=("Directory.Build.props", "global.json"),
    syntax=CSharpSyntax(__file__, "tree_sitter_c_sharp"),
    binder=CSharpBinder,
    resolver=CSharpResolver,
    is_test=lambda path: bool(_TEST.search(path)),
    keywords="""abstract as base bool break byte case catch char checked class const continue decimal default delegate
        do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int
        interface internal is lock long namespace new null object operator out override params private protected public
        readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof
        uint ulong unchecked unsafe ushort using virtual void volatile while""",
)
