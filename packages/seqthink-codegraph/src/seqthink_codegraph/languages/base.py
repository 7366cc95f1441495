"""What a language provides."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from seqthink_codegraph.index.layout import Layout
from seqthink_codegraph.symbols.model import Link, Outline, Use


class Resolver(Protocol):
    """Lives as long as its layout holds, so it may remember anything that it learns from that."""

    def link(self, path: str, outline: Outline) -> Iterable[Link]:
        """Where each import of a file leads."""

    def implied_by(self, path: str) -> Iterable[str]:
        """The files that take effect along with this one, though no import names them."""

    def entry_points(self) -> Iterable[str]:
        """The files that the project's manifests name as its programs or public modules."""


@dataclass(frozen=True, eq=False)
class Language:
    suffixes: Mapping[str, str]
    """Each file suffix, with the name that summaries count it under."""
    manifests: Collection[str]
    """File names that mark the top of a project."""
    outline: Callable[[str, bytes], Outline]
    """Reads a file from its name and its UTF-8 text."""
    resolver: Callable[[Layout], Resolver]
    uses: Callable[[str, bytes, frozenset[str]], list[Use] | None]
    """The mentions of some words in a file; None when it does not parse. Runs in a process that may be lost."""
    is_test: Callable[[str], bool]
    has_private_names: bool
    """Whether a top-level name must be exported before another file can import it."""
    erases_types: bool
    """Whether an import of nothing but types is dropped before the code runs, even when it is not marked so."""
