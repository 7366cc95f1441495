"""A project's files and what they import, at one moment. Facts and bindings are added when a query needs them."""

from __future__ import annotations

import contextlib
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from functools import cache, cached_property
from posixpath import basename, splitext
from typing import Any, NamedTuple, TypeVar, cast

from seqthink_codegraph.disk.sources import Unreadable
from seqthink_codegraph.index.edges import NameLinks, name_links
from seqthink_codegraph.index.linker import Linker
from seqthink_codegraph.languages import (
    is_test,
    language_of,
    module_rules_of,
    names_only_language_of,
    ungraphed_language_of,
)
from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.extractor import extract
from seqthink_codegraph.symbols.facts import Definition, Facts
from seqthink_codegraph.symbols.model import Link, Meaning, Outline
from seqthink_codegraph.symbols.names import Names
from seqthink_codegraph.symbols.trees import whole_words

T = TypeVar("T")


class Readers(NamedTuple):
    """How a graph gets at its files."""

    text: Callable[[str], bytes]
    """Gives a file's text. Raises Unreadable."""
    facts: Callable[[Mapping[str, Outline], frozenset[str]], Generator[dict[str, Facts], None, None]]
    """Gives the facts of some files, a batch at a time. If it is given words, it reads only around those."""


class LinkInFile(NamedTuple):
    path: str
    link: Link


class Graph:
    """Its files never change: an edit makes a new graph. What it works out on demand is kept for the next query."""

    def __init__(
        self,
        linker: Linker,
        outlines: dict[str, Outline],
        import_links: dict[str, tuple[Link, ...]],
        readers: Readers,
        before: Graph | None = None,
    ) -> None:
        """What `before` knows of the files that have not changed is taken over."""
        self.linker = linker
        self.outlines = outlines
        """By source file, in order."""
        self.import_links = import_links
        self.names = Names(outlines, import_links, module_rules_of)
        self.config_problems = sorted(linker.layout.problems.items())
        self.lock = threading.RLock()
        """Held by whoever uses a binder."""
        self.read_text = readers.text
        """Gives the text of any of `files`. Raises Unreadable."""
        self._read_facts = readers.facts
        self._facts: dict[str, Facts] = {}
        self._per_file: dict[str, dict[object, Any]] = {}
        self._derived: dict[object, Any] = {}
        self._mentioning: dict[str, list[str]] = {}
        self._binders: dict[Language, Binder] = {}
        self._name_links: NameLinks | None = None
        """Those of the last graph that had them worked out."""
        if before:
            self._take_over(before)

    def _take_over(self, before: Graph) -> None:
        def is_unchanged(path: str) -> bool:
            return path in self.outlines and self.outlines[path].key == before.outlines[path].key

        # These are copied first, since a query may still be adding to them.
        self._facts = {path: facts for path, facts in before._facts.copy().items() if is_unchanged(path)}
        self._per_file = {path: found for path, found in before._per_file.copy().items() if is_unchanged(path)}
        if before.linker is self.linker:
            self._name_links = before._name_links

    def derived(self, build: Callable[[Graph], T]) -> T:
        """The result of `build(graph)`, which runs once for this graph."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return cast(T, self._derived[build])

    def per_file(self, read: Callable[[bytes], T], path: str) -> T:
        """The result of `read(text)` for a source file. Later graphs keep it until the file changes."""
        results = self._per_file.setdefault(path, {})
        if read not in results:
            results[read] = read(self.text(path))
        return cast(T, results[read])

    # Files and their text.

    @property
    def files(self) -> Collection[str]:
        """Source files, and all the others that are not ignored."""
        return self.linker.layout.files

    def text(self, path: str) -> bytes:
        """A file's text, or nothing if it cannot be read."""
        try:
            return self.read_text(path)
        except Unreadable:
            return b""

    def language_of(self, path: str) -> Language:
        """The language of a source file."""
        language = language_of(path)
        assert language
        return language

    def paths_in(self, language: Language) -> list[str]:
        return [path for path in self.outlines if language_of(path) is language]

    def is_test(self, path: str) -> bool:
        """Whether a file is a test by its name, or holds tests beside other code."""
        return path in self.outlines and (is_test(path) or self.outlines[path].has_tests)

    def files_mentioning(self, word: str) -> list[str]:
        """The source files, in any language, that were parsed and whose text holds a word."""
        if word not in self._mentioning:
            encoded = word.encode(errors="replace")
            as_word = whole_words([word])
            paths = []
            for path, outline in self.outlines.items():
                if outline.skipped:
                    continue
                text = self.text(path)
                if encoded in text and as_word.search(text):  # The first test is only for speed.
                    paths.append(path)
            self._mentioning[word] = paths
        return self._mentioning[word]

    def files_named(self, dotted: str) -> list[str]:
        """The source files that a dotted name such as `shop.money` may stand for."""
        ending = f"/{dotted.replace('.', '/')}"
        candidates = self._by_stem.get(dotted.rpartition(".")[2], ())
        return [path for path in candidates if f"/{splitext(path)[0]}".endswith(ending)]

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        by_stem: dict[str, list[str]] = {}
        for path in self.outlines:
            by_stem.setdefault(splitext(basename(path))[0], []).append(path)
        return by_stem

    @cached_property
    def ungraphed_languages(self) -> dict[str, int]:
        """The number of files in each language that is not read at all, the largest first."""
        return _counted(map(ungraphed_language_of, self.files))

    @cached_property
    def names_only_languages(self) -> dict[str, int]:
        """The number of files in each language that has no edges, the largest first."""
        return _counted(map(names_only_language_of, self.outlines))

    # Facts and bindings.

    def has_facts(self, path: str) -> bool:
        return path in self._facts

    def facts(self, path: str) -> Facts:
        """A source file's facts, which are read now if no query has needed them before."""
        if path not in self._facts:
            self.load([path])
        return self._facts[path]

    def facts_of(self, paths: Iterable[str]) -> list[Facts]:
        """The facts of several source files, which are read in parallel."""
        paths = list(paths)
        self.load(paths)
        return [self._facts[path] for path in paths]

    def load(self, paths: Iterable[str], deadline: float = math.inf) -> None:
        """Read the facts that are missing, on every core, until the deadline."""
        for path, facts in self._missing_facts(paths, frozenset(), deadline):
            self._facts.setdefault(path, facts)

    def skim(self, paths: Iterable[str], words: frozenset[str], deadline: float) -> dict[str, Facts]:
        """For files whose facts are missing: enough of them to bind the bare mentions of some words. Not kept."""
        return dict(self._missing_facts(paths, words, deadline))

    def _missing_facts(
        self, paths: Iterable[str], words: frozenset[str], deadline: float
    ) -> Iterator[tuple[str, Facts]]:
        missing = {path: self.outlines[path] for path in paths if path not in self._facts}
        if not missing or time.monotonic() >= deadline:
            return
        with contextlib.closing(self._read_facts(missing, words)) as batches:
            for batch in batches:
                yield from batch.items()
                if time.monotonic() > deadline:
                    return

    def binder(self, language: Language) -> Binder:
        if language not in self._binders:
            resolver = self.linker.resolvers[language]
            self._binders[language] = language.binder(self, self.paths_in(language), resolver, _library(language))
        return self._binders[language]

    def binder_for(self, path: str) -> Binder:
        return self.binder(self.language_of(path))

    def definitions_of(self, meaning: Meaning) -> list[Definition]:
        """The definitions that a symbol of an outline stands for."""
        if meaning.file not in self.outlines:
            return []
        named = self.facts(meaning.file).named.get(meaning.name.rpartition(".")[2], ())
        return [definition for definition in named if definition.signature and definition.full_name == meaning.name]

    # Edges between files.

    @cached_property
    def links(self) -> dict[str, tuple[Link, ...]]:
        """Each file's imports, and in languages whose imports name no files, its uses of other files' names."""
        with self.lock:
            languages = [language for language in self._bound_languages if not language.imports_files]
            self._name_links = name_links(map(self.binder, languages), self._name_links)
        links = dict(self.import_links)
        for path, by_name in self._name_links.links.items():
            links[path] += by_name
        return links

    def links_to_files(self, path: str) -> list[Link]:
        """The links from a file to the project's other files."""
        return [link for link in self.links.get(path, ()) if link.leads_to == "file" and link.target != path]

    def imports_of(self, path: str) -> list[str]:
        """The files that a file has links to, in order."""
        return sorted({link.target for link in self.links_to_files(path)})

    @cached_property
    def importers(self) -> dict[str, list[str]]:
        """For each file, those that have links to it."""
        importers: dict[str, list[str]] = {}
        for path in self.links:
            for target in self.imports_of(path):
                importers.setdefault(target, []).append(path)
        return importers

    @cached_property
    def implying(self) -> dict[str, list[str]]:
        """For each file, those that bring it into effect without naming it. The caller holds the lock."""
        implying = dict(self.linker.implying)
        for language in self._bound_languages:
            if language.quick_outline:  # Its facts wait until a query needs them.
                continue
            binder = self.binder(language)
            for file in binder.files:
                completed = set(binder.completed_files(file)) - {file.path}
                implying[file.path] = [*implying.get(file.path, ()), *sorted(completed)]
        return implying

    @cached_property
    def imports_to(self) -> dict[str, list[LinkInFile]]:
        """For each file, the imports that name it."""
        imports: dict[str, list[LinkInFile]] = {}
        for path, links in self.import_links.items():
            for link in links:
                if link.leads_to == "file":
                    imports.setdefault(link.target, []).append(LinkInFile(path, link))
        return imports

    @cached_property
    def unresolved(self) -> list[LinkInFile]:
        """The imports that look like the project's own, but lead to no file."""
        unresolved = []
        for path, links in self.import_links.items():
            unresolved += [LinkInFile(path, link) for link in links if link.leads_to == "nowhere"]
        return unresolved

    @property
    def _bound_languages(self) -> list[Language]:
        """The project's languages whose uses are bound to definitions."""
        return [language for language in self.linker.resolvers if language.binder.binds]


def _counted(names: Iterable[str | None]) -> dict[str, int]:
    counts = Counter(filter(None, names))
    return {name: counts[name] for name in sorted(counts, key=lambda name: (-counts[name], name))}


@cache
def _library(language: Language) -> list[Facts]:
    """The facts of our sketch of a language's standard library.

    Its files end in `.txt`, so that no tool takes them for ours. Their paths are absolute, unlike a project's.
    """
    library = []
    for file in sorted((language.syntax.folder / "library").glob("*.txt")):
        facts = extract(language.syntax, f"/{file.stem}", file.read_bytes().replace(b"\r\n", b"\n"))
        facts.connect()
        library.append(facts)
    return library
