import contextlib
import os
import time

import pytest

from seqthink_shell.sandbox import caches
from tests.shell.support import eventually, posix, put

pytestmark = posix


@pytest.fixture
def folder(home, monkeypatch):
    monkeypatch.setattr(caches, "KEPT_BYTES", 250)
    return home / "packages"


def fill(cache, size, days_ago=0):
    put(cache / "go/file", "x" * size).parent.chmod(0o555)
    os.utime(cache, (time.time() - days_ago * 86400,) * 2)


def test_the_unused_and_the_least_recently_used_are_dropped(folder):
    for name, size, days_ago in (("new", 100, 1), ("recent", 100, 2), ("older", 100, 3), ("unused", 1, 15)):
        fill(folder / name, size, days_ago)
    caches.trim(folder)
    assert sorted(os.listdir(folder)) == ["new", "recent"]


def test_one_that_is_too_large_stays_while_in_use_and_is_emptied_at_the_next_start(folder, project, monkeypatch):
    trim = caches.trim
    monkeypatch.setattr(caches, "trim", lambda folder: None)  # Not in the background, where it could come late.
    with contextlib.closing(caches.PackageCache(folder, [project])) as first:
        fill(first.folder, 300)
        trim(folder)
        caches.PackageCache(folder, [project]).close()
        assert (first.folder / "go/file").exists()
    monkeypatch.setattr(caches, "trim", trim)
    with contextlib.closing(caches.PackageCache(folder, [project])) as second:
        assert os.listdir(second.folder) == []
        eventually(lambda: os.listdir(folder) == [second.folder.name])
