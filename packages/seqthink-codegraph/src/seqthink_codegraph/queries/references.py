"""Where a definition is used, under its own name or another."""

import contextlib
import threading
import time
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from cachetools import LRUCache

from seqthink_codegraph.index.cache import key_of
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.project import Snapshot
from seqthink_codegraph.index.sources import Texts, Unreadable
from seqthink_codegraph.index.workers import MOST_WORKERS
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.languages.syntax import whole_words
from seqthink_codegraph.queries.matching import excerpt
from seqthink_codegraph.symbols.model import EVERY_NAME, WHOLE_MODULE, Use
from seqthink_codegraph.symbols.names import UNKNOWN, Meaning
from seqthink_common.server.workers import WorkerLost, Workers

_SECONDS_A_FILE = 10
_KEPT_USES = 200_000


class Reference(NamedTuple):
    file: str
    line: int
    text: str
    meanings: frozenset[Meaning]
    """The wanted definitions that it is known to mean; none when it only matches by name."""


class References(NamedTuple):
    found: list[Reference]
    unanalysed: list[str]
    """The files that were only searched for the name, because they do not parse or the time ran out."""


class ReferenceFinder:
    """Remembers what it found in each text, so that the next page, or a second try, costs little."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._lock = threading.Lock()
        self._uses: LRUCache[object, list[Use]] = LRUCache(_KEPT_USES, getsizeof=lambda uses: len(uses) + 1)

    def find(
        self, snapshot: Snapshot, texts: Texts, deadline: float, name: str, wanted: Collection[Meaning]
    ) -> References:
        graph, files = snapshot.graph, snapshot.files
        own_names = frozenset({name.rpartition(".")[2], *(one.name.rpartition(".")[2] for one in wanted)})
        aliases = _aliases(graph, wanted)
        languages = {language_of(one.file) for one in wanted}
        candidates = {}
        for path, outline in graph.outlines.items():
            if not outline.skipped and (not wanted or language_of(path) in languages):
                with contextlib.suppress(Unreadable):
                    text = texts.get(path, files[path])
                    words = frozenset(word for word in own_names | aliases.get(path, set()) if word.encode() in text)
                    if words and whole_words(words).search(text):
                        candidates[path] = text, words

        result = References([], [])
        with ThreadPoolExecutor(MOST_WORKERS, "references") as pool:
            analysed = pool.map(lambda path: self._analyse(path, *candidates[path], deadline), candidates)
            for (path, (text, _)), uses in zip(candidates.items(), analysed, strict=True):
                if uses is None:
                    result.unanalysed.append(path)
                    uses = list(_by_name_alone(text, own_names))
                result.found.extend(_references(graph, path, text, uses, wanted, own_names))
        result.found.sort(key=lambda reference: not reference.meanings)
        return result

    def _analyse(self, path: str, text: bytes, words: frozenset[str], deadline: float) -> list[Use] | None:
        key = key_of(path, text), words
        with self._lock:
            uses = self._uses.get(key)
        seconds = min(deadline - time.monotonic(), _SECONDS_A_FILE)
        if uses is None and seconds > 0 and (language := language_of(path)):
            with contextlib.suppress(WorkerLost):
                uses = self._workers.run(seconds, language.uses, path, text, words)
            if uses is not None and len(uses) < _KEPT_USES:
                with self._lock:
                    self._uses[key] = uses
        return uses


def _aliases(graph: Graph, wanted: Collection[Meaning]) -> dict[str, set[str]]:
    """The names that the definitions may go by in each file. Too many only costs time."""
    aliases: dict[str, set[str]] = {}
    pending = [tuple(meaning) for meaning in wanted if "." not in meaning.name]
    while pending:
        path, name = pending.pop()
        if name in aliases.setdefault(path, set()):
            continue
        aliases[path].add(name)
        pending += [(path, exported) for exported, local in graph.outlines[path].exports.items() if local == name]
        for importer in graph.importers.get(path, ()):
            bindings = (one for link in graph.links[importer] if link.target == path for one in link.source.bindings)
            for imported, local in bindings:
                if imported == name or (imported == WHOLE_MODULE and name == "default"):
                    pending.append((importer, local))
                if imported in (WHOLE_MODULE, EVERY_NAME):
                    pending.append((importer, name))
    return aliases


def _by_name_alone(text: bytes, names: frozenset[str]) -> Iterator[Use]:
    mention = whole_words(names)
    for number, line in enumerate(text.split(b"\n"), 1):
        if match := mention.search(line):
            yield Use(number, match.start(), ("", match[0].decode()))


def _references(
    graph: Graph, path: str, text: bytes, uses: list[Use], wanted: Collection[Meaning], own_names: frozenset[str]
) -> Iterator[Reference]:
    """One a line. A use that is known to mean something else is none."""
    defining_lines = {one.line for meaning in wanted if meaning.file == path for one in graph.names.symbols(meaning)}
    may_be_bare = any("." not in meaning.name for meaning in wanted)  # A lone `open` is no `Box.open`.
    by_line: dict[int, tuple[int, set[Meaning]]] = {}
    for use in sorted(uses):
        if use.line in defining_lines and use.path[-1] in own_names:
            defining_lines.remove(use.line)  # The first there is the name in the definition itself.
            continue
        meanings = graph.names.used(path, use.path, use.imported_at)
        certain = meanings.intersection(wanted)
        is_possible = UNKNOWN in meanings and (len(use.path) > 1 or may_be_bare)
        if certain or (use.path[-1] in own_names and (is_possible or not wanted)):
            by_line.setdefault(use.line, (use.column, set()))[1].update(certain)
    lines = text.split(b"\n") if by_line else []
    for number, (column, certain) in by_line.items():
        yield Reference(path, number, excerpt(lines[number - 1], column).strip(), frozenset(certain))
