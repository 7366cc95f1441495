"""Go.

`reading` turns a file into facts, `resolver` finds the folder of an import, and `binding` looks names up. `routes/`
finds the routes of web frameworks, and `dependencies/` reads installed modules.
"""

from collections.abc import Collection

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.go.binding import GoBinder
from seqthink_codegraph.languages.go.reading import GoSyntax
from seqthink_codegraph.languages.go.resolver import GoResolver


def _vendored(files: Collection[str]) -> list[str]:
    return [f"{path.removesuffix('go.mod')}vendor/" for path in files if f"/{path}".endswith("/go.mod")]


LANGUAGE = Language(
    suffixes={".go": "Go"},
    manifests=("go.mod", "go.work"),
    syntax=GoSyntax(__file__, "tree_sitter_go"),
    binder=GoBinder,
    resolver=GoResolver,
    is_test=lambda path: path.endswith("_test.go"),
    vendored=_vendored,
    keywords="""break case chan const continue default defer else fallthrough for func go goto if import interface map
        package range return select struct switch type var""",
)
