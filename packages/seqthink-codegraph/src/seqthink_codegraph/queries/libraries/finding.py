"""Goes from a name that the project does not define to the library that does."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from posixpath import basename, dirname, join
from typing import NamedTuple

from seqthink_codegraph.dependencies.ecosystem import Binding, Entry
from seqthink_codegraph.dependencies.items import Reference
from seqthink_codegraph.dependencies.lookup import Lookup
from seqthink_codegraph.dependencies.packages import Surroundings, Unavailable
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import INSTALL_FOLDERS, language_of
from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.ecosystems import READ_FOR, ecosystem_of
from seqthink_codegraph.queries.libraries.access import Access
from seqthink_common.errors import ToolError
from seqthink_common.text import shorten

_MOST_STARTS = 60
_DEEPEST_INHERITANCE = 8


class _Start(NamedTuple):
    """One thing that a name may mean."""

    language: Language
    folder: str
    """The project's folder whose dependencies count."""
    reference: Reference
    asked_count: int
    """How many of the reference's last names come from the question, and not from an import."""


@dataclass
class Located:
    """A library's definition. With `missing`, it is the nearest one to what was asked, and lacks that member."""

    lookup: Lookup
    language: Language
    reference: Reference
    entries: list[Entry]
    """Several for overloads, and for declarations that merge."""
    typed: list[Entry] = field(default_factory=list)
    """The same in a stub, where there is one."""
    missing: str = ""

    @property
    def place(self) -> tuple[Path, int]:
        return self.entries[0].file, self.entries[0].item.line


class Finder:
    """Finds what a name means in a project's installed libraries. Each query makes its own."""

    def __init__(self, graph: Graph, access: Access, deadline: float) -> None:
        self.graph = graph
        self.top = Path(graph.linker.layout.top)
        self.notes: dict[str, None] = {}
        """Why a library that the question points at cannot be read."""
        self.is_inherited = False
        """Whether the answer was reached through one of the project's own classes."""
        self._surroundings = Surroundings(self.top, access.roots, os.environ)
        self._parser = access.parser
        self._deadline = deadline
        self._tops: dict[tuple[str, Language], str] = {}
        self._lookups: dict[tuple[Language, str], Lookup] = {}

    def find(self, name: str, path: str | None, depth: int = 0) -> list[Located]:
        """The definitions of a name, as one file or any file would mean it. Failing that, the nearest miss."""
        names = tuple(name.split("."))
        imported = list(self._imported(names, path))
        found = self._locate_all([*imported, *self._spelled_out(name, path)], is_certain=True)
        if imported and not (found or self.notes):
            module = imported[0].reference.module
            self.notes[f"It comes from {module}, which is a standard library's, or is not installed."] = None
        if not found and len(names) > 1 and depth < _DEEPEST_INHERITANCE:
            found = self._inherited(names, depth)
            self.is_inherited = bool(found)
        if not found and not self.notes:
            found = self._locate_all(list(self._members_of_modules(names, path)), is_certain=False)
        if not found:
            self._note_other_languages(names[0], path)
        return [located for located in found if not located.missing] or found[:1]

    def package(self, name: str) -> Located:
        """The main module of a package. Raises ToolError."""
        name = name.strip()
        for language, folder in self._places(name, None):
            lookup = self._lookup(language, folder)
            try:
                if entries := lookup.ecosystem.entry_points(lookup, name):
                    return Located(lookup, language, Reference(module=name), entries)
            except Unavailable as error:
                self.notes[str(error)] = None
        unknown = f"No installed dependency is called {shorten(name, 100)}. Libraries are read for {READ_FOR}."
        raise ToolError(" ".join(self.notes) or unknown)

    def resolve(self, path: str, reference: Reference) -> list[Entry]:
        """What a file of the project means by a reference. Empty if that cannot be read."""
        try:
            return self._lookup(self.graph.language_of(path), self._folder_of(path)).resolve(reference, None)
        except Unavailable:
            return []

    def bindings(self, path: str) -> list[Binding]:
        """The names that a file imports from outside the project."""
        known = self.graph.derived(_bindings_by_file)
        if path not in known:
            ecosystem = ecosystem_of(language_of(path))
            own = {
                link.source.module for link in self.graph.import_links[path] if link.leads_to in ("file", "namespace")
            }
            imports = [found for found in self.graph.outlines[path].imports if found.module not in own]
            known[path] = list(ecosystem.bindings(imports, partial(self.graph.text, path))) if ecosystem else []
        return known[path]

    # What a name may mean.

    def _files_with(self, word: str, path: str | None) -> list[str]:
        """Just the asking file, if it mentions a word. Otherwise the files near it that do, with tests last."""
        paths = sorted(self.graph.files_mentioning(word), key=self.graph.is_test)
        if path is not None and path in paths:
            return [path]
        return [file for file in paths if self._is_near(file, path)]

    def _is_near(self, file: str, path: str | None) -> bool:
        """Whether a file has the same dependencies as the asking one."""
        if path is None or not language_of(path):
            return True
        return language_of(file) is language_of(path)

    def _start(self, file: str, path: str | None, target: Reference, asked: Sequence[str]) -> _Start:
        reference = Reference((*target.names, *asked), target.module)
        return _Start(self.graph.language_of(file), self._folder_of(path or file), reference, len(asked))

    def _imported(self, names: tuple[str, ...], path: str | None) -> Iterator[_Start]:
        """Where to start if a file imports the name's first part, under that name or another."""
        for file in self._files_with(names[0], path):
            for local, target in self.bindings(file):
                if names[0] in (local, *target.names[-1:]):
                    yield self._start(file, path, target, names[1:])

    def _spelled_out(self, name: str, path: str | None) -> Iterator[_Start]:
        """Where to start if the name begins with that of a package, as `flask.redirect` does."""
        for language, folder in self._places(name, path):
            for reference in self._lookup(language, folder).ecosystem.readings(name):
                yield _Start(language, folder, reference, len(reference.names))

    def _members_of_modules(self, names: tuple[str, ...], path: str | None) -> Iterator[_Start]:
        """Guesses for a name that no file imports: it may be in a module that is. Files with the name come first."""
        with_name = self._files_with(names[0], path)
        others = [file for file in self.graph.outlines if len(names) > 1 and self._is_near(file, path)]
        for file in dict.fromkeys([*with_name, *others]):
            for _, target in self.bindings(file):
                yield self._start(file, path, Reference(module=target.module), names)
                if target.names and file in with_name:
                    yield self._start(file, path, target, names)

    def _inherited(self, names: tuple[str, ...], depth: int) -> list[Located]:
        """Finds `Class.member` in the library's classes that the project's `Class` inherits from."""
        found = []
        for file in self._files_with(names[0], None):
            for base in self._bases_of(file, names[0]):
                found += self.find(".".join((*base.names, *names[1:])), file, depth + 1)
        return found

    def _bases_of(self, file: str, class_name: str) -> list[Reference]:
        ecosystem = ecosystem_of(language_of(file))
        if not ecosystem or all(symbol.name != class_name for symbol in self.graph.outlines[file].symbols):
            return []
        module = self._parser.parse(ecosystem.read, basename(file), self.graph.text(file))
        if module is None:
            return []
        return [base for item in module.members.get(class_name, ()) for base in item.bases]

    def _places(self, name: str, path: str | None) -> list[tuple[Language, str]]:
        """Each language and folder from which a package may be meant. Those of files that name it come first."""
        if path and language_of(path):
            files = [path]
        else:
            words = re.findall(r"\w+", name.rpartition("/")[2].replace("-", "_"))[:1]
            mentioning = [file for word in words for file in self.graph.files_mentioning(word)]
            files = [*mentioning, *self.graph.derived(_one_file_a_folder)]
        places = [(self.graph.language_of(file), self._folder_of(path or file)) for file in files]
        return [place for place in dict.fromkeys(places) if ecosystem_of(place[0])][:_MOST_STARTS]

    def _folder_of(self, path: str) -> str:
        """The nearest folder above a file that has a manifest or its own installed packages."""
        return self._top_above(dirname(path), language_of(path))

    def _top_above(self, folder: str, language: Language | None) -> str:
        if not folder or language is None:
            return folder
        if (folder, language) not in self._tops:
            has_manifest = any(join(folder, name) in self.graph.files for name in language.manifests)
            is_top = has_manifest or any(os.path.isdir(self.top / folder / name) for name in INSTALL_FOLDERS)
            self._tops[folder, language] = folder if is_top else self._top_above(dirname(folder), language)
        return self._tops[folder, language]

    # Following it.

    def _lookup(self, language: Language, folder: str) -> Lookup:
        if (language, folder) not in self._lookups:
            ecosystem = ecosystem_of(language)
            assert ecosystem
            started = ecosystem(self._surroundings, self.top / folder)
            self._lookups[language, folder] = Lookup(started, self._parser, self._deadline)
        return self._lookups[language, folder]

    def _locate_all(self, starts: list[_Start], *, is_certain: bool) -> list[Located]:
        """The distinct definitions that some starts lead to.

        Without `is_certain` the starts are guesses. One only counts if it finds the first name that was asked for,
        the first whole answer ends the search, and a library that cannot be read gets no note.
        """
        found: dict[object, Located] = {}
        for start in list(dict.fromkeys(starts))[:_MOST_STARTS]:
            try:
                located = self._locate(start, is_certain)
            except Unavailable as error:
                if is_certain:
                    self.notes[str(error)] = None
                continue
            if located:
                found.setdefault((located.place, located.missing), located)
                if not (is_certain or located.missing):
                    break
        return list(found.values())

    def _locate(self, start: _Start, is_certain: bool) -> Located | None:
        """Follows a name as far as it goes, in the source and in any stubs. The first name it lacks is `missing`."""
        lookup = self._lookup(start.language, start.folder)
        with_types = lookup.ecosystem.with_types(lookup)
        names = start.reference.names
        shortest = 0 if is_certain else len(names) - start.asked_count + 1
        for length in range(len(names), shortest - 1, -1):
            reference = Reference(names[:length], start.reference.module)
            entries = lookup.resolve(reference, None)
            if length:  # A function may share its name with the private module that it is in.
                entries = [entry for entry in entries if entry.item.kind != "module"] or entries
            typed = with_types.resolve(reference, None) if with_types else []
            typed = [entry for entry in typed if entry.file.suffix == ".pyi" and entry.item.kind != "import"]
            missing = names[length] if length < len(names) else ""
            if typed and with_types and (not entries or _says_less(entries[0], typed[0])):
                return Located(with_types, start.language, reference, typed, missing=missing)
            if entries:
                return Located(lookup, start.language, reference, entries, typed, missing)
        return None

    def _note_other_languages(self, word: str, path: str | None) -> None:
        for file in self._files_with(word, path):
            language = self.graph.language_of(file)
            if not ecosystem_of(language):
                name = language.suffixes[file[file.rfind(".") :]]
                self.notes[f"It may be a library's, but those of {name} are not read: only those of {READ_FOR}."] = None
                return


def _says_less(source: Entry, stub: Entry) -> bool:
    """Whether the source only passes on or computes what its stub declares."""
    return source.item.kind == "import" or (source.item.kind == "variable" and stub.item.kind != "variable")


def _bindings_by_file(graph: Graph) -> dict[str, list[Binding]]:
    """An empty cache, which `Graph.derived` keeps for as long as the graph is current."""
    return {}


def _one_file_a_folder(graph: Graph) -> list[str]:
    """One source file for each folder and language in it. The outermost come first."""
    files = {(dirname(path), language_of(path)): path for path in graph.outlines}
    return sorted(files.values(), key=lambda path: path.count("/"))
