"""PHP: definitions, and references by name."""

import re

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.symbols.binder import NamesOnly
from seqthink_codegraph.symbols.hooks.reading import Syntax

_TEST = re.compile(r"Test\.php$")

LANGUAGE = Language(
    suffixes={".php": "PHP"},
    manifests=("composer.json",),
    syntax=Syntax(__file__, "tree_sitter_php", "language_php"),
    binder=NamesOnly,
    is_test=lambda path: bool(_TEST.search(path)),
)
