import contextlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from seqthink_codegraph.workers import WorkerLost, Workers
from tests.codegraph.projects import posix_only


@pytest.fixture
def workers():
    with contextlib.closing(Workers()) as workers:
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
