"""Rust.

`reading` turns a file into facts, with `conditions` for `#[cfg]` and `formats` for format strings. `resolver` follows
`mod` lines and Cargo's manifests. `scopes` looks up paths, `members` looks up methods and fields, and `binding` has the
rest of the rules. `dependencies/` reads installed crates.
"""

import re
from collections.abc import Collection, Iterator

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.rust.binding import RustBinder
from seqthink_codegraph.languages.rust.reading import RustSyntax
from seqthink_codegraph.languages.rust.resolver import RustResolver
from seqthink_codegraph.symbols.names import ModuleRules

_TEST = re.compile(r"(?:^|/)(?:tests/(?!mod\.rs)[^/]+|tests)\.rs$")
_LEFT_BY_CARGO_VENDOR = ".cargo-checksum.json"


def _vendored(files: Collection[str]) -> Iterator[str]:
    """A crate that was copied into `vendor` by hand, and is named by its path, is the project's own."""
    for path in files:
        if path.endswith(f"/{_LEFT_BY_CARGO_VENDOR}"):
            yield path.removesuffix(_LEFT_BY_CARGO_VENDOR)


LANGUAGE = Language(
    suffixes={".rs": "Rust"},
    manifests=("Cargo.toml",),
    syntax=RustSyntax(__file__, "tree_sitter_rust"),
    binder=RustBinder,
    resolver=RustResolver,
    is_test=lambda path: bool(_TEST.search(path)),
    modules=ModuleRules(folder_module="mod"),
    vendored=_vendored,
    keywords="""as async await break const continue crate dyn else enum extern false fn for if impl in let loop match
        mod move mut pub ref return self Self static struct super trait true type unsafe use where while""",
)
