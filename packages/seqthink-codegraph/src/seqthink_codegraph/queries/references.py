"""Where a definition is used, under its own name or another."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from seqthink_codegraph.index.families import overridden
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.facts import TYPES, Definition, Expression, Facts
from seqthink_codegraph.symbols.model import EVERY_NAME, WHOLE_MODULE
from seqthink_codegraph.symbols.trees import whole_words

_MOST_BYTES_READ_WHOLE = 1_000_000


class Reference(NamedTuple):
    file: str
    line: int
    start: int
    use: Expression | None = None
    """None in a file that was only searched for the name."""
    targets: Sequence[Definition] = ()
    """The wanted definitions that it is known to mean."""
    via: Definition | None = None
    """What it is known to mean, when a wanted definition overrides that."""


class References(NamedTuple):
    found: list[Reference]
    """In the order of files and places."""
    unanalysed: list[str]
    """The files that were only searched for the name, because they could not be parsed or the time ran out."""


def find_references(graph: Graph, name: str, wanted: Collection[Definition], deadline: float) -> References:
    """With nothing wanted, every use of the name."""
    search = _Search(graph, name, wanted)
    words = {path: set(aliases) for path, aliases in _aliases(graph, wanted).items()}
    found: dict[tuple[str, int], Reference] = {}
    unanalysed: set[str] = set()
    searched: set[str] = set()
    pending = set(search.names)
    while pending:
        for word in pending:
            for path in filter(search.is_in_language, graph.files_mentioning(word)):
                words.setdefault(path, set()).add(word)
        searched |= pending
        pending = set()
        files = _read(graph, words, wanted, deadline)
        for path, in_file in words.items():
            file = files.get(path)
            if file is None or not file.is_readable:
                unanalysed.add(path)
                found |= {(path, one.start): one for one in _by_name_alone(path, graph.text(path), search.names)}
                continue
            for one in search.in_file(file, in_file):
                found[path, one.start] = one
                if one.targets and one.use and (alias := _alias_made_by(one.use)) and alias not in searched:
                    pending.add(alias)
        words = {}
    return References([found[place] for place in sorted(found)], sorted(unanalysed))


class _Search:
    def __init__(self, graph: Graph, name: str, wanted: Collection[Definition]) -> None:
        self._graph = graph
        self._wanted = set(wanted)
        self._bases = {base for one in wanted for base in overridden(graph, one)} - self._wanted
        self._languages = {language_of(one.file.path) for one in wanted}
        spellings = (each for one in wanted for each in graph.binder_for(one.file.path).other_spellings(one))
        self.names = frozenset([name, *(one.name for one in wanted), *spellings])

    def is_in_language(self, path: str) -> bool:
        return not self._languages or language_of(path) in self._languages

    def in_file(self, file: Facts, words: Collection[str]) -> Iterator[Reference]:
        binder = self._graph.binder_for(file.path)
        for use in (use for word in words for use in file.uses.get(word, ())):
            place = Reference(file.path, use.line, use.start, use)
            targets = binder.targets(use) if self._wanted else []
            if certain := [one for one in targets if one in self._wanted]:
                yield place._replace(targets=certain)
            elif bases := [one for one in targets if one in self._bases]:
                if self._may_be_received(binder, use):
                    yield place._replace(via=bases[0])
            elif not targets and use.name in self.names and self._may_be_meant(binder, use):
                yield place

    def _may_be_meant(self, binder: Binder, use: Expression) -> bool:
        if not self._wanted:
            return True
        if meanings := binder.known_meanings(use):  # Overloads that could not be told apart, or something outside.
            return any(one.target in self._wanted or one.target in self._bases for one in meanings)
        if use.form == "member":
            return self._may_be_received(binder, use)
        return binder.scopes.sees_members == "always" or any(not one.is_member for one in self._wanted)

    def _may_be_received(self, binder: Binder, use: Expression) -> bool:
        """False when the receiver is known to be of a type that no wanted member's type is or derives from."""
        if use.form != "member":
            return True
        if use.inner and binder.is_super(use.inner):
            return not binder.known_meanings(use)
        receiver = binder.known_value(use.inner)
        if receiver is None or any(one.kind not in TYPES or one.kind == "interface" for one in receiver.choices):
            return True
        types = {one.target for one in receiver.choices}
        for member in self._wanted:
            owner = binder.members.owner_of(member)
            if (
                owner
                and owner.definition
                and any(one.target in types for one in binder.members.lineage(owner.definition))
            ):
                return True
        # A mixin's `self` is whatever class it is mixed into.
        return receiver.is_self and not binder.known_meanings(use)


def _read(
    graph: Graph, words: dict[str, set[str]], wanted: Collection[Definition], deadline: float
) -> dict[str, Facts]:
    """A name that much of a large project mentions is bound from the mentions alone, where that gives the same."""
    missing = [path for path in words if not graph.has_facts(path)]
    skimmed: dict[str, Facts] = {}
    if sum(len(graph.text(path)) for path in missing) > _MOST_BYTES_READ_WHOLE and not any(
        one.is_member for one in wanted
    ):
        every_word = frozenset().union(*words.values())
        qualified = re.compile(rb"\.\s*(?:%b)" % whole_words(every_word).pattern)
        homes = {one.file.path for one in wanted}
        bare = [
            path for path in missing if _can_skim(path) and path not in homes and not qualified.search(graph.text(path))
        ]
        skimmed = graph.skim(bare, every_word, deadline)
    graph.load([path for path in missing if path not in skimmed], deadline)
    return skimmed | {path: graph.facts(path) for path in words if path not in skimmed and graph.has_facts(path)}


def _can_skim(path: str) -> bool:
    language = language_of(path)
    return bool(language and language.syntax.can_skim)


def _alias_made_by(use: Expression) -> str | None:
    """The new name in `use a::b as c`. Where imports name files, `_aliases` has found it already."""
    whole, language = use.context, language_of(use.scope.file.path)
    is_import = isinstance(whole, Definition) and whole.kind == "import"
    return whole.name if whole and is_import and language and not language.imports_files else None


def _aliases(graph: Graph, wanted: Collection[Definition]) -> dict[str, set[str]]:
    """The other names that the definitions may go by in each file. Too many only costs time."""
    aliases: dict[str, set[str]] = {}
    pending = [(one.file.path, one.name) for one in wanted if not (one.is_member or one.is_local)]
    while pending:
        path, name = pending.pop()
        if name in aliases.setdefault(path, set()):
            continue
        aliases[path].add(name)
        pending += [(path, exported) for exported, local in graph.outlines[path].exports.items() if local == name]
        for importer, link in graph.imports_to.get(path, ()):
            for imported, local in link.source.bindings:
                if imported == name or (imported == WHOLE_MODULE and name == "default"):
                    pending.append((importer, local))
                if imported in (name, WHOLE_MODULE, EVERY_NAME):
                    pending.append((importer, name))
    own = {one.name for one in wanted}
    mentioned = {
        path: {one for one in names - own if one.encode() in graph.text(path)} for path, names in aliases.items()
    }
    return {path: names for path, names in mentioned.items() if names and not graph.outlines[path].skipped}


def _by_name_alone(path: str, text: bytes, names: frozenset[str]) -> Iterator[Reference]:
    line, counted_to = 1, 0
    for mention in whole_words(names).finditer(text):
        line, counted_to = line + text.count(b"\n", counted_to, mention.start()), mention.start()
        yield Reference(path, line, mention.start())
