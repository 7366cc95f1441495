"""One folder, and its graph as of the last look at the disk."""

import contextlib
import threading
import time
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from seqthink_codegraph.disk.sources import Texts, Unreadable
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.linker import Linker
from seqthink_codegraph.index.outliner import Outliner
from seqthink_codegraph.index.words import WordIndex
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.symbols.model import Outline
from seqthink_common.errors import ToolError
from seqthink_common.files.roots import Roots
from seqthink_common.files.trees import Stamp, TreeScanner, is_racy


@dataclass(frozen=True)
class Snapshot:
    graph: Graph
    files: Mapping[str, Stamp]
    """Every file that is not ignored, source or not."""
    parsed: int
    """How many files had to be parsed to get here."""


class Project:
    def __init__(self, folder: Path, roots: Roots, outliner: Outliner, stopping: threading.Event) -> None:
        self.folder = folder
        self.texts = Texts(folder)
        self.source_words, self.test_words = WordIndex(), WordIndex()
        self.progress = 0, 0
        """Files read, and files to read, in the refresh that is running."""
        self._roots = roots
        self._outliner = outliner
        self._read_facts = partial(outliner.facts, folder)
        self._scanner = TreeScanner(folder)
        self._refresher = ThreadPoolExecutor(1, "refresher")
        self._stopping = stopping
        self._graph: Graph | None = None
        self._stamps: Mapping[str, Stamp] = {}
        self._trusted: dict[str, Stamp] = {}
        """The stamps under which the graph's files were read, except those that a second write could repeat."""

    def scan(self) -> Mapping[str, Stamp]:
        files = self._scanner.scan()
        self.texts.keep_only(files)
        self._stamps = files
        return files

    def refresh(self) -> Future[Snapshot]:
        """Refreshes run one at a time and outlive their callers, so a slow build is done once."""
        return self._refresher.submit(self._refresh)

    def outlines_of(self, paths: Iterable[str]) -> dict[str, Outline]:
        """Needs no graph. A file that is not source code has an empty outline."""
        outlines = dict.fromkeys(paths, Outline())
        for batch, _ in self._outliner.read(self.folder, list(filter(language_of, outlines))):
            outlines |= batch
        return outlines

    def with_deleted(self, graph: Graph, deleted: Collection[str]) -> Graph:
        """The graph as if these files still existed, empty, so that the imports which they broke lead to them."""
        linker = Linker(self.folder, {*graph.files, *deleted}, self._roots)
        return Graph(linker, graph.outlines, linker.link(graph.outlines), self._read_facts, self._text, graph)

    def wait(self) -> None:
        """For the running refresh, which ends early once `stopping` is set."""
        self._refresher.shutdown(cancel_futures=True)
        self.source_words.close()
        self.test_words.close()

    def _text(self, path: str) -> bytes:
        try:
            return self.texts.get(path, self._stamps[path])
        except (Unreadable, KeyError):
            return b""

    def _refresh(self) -> Snapshot:
        started = time.time_ns()
        files = self.scan()
        sources = [path for path in files if language_of(path)]
        stale = [path for path in sources if self._trusted.get(path) != files[path]]
        read, parsed = self._read(sorted(stale, key=files.__getitem__, reverse=True))
        self._graph = graph = self._updated(files, sources, read)
        self._trusted = {path: files[path] for path in sources}
        for path in stale:
            if is_racy(files[path], started):
                del self._trusted[path]
        return Snapshot(graph, files, parsed)

    def _read(self, paths: list[str]) -> tuple[dict[str, Outline], int]:
        read: dict[str, Outline] = {}
        parsed = 0
        self.progress = 0, len(paths)
        with contextlib.closing(self._outliner.read(self.folder, paths)) as batches:
            for outlines, newly_parsed in batches:
                if self._stopping.is_set():
                    raise ToolError("The server is stopping.")
                read |= outlines
                parsed += newly_parsed
                self.progress = len(read), len(paths)
        return read, parsed

    def _updated(self, files: Mapping[str, Stamp], sources: list[str], read: dict[str, Outline]) -> Graph:
        before = self._graph
        known = before.outlines if before else {}
        if before and files.keys() == before.files and before.linker.layout.still_holds():
            changed = {path: outline for path, outline in read.items() if outline != known[path]}
            if not changed:
                return before
            links = before.import_links | before.linker.link(changed)
            return Graph(before.linker, known | changed, links, self._read_facts, self._text, before)
        # A file that comes or goes can change where any import leads.
        outlines = {path: read.get(path) or known[path] for path in sorted(sources)}
        linker = Linker(self.folder, frozenset(files), self._roots)
        return Graph(linker, outlines, linker.link(outlines), self._read_facts, self._text, before)
