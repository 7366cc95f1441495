"""Kotlin: definitions, and references by name."""

import re

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.symbols.binder import NamesOnly
from seqthink_codegraph.symbols.hooks.reading import Syntax

_TEST = re.compile(r"(?:Tests?|Spec)\.kt$")

LANGUAGE = Language(
    suffixes={".kt": "Kotlin", ".kts": "Kotlin"},
    manifests=(),
    syntax=Syntax(__file__, "tree_sitter_kotlin"),
    binder=NamesOnly,
    is_test=lambda path: bool(_TEST.search(path)),
)
