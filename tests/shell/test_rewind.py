"""`changes`, `diff`, `undo`, `rewind` and `forget`, as people use them from a terminal."""

import contextlib
import io
import os
import re
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqthink_shell.sandbox.caches import cache_of
from tests.shell.hooked import Chat, change_ids, refused, terminal, texts
from tests.shell.support import change_of, git, posix, put, tree_of

pytestmark = posix


@pytest.fixture
def chat(project):
    for name in "abc":
        put(project / name, "1\n")
    return Chat(project)


def test_changes_are_grouped_under_their_requests_with_secrets_masked(chat, shell, project, home):
    token = "ghp_" + "a1B2" * 9
    chat.ask(f"Use {token} and tidy up")
    chat.run("PGPASSWORD=hunter2hunter2 rm a")
    shell.call("write_file", path="d", content="1")
    chat.stop()
    chat.ask("Now edit")
    chat.write("b", "2\n")
    listed = re.sub(r"ch_\w+  \S+ \S+  ", "", terminal("changes"))
    assert listed.splitlines() == [
        "> Now edit",
        "  Write b",
        "      changed b",
        "",
        "> Use [masked] and tidy up",
        "  write_file d",
        "      created d",
        "  PGPASSWORD=[masked] rm a",
        "      deleted a",
    ]
    stored = b"".join(file.read_bytes() for file in home.rglob("shell-journal.db*"))
    assert b"hunter2" not in stored
    assert token.encode() not in stored


def test_a_diff_shows_text_but_never_an_ignored_file(chat, shell, project, monkeypatch):
    put(project / ".gitignore", ".env\n")
    put(project / ".env", "KEY=old\n")
    put(project / "image", b"\0\1")
    chat.run("printf '2\\033[2J\\n' > a; rm b; chmod 755 c; mkdir d; echo KEY=new > .env; printf '\\0' >> image")
    put(project / "a", "changed again")
    shown = terminal("diff", *change_ids())
    assert "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\\x1b[2J\n--- a/b\n+++ /dev/null\n" in shown
    assert all(words in shown for words in ("c: mode 644 to 755", "created d/", "image: it is binary", "it is ignored"))
    edit = change_of(shell.call("write_file", path=".env", content="KEY=newer\n"))
    shown += terminal("diff", edit) + shell.call("undo_edit", path=".env").text
    assert "KEY=old" not in shown
    assert "KEY=newer" not in shown
    command = change_ids()[-1]
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[31m-1\x1b[0m" in terminal("diff", command)


def test_a_long_listing_on_a_terminal_goes_through_the_pager(chat, monkeypatch):
    from seqthink_shell.commands import terminal as screen

    paged = []
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr("pydoc.pager", paged.append)
    for name, value in {"LINES": "2", "TERM": "xterm", "NO_COLOR": "1", "LESS": ""}.items():
        monkeypatch.setenv(name, value)
    screen.show([[screen.Span("line", screen.Style.RED)]] * 3)
    assert paged == ["line\n" * 3]


def test_commands_work_from_a_subfolder(chat, project, monkeypatch):
    put(project / "src/x", "1")
    chat.run("rm a src/x")
    monkeypatch.chdir(project / "src")
    terminal("undo", *change_ids(), "x")
    assert texts(project).keys() == {"b", "c", "src/x"}


def test_each_rewind_goes_a_turn_further_and_can_be_undone(chat, project):
    trees = [tree_of(project)]
    for request, commands in {"first": ["rm a", "mkdir d && mv b d"], "second": ["chmod 700 c; rm -r d"]}.items():
        chat.ask(request)
        for command in commands:
            chat.run(command)
        chat.write("c", request)
        chat.stop()
        trees.append(tree_of(project))
    chat.ask("a question")
    assert "would have changed c; created d/b" in terminal("rewind", "turn", "--dry-run")
    assert tree_of(project) == trees[2]
    assert 'before "second"' in terminal("rewind", "turn")
    assert tree_of(project) == trees[1]
    terminal("rewind", "turn")
    assert tree_of(project) == trees[0]
    assert "No request with changes" in refused("rewind", "turn")
    terminal("undo", change_ids()[0])
    assert tree_of(project) == trees[1]


def test_a_rewind_leaves_the_users_files_and_names_those_that_both_changed(chat, project):
    chat.ask("change")
    chat.run("echo 2 > a; echo 2 > b; echo 1 > new")
    put(project / "b", "the user's")
    put(project / "c", "the user's")
    put(project / "mine", "the user's")
    chat.run("echo 3 >> c; git init -q")
    assert "Left alone: c, b. Both you and the agent" in terminal("rewind", "turn")
    assert texts(project) == {"a": "1", "b": "the user's", "c": "the user's3", "mine": "the user's"}
    assert "Nothing was done" in terminal("rewind", "turn")
    terminal("rewind", "turn", "--force")
    assert texts(project) == {"a": "1", "b": "1", "c": "the user's", "mine": "the user's"}


@pytest.mark.parametrize("removal", ["mv new moved", "cat new b > joined && rm new", "rm new"])
def test_what_the_user_saved_comes_back_when_the_agent_then_moved_or_removed_it(chat, project, removal):
    chat.ask("rename")
    chat.run("mv a new")
    put(project / "new", "the user's")
    chat.run(removal)
    assert "Back as you last saved it, since the agent then removed it: new." in terminal("rewind")
    assert texts(project) == {"a": "1", "b": "1", "c": "1", "new": "the user's"}
    assert "To go further back" in terminal("rewind")
    terminal("rewind", "--force")
    assert texts(project) == {"a": "1", "b": "1", "c": "1"}


@pytest.mark.parametrize("first_command", ["echo 2 > a", "echo 2 > b"])
def test_a_file_that_the_users_save_was_moved_to_stays(chat, project, first_command):
    chat.ask("rotate")
    chat.run(first_command)
    put(project / "a", "the user's")
    chat.run("mv a a.old; echo 3 > a")
    assert "Left alone: a, a.old. Both" in terminal("rewind")
    assert texts(project)["a.old"] == "the user's"


def test_a_rewind_keeps_what_the_user_brought_back_from_before_its_goal(chat, project):
    chat.run("rm a")
    chat.run("rm b")
    second, first = change_ids()
    terminal("undo", first)
    users_undo = change_ids()[0]
    terminal("rewind", second)
    assert texts(project).keys() == {"a", "b", "c"}
    terminal("rewind", users_undo)
    assert texts(project).keys() == {"c"}


def test_a_file_that_the_agent_left_as_it_found_it_is_the_users_even_by_force(chat, project):
    chat.ask("try")
    chat.run("echo 1 > scratch; echo 2 > a")
    chat.run("rm scratch")
    terminal("rewind")
    git("echo mine > scratch; echo mine > a")
    assert "is left, so nothing was done" in refused("rewind", "--force")
    assert texts(project) == {"a": "mine", "b": "1", "c": "1", "scratch": "mine"}


def test_a_rewind_does_not_bring_back_a_repository_that_the_agent_made_and_removed(chat, project):
    chat.ask("look at it")
    chat.run("rm a; git init -q scratch")
    chat.run("rm -rf scratch")
    terminal("rewind")
    assert sorted(os.listdir(project)) == ["a", "b", "c"]


def test_a_rewind_tells_of_a_branch_that_was_reset(chat, project):
    git("git init -q && git add . && git commit -qm one && echo 2 > a && git commit -qam two")
    chat.run("git reset -q --hard HEAD~1")
    assert "The branch was reset or rewritten since" in terminal("rewind", *change_ids())


def test_a_rewind_spans_the_servers_edits_and_commands(chat, shell, project):
    (project / "a").chmod(0o751)
    before = tree_of(project)
    chat.ask("go")
    shell.call("write_file", path="a", content="2")
    shell.call("write_file", path="new/deep/file", content="1")
    shell.call("shell_execute", command="rm a")
    terminal("rewind")
    assert tree_of(project) == before
    assert "--read-only" in refused("rewind", "--read-only")


def test_a_killed_turn_is_not_passed_over_for_an_earlier_one(chat, project):
    chat.ask("first")
    chat.run("rm a")
    chat.ask("second")
    chat.begin("echo 2 > b")
    put(project / "b", "2")
    assert "Left alone: b." in terminal("rewind")
    assert texts(project) == {"b": "2", "c": "1"}


def test_a_rewind_leaves_another_chats_files(chat, project):
    other = Chat(project, "other")
    chat.ask("mine")
    other.ask("theirs")
    other.write("c", "theirs")
    chat.write("a", "2")
    other.write("c", "theirs too")
    chat.write("b", "2")
    terminal("rewind", "turn")
    assert texts(project) == {"a": "1", "b": "1", "c": "theirs too"}


@pytest.mark.parametrize("by_server", [False, True])
def test_rewind_passing_goes_to_the_last_run_that_passed_and_tells_of_commits(chat, shell, project, by_server):
    def run_tests(result):
        put(project.parent / "pytest", f"#!/bin/sh\necho '{result} in 0.01s'").chmod(0o755)
        return shell.call("shell_execute", command="../pytest | tail") if by_server else chat.run("../pytest | tail")

    git("git init -q && git add . && git commit -qm one")
    assert "No passing test run" in refused("rewind", "passing")
    chat.write("a", "good")
    run_tests("3 passed")
    chat.write("a", "bad")
    run_tests("1 failed, 2 passed")
    chat.run("rm b && git commit -qam two")
    assert "Commits were made since" in terminal("rewind", "passing")
    assert texts(project) == {"a": "good", "b": "1", "c": "1"}


def test_a_rewind_to_an_id_keeps_the_only_copy_and_what_is_in_the_way(chat, project):
    put(project / ".gitignore", "results/\n")
    put(project / "results/run", "a week of work")
    put(project / "folder/inside", "1")
    chat.run("echo 2 > a")
    chat.run("tar czf old.tgz results && rm -r results")
    chat.run("rm -r b c folder; mkdir b")
    put(project / "b/mine", "1")
    put(project / "folder", "mine")
    told = terminal("rewind", change_ids()[1], "--force")
    assert "Left alone: old.tgz. It may hold the only copy" in told
    assert "Left alone: b. Something that stays is in its way" in told
    assert {"old.tgz", "b/mine", "c"} <= tree_of(project).keys()
    assert (project / "a").read_bytes() == b"2\n"


def test_a_name_that_changed_only_in_case_is_not_removed_where_both_spellings_are_one_file(chat, project):
    chat.run("mv a A; rm b")
    with contextlib.suppress(FileExistsError):
        os.link("A", "a")  # As a file system that ignores case shows it.
    (change,) = change_ids()
    assert "changed only in case" in terminal("rewind", change, "--dry-run")
    assert "changed only in case" in terminal("undo", change)
    assert {"A", "b"} <= texts(project).keys()


def test_forget_says_what_is_stored_asks_and_leaves_other_projects(chat, mount, project, home, monkeypatch):
    other = put(project.parent / "project-2/kept", "1").parent
    Chat(other, "other").run("rm kept")
    put(project / "big", os.urandom(3_000_000))
    chat.ask("WORDS-OF-A-REQUEST")
    with mount("shell", "--sandbox", "off") as shell:
        shell.call("shell_execute", command="rm big; echo WORDS-OF-A-COMMAND")
    put(cache_of(home / "seqthink/cache/packages", [project]) / "go-build/object", "WORDS-OF-A-BUILD")
    for answer in ("n\n", ""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
        assert "1 change that can be undone, with 2.9 MB of content\n  1 request\n" in terminal("forget", status=1)
    assert change_ids()
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    terminal("forget")
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert b"WORDS" not in stored
    assert len(stored) < 1_000_000
    monkeypatch.chdir(other)
    terminal("undo", *change_ids())
    assert texts(other) == {"kept": "1"}


NAMES = ["a", "b", "d/c", "d/e/f"]
STEP = st.tuples(
    st.sampled_from(["command", "command", "edit", "user", "user", "killed", "request"]),
    st.sampled_from(["write", "write", "delete", "move", "delete folder"]),
    st.sampled_from(NAMES),
    st.sampled_from(NAMES),
)


def act(root, verb, name, other, text):
    """Change files as a command would, and return the names that now differ."""
    before = texts(root)
    if verb == "write":
        put(root / name, text)
    elif verb == "delete folder":
        git(f"rm -rf '{root}/d'")
    elif name in before and verb == "delete":
        (root / name).unlink()
    elif name in before and other != name:
        (root / other).parent.mkdir(parents=True, exist_ok=True)
        os.replace(root / name, root / other)
    return {name for name, _ in before.items() ^ texts(root).items()}


@settings(max_examples=40)
@given(st.lists(STEP, min_size=3, max_size=8), st.booleans())
def test_a_rewind_restores_what_only_the_agent_changed_and_loses_none_of_the_users_work(project, steps, has_kills):
    root = Path(tempfile.mkdtemp(dir=project))
    for name in NAMES[:3]:
        put(root / name, f"first {name}")
    start = texts(root)
    chat = Chat(root, root.name)
    chat.write("marker", "the first change")
    (first_change,) = re.findall(r"ch_\w+", terminal("changes", "--root", root))

    by_user, last_by_user, in_doubt, was_killed = set(), set(), set(), False
    left_by_agent = texts(root)
    for number, (who, verb, name, other) in enumerate(steps):
        if who == "user":
            changed = act(root, verb, name, other, f"user {number}")
            by_user |= changed
            last_by_user |= changed
        elif who == "request":
            chat.ask("go on")
        elif who == "edit":
            chat.write(name, f"agent {number}")
            last_by_user.discard(name)
            left_by_agent[name] = f"agent {number}"
        else:
            call = chat.begin("./script")
            changed = act(root, verb, name, other, f"agent {number}")
            last_by_user -= changed
            left_by_agent.update({path: texts(root).get(path) for path in changed})
            if who == "killed" and has_kills:
                in_doubt |= changed
                was_killed = True
            else:
                chat.end(call)

    before = texts(root)
    terminal("rewind", first_change, "--root", root)
    after = texts(root)
    assert {text for text in before.values() if text.startswith("user")} <= set(after.values())
    for name in NAMES:
        holds_users_work = before.get(name, "").startswith("user")
        if name not in by_user | in_doubt:
            assert after.get(name) == start.get(name) or (holds_users_work and after[name] == before[name])
        elif before.get(name) == left_by_agent.get(name):  # A file that the user made and removed leaves no trace.
            continue
        elif name in last_by_user and (name in before or not was_killed):  # After a kill, deleted files come back.
            assert after.get(name) == before.get(name)
