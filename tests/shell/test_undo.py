import concurrent.futures
import contextlib
import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from seqthink_common.history import entries
from seqthink_shell.journal import expiry
from tests.common.test_formats import unpack
from tests.harness import command_of
from tests.shell.hooked import change_ids, refused, terminal
from tests.shell.support import change_of, edit, eventually, git, linux, noted, posix, put, tree_of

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


@linux
def test_names_that_are_not_utf_8_or_hold_a_line_feed_are_covered(shell, project, files):
    put(project / os.fsdecode(b"caf\xe9"), "1")
    put(project / "two\nlines", "2")
    before = tree_of(project)
    shell.call("undo_edit", change=change_of(run(shell, "rm -rf ./*")))
    assert tree_of(project) == before


def test_the_notes_name_the_files_briefly_and_say_nothing_when_none_changed(mount, any_sandbox, files):
    shell = mount("shell", "--sandbox", any_sandbox)
    assert run(shell, "cat src/a.py; touch big").notes.count("\n") == 1
    notes = run(shell, "rm big; echo >> src/a.py; touch $(seq 100 199)").notes
    assert "something else changed src/a.py; created 100, 101, 102, 103, 104, 105 and 94 more; deleted big" in notes


def test_a_later_change_stops_the_whole_undo_and_is_named_but_single_files_come_back(shell, project, files):
    change = change_of(run(shell, "rm -r big src/deep; echo 2 > src/a.py"))
    put(project / "src/a.py", "mine")
    refusal = shell.refusal("undo_edit", change=change)
    assert "src/a.py has changed since" in refusal
    assert "No recorded change did that" in refusal
    assert not (project / "big").exists()
    assert f"change={change}" in shell.refusal("undo_edit", path="src/a.py")

    later = change_of(shell.call("edit_file", path="src/a.py", edits=[edit("mine", "3")]))
    assert f"{later} (edit_file src/a.py)" in shell.refusal("undo_edit", change=change, path="src/a.py")
    assert "nothing to restore for key" in shell.refusal("undo_edit", change=change, path="key")
    shell.call("undo_edit", change=change, path="src/deep/run.sh")
    assert not (project / "big").exists()
    terminal("undo", change, "big")
    assert tree_of(project) == files | {"src/a.py": (files["src/a.py"][0], b"3")}


def test_uncommitted_work_comes_back_and_git_is_left_alone(shell, project, files):
    git("git init -q && git add src && git commit -qm one && echo staged > src/a.py && git add src")
    put(project / "src/a.py", "unstaged")
    before = tree_of(project)
    change = change_of(run(shell, "git checkout -q . && git clean -qfd"))
    index = (project / ".git/index").read_bytes()
    shell.call("undo_edit", change=change)
    assert (tree_of(project), (project / ".git/index").read_bytes()) == (before, index)


@pytest.fixture
def ignored(project):
    put(project / ".gitignore", ".env\n*.db\nout/\n")
    put(project / ".env", "KEY=1")
    put(project / "large.db", bytes(entries.LARGEST_IGNORED_FILE + 1))
    put(project / "out/deep/data", "results")
    put(project / "node_modules/left-pad/index.js", "")
    put(project / "notes", "1")
    put(project.parent / "download", "the only copy")
    os.utime(project.parent / "download", (1, 1))
    return tree_of(project)


@pytest.mark.parametrize(
    "command",
    [
        "rm .gitignore",
        "mv .env settings",
        "echo notes >> .gitignore; rm notes",
        "echo KEY=22 > .env",
        "cat large.db >> .env",
    ],
)
def test_small_ignored_files_come_back_and_no_ignore_rule_makes_an_undo_delete(shell, project, ignored, command):
    shell.call("undo_edit", change=change_of(run(shell, command)))
    assert tree_of(project) == ignored


@pytest.mark.parametrize(
    "command",
    [
        "gzip -S .packed large.db",
        "mv out kept",
        "tar cf old.tar out/deep/data && rm out/deep/data",
        "cat out/deep/data >> notes; : > out/deep/data",
        "mv ../download .",
    ],
)
def test_an_undo_never_deletes_what_may_be_the_only_copy(shell, project, ignored, command):
    change = change_of(run(shell, f"{command}; rm .env"))
    after = tree_of(project)
    assert "may hold the only copy" in shell.refusal("undo_edit", change=change)
    assert tree_of(project) == after
    shell.call("undo_edit", change=change, path=".env")
    assert tree_of(project).keys() == after.keys() | {".env"}


@pytest.mark.parametrize("command", ["cat out/deep/data > saved", "tar cf ../all.tar . && mv ../all.tar ."])
def test_a_copy_becomes_the_only_one_when_its_original_goes_later(shell, project, ignored, command):
    unrelated = change_of(run(shell, "echo 1 > unrelated"))
    change = change_of(run(shell, command))
    shutil.rmtree(project / "out")
    assert "may hold the only copy of out/deep/data" in shell.refusal("undo_edit", change=change)
    assert "It may hold the only copy" in terminal("rewind", unrelated, "--force")
    assert not (project / "unrelated").exists()


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("rm large.db", "large.db"),
        ("echo x > out/deep/data", "out/deep/data"),
        ("echo longer than before > out/deep/data", "out/deep/data"),
        ("rm -r node_modules", "node_modules"),
        ("touch out/new node_modules/new; mkdir __pycache__", None),
    ],
)
def test_whatever_is_destroyed_and_not_covered_is_named(shell, ignored, command, named):
    notes = run(shell, command).notes
    assert f"a root): {named}\n" in notes if named else "covered" not in notes


def test_an_ignored_folder_that_is_too_large_to_list_is_still_watched(shell, project, ignored, monkeypatch):
    monkeypatch.setattr("seqthink_common.history.survey._MOST_IN_AN_IGNORED_FOLDER", 3)
    git("cd out && touch 1 2 3 4")
    assert "a root): out\n" in run(shell, "rm out/1").notes


def test_an_ignored_file_that_keeps_changing_does_not_stop_an_undo(shell, project, ignored):
    change = change_of(run(shell, "echo 1 > dev.db; rm notes"))
    put(project / "dev.db", "2")
    assert "changed since: dev.db" in shell.call("undo_edit", change=change).notes
    assert tree_of(project).keys() == ignored.keys() | {"dev.db"}


@pytest.mark.parametrize(
    ("folder", "command"),
    [
        ("lib", "rm -rf lib"),
        ("lib", "git init -q && git clean -qffdx"),
        (".", "rm -rf .git"),
        (".", "rm -rf .git && git init -q"),
        (".", "rm -rf .git/objects/*"),
    ],
)
def test_a_destroyed_repository_gets_its_commits_and_stashes_back(shell, project, folder, command):
    put(project / folder / "a", "1")
    git(f"cd {folder} && git init -q && git add . && git commit -qm packed && git gc -q")
    git(f"cd {folder} && git commit -q --allow-empty -m loose && echo 2 > a && git stash -q")
    show = f"cd {folder} && git --git-dir=.git log --all --format=%H && git fsck && git stash list"
    before = git(show)
    result = run(shell, command)
    assert ".git/" in result.notes
    assert "objects" not in result.notes
    shell.call("undo_edit", change=change_of(result))
    assert git(show) == before


def test_an_undo_leaves_a_living_repository_alone_and_says_that_head_has_not_moved(shell, project):
    git("echo 1 > a && git init -qb main && git add . && git commit -qm one && git branch old")
    git("echo 2 > a && git commit -qam two")
    assert "change:" not in run(shell, "git gc -q; git tag v1").notes
    undone = shell.call("undo_edit", change=change_of(run(shell, "git checkout -q old")))
    assert "HEAD has not moved back: it is on old" in undone.notes
    assert (git("cat a"), git("git branch --show-current")) == ("2\n", "old\n")


@pytest.mark.parametrize("limit", ["LARGEST_FILE", "MOST_BYTES"])
def test_what_is_past_a_limit_is_named_and_the_rest_is_covered(mount, project, files, monkeypatch, limit):
    monkeypatch.setattr(entries, limit, 1000)
    shell = mount("shell", "--sandbox", "off")
    result = run(shell, "rm big src/a.py")
    assert "a root): big" in result.notes
    shell.call("undo_edit", change=change_of(result))
    assert tree_of(project).keys() == files.keys() - {"big"}


def test_a_command_runs_when_it_cannot_be_covered(mount, project, home, files, monkeypatch):
    assert "change:" not in run(mount("shell", "--sandbox", "off", "--undo-commands", "off"), "rm big").notes
    with monkeypatch.context() as patch:
        patch.setattr(entries, "MOST_FILES", 2)
        assert "over 2 files" in run(mount("shell", "--sandbox", "off"), "touch one").notes
    put(home / "broken/data/shell-journal.db", "not a database" * 100)
    assert "damaged" in run(mount("shell", "--sandbox", "off", "--home", home / "broken"), "touch two").notes
    assert {"one", "two"} <= tree_of(project).keys()


def test_the_state_folder_may_be_deleted(shell, project, home, files):
    run(shell, "touch one")
    shutil.rmtree(home / "seqthink")
    shell.call("undo_edit", change=change_of(run(shell, "rm big")))
    assert (project / "big").read_bytes() == bytes(2_000_000)


def test_a_project_pays_for_what_is_stored_and_pushes_out_only_its_own(mount, project, home, monkeypatch):
    def journal_bytes():
        with contextlib.closing(sqlite3.connect(home / "seqthink/data/shell-journal.db")) as sql:
            return sql.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]

    monkeypatch.setattr(expiry, "KEPT_BYTES", 5_000_000)
    other_root = put(project.parent / "other/work", "precious").parent
    shell, other = (mount("shell", "--sandbox", "off", "--root", root) for root in (project, other_root))
    others_change = change_of(run(other, "rm work"))
    put(project / "a", os.urandom(2_000_000))
    first = change_of(run(shell, "echo >> a"))
    for _ in range(3):
        run(shell, "echo >> a; mv a b")
        run(shell, "mv b a")
    assert first in change_ids()
    for _ in range(4):
        run(shell, "head -c 2000000 /dev/urandom > a")
    assert first not in change_ids()
    assert journal_bytes() < 5_500_000
    other.call("undo_edit", change=others_change)

    monkeypatch.setattr(expiry, "KEPT_DAYS", 0)
    run(shell, "touch last")
    assert journal_bytes() < 500_000


def test_a_command_is_not_blamed_for_another_servers_edit_or_command(mount, shell, project, files):
    other = mount("shell", "--sandbox", "off")
    job = run(shell, "read line; echo 1 > own; until [ -e go ]; do sleep .02; done", keepStdinOpen=True, waitSeconds=0)
    with concurrent.futures.ThreadPoolExecutor() as pool:
        waiting = pool.submit(shell.call, "shell_job", jobId=noted("jobId", job), input="\n")
        eventually((project / "own").exists)
        other.call("write_file", path="new/edited", content="1")
        run(other, "rm big; touch go")
        waiting.result()
    shell.call("shell_job", jobId=noted("jobId", job), waitSeconds=20)
    shell.call("undo_edit", change=change_ids()[-1])
    assert tree_of(project).keys() ^ files.keys() == {"new", "new/edited", "big", "go"}


def test_what_the_user_saves_beside_an_idle_job_stays_even_when_a_poll_lists_it(shell, project, files):
    job = run(shell, "cat src/a.py; read line; echo 1 > made", keepStdinOpen=True, waitSeconds=0)
    put(project / "src/a.py", "mine")
    assert "changed src/a.py" in shell.call("shell_job", jobId=noted("jobId", job), waitSeconds=0).notes
    put(project / "mine", "mine")
    change = change_of(shell.call("shell_job", jobId=noted("jobId", job), input="\n"))
    assert "Left alone: mine, src/a.py" in shell.call("undo_edit", change=change).notes
    assert tree_of(project).keys() == files.keys() | {"mine"}
    assert (project / "src/a.py").read_bytes() == b"mine"


def test_what_a_command_did_before_its_server_was_killed_can_be_undone(shell, project, files):
    words = ["call", "shell_execute", "command=echo 2 > src/a.py; rm big; sleep 60", "--sandbox", "off"]
    with subprocess.Popen(command_of("shell", *words)) as server:
        eventually(lambda: not (project / "big").exists())
        assert "it or something" not in terminal("changes")  # A living server's command is not taken for cut off.
        put(project / "key.old", "the user's")
        server.kill()
    run(shell, "true")
    (change,) = change_ids()
    assert "Left alone: key.old. The command was cut off" in shell.call("undo_edit", change=change).notes
    assert tree_of(project).keys() == files.keys() | {"key.old"}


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
    assert "No changes" in terminal("changes")
    change = change_of(run(shell, "rm .mcp.json big"))
    assert f"{change}  " in terminal("changes")
    assert terminal("changes", change) == "deleted  .mcp.json\ndeleted  big\n"
    assert f"seqthink-shell undo {change}" in shell.call("undo_edit", change=change).notes
    assert not (project / ".mcp.json").exists()
    assert "created .mcp.json" in terminal("undo", change)
    assert "no change ch_x" in refused("undo", "ch_x")


def test_an_edit_has_an_id_that_works_only_inside_the_roots(mount, shell, project, tmp_path_factory):
    change = change_of(shell.call("write_file", path="new/file", content="x"))
    assert "outside the roots" in mount("shell", "--root", tmp_path_factory.mktemp("x")).refusal(
        "undo_edit", change=change
    )
    assert "change, path or both" in shell.refusal("undo_edit")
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


def test_a_journal_of_format_2_opens_whole(mount, project, home):
    journal = unpack(
        Path(__file__).with_name("formats") / "shell-journal-2.db.gz", home / "seqthink/data/shell-journal.db"
    )
    with contextlib.closing(sqlite3.connect(journal)) as sql, sql:  # The sample was made in another folder.
        sql.execute("UPDATE file_changes SET path = CAST(? || substr(path, 10) AS BLOB)", (str(project),))
    cart = put(project / "cart.py", b"total = 1\r\n")
    put(project / "docs/new/notes.md", "notes")
    assert "PGPASSWORD=[masked] rm -r bin link\n    deleted bin/run.sh, link" in terminal("changes")
    assert b"hunter2" not in journal.read_bytes()
    shell = mount("shell")
    for change in ("ch_fhuci187j7ul", "ch_57h4q9vzdzcs"):
        shell.call("undo_edit", change=change)
    shell.call("undo_edit", path="cart.py")
    assert sorted(tree_of(project)) == ["bin", "bin/run.sh", "cart.py", "link"]
    assert tree_of(project)["bin/run.sh"] == (0o100755, b"echo run\n")
    assert (cart.read_bytes(), os.readlink("link")) == (b"total = 0\r\n", "cart.py")
