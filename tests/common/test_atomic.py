import errno
import os
import stat
import sys

import pytest

from seqthink_common.files import atomic
from seqthink_common.files.atomic import overwrite_file, replace_faithfully, replace_file, temporary_name

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs modes and links")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's extended attributes")


@pytest.fixture
def file(project):
    (path := project / "file").write_bytes(b"old")
    return path


def failing(number):
    def fail(*arguments, **options):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_reader_that_has_the_file_open_keeps_the_old_content(file):
    inode = file.stat().st_ino
    replace_file(file, b"new")
    assert (file.read_bytes(), os.listdir(file.parent)) == (b"new", ["file"])
    assert file.stat().st_ino != inode


@posix
def test_a_link_and_a_mode_stay_and_a_new_file_is_private(file, project):
    file.chmod(0o751)
    (project / "link").symlink_to(file)
    replace_file(project / "link", b"new")
    replace_file(project / "fresh", b"")
    assert (project / "link").is_symlink()
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"new", 0o751)
    assert stat.S_IMODE((project / "fresh").stat().st_mode) == 0o600


def test_a_full_disk_leaves_the_old_file_and_no_litter(file, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    for replace in (replace_file, lambda path, data: replace_faithfully(path, data, temporary_name())):
        with pytest.raises(OSError, match="No space"):
            replace(file, b"new")
    assert (file.read_bytes(), os.listdir(file.parent)) == (b"old", ["file"])


def test_a_hard_link_rules_out_a_faithful_rename_but_not_writing_in_place(file, project):
    os.link(file, project / "twin")
    assert not replace_faithfully(file, b"new", temporary_name())
    assert file.read_bytes() == b"old"
    overwrite_file(file, b"n")
    assert (project / "twin").read_bytes() == b"n"


def test_a_blocked_rename_is_tried_again(file, monkeypatch):
    attempts = [failing(errno.EACCES), failing(errno.EACCES), os.replace]
    monkeypatch.setattr(os, "replace", lambda *arguments, **options: attempts.pop(0)(*arguments, **options))
    assert replace_faithfully(file, b"new", temporary_name())
    assert file.read_bytes() == b"new"


def test_a_rename_that_stays_blocked_changes_nothing(file, project, monkeypatch):
    monkeypatch.setattr(atomic, "_RETRY_DELAYS", (0,))
    monkeypatch.setattr(os, "replace", failing(errno.EACCES))
    assert not replace_faithfully(file, b"new", temporary_name())
    with pytest.raises(PermissionError):
        replace_faithfully(project / "fresh", b"new", temporary_name())
    assert (file.read_bytes(), os.listdir(project)) == (b"old", ["file"])


@linux
def test_extended_attributes_are_copied_or_the_rename_is_ruled_out(file, monkeypatch):
    try:
        os.setxattr(file, "user.origin", b"here")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    assert replace_faithfully(file, b"new", temporary_name())
    assert os.getxattr(file, "user.origin") == b"here"
    monkeypatch.setattr(os, "setxattr", failing(errno.EPERM))
    assert not replace_faithfully(file, b"newer", temporary_name())
    assert (file.read_bytes(), os.listdir(file.parent)) == (b"new", ["file"])


@linux
@pytest.mark.parametrize(("number", "renamed"), [(errno.ENOTSUP, True), (errno.EIO, False)])
def test_a_file_system_without_attributes_has_none_to_lose(file, monkeypatch, number, renamed):
    monkeypatch.setattr(os, "listxattr", failing(number))
    assert replace_faithfully(file, b"new", temporary_name()) == renamed
