"""What a binder needs to know about the project around a file. The index provides it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from seqthink_codegraph.symbols.facts import Definition, Facts
from seqthink_codegraph.symbols.model import Link, Meaning, Outline
from seqthink_codegraph.symbols.names import Names


class Project(Protocol):
    @property
    def outlines(self) -> Mapping[str, Outline]:
        """The outline of every source file, by its path."""

    @property
    def import_links(self) -> Mapping[str, Sequence[Link]]:
        """Where the imports of every source file lead."""

    @property
    def names(self) -> Names:
        """Follows names through those imports."""

    def text(self, path: str, /) -> bytes:
        """A source file's text, or nothing if it cannot be read."""

    def facts(self, path: str, /) -> Facts:
        """A source file's facts, which are read now if no query has needed them before."""

    def facts_of(self, paths: Iterable[str], /) -> list[Facts]:
        """The facts of several source files, which are read in parallel."""

    def files_mentioning(self, word: str, /) -> list[str]:
        """The source files, in any language, whose text holds a word."""

    def definitions_of(self, meaning: Meaning, /) -> list[Definition]:
        """The definitions that a symbol of an outline stands for."""
