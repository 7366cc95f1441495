"""One folder, and its graph as of the last look at the disk."""

import contextlib
import threading
import time
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from seqthink_codegraph.disk.sources import Texts, Unreadable
from seqthink_codegraph.index.graph import Graph, Readers
from seqthink_codegraph.index.linker import Linker
from seqthink_codegraph.index.outliner import Batch, Outliner
from seqthink_codegraph.index.words import WordIndex
from seqthink_codegraph.languages import language_of, vendored_folders
from seqthink_codegraph.symbols.model import Outline
from seqthink_common.errors import ToolError
from seqthink_common.files.roots import Roots
from seqthink_common.files.trees import Stamp, TreeScanner, trusted_stamp


@dataclass(frozen=True)
class Snapshot:
    graph: Graph
    files: Mapping[str, Stamp]
    """Every file that is neither ignored nor vendored, source or not."""
    parsed: int
    """How many files had to be parsed to get here."""


class Progress(NamedTuple):
    done: int
    total: int


class Project:
    def __init__(self, folder: Path, roots: Roots, outliner: Outliner, stopping: threading.Event) -> None:
        self.folder = folder
        self.texts = Texts(folder)
        self.source_words = WordIndex()
        self.test_words = WordIndex()
        self.progress = Progress(0, 0)
        """How many files the running refresh has read."""
        self._roots = roots
        self._outliner = outliner
        self._stopping = stopping
        self._readers = Readers(self._read_text, partial(outliner.facts, folder))
        self._scanner = TreeScanner(folder)
        self._refresher = ThreadPoolExecutor(1, "refresher")
        self._graph: Graph | None = None
        self._scanned: Mapping[str, Stamp] = {}
        self._last_scan: Mapping[str, Stamp] = {}
        self._own_files: Mapping[str, Stamp] = {}
        """Those of the last scan that are no dependency's."""
        self._read_under: dict[str, Stamp | None] = {}
        """The stamp that each of the graph's files had when it was read, if that can be trusted."""

    def scan(self) -> Mapping[str, Stamp]:
        """The files that are not ignored, as they are now."""
        files = self._scanner.scan()
        self.texts.keep_only(files)
        self._scanned = files
        return files

    def refresh(self) -> Future[Snapshot]:
        """Bring the graph up to date. Refreshes take turns and outlive their callers, so a slow build is done once."""
        return self._refresher.submit(self._refresh)

    def outlines_of(self, paths: Iterable[str]) -> dict[str, Outline]:
        """The outlines of some files, without building the graph. A file that is not source code has an empty one."""
        outlines = dict.fromkeys(paths, Outline())
        sources = [path for path in outlines if language_of(path)]
        for batch in self._outliner.read(self.folder, sources):
            outlines |= batch.outlines
        return outlines

    def with_deleted(self, graph: Graph, deleted: Collection[str]) -> Graph:
        """The graph as if these files still existed, empty, so that the imports which they broke lead to them."""
        linker = Linker(self.folder, {*graph.files, *deleted}, self._roots)
        return Graph(linker, graph.outlines, linker.link(graph.outlines), self._readers, graph)

    def close(self) -> None:
        """Wait for the running refresh, which ends early once `stopping` is set, and free the word indexes."""
        self._refresher.shutdown(cancel_futures=True)
        self.source_words.close()
        self.test_words.close()

    def _read_text(self, path: str) -> bytes:
        stamp = self._scanned.get(path)
        if stamp is None:
            raise Unreadable("deleted")
        return self.texts.get(path, stamp)

    def _refresh(self) -> Snapshot:
        started_ns = time.time_ns()
        files = self._without_vendored(self.scan())
        sources = [path for path in files if language_of(path)]
        stale = [path for path in sources if self._read_under.get(path) != files[path]]
        stale.sort(key=files.__getitem__, reverse=True)  # A stamp starts with the size, so the largest come first.
        read = self._read_outlines(stale)
        graph = self._updated_graph(files, sources, read.outlines)

        self._graph = graph
        self._read_under = {path: files[path] for path in sources}
        for path in stale:
            self._read_under[path] = trusted_stamp(files[path], started_ns)
        return Snapshot(graph, files, read.parsed_count)

    def _without_vendored(self, files: Mapping[str, Stamp]) -> Mapping[str, Stamp]:
        """Dependencies stay out of the graph, even when they are committed. `search_code` still reads them."""
        if files is not self._last_scan:
            vendored = vendored_folders(files)
            self._last_scan = self._own_files = files
            if vendored:
                self._own_files = {path: stamp for path, stamp in files.items() if not path.startswith(vendored)}
        return self._own_files

    def _read_outlines(self, paths: list[str]) -> Batch:
        outlines: dict[str, Outline] = {}
        parsed_count = 0
        self.progress = Progress(0, len(paths))
        with contextlib.closing(self._outliner.read(self.folder, paths)) as batches:
            for batch in batches:
                if self._stopping.is_set():
                    raise ToolError("The server is stopping.")
                outlines |= batch.outlines
                parsed_count += batch.parsed_count
                self.progress = Progress(len(outlines), len(paths))
        return Batch(outlines, parsed_count)

    def _updated_graph(self, files: Mapping[str, Stamp], sources: list[str], read: dict[str, Outline]) -> Graph:
        before = self._graph
        if before and files.keys() == before.files and before.linker.layout.still_holds():
            changed = {path: outline for path, outline in read.items() if outline != before.outlines[path]}
            if not changed:
                return before
            links = before.import_links | before.linker.link(changed)
            return Graph(before.linker, before.outlines | changed, links, self._readers, before)

        # A file that comes or goes can change where any import leads, and so can a config.
        known = read
        if before:
            known = before.outlines | read
        outlines = {path: known[path] for path in sorted(sources)}
        linker = Linker(self.folder, frozenset(files), self._roots)
        return Graph(linker, outlines, linker.link(outlines), self._readers, before)
