"""Accounts for every place where the project's text spells a name.

A hit is a reference, or is known to be something else, or is reported here as a mention. So a template, a config or a
string that relies on the name is never passed over in silence, whichever framework reads it.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from seqthink_codegraph.disk.sources import Binary, Unreadable
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.excerpts import LineCounter
from seqthink_codegraph.queries.names.known_places import KnownPlaces, Verdict, Wanted
from seqthink_codegraph.queries.names.references import References
from seqthink_codegraph.queries.names.spellings import Hit, Spelling, Spellings
from seqthink_codegraph.queries.names.surroundings import Surrounding, Surroundings
from seqthink_codegraph.symbols.facts import Definition, Facts

_LOCK_FILE = re.compile(r"(?:\.lock|[-.]lock\.(?:json|yaml)|(?:^|/)go\.sum)$")
"""These name only other projects."""
# A word in a sentence follows another word, and comes before one or before a full stop.
_PROSE_BEFORE = re.compile(rb"\w,? \Z")
_PROSE_BEFORE_BYTES = 3
_PROSE_AFTER = re.compile(rb"[,.]? \w|[.!?]\s|[.!?][\"']")

# A mention's rank. The lower, the likelier it is that a rename must change it.
_IN_CODE = 0
_EXACT = 1
_OTHER_SPELLING = 2
_PROSE = 3
_GENERATED = 4
_COMMENT = 5
_DOCUMENTATION = 6


class Mention(NamedTuple):
    rank: int
    file: str
    line: int
    start: int
    reason: str

    @property
    def is_only_read(self) -> bool:
        """Whether it is in a comment or a document, which no program depends on."""
        return self.rank >= _COMMENT


class Unsearched(NamedTuple):
    file: str
    reason: str


class Mentions(NamedTuple):
    found: list[Mention]
    """One for each line, those that are likeliest to matter first. Comments and documentation come last."""
    unsearched: list[Unsearched]
    """The text files that could not be read, so that anything may be in them."""


def find_mentions(
    graph: Graph, name: str, definitions: Collection[Definition], references: References, deadline: float
) -> Mentions:
    """The places that may stand for some definitions, other than those themselves and their references."""
    all_hits, unsearched = _search(graph, Spellings.of(name, definitions))
    accounted = {(reference.file, reference.start) for reference in references.found}
    accounted.update((definition.file.path, definition.start) for definition in definitions)
    hits_by_file = {}
    for path, hits in all_hits.items():
        others = [hit for hit in hits if not _is_accounted(path, hit, accounted)]
        if others:
            hits_by_file[path] = others

    wanted = Wanted(graph, name, definitions)
    facts = _facts_for(graph, hits_by_file, references, wanted, deadline)
    by_line: dict[tuple[str, int], Mention] = {}
    for path, hits in hits_by_file.items():
        known = None
        if path in facts:
            known = KnownPlaces(graph, facts[path], wanted)
        for mention in sorted(_mentions_in(graph, path, hits, known, wanted)):
            by_line.setdefault((path, mention.line), mention)
    return Mentions(sorted(by_line.values()), unsearched)


def _search(graph: Graph, spellings: Spellings) -> tuple[dict[str, list[Hit]], list[Unsearched]]:
    hits_by_file = {}
    unsearched = []
    for path in graph.derived(_searched_files):
        try:
            hits = spellings.find(graph.read_text(path))
        except Binary:
            continue
        except Unreadable as reason:
            unsearched.append(Unsearched(path, str(reason)))
            continue
        if hits:
            hits_by_file[path] = hits
    return hits_by_file, unsearched


def _searched_files(graph: Graph) -> list[str]:
    return sorted(path for path in graph.files if not _LOCK_FILE.search(path))


def _is_accounted(path: str, hit: Hit, accounted: set[tuple[str, int]]) -> bool:
    # A name that is written in quotes, as in `__all__`, may start at its quote.
    return (path, hit.start) in accounted or (path, hit.start - 1) in accounted


def _facts_for(
    graph: Graph, hits_by_file: dict[str, list[Hit]], references: References, wanted: Wanted, deadline: float
) -> dict[str, Facts]:
    """The facts of the source files with hits. A name in another case is too weak a reason to parse one."""
    needed = []
    for path, hits in hits_by_file.items():
        if path not in graph.outlines or graph.outlines[path].skipped or path in references.facts:
            continue
        if any(hit.spelling is not Spelling.RECASED for hit in hits) or not wanted.is_in_language(path):
            needed.append(path)
    graph.load(needed, deadline)
    facts = {path: graph.facts(path) for path in needed if graph.has_facts(path)} | references.facts
    return {path: file for path, file in facts.items() if file.is_readable}


def _mentions_in(
    graph: Graph, path: str, hits: list[Hit], known: KnownPlaces | None, wanted: Wanted
) -> Iterator[Mention]:
    text = graph.text(path)
    lines = LineCounter(text)
    surroundings = Surroundings(path, text)
    is_generated = path in graph.outlines and graph.outlines[path].skipped == "minified"
    for hit in hits:
        verdict = known.verdict(hit) if known else Verdict.NOT_IN_FACTS
        if verdict is Verdict.SOMETHING_ELSE:
            continue
        if verdict is not Verdict.NOT_IN_FACTS:
            yield Mention(_IN_CODE, path, lines.at(hit.start), hit.start, verdict.value)
            continue
        surrounding = surroundings.at(hit.start)
        line = lines.at(hit.start)
        rank = _rank(text, hit, surrounding)
        if hit.spelling is Spelling.RECASED and not _may_be_read_by_convention(path, line, rank, surrounding, wanted):
            continue
        yield Mention(_GENERATED if is_generated else rank, path, line, hit.start, surrounding.value)


def _may_be_read_by_convention(path: str, line: int, rank: int, surrounding: Surrounding, wanted: Wanted) -> bool:
    """Whether `HOME_PORT` can stand for `homePort` here. In prose, and in the same language's code, it cannot."""
    if rank >= _PROSE:
        return False
    if (path, line) in wanted.lines:  # It gives the outside name in so many words, as a Go tag does.
        return False
    if surrounding is Surrounding.CODE:
        return wanted.has_field and not wanted.is_in_language(path)
    return True


def _rank(text: bytes, hit: Hit, surrounding: Surrounding) -> int:
    if surrounding is Surrounding.DOCUMENTATION:
        return _DOCUMENTATION
    if surrounding is Surrounding.COMMENT:
        return _COMMENT
    if hit.word.isalpha() and hit.word[1:].islower() and _is_in_a_sentence(text, hit):
        return _PROSE
    if hit.spelling is Spelling.EXACT:
        return _EXACT
    return _OTHER_SPELLING


def _is_in_a_sentence(text: bytes, hit: Hit) -> bool:
    follows_a_word = _PROSE_BEFORE.search(text, max(hit.start - _PROSE_BEFORE_BYTES, 0), hit.start)
    return bool(follows_a_word and _PROSE_AFTER.match(text, hit.start + len(hit.word)))
