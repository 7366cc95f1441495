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
    def __init__(self, folder: Path, files: Collection[str], roots: Roots) -> None:
        self.layout = Layout(folder, files, roots)
        self._resolvers: dict[str, Resolver] = {}
        self.resolvers: dict[Language, Resolver] = {}
        self.entry_points: list[str] = []
        suffixes = set(map(suffix_of, files))
        for language in LANGUAGES:
            if not suffixes.isdisjoint(language.suffixes):
                resolver = self.resolvers[language] = language.resolver(self.layout)
                self._resolvers |= dict.fromkeys(language.suffixes, resolver)
                self.entry_points += resolver.entry_points()

    def link(self, outlines: Mapping[str, Outline]) -> dict[str, tuple[Link, ...]]:
        return {path: tuple(self._resolvers[suffix_of(path)].link(path, one)) for path, one in outlines.items()}

    def implied_by(self, path: str) -> Iterable[str]:
        resolver = self._resolvers.get(suffix_of(path))
        return resolver.implied_by(path) if resolver else ()

    @cached_property
    def implying(self) -> dict[str, list[str]]:
        """For each file, those that bring it into effect without importing it."""
        implying: dict[str, list[str]] = {}
        for path in sorted(self.layout.files):
            for implied in self.implied_by(path):
                if implied != path:
                    implying.setdefault(implied, []).append(path)
        return implying
