"""Swift: definitions, and references by name."""

import re

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.symbols.binder import NamesOnly
from seqthink_codegraph.symbols.hooks.reading import Syntax

_TEST = re.compile(r"Tests?\.swift$")

LANGUAGE = Language(
    suffixes={".swift": "Swift"},
    manifests=("Package.swift",),
    syntax=Syntax(__file__, "tree_sitter_swift"),
    binder=NamesOnly,
    is_test=lambda path: bool(_TEST.search(path)),
)
