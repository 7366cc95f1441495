"""A project's files and what they import, at one moment. Facts and bindings are added when a query needs them."""

from __future__ import annotations

import contextlib
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Mapping
from functools import cache, cached_property
from posixpath import basename, splitext
from typing import TYPE_CHECKING

from seqthink_codegraph.index.edges import NameLinks, name_links
from seqthink_codegraph.languages import (
    is_test,
    language_of,
    module_rules_of,
    names_only_language_of,
    ungraphed_language_of,
)
from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.symbols.extractor import extract
from seqthink_codegraph.symbols.facts import Definition, Facts
from seqthink_codegraph.symbols.model import Link, Meaning, Outline
from seqthink_codegraph.symbols.names import Names
from seqthink_codegraph.symbols.trees import whole_words

if TYPE_CHECKING:
    from seqthink_codegraph.index.linker import Linker
    from seqthink_codegraph.index.reach import Reach
    from seqthink_codegraph.symbols.binder import Binder

FactsReader = Callable[[Mapping[str, Outline], frozenset[str]], Generator[dict[str, Facts], None, None]]


class Graph:
    def __init__(
        self,
        linker: Linker,
        outlines: dict[str, Outline],
        import_links: dict[str, tuple[Link, ...]],
        read_facts: FactsReader,
        read_text: Callable[[str], bytes],
        before: Graph | None = None,
    ) -> None:
        """What `before` knows of the files that have not changed is taken over."""
        self.linker = linker
        self.outlines = outlines
        """By source file, in order."""
        self.import_links = import_links
        self.names = Names(outlines, import_links, module_rules_of)
        self.lock = threading.RLock()
        """Held by whoever uses a binder."""
        self.text = read_text
        """A source file's text, or nothing if it cannot be read."""
        self._read_facts = read_facts
        self._mentioning: dict[str, list[str]] = {}
        self._binders: dict[Language, Binder] = {}
        self._facts: dict[str, Facts] = {}
        for path, facts in before._facts.copy().items() if before else ():
            if before and path in outlines and outlines[path].key == before.outlines[path].key:
                self._facts[path] = facts
        self._bound: NameLinks | None = before._bound if before and before.linker is linker else None
        """The name links of the last graph that had them worked out."""
        self.config_problems = sorted(linker.layout.problems.items())

    @property
    def files(self) -> Collection[str]:
        """Source files, and all the others that are not ignored."""
        return self.linker.layout.files

    @cached_property
    def links(self) -> dict[str, tuple[Link, ...]]:
        """Imports, and in languages whose imports name no files, the uses of other files' names."""
        with self.lock:
            self._bound = name_links(self, self._bound)
        return self.import_links | {path: self.import_links[path] + one for path, one in self._bound.links.items()}

    def paths_in(self, language: Language) -> list[str]:
        return [path for path in self.outlines if language_of(path) is language]

    def files_mentioning(self, word: str) -> list[str]:
        if word not in self._mentioning:
            encoded, whole = word.encode(errors="replace"), whole_words([word])
            texts = ((path, self.text(path)) for path, outline in self.outlines.items() if not outline.skipped)
            self._mentioning[word] = [path for path, text in texts if encoded in text and whole.search(text)]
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
    def reach(self) -> Reach:
        from seqthink_codegraph.index.reach import Reach  # It imports this module.

        return Reach(self)

    def facts(self, path: str) -> Facts:
        return self._facts.get(path) or self.facts_of([path])[0]

    def facts_of(self, paths: Iterable[str]) -> list[Facts]:
        paths = list(paths)
        self.load(paths)
        return [self._facts[path] for path in paths]

    def load(self, paths: Iterable[str], deadline: float = math.inf) -> None:
        """Reads the facts that are missing, on every core, until the deadline."""
        for batch in self._batches(paths, frozenset(), deadline):
            for path, facts in batch.items():
                self._facts.setdefault(path, facts)

    def skim(self, paths: Iterable[str], words: frozenset[str], deadline: float) -> dict[str, Facts]:
        """For files whose facts are missing: enough of them to bind the bare mentions of some words."""
        return {path: facts for batch in self._batches(paths, words, deadline) for path, facts in batch.items()}

    def has_facts(self, path: str) -> bool:
        return path in self._facts

    def _batches(self, paths: Iterable[str], words: frozenset[str], deadline: float) -> Iterable[dict[str, Facts]]:
        missing = {path: self.outlines[path] for path in paths if path not in self._facts}
        if missing and time.monotonic() < deadline:
            with contextlib.closing(self._read_facts(missing, words)) as batches:
                for batch in batches:
                    yield batch
                    if time.monotonic() > deadline:
                        return

    def binder(self, language: Language) -> Binder:
        if language not in self._binders:
            resolver = self.linker.resolvers[language]
            self._binders[language] = language.binder(self, self.paths_in(language), resolver, _library(language))
        return self._binders[language]

    def binder_for(self, path: str) -> Binder:
        return self.binder(self.language_of(path))

    def language_of(self, path: str) -> Language:
        """`path` must be a source file."""
        language = language_of(path)
        assert language
        return language

    def definitions_of(self, meaning: Meaning) -> list[Definition]:
        """The definitions that a symbol of an outline stands for."""
        if meaning.file not in self.outlines:
            return []
        named = self.facts(meaning.file).named.get(meaning.name.rpartition(".")[2], ())
        return [one for one in named if one.signature and one.full_name == meaning.name]

    def is_test(self, path: str) -> bool:
        """By its name, or because it holds tests beside other code."""
        return path in self.outlines and (is_test(path) or self.outlines[path].has_tests)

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
    def implying(self) -> dict[str, list[str]]:
        """For each file, those that bring it into effect without naming it. The caller holds the lock."""
        implying = dict(self.linker.implying)
        for binder in (
            self.binder(language)
            for language in self.linker.resolvers
            if language.binder.binds and not language.quick_outline
        ):
            for file in binder.files:
                completed = set(binder.completed_files(file)) - {file.path}
                implying[file.path] = [*implying.get(file.path, ()), *sorted(completed)]
        return implying

    @cached_property
    def imports_to(self) -> dict[str, list[tuple[str, Link]]]:
        """For each file, the imports that name it, each with its file."""
        found: dict[str, list[tuple[str, Link]]] = {}
        for path, links in self.import_links.items():
            for link in links:
                if link.leads_to == "file":
                    found.setdefault(link.target, []).append((path, link))
        return found

    @cached_property
    def unresolved(self) -> list[tuple[str, Link]]:
        return [
            (path, link) for path, links in self.import_links.items() for link in links if link.leads_to == "nowhere"
        ]

    @cached_property
    def ungraphed_languages(self) -> dict[str, int]:
        """File counts, largest first."""
        return _counted(map(ungraphed_language_of, self.files))

    @cached_property
    def names_only_languages(self) -> dict[str, int]:
        return _counted(map(names_only_language_of, self.outlines))


def _counted(names: Iterable[str | None]) -> dict[str, int]:
    return dict(sorted(Counter(filter(None, names)).items(), key=lambda item: (-item[1], item[0])))


@cache
def _library(language: Language) -> list[Facts]:
    """Its files end in `.txt`, so that no tool takes them for ours. Their paths are absolute, unlike a project's."""
    files = []
    for file in sorted((language.syntax.folder / "library").glob("*.txt")):
        files.append(extract(language.syntax, f"/{file.stem}", file.read_bytes().replace(b"\r\n", b"\n")))
        files[-1].connect()
    return files
