"""Kotlin: definitions, and references by name."""

import re

from seqthink_codegraph.languages.base import Language, Syntax
from seqthink_codegraph.symbols.binder import NamesOnly

_TEST = re.compile(r"(?:Tests?|Spec)\.kt$")

LANGUAGE = Language(
    suffixes={".kt": "Kotlin", ".kts": "Kotlin"},
    manifests=(),
    syntax=Syntax(__file__, "tree_sitter_kotlin"),
    binder=NamesOnly,
    is_test=lambda path: bool(_TEST.search(path)),
)
