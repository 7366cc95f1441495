"""Python.

A file has two readers, which must agree on its top-level names. Both start from `parsing`.
- `outline`, with `imports` and pytest's `plugins`, reads every file of a project quickly.
- `reading` and `queries.scm` give a file's facts, once a query needs them. `binding` looks those names up, and
  `fixtures` the ones that tests ask pytest for.

`resolver` follows an import along the `import_path`, which starts from the `manifests`. `checking` and `pruning` have
libcst check a rename. `routes/` finds the routes of web frameworks, and `dependencies/` reads installed packages.
"""

import keyword

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.python.binding import PythonBinder
from seqthink_codegraph.languages.python.manifests import MANIFESTS
from seqthink_codegraph.languages.python.outline import outline
from seqthink_codegraph.languages.python.reading import PythonSyntax
from seqthink_codegraph.languages.python.resolver import PythonResolver, is_test
from seqthink_codegraph.symbols.names import ModuleRules

LANGUAGE = Language(
    suffixes={".py": "Python", ".pyi": "Python", ".pyw": "Python"},
    manifests=MANIFESTS,
    syntax=PythonSyntax(__file__, "tree_sitter_python"),
    binder=PythonBinder,
    is_test=is_test,
    resolver=PythonResolver,
    imports_files=True,
    quick_outline=outline,
    modules=ModuleRules(export_list="__all__", hidden_prefix="_", folder_module="__init__", has_dotted_packages=True),
    install_folder=".venv",
    keywords=" ".join(keyword.kwlist),
    has_hash_comments=True,
)
