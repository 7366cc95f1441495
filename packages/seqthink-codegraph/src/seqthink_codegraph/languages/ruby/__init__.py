"""Ruby: definitions, and references by name."""

import re

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.symbols.binder import NamesOnly
from seqthink_codegraph.symbols.hooks.reading import Syntax

_TEST = re.compile(r"(?:_test|_spec|(?:^|/)test_\w+)\.rb$")

LANGUAGE = Language(
    suffixes={".rb": "Ruby"},
    manifests=("Gemfile",),
    syntax=Syntax(__file__, "tree_sitter_ruby"),
    binder=NamesOnly,
    is_test=lambda path: bool(_TEST.search(path)),
    has_hash_comments=True,
)
