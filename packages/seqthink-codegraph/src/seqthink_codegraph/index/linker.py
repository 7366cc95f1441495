"""Resolves imports for one set of files and configs."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path

from seqthink_codegraph.disk.layout import Layout
from seqthink_codegraph.languages import LANGUAGES, suffix_of
from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import Link, Outline
from seqthink_common.files.roots import Roots


class Linker:
    """Has a resolver for each language in the project. It serves as long as its layout holds."""

    def __init__(self, folder: Path, files: Collection[str], roots: Roots) -> None:
        self.layout = Layout(folder, files, roots)
        self.resolvers: dict[Language, Resolver] = {}
        self.entry_points: list[str] = []
        self._by_suffix: dict[str, Resolver] = {}
        suffixes = set(map(suffix_of, files))
        for language in LANGUAGES:
            if suffixes.isdisjoint(language.suffixes):
                continue
            resolver = language.resolver(self.layout)
            self.resolvers[language] = resolver
            self._by_suffix |= dict.fromkeys(language.suffixes, resolver)
            self.entry_points += resolver.entry_points()

    def link(self, outlines: Mapping[str, Outline]) -> dict[str, tuple[Link, ...]]:
        """Where the imports of some source files lead."""
        links = {}
        for path, outline in outlines.items():
            resolver = self._by_suffix[suffix_of(path)]
            links[path] = tuple(resolver.link(path, outline))
        return links

    def implied_by(self, path: str) -> Iterable[str]:
        """The files that take effect along with one, though no import names them."""
        resolver = self._by_suffix.get(suffix_of(path))
        if resolver is None:
            return ()
        return resolver.implied_by(path)

    @cached_property
    def implying(self) -> dict[str, list[str]]:
        """For each file, those that bring it into effect without importing it."""
        implying: dict[str, list[str]] = {}
        for path in sorted(self.layout.files):
            for implied in self.implied_by(path):
                if implied != path:
                    implying.setdefault(implied, []).append(path)
        return implying
