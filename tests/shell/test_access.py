import os
import unicodedata
from types import SimpleNamespace

import pytest

from seqthink_common.errors import ToolError
from seqthink_common.files.roots import Roots
from seqthink_common.state.home import Home
from seqthink_shell.files.access import Access
from seqthink_shell.files.protection import Protection
from seqthink_shell.reading.reader import read
from seqthink_shell.reading.window import Window
from tests.shell.support import edit, linux, posix, put

CHANGES = {"write_file": {"content": "new"}, "edit_file": {"edits": [edit("old", "new")]}, "undo_edit": {}}
FILE_TOOLS = {"read_file": {}, **CHANGES}


@posix
def test_paths_and_links_that_leave_the_root_are_refused(shell, project):
    outside = put(project.with_name("project-old") / "file", "old")
    os.symlink(outside, "link")
    os.symlink(outside.parent, "folder")
    os.symlink(outside.with_name("new"), "dangling")
    os.symlink(outside, "a\u202fb")
    for path in (str(outside), "../project-old/file", "link", "folder/file", "folder/new", "dangling", "a b"):
        for tool, arguments in FILE_TOOLS.items():
            assert "outside the roots" in shell.refusal(tool, path=path, **arguments)
    assert "outside the roots" in shell.refusal("shell_execute", command="true", cwd="folder")
    assert (os.listdir(outside.parent), outside.read_bytes()) == (["file"], b"old")
    assert "not a usable path" in shell.refusal("read_file", path="a\0b")


@posix
def test_a_folder_that_becomes_a_link_after_the_check_is_not_followed(project, home):
    put(project / "folder/file", "inside")
    put(home / "file", "outside")
    target = Access(Protection(Roots((project,)), Home.locate(home / "seqthink"))).to_read("folder/file")
    os.rename("folder", "moved")
    os.symlink(home, "folder")
    with pytest.raises(ToolError, match="cannot be read"):
        read(SimpleNamespace(to_show=lambda path: target), "", Window(0, None, 0))


@posix
def test_awkward_roots_and_names_work(mount, home, project):
    put(home / "my proj/~x/file", "text")
    os.symlink(home / "my proj", project / "link")
    for root in (project / "link", "~/my proj"):
        shell = mount("shell", "--root", root)
        for path in ("~x/file", "~/my proj/~x/file", str(project / "link/~x/file")):
            assert shell.call("read_file", path=path).text == "text"


def test_a_name_that_only_looks_the_same_is_found(shell, project):
    put(project / unicodedata.normalize("NFD", "résumé") / "Shot 9.41\u202fAM.txt", "old")
    assert shell.call("read_file", path="résumé/Shot 9.41 AM.txt").text == "old"
    shell.call("write_file", path="résumé/Shot 9.41 AM.txt", content="new")
    assert [path.read_bytes() for path in project.glob("*/*")] == [b"new"]


def test_a_name_that_two_files_look_like_is_not_guessed(shell, project):
    for space in "\u202f\u00a0":
        put(project / f"a{space}b", "")
    assert "does not exist" in shell.refusal("read_file", path="a b")


@linux
def test_a_name_that_is_not_unicode_is_listed(spawn, project):
    put(project / os.fsdecode(b"caf\xe9"), "")
    assert spawn("shell").call("read_file", path=".").text == "caf\ufffd\n"


@pytest.mark.parametrize(
    "path",
    [
        *(".git/config", ".git/hooks/pre-commit", ".GIT/Hooks/x", "deep/er/.git/config", "worktree/.git"),
        *(".git/modules/a/b/config", ".git/commondir", ".mcp.json", "app/.vscode/mcp.json", ".cursor/mcp.json"),
    ],
)
def test_what_git_and_clients_obey_can_only_be_read(shell, project, path):
    assert "only read" in shell.refusal("write_file", path=path, content="new")
    file = put(project / path, "old")
    for tool, arguments in CHANGES.items():
        assert "only read" in shell.refusal(tool, path=path, **arguments)
    assert (shell.call("read_file", path=path).text, file.read_bytes()) == ("old", b"old")


@posix
def test_a_link_leads_no_way_around_that(shell, project):
    put(project / ".git/config", "old")
    put(project / "servers.json", "old")
    os.symlink(".git/config", "link")
    os.symlink("servers.json", ".mcp.json")
    for path in ("link", ".mcp.json"):
        assert "only read" in shell.refusal("write_file", path=path, content="new")


def test_their_neighbours_can_be_written(shell):
    for path in (".gitignore", ".git/info/exclude", ".github/config", "hooks/config", ".vscode/settings.json"):
        shell.call("write_file", path=path, content="")


@pytest.mark.parametrize(
    "path", ["seqthink/data/receipts.db", "seqthink/config/new", ".ssh/id", ".claude.json.seqthink-1.bak"]
)
def test_own_state_and_credentials_are_off_limits_inside_a_root(mount, home, path):
    file = put(home / path, "old")
    shell = mount("shell", "--root", home, "--receipts", "off")
    for tool, arguments in FILE_TOOLS.items():
        assert "no tool can read or change it" in shell.refusal(tool, path=path, **arguments)
    assert file.read_bytes() == b"old"


def test_a_root_that_the_user_chose_inside_a_hidden_folder_works(mount, home):
    put(home / ".codex/worktrees/app/file", "text")
    put(home / ".codex/auth.json", "")
    shell = mount("shell", "--root", home / ".codex/worktrees/app", "--root", home)
    assert shell.call("read_file", path="file").text == "text"
    assert "credentials" in shell.refusal("read_file", path="~/.codex/auth.json")


def test_with_no_root_the_tools_say_how_to_set_one(mount, home, monkeypatch):
    monkeypatch.chdir(home)
    shell = mount("shell", "--sandbox", "off")
    assert "--root" in shell.refusal("read_file", path="file")
    assert "--root" in shell.refusal("shell_execute", command="true")


def test_read_only_mode_has_read_file_alone(mount, project):
    shell = mount("shell", "--read-only")
    assert [tool["name"] for tool in shell.tools()] == ["read_file"]
    assert "There is no tool" in shell.refusal("write_file", path="file", content="")
