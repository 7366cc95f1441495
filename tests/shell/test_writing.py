import errno
import os
import stat

import pytest

from seqthink_common.files import atomic
from seqthink_shell.journal import expiry, store
from tests.shell.support import as_root, edit, linux, posix, put


@pytest.fixture
def file(project):
    return put(project / "file", "old\n")


def test_a_new_file_gets_its_folders_and_exactly_its_content(shell, project):
    assert "Created" in shell.call("write_file", path="a/b/file", content="é\r\nx\n").text
    assert (project / "a/b/file").read_bytes() == "é\r\nx\n".encode()
    shell.call("write_file", path="empty", content="")
    assert (project / "empty").read_bytes() == b""


@posix
def test_a_new_file_has_the_usual_mode_and_may_have_a_long_name(shell, project, file, caplog):
    for content in ("one", "two"):
        shell.call("write_file", path="n" * 250, content=content)
    assert (project / ("n" * 250)).stat().st_mode == file.stat().st_mode
    assert "too long" in shell.refusal("write_file", path="n" * 300, content="")
    assert "too long" in shell.refusal("write_file", path="new/" + "n" * 300, content="")
    assert (sorted(os.listdir(project)), caplog.messages) == (["file", "n" * 250], [])
    assert "is a file, not a folder" in shell.refusal("write_file", path="file/below", content="")


def test_a_folder_is_not_a_file(shell, project):
    assert "is a folder" in shell.refusal("write_file", path=".", content="x")
    assert "names a folder" in shell.refusal("write_file", path="new/", content="x")
    assert "names a folder" in shell.refusal("write_file", path="new/.", content="x")


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "latin-1"])
def test_replacing_and_appending_keep_the_format(shell, project, codec):
    file = put(project / "file", "café\r\n".encode(codec))
    shell.call("write_file", path="file", content="\ufeff" * (codec != "latin-1") + "thé\nchaud\n")
    shell.call("write_file", path="file", content="crème\n", append=True)
    assert file.read_bytes() == "thé\r\nchaud\r\ncrème\r\n".encode(codec)


def test_replacing_an_unread_file_says_so_and_how_to_undo_it(shell, project):
    binary = put(project / "file", bytes(range(256)))
    assert "binary" in shell.refusal("write_file", path="file", content="text", append=True)
    reply = shell.call("write_file", path="file", content="text").text
    assert "never read" in reply
    assert "undo_edit" in reply
    assert "never read" not in shell.call("write_file", path="file", content="more").text
    for _ in range(2):
        shell.call("undo_edit", path="file")
    assert binary.read_bytes() == bytes(range(256))


@pytest.mark.parametrize("first", [("read_file", {}), ("write_file", {"content": "our\n"})], ids=["read", "written"])
def test_a_change_by_someone_else_is_not_overwritten_until_it_is_read(shell, file, first):
    shell.call(first[0], path="file", **first[1])
    times = file.stat()
    put(file, "new\n")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "has changed since" in shell.refusal("write_file", path="file", content="mine")

    assert "also changed" in shell.call("edit_file", path="file", edits=[edit("new", "New")]).notes
    shell.call("write_file", path="file", content="more\n", append=True)
    shell.call("undo_edit", path="file")
    assert "has changed since" in shell.refusal("write_file", path="file", content="mine")
    assert shell.call("read_file", path="file").text == "New\n"
    shell.call("write_file", path="file", content="mine")


def test_a_file_that_was_only_touched_or_removed_can_be_written(shell, file):
    shell.call("read_file", path="file")
    os.utime(file, (1, 1))
    shell.call("write_file", path="file", content="one")
    file.unlink()
    shell.call("write_file", path="file", content="two")
    assert file.read_bytes() == b"two"


def test_a_save_by_someone_else_in_the_last_moment_is_kept(shell, file, monkeypatch):
    begin = store.Journal.begin
    monkeypatch.setattr(store.Journal, "begin", lambda *given, **named: put(file, "theirs") and begin(*given, **named))
    assert "just now" in shell.refusal("write_file", path="file", content="ours")
    assert file.read_bytes() == b"theirs"
    assert "nothing to undo" in shell.refusal("undo_edit", path="file")


@posix
def test_an_executable_a_link_and_a_hard_link_stay_what_they_were(shell, project, file):
    file.chmod(0o750)
    os.symlink("file", "link")
    shell.call("write_file", path="link", content="through the link\n")
    os.link("file", "twin")
    shell.call("edit_file", path="link", edits=[edit("through the link", "x")])
    assert (project / "twin").read_bytes() == b"x\n"
    shell.call("undo_edit", path="file")
    assert (project / "twin").read_bytes() == b"through the link\n"
    assert (os.readlink("link"), stat.S_IMODE(file.stat().st_mode), file.stat().st_nlink) == ("file", 0o750, 2)


@as_root
@linux
def test_owner_and_extended_attributes_stay(shell, file):
    os.chown(file, 1234, 4321)
    file.chmod(0o2775)
    os.setxattr(file, "user.origin", b"here")
    shell.call("write_file", path="file", content="new")
    assert (file.stat().st_uid, file.stat().st_gid, stat.S_IMODE(file.stat().st_mode)) == (1234, 4321, 0o2775)
    assert (file.read_bytes(), os.getxattr(file, "user.origin")) == (b"new", b"here")


def test_a_read_only_file_is_refused(shell, file):
    file.chmod(0o444)
    assert "read-only" in shell.refusal("write_file", path="file", content="new")
    assert "read-only" in shell.refusal("edit_file", path="file", edits=[edit("old", "new")])
    assert file.read_bytes() == b"old\n"


def test_a_file_that_cannot_be_renamed_over_is_written_in_place(shell, project, file, monkeypatch):
    def blocked(*given, **named):
        raise PermissionError(errno.EACCES, "The file is being used by another process")

    monkeypatch.setattr(atomic, "_RETRY_DELAYS", (0,))
    monkeypatch.setattr(os, "replace", blocked)
    shell.call("write_file", path="file", content="n")
    assert (file.read_bytes(), os.listdir(project)) == (b"n", ["file"])


def test_12_mb_is_written_and_over_50_is_refused(shell, project, file):
    shell.call("write_file", path="large", content="0123456789\n" * 1_100_000)
    assert (project / "large").stat().st_size == 12_100_000
    shell.call("read_file", path="large", limit=1)
    shell.call("write_file", path="large", content="x" * 1000)

    assert "50 MB" in shell.refusal("write_file", path="file", content="x" * (50 * 1024 * 1024 + 1))
    assert "50 MB" in shell.refusal("edit_file", path="large", edits=[edit("x", "y" * 60_000, replaceAll=True)])
    assert file.read_bytes() == b"old\n"
    os.truncate(file, 51 * 1024 * 1024)
    assert "50 MB" in shell.refusal("write_file", path="file", content="x")


def test_undo_goes_back_step_by_step_across_restarts(mount, project):
    (project / "kept").mkdir()
    path = "kept/a/b/file"
    with mount("shell") as first:
        first.call("write_file", path=path, content="one\n")
        first.call("edit_file", path=path, edits=[edit("one", "two")])
        first.call("write_file", path=path, content="three\n", append=True)
    second = mount("shell")
    for expected, left in ((b"two\n", "2 earlier changes"), (b"one\n", "1 earlier change")):
        assert left in second.call("undo_edit", path=path).notes
        assert (project / path).read_bytes() == expected
    assert "Removed" in second.call("undo_edit", path=path).text
    assert os.listdir(project / "kept") == []
    assert "not what commands did" in second.refusal("undo_edit", path=path)


def test_undo_refuses_to_lose_a_later_change(shell, file):
    shell.call("write_file", path="file", content="new\n")
    put(file, "theirs")
    assert "has changed since" in shell.refusal("undo_edit", path="file")
    assert file.read_bytes() == b"theirs"
    put(file, "new\n")
    assert "-new\n+old\n" in shell.call("undo_edit", path="file").text


@pytest.mark.parametrize(("bound", "value", "kept"), [("CHANGES", 3, 3), ("BYTES", 200_000, 2), ("DAYS", -1, 1)])
def test_the_journal_is_bounded_and_drops_the_oldest(shell, file, monkeypatch, bound, value, kept):
    monkeypatch.setattr(expiry, f"KEPT_{bound}", value)
    versions = [os.urandom(50_000).hex() for _ in range(6)]  # Each is stored in about 58,000 bytes.
    for content in versions:
        shell.call("write_file", path="file", content=content)
    for _ in range(kept):
        shell.call("undo_edit", path="file")
    assert "nothing to undo" in shell.refusal("undo_edit", path="file")
    assert file.read_bytes() == versions[5 - kept].encode()


def test_without_a_journal_nothing_is_changed_but_files_can_be_read(mount, home, file):
    damaged = put(home / "seqthink/data/shell-journal.db", "not a database" * 100)
    shell = mount("shell")
    assert "damaged" in shell.refusal("write_file", path="file", content="new")
    assert shell.call("read_file", path="file").text == "old\n"
    assert damaged.read_bytes() == b"not a database" * 100


def test_replacing_a_file_says_how_much_of_it_was_read(shell, project):
    def reply_after(name, *offsets):
        put(project / name, "\ufeff" + "a line\n" * 3)
        for offset in offsets:
            shell.call("read_file", path=name, offset=offset, limit=1)
        return shell.call("write_file", path=name, content="new").text

    assert "only a part was read" in reply_after("start", 0)
    assert "only a part was read" in reply_after("ends", 0, 2)
    assert "read here" not in reply_after("pages", 0, 1, 2)
    put(project / "edited", "one two")
    shell.call("edit_file", path="edited", edits=[edit("one", "1")])
    assert "never read" in shell.call("write_file", path="edited", content="new").text


def test_undo_counts_only_the_changes_that_it_can_reach(shell, file):
    shell.call("write_file", path="file", content="ours")
    put(file, "theirs")
    shell.call("edit_file", path="file", edits=[edit("theirs", "both")])
    assert "0 earlier changes" in shell.call("undo_edit", path="file").notes
