"""A real server is killed at a chosen point of a write, and another one starts."""

import errno
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqthink_common.errors import StoreError
from seqthink_shell.journal import store
from seqthink_shell.undo import disk, saving
from tests.shell.support import posix, put

pytestmark = posix

OLD, NEW = "old line\n" * 1000, "the new line\n" * 1000
DYING_SERVER = """
import os, signal, sys
from seqthink_shell.cli import main
from seqthink_shell.journal import store
from seqthink_shell.undo import disk

def die(*arguments, **options):
    os.kill(os.getpid(), signal.SIGKILL)

def write_half(path, data, folder):
    os.write(os.open(path, os.O_WRONLY, dir_fd=folder), data[: len(data) // 2])
    die()

moment = sys.argv.pop(1)
if moment == "before the rename":
    os.replace = die
elif moment == "before the journal is told":
    store.Journal.finish = die
else:
    disk.overwrite_file = write_half
main()
"""


@pytest.fixture
def file(project):
    return put(project / "file", OLD)


def write_and_die(moment):
    command = [sys.executable, "-c", DYING_SERVER, moment, "call", "write_file", "path=file", f"content={NEW}"]
    assert subprocess.run(command).returncode == -9


def test_a_kill_before_the_rename_leaves_the_old_file(mount, project, file):
    write_and_die("before the rename")
    assert file.read_bytes() == OLD.encode()
    assert "nothing to undo" in mount("shell").refusal("undo_edit", path="file")
    assert os.listdir(project) == ["file"]


def test_a_kill_after_the_rename_leaves_the_new_file_and_a_way_back(mount, file):
    write_and_die("before the journal is told")
    assert file.read_bytes() == NEW.encode()
    mount("shell").call("undo_edit", path="file")
    assert file.read_bytes() == OLD.encode()


def test_a_torn_write_in_place_is_repaired_by_the_next_server_of_that_root(mount, project, file, tmp_path_factory):
    os.link(file, "twin")
    write_and_die("in the middle")
    torn = file.read_bytes()
    assert torn not in (OLD.encode(), NEW.encode())
    mount("shell", "--root", tmp_path_factory.mktemp("other")).call("write_file", path="other", content="")
    mount("shell", "--read-only")
    assert file.read_bytes() == torn
    mount("shell")
    assert (project / "twin").read_bytes() == OLD.encode()


def test_work_done_on_a_torn_file_is_not_overwritten(mount, home, file):
    os.link(file, "twin")
    write_and_die("in the middle")
    put(file, "mended by hand")
    mount("shell")
    assert file.read_bytes() == b"mended by hand"
    assert [copy.read_bytes() for copy in (home / "seqthink/data").glob("recovered-*")] == [OLD.encode()]


def test_a_disk_that_fills_during_a_write_in_place(shell, file, monkeypatch):
    def fill_up(path, data, folder):
        monkeypatch.setattr(disk, "overwrite_file", overwrite)
        put(file, data[:100] + OLD.encode()[100:])
        raise OSError(errno.ENOSPC, "No space left on device")

    os.link(file, "twin")
    overwrite = disk.overwrite_file
    monkeypatch.setattr(disk, "overwrite_file", fill_up)
    assert "No space left" in shell.refusal("write_file", path="file", content=NEW)
    assert file.read_bytes() == OLD.encode()


def test_a_write_that_succeeded_is_not_reported_as_failed(shell, file, monkeypatch):
    def full(*arguments):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(store.Journal, "finish", full)
        shell.call("write_file", path="file", content=NEW)
    shell.call("undo_edit", path="file")
    assert file.read_bytes() == OLD.encode()


@given(st.binary(max_size=20), st.binary(max_size=20), st.integers(0, 20))
def test_every_torn_write_is_recognised_and_an_addition_to_one_is_not(old, new, written):
    torn = new[:written] + old[len(new[:written]) :]
    assert saving.is_mixture(torn, old, new)
    assert not saving.is_mixture(torn + b"!" * 21, old, new)
