import contextlib
import os
import shutil
import sqlite3
from pathlib import Path

import pytest

from seqthink_shell.undo import baseline
from tests.common.test_formats import unpack
from tests.harness import run_command
from tests.shell.support import change_of, edit, eventually, git, noted, posix, put, tree_of

pytestmark = posix


@pytest.fixture
def files(project):
    put(project / "src/a.py", "a = 1\n")
    put(project / "src/deep/run.sh", "echo\n").chmod(0o751)
    put(project / "key", "secret").chmod(0o400)
    put(project / "big", bytes(2_000_000))
    (project / "empty").mkdir(0o700)
    os.symlink("src/a.py", "link")
    os.symlink("nowhere", "dangling")
    return tree_of(project)


def run(shell, command, **options):
    return shell.call("shell_execute", command=command, **options)


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf ./*",
        "sed -i s/1/2/ src/a.py link",
        "mv src lib && mkdir -p new/er && echo > new/er/file",
        "chmod -R 777 .",
        "ln -sfn key link; rm dangling; mkdir dangling; echo > dangling/in",
        "rm -r src; echo file > src",
        "mv src other; ln -s other src",
        "echo 'a = 2' > src/a.py; exit 1",
    ],
)
def test_a_command_is_undone_whole_after_a_restart_and_so_is_the_undo(mount, project, files, command):
    with mount("shell", "--sandbox", "off") as first:
        change = change_of(run(first, command))
    after = tree_of(project)
    assert after != files
    shell = mount("shell")
    undo = change_of(shell.call("undo_edit", change=change))
    assert tree_of(project) == files
    assert "already as they were" in shell.refusal("undo_edit", change=change)
    shell.call("undo_edit", change=undo)
    assert tree_of(project) == after


def test_the_notes_name_the_files_briefly_and_say_nothing_when_none_changed(mount, any_sandbox, files):
    shell = mount("shell", "--sandbox", any_sandbox)
    assert run(shell, "cat src/a.py; touch big").notes.count("\n") == 1
    notes = run(shell, "rm big; echo >> src/a.py; touch $(seq 100 199)").notes
    assert "something else changed src/a.py; created 100, 101, 102, 103, 104, 105 and 94 more; deleted big" in notes


def test_one_later_change_stops_the_whole_undo(shell, project, files):
    change = change_of(run(shell, "rm big; echo 2 > src/a.py"))
    put(project / "src/a.py", "mine")
    assert "src/a.py has changed since" in shell.refusal("undo_edit", change=change)
    assert not (project / "big").exists()
    assert f"change={change}" in shell.refusal("undo_edit", path="src/a.py")


def test_uncommitted_work_comes_back_and_git_is_left_alone(shell, project, files):
    git("git init -q && git add src && git commit -qm one && echo staged > src/a.py && git add src")
    put(project / "src/a.py", "unstaged")
    before = tree_of(project)
    change = change_of(run(shell, "git checkout -q . && git clean -qfd"))
    index = (project / ".git/index").read_bytes()
    shell.call("undo_edit", change=change)
    assert (tree_of(project), (project / ".git/index").read_bytes()) == (before, index)


@pytest.mark.parametrize(
    "command", ["rm .gitignore", "mv .env settings; mv out kept; echo > x", "echo src >> .gitignore"]
)
def test_an_undo_never_deletes_what_was_ignored(shell, project, files, command):
    put(project / ".gitignore", ".env\nout/\n")
    put(project / ".env", "KEY=1")
    put(project / "out/deep/data", "results")
    result = run(shell, command)
    assert ("being ignored: .env, out" in result.notes) == command.startswith("mv")
    assert "deleted src" not in result.notes
    shell.call("undo_edit", change=change_of(result))
    contents = [entry[1] for entry in tree_of(project).values()]
    assert b"KEY=1" in contents
    assert b"results" in contents


@pytest.mark.parametrize("limit", ["LARGEST_FILE", "MOST_BYTES"])
def test_what_is_past_a_limit_is_named_and_the_rest_is_covered(mount, project, files, monkeypatch, limit):
    monkeypatch.setattr(baseline, limit, 1000)
    shell = mount("shell", "--sandbox", "off")
    result = run(shell, "rm big src/a.py")
    assert "a root): big" in result.notes
    shell.call("undo_edit", change=change_of(result))
    assert tree_of(project).keys() == files.keys() - {"big"}


def test_a_command_runs_when_it_cannot_be_covered(mount, project, home, files, monkeypatch):
    assert "change:" not in run(mount("shell", "--sandbox", "off", "--undo-commands", "off"), "rm big").notes
    with monkeypatch.context() as patch:
        patch.setattr(baseline, "MOST_FILES", 2)
        assert "over 2 files" in run(mount("shell", "--sandbox", "off"), "touch one").notes
    put(home / "broken/data/shell-journal.db", "not a database" * 100)
    assert "damaged" in run(mount("shell", "--sandbox", "off", "--home", home / "broken"), "touch two").notes
    assert {"one", "two"} <= tree_of(project).keys()


def test_content_is_kept_once_and_the_journal_may_be_deleted(shell, project, home, files):
    run(shell, "cp big twin; cp big triplet")
    with contextlib.closing(sqlite3.connect(home / "seqthink/data/shell-journal.db")) as sql:
        assert sql.execute("SELECT count(*) FROM contents WHERE length(data) = 2000000").fetchone() == (1,)
    shutil.rmtree(home / "seqthink")
    shell.call("undo_edit", change=change_of(run(shell, "rm big")))
    assert (project / "big").read_bytes() == bytes(2_000_000)


def test_a_job_is_not_blamed_for_edits_and_commands_beside_it(shell, project, files):
    job = run(shell, "echo 1 > first; read line; echo 2 > second", keepStdinOpen=True, waitSeconds=0)
    eventually((project / "first").exists)
    shell.call("edit_file", path="src/a.py", edits=[edit("1", "2")])
    assert "deleted big\n" in run(shell, "rm big").notes
    ended = shell.call("shell_job", jobId=noted("jobId", job), input="\n")
    shell.call("undo_edit", change=change_of(ended))
    assert tree_of(project).keys() == files.keys() - {"big"}
    assert (project / "src/a.py").read_bytes() == b"a = 2\n"


def test_people_list_and_undo_changes_and_only_they_restore_protected_files(shell, project, files):
    put(project / ".mcp.json", "{}")
    assert "No changes" in run_command("shell", "changes").stdout
    change = change_of(run(shell, "rm .mcp.json big"))
    assert f"{change}  " in run_command("shell", "changes").stdout
    assert run_command("shell", "changes", change).stdout == "deleted  .mcp.json\ndeleted  big\n"
    assert f"seqthink-shell undo {change}" in shell.call("undo_edit", change=change).notes
    assert not (project / ".mcp.json").exists()
    assert "created .mcp.json" in run_command("shell", "undo", change).stdout
    assert "no change ch_x" in run_command("shell", "undo", "ch_x").stderr


def test_an_edit_has_an_id_that_works_only_inside_the_roots(mount, shell, project, tmp_path_factory):
    change = change_of(shell.call("write_file", path="new/file", content="x"))
    assert "outside the roots" in mount("shell", "--root", tmp_path_factory.mktemp("x")).refusal(
        "undo_edit", change=change
    )
    assert "not both" in shell.refusal("undo_edit", change=change, path="new/file")
    shell.call("undo_edit", change=change)
    assert os.listdir(project) == []


def test_a_journal_of_format_1_opens_whole(mount, project, home):
    journal = unpack(
        Path(__file__).with_name("formats") / "shell-journal-1.db.gz", home / "seqthink/data/shell-journal.db"
    )
    with contextlib.closing(sqlite3.connect(journal)) as sql, sql:  # The sample was made in another folder.
        sql.execute(
            "UPDATE changes SET path = CAST(? || substr(path, instr(path, CAST('/shop/' AS BLOB)) + 5) AS BLOB)",
            (str(project),),
        )
    cart = put(project / "cart.py", b"total = 2\r\n")
    put(project / "docs/new/notes.md", "notes")
    shell = mount("shell")
    for expected in (b"total = 1\r\n", b"total = 0\r\n"):
        shell.call("undo_edit", path="cart.py")
        assert cart.read_bytes() == expected
    shell.call("undo_edit", path="docs/new/notes.md")
    assert os.listdir(project) == ["cart.py"]
