"""Python."""

import keyword

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.python.binding import PythonBinder
from seqthink_codegraph.languages.python.manifests import MANIFESTS
from seqthink_codegraph.languages.python.outline import outline
from seqthink_codegraph.languages.python.reading import PythonSyntax
from seqthink_codegraph.languages.python.resolver import PythonResolver, is_test

LANGUAGE = Language(
    suffixes={".py": "Python", ".pyi": "Python", ".pyw": "Python"},
    manifests=MANIFESTS,
    syntax=PythonSyntax(__file__, "tree_sitter_python"),
    binder=PythonBinder,
    is_test=is_test,
    resolver=PythonResolver,
    imports_files=True,
    quick_outline=outline,
    keywords=" ".join(keyword.kwlist),
)
