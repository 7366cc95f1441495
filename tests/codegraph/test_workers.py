import contextlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from seqthink_codegraph import cli
from seqthink_codegraph.index import parser
from seqthink_codegraph.index.workers import MOST_WORKERS, new_workers
from seqthink_common.server.workers import WorkerLost, Workers
from tests.codegraph.projects import posix_only


@pytest.fixture
def workers():
    with contextlib.closing(new_workers()) as workers:
        yield workers


def test_a_worker_is_kept_until_it_is_lost(workers):
    first = workers.run(30, os.getpid)
    with pytest.raises(ValueError, match="invalid literal"):
        workers.run(30, int, "x")
    assert workers.run(30, os.getpid) == first
    with pytest.raises(WorkerLost):
        workers.run(30, sys.exit, 1)
    assert workers.run(30, os.getpid) != first


@posix_only
def test_closing_ends_running_work_and_starts_no_more(workers, tmp_path):
    process = psutil.Process(workers.run(30, os.getpid))
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(workers.run, 30, pipe.read_bytes)
        with pipe.open("wb"):  # Opens once the worker is reading.
            workers.close()
            assert isinstance(reading.exception(20), WorkerLost)
    assert not process.is_running()
    with pytest.raises(WorkerLost):
        workers.run(30, os.getpid)


def test_a_file_that_stalls_the_parser_is_skipped_and_tried_only_once(serve, monkeypatch):
    monkeypatch.setattr(parser, "PARSE_SECONDS", 1)
    files = {f"m{number}.ts": "import './stalls'" for number in range(8)}
    server = serve(files | {"stalls.ts": "export const a = (\n" * 100_000})
    summary = server.call("get_project_graph_summary").data
    assert summary["skipped"] == [{"file": "stalls.ts", "reason": "the parser crashed or took too long"}]
    assert summary["edgeCount"] == 8
    monkeypatch.setattr(Workers, "run", None)
    assert server.call("search_code", pattern="export").data["matchCount"] == 100_000


def test_only_a_server_starts_its_workers_early(spawn, monkeypatch):
    assert len(psutil.Process(spawn("codegraph").process.pid).children()) == MOST_WORKERS
    for words in (["--version"], ["tools"], ["export"]):
        monkeypatch.setattr(sys, "argv", ["seqthink-codegraph", *words])
        assert not cli._will_serve()
