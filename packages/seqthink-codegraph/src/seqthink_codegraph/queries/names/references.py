"""Where a definition is used in code, under its own name or another."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.queries.excerpts import LineCounter
from seqthink_codegraph.queries.names.aliases import aliases_by_file, import_around
from seqthink_codegraph.queries.names.families import overridden, owner_of
from seqthink_codegraph.symbols.facts import TYPES, Definition, Expression, Facts
from seqthink_codegraph.symbols.trees import whole_words

_MOST_BYTES_READ_WHOLE = 1_000_000


class Reference(NamedTuple):
    """A use that means a wanted definition, or may. Without `targets` and `via`, only its name matches."""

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
    facts: dict[str, Facts]
    """What was read of the other files that hold the name."""


def find_references(graph: Graph, name: str, wanted: Collection[Definition], deadline: float) -> References:
    """The uses of some definitions, in their own language. With nothing wanted, every use of the name."""
    judge = Judge(graph, name, wanted)
    languages = {language_of(definition.file.path) for definition in wanted}
    found: dict[tuple[str, int], Reference] = {}
    unanalysed: set[str] = set()
    all_facts: dict[str, Facts] = {}

    words_by_file = aliases_by_file(graph, wanted)
    searched: set[str] = set()
    new_words = set(judge.names)
    while new_words:  # An import that is found may give the definition yet another name.
        for word in new_words:
            for path in graph.files_mentioning(word):
                if not languages or language_of(path) in languages:
                    words_by_file.setdefault(path, set()).add(word)
        searched |= new_words
        facts = _read(graph, words_by_file, wanted, deadline)
        all_facts |= facts
        references: list[Reference] = []
        for path, words in words_by_file.items():
            if path in facts:
                references += judge.references_in(facts[path], words)
            else:
                unanalysed.add(path)
                references += _by_name_alone(path, graph.text(path), judge.names)
        for reference in references:
            found[reference.file, reference.start] = reference
        new_words = _names_given_by_imports(graph, references) - searched
        words_by_file = {}
    return References([found[place] for place in sorted(found)], sorted(unanalysed), all_facts)


class Judge:
    """Decides whether a use means one of the wanted definitions, may mean one, or means something else."""

    def __init__(self, graph: Graph, name: str, wanted: Collection[Definition]) -> None:
        self._graph = graph
        self._wanted = set(wanted)
        self._bases: set[Definition] = set()
        names = {name}
        for definition in wanted:
            self._bases.update(overridden(graph, definition))
            names.add(definition.name)
            names.update(graph.binder_for(definition.file.path).other_spellings(definition))
        self._bases -= self._wanted
        self.names = frozenset(names)
        """All that the language itself calls the wanted definitions."""

    def references_in(self, file: Facts, words: Collection[str]) -> Iterator[Reference]:
        for word in words:
            for use in file.uses.get(word, ()):
                reference = self._reference(file.path, use)
                if reference:
                    yield reference

    def may_be_received(self, use: Expression) -> bool:
        """False when the receiver is known to be of a type that no wanted member's type is or derives from."""
        if use.form != "member":
            return True
        binder = self._graph.binder_for(use.scope.file.path)
        if use.inner and binder.is_super(use.inner):
            return not binder.known_meanings(use)
        receiver = binder.known_value(use.inner)
        if receiver is None:
            return True
        if any(choice.kind not in TYPES or choice.kind == "interface" for choice in receiver.choices):
            return True
        receiver_types = {choice.target for choice in receiver.choices}
        for member in self._wanted:
            owner = owner_of(self._graph, member)
            if owner and any(ancestor.target in receiver_types for ancestor in binder.members.lineage(owner)):
                return True
        # A mixin's `self` is whatever class it is mixed into.
        return receiver.is_self and not binder.known_meanings(use)

    def _reference(self, path: str, use: Expression) -> Reference | None:
        if not self._wanted:
            return Reference(path, use.line, use.start, use)
        targets = self._graph.binder_for(path).targets(use)
        certain = [target for target in targets if target in self._wanted]
        if certain:
            return Reference(path, use.line, use.start, use, targets=certain)
        bases = [target for target in targets if target in self._bases]
        if bases and self.may_be_received(use):
            return Reference(path, use.line, use.start, use, via=bases[0])
        if not targets and use.name in self.names and self._may_be_meant(use):
            return Reference(path, use.line, use.start, use)
        return None

    def _may_be_meant(self, use: Expression) -> bool:
        """For a use that is bound to none of the project's definitions."""
        binder = self._graph.binder_for(use.scope.file.path)
        meanings = binder.known_meanings(use)
        if meanings:  # Overloads that could not be told apart, or something outside.
            return any(meaning.target in self._wanted or meaning.target in self._bases for meaning in meanings)
        if use.form == "member":
            return self.may_be_received(use)
        return binder.scopes.sees_members == "always" or any(not wanted.is_member for wanted in self._wanted)


def _read(
    graph: Graph, words_by_file: dict[str, set[str]], wanted: Collection[Definition], deadline: float
) -> dict[str, Facts]:
    """The facts of as many of the files as can be read before the deadline."""
    missing = [path for path in words_by_file if not graph.has_facts(path)]
    words = frozenset().union(*words_by_file.values())
    facts = graph.skim(_worth_skimming(graph, missing, words, wanted), words, deadline)
    graph.load([path for path in missing if path not in facts], deadline)
    for path in words_by_file:
        if graph.has_facts(path):
            facts[path] = graph.facts(path)
    return {path: file for path, file in facts.items() if file.is_readable}


def _worth_skimming(graph: Graph, paths: list[str], words: frozenset[str], wanted: Collection[Definition]) -> list[str]:
    """When much of a large project mentions a name: the files in which its mentions alone show what it means."""
    if any(definition.is_member for definition in wanted):
        return []
    if sum(len(graph.text(path)) for path in paths) <= _MOST_BYTES_READ_WHOLE:
        return []
    after_a_dot = re.compile(rb"\.\s*(?:%b)" % whole_words(words).pattern)
    homes = {definition.file.path for definition in wanted}
    candidates = [path for path in paths if graph.language_of(path).syntax.can_skim and path not in homes]
    return [path for path in candidates if not after_a_dot.search(graph.text(path))]


def _names_given_by_imports(graph: Graph, references: list[Reference]) -> set[str]:
    """Such as the `c` of `use a::b as c`. Where imports name files, `aliases_by_file` has found these already."""
    names = set()
    for reference in references:
        if not (reference.targets and reference.use):
            continue
        statement = import_around(reference.use)
        if statement and statement.name and not graph.language_of(reference.file).imports_files:
            names.add(statement.name)
    return names


def _by_name_alone(path: str, text: bytes, names: frozenset[str]) -> Iterator[Reference]:
    lines = LineCounter(text)
    for match in whole_words(names).finditer(text):
        yield Reference(path, lines.at(match.start()), match.start())
