"""A project's import graph at one moment. It never changes, so queries need no lock."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

from seqthink_codegraph.languages import ungraphed_language_of
from seqthink_codegraph.symbols.model import Link, Outline
from seqthink_codegraph.symbols.names import Names

if TYPE_CHECKING:
    from seqthink_codegraph.index.linker import Linker


class Graph:
    def __init__(self, linker: Linker, outlines: dict[str, Outline], links: dict[str, tuple[Link, ...]]) -> None:
        self.linker = linker
        self.outlines = outlines
        """By source file, in order."""
        self.links = links
        self.names = Names(outlines, links)
        self.config_problems = sorted(linker.layout.problems.items())

    @property
    def files(self) -> Collection[str]:
        """Source files, and all the others that are not ignored."""
        return self.linker.layout.files

    def links_to_files(self, path: str) -> list[Link]:
        return [link for link in self.links.get(path, ()) if link.leads_to == "file" and link.target != path]

    def imports_of(self, path: str) -> list[str]:
        return sorted({link.target for link in self.links_to_files(path)})

    @cached_property
    def importers(self) -> dict[str, list[str]]:
        importers: dict[str, list[str]] = {}
        for path in self.links:
            for target in self.imports_of(path):
                importers.setdefault(target, []).append(path)
        return importers

    @cached_property
    def unresolved(self) -> list[tuple[str, Link]]:
        return [(path, link) for path, links in self.links.items() for link in links if link.leads_to == "nowhere"]

    @cached_property
    def ungraphed_languages(self) -> dict[str, int]:
        """File counts, largest first."""
        counts = Counter(filter(None, map(ungraphed_language_of, self.files)))
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
