"""What the hooks record around a client's own calls, and the one thing that they tell the model."""

import json
import math
import os
import re
import shutil
import time
from types import SimpleNamespace

import pytest

from seqthink_common.history import contents, entries, reading
from seqthink_shell.hooks import handler
from tests.harness import run_command
from tests.shell.hooked import Chat, change_ids, refused, terminal, texts
from tests.shell.support import git, posix, put

pytestmark = posix


@pytest.fixture
def chat(project):
    put(project / "a", "1")
    put(project / "b", "1")
    return Chat(project)


def test_real_hook_processes_save_a_file_and_add_nothing_to_the_project(chat, project):
    put(project / "a", "a draft")
    call = {"tool_name": "Bash", "tool_input": {"command": "rm a"}, "tool_use_id": "t1"}
    before = run_command("shell", "hook", "claude-code", input=json.dumps(chat.payload("PreToolUse", **call)))
    assert (before.returncode, before.stdout, before.stderr) == (0, "", "")
    os.unlink("a")
    payload = json.dumps(chat.payload("PostToolUse", **call))
    after = json.loads(run_command("shell", "--undo-commands=on", "hook", "claude-code", input=payload).stdout)
    (change,) = change_ids()
    assert change in after["systemMessage"]
    assert after["hookSpecificOutput"]["additionalContext"] == after["systemMessage"]
    terminal("undo", change)
    assert sorted(os.listdir(project)) == ["a", "b"]


def test_undo_edit_takes_the_id_of_a_clients_command(chat, shell, project):
    chat.run("rm a")
    shell.call("undo_edit", change=change_ids()[0])
    assert texts(project) == {"a": "1", "b": "1"}


def test_an_edit_takes_only_its_own_file_and_a_refused_one_takes_nothing(chat, project):
    call = chat.begin_write("new/deep/c")
    put(project / "new/deep/c", "1")
    put(project / "a", "the user's")
    chat.end(call)
    refusal = chat.begin_write("b")
    put(project / "b", "the user's")
    chat.send("PostToolUseFailure", error="File has been modified since read", **refusal)
    chat.write(str(project.parent / "plan.md"), "outside")
    (change,) = change_ids()
    terminal("undo", change)
    assert sorted(os.listdir(project)) == ["a", "b"]
    assert texts(project) == {"a": "the user's", "b": "the user's"}


@pytest.mark.parametrize("first_to_end", [0, 1])
def test_parallel_calls_each_get_what_they_name(chat, project, first_to_end):
    calls = [chat.begin("echo 2 > a"), chat.begin("rm b", agent_id="helper"), chat.begin_write("c")]
    git("echo 2 > a; rm b; echo 1 > c")
    for call in (calls[first_to_end], calls[1 - first_to_end], calls[2]):
        chat.end(call)
    listed = [terminal("changes", change) for change in change_ids()]
    assert listed == ["created  c\n", "deleted  b\n", "changed  a\n"]


def test_what_neither_of_two_parallel_commands_names_is_undone_only_by_path_or_by_a_rewind(chat, project):
    chat.ask("format")
    calls = [chat.begin("make format"), chat.begin("make lint")]
    put(project / "a", "2")
    for call in calls:
        chat.end(call)
    for change in change_ids():
        assert "Left alone: a. Another command ran at the same time" in refused("undo", change)
    terminal("rewind", "turn")
    assert texts(project)["a"] == "1"


def test_a_command_keeps_its_part_of_a_file_that_an_edit_also_changed(chat, project):
    call = chat.begin("./long")
    put(project / "a", "by the command")
    chat.write("a", "by the edit")
    chat.write("b", "by the edit")
    put(project / "b", "by the command")
    chat.end(call)
    shown = terminal("diff", change_ids()[-1]).replace("\\ No newline at end of file\n", "")
    assert "-1\n+by the command\n" in shown
    assert "-by the edit\n+by the command\n" in shown


def test_a_denied_command_does_not_get_in_the_way(chat, project):
    chat.ask("tidy up")
    chat.begin("rm -rf /")
    call = chat.begin("make tidy")
    put(project / "a", "2")
    chat.end(call)
    chat.stop()
    chat.ask("again")
    chat.begin("make clean")
    put(project / "b", "the user's")
    chat.stop()
    put(project / "c", "the user's")
    assert "created c" not in terminal("changes")
    terminal("rewind", "turn")
    assert texts(project) == {"a": "1", "b": "the user's", "c": "the user's"}


@pytest.mark.parametrize("noticed_by", ["terminal", "next request", "next chat"])
def test_after_a_client_died_a_plain_undo_only_brings_back_deleted_files(chat, project, noticed_by):
    chat.begin("./migrate")
    git("rm a; echo 2 > b")
    put(project / "c", "the user's")
    if noticed_by == "next request":
        chat.ask("go on")
    elif noticed_by == "next chat":
        Chat(project, "next").send("SessionStart", source="startup")
    (change,) = change_ids()
    assert "Left alone: b, c. The command was cut off" in terminal("undo", change)
    assert texts(project) == {"a": "1", "b": "2", "c": "the user's"}
    terminal("undo", change, "b")
    assert texts(project) == {"a": "1", "b": "1", "c": "the user's"}


def test_listing_the_changes_while_a_command_runs_loses_nothing(chat, project):
    call = chat.begin("./slow")
    put(project / "a", "2")
    assert "it or something else changed a" in terminal("changes")
    put(project / "b", "2")
    chat.end(call)
    terminal("undo", *change_ids())
    assert texts(project) == {"a": "1", "b": "1"}


def test_a_background_command_is_not_blamed_for_the_users_saves(chat, project):
    chat.ask("serve")
    call = chat.begin("python a > out")
    chat.end(call, backgroundTaskId="job1")
    git("echo log > out; echo mine > a; rm b")
    chat.ask("<task-notification><task-id>job1</task-id><status>completed</status></task-notification>")
    put(project / "later", "mine")
    assert "Left alone: a, b. The command ran in the background" in terminal("undo", *change_ids())
    terminal("rewind", "turn", "--force", status=2)
    assert texts(project) == {"a": "mine", "later": "mine"}


def test_a_background_command_keeps_what_its_own_words_write_and_never_spans_a_save(chat, project):
    put(project / "c", "1")
    call = chat.begin("./prepare; sleep 9; sed -i s/1/2/ b")
    put(project / "a", "prepared")
    chat.end(call, backgroundTaskId="job1")
    for text in ("first save", "second save"):
        put(project / "c", text)
        terminal("changes")
    put(project / "a", "the user's")
    git("sed -i s/1/2/ b && rm c")
    chat.ask("<task-notification><task-id>job1</task-id><status>completed</status></task-notification>")
    (change,) = change_ids()
    assert "a has changed since" in refused("undo", change)
    put(project / "a", "prepared")
    terminal("undo", change)
    terminal("undo", change, "c")
    assert texts(project) == {"a": "1", "b": "1", "c": "second save"}


def test_a_history_that_was_erased_during_a_command_is_owned_up_to(chat, project, home):
    call = chat.begin("rm a")
    shutil.rmtree(home / "seqthink/data/history")
    os.unlink("a")
    chat.end(call)
    assert "Not covered by undo" in terminal("changes")


def test_a_command_that_outlives_its_turn_counts_as_a_background_command(chat, project):
    call = chat.begin("npm run dev")
    chat.stop()
    put(project / "a", "the user's")
    chat.end(call)
    assert "Left alone: a" in refused("undo", *change_ids())


def test_what_the_user_saves_while_a_command_waits_for_approval_is_theirs(chat, project, monkeypatch):
    monkeypatch.setattr(handler, "_HOOK_DELAY_SECONDS", 0)
    call = chat.begin("make tidy")
    time.sleep(0.05)  # Files are stamped by a coarser clock.
    put(project / "a", "the user's")
    approved = time.time()
    time.sleep(0.05)
    put(project / "b", "2")
    monkeypatch.setattr(time, "time", lambda: approved + 60)
    chat.send("PostToolUse", duration_ms=60_000, **call)
    terminal("undo", *change_ids())
    assert texts(project) == {"a": "the user's", "b": "1"}


def test_removing_what_its_own_background_command_made_draws_no_warning(chat, project):
    chat.end(chat.begin("./serve"), backgroundTaskId="job1")
    put(project / "serve.out", "listening")
    assert not any(chat.run("rm serve.out"))


def test_a_background_command_draws_its_warning_once_when_it_ends(chat, project):
    put(project / "a", "a draft")
    chat.end(chat.begin("sleep 9; rm a"), backgroundTaskId="job1")
    os.unlink("a")
    ended = "<task-notification><task-id>job1</task-id><status>completed</status></task-notification>"
    assert "this command deleted a," in chat.send("UserPromptSubmit", prompt=ended).context
    assert not any(chat.send("UserPromptSubmit", prompt=ended))


def test_the_undo_that_a_warning_offers_works_after_a_reset_and_a_clean(chat, project):
    git("echo dist > .gitignore; seq 9 > a; git init -q && git add . && git commit -qm one")
    git("echo shorter > a; rm b; echo idea > draft")
    before = texts(project)
    put(project / "dist/bundle", "not covered")
    (change,) = re.findall(r"ch_\w+", chat.run("git reset -q --hard && git clean -qfdx").context)
    assert "dist/bundle" in terminal("undo", change)
    assert texts(project) == before


def test_a_file_that_was_saved_before_its_folder_became_ignored_comes_back(chat, project):
    put(project / "data/notes", "work")
    chat.run("echo data > .gitignore")
    chat.run("rm -r data")
    terminal("undo", change_ids()[0])
    assert texts(project)["data/notes"] == "work"


@pytest.mark.parametrize("ignored", ["nothing", "vendor"])
@pytest.mark.parametrize("packing", ["git gc -q", "true"])
def test_a_nested_repository_comes_back_with_objects_too_large_to_copy(
    chat, project, home, monkeypatch, ignored, packing
):
    monkeypatch.setattr(entries, "LARGEST_FILE", 1024**2)
    put(project / ".gitignore", ignored)
    put(project / "vendor/lib/large", os.urandom(1_100_000))
    git("cd vendor/lib && git init -q && git add . && git commit -qm unpushed && git rm -q large && git stash -q")
    git(f"cd vendor/lib && {packing}")
    chat.run("rm -rf vendor")
    terminal("undo", *change_ids())
    assert "unpushed" in git("cd vendor/lib && git fsck --full && git stash list")
    terminal("forget", "--yes")
    assert not list(home.rglob("*.pack-*"))


def test_a_removed_submodule_comes_back_and_the_commit_that_removed_it_stays(chat, project):
    git("git init -q ../upstream && git -C ../upstream commit -q --allow-empty -m one && git init -q")
    git("git -c protocol.file.allow=always submodule -q add ../upstream lib && git commit -qm one")
    git("git -C lib commit -q --allow-empty -m unpushed")
    chat.run("git rm -qf lib && rm -rf .git/modules/lib && git commit -qm removed")
    assert "created .git/modules/, lib/.git" in terminal("undo", *change_ids())
    assert git("git log -1 --format=%s; git -C lib log -1 --format=%s").split() == ["removed", "unpushed"]


def test_objects_that_git_prunes_are_no_change_but_deleted_ones_come_back(chat, project):
    git("git init -q && git add . && git commit -qm one && echo unused | git hash-object -w --stdin")
    chat.run("git prune")
    assert not change_ids()
    chat.run("git branch side && rm -rf .git/objects/??")
    terminal("undo", *change_ids())
    assert git("git fsck && git log --format=%s side") == "one\n"


def test_a_warning_asks_for_paths_where_a_plain_undo_would_be_refused(chat, project):
    put(project / ".gitignore", "results")
    put(project / "results/run", "not covered")
    assert " PATH...` or undo_edit" in chat.run("tar cf old.tar results a b && rm -r results a b").context


@pytest.mark.parametrize(("section", "warns"), [("Delete File: a", True), ("Update File: a\n*** Move to: c", False)])
def test_a_codex_patch_that_deletes_work_draws_the_warning_and_one_that_renames_does_not(chat, project, section, warns):
    put(project / "a", "a draft")
    patch = f"*** Begin Patch\n*** {section}\n*** End Patch"
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_use_id": "patch"}
    codex = Chat(project, client="codex")
    codex.send("PreToolUse", **call)
    git("rm a" if warns else "mv a c; echo edited >> c")
    assert bool(codex.send("PostToolUse", tool_response="Success.", **call).context) == warns
    terminal("undo", *change_ids())
    assert texts(project) == {"a": "a draft", "b": "1"}


@pytest.mark.parametrize(
    ("client", "tool", "request_event", "before", "after"),
    [
        ("codex", "Bash", "UserPromptSubmit", "PreToolUse", "PostToolUse"),
        ("copilot", "Bash", "UserPromptSubmit", "PreToolUse", "PostToolUse"),
        ("gemini", "run_shell_command", "BeforeAgent", "BeforeTool", "AfterTool"),
    ],
)
def test_a_command_that_is_denied_and_then_allowed_is_not_blamed_for_the_save_in_between(
    chat, project, client, tool, request_event, before, after
):
    other = Chat(project, client=client)
    call = {"tool_name": tool, "tool_input": {"command": "rm a"}}
    other.send(request_event, prompt="tidy up")
    other.send(before, **call)
    put(project / "b", "the user's")
    other.send(before, **call)
    os.unlink("a")
    assert "deleted a," in other.send(after, **call).context
    terminal("rewind", "turn")
    assert texts(project) == {"a": "1", "b": "the user's"}


def test_packs_leave_room_for_the_projects_own_files(chat, project, monkeypatch):
    monkeypatch.setattr(entries, "MOST_BYTES", 2_000_000)
    put(project / ".git/objects/pack/large.pack", bytes(1_900_000))
    chat.run("true")
    put(project / "draft", "x" * 200_000)
    chat.run("rm draft")
    terminal("undo", *change_ids())
    assert (project / "draft").exists()


def test_a_pack_that_git_has_replaced_is_let_go_after_a_day(chat, project, home, monkeypatch):
    monkeypatch.setattr(entries, "LARGEST_FILE", 1024**2)
    put(project / ".git/objects/pack/old.pack", bytes(1_100_000))
    chat.run("mv .git/objects/pack/old.pack .git/objects/pack/new.pack")
    assert len(list(home.rglob("*.pack-*"))) == 2
    in_two_days = time.time() + 2 * 86400
    monkeypatch.setattr(time, "time", lambda: in_two_days)
    chat.run("true")
    assert len(list(home.rglob("*.pack-*"))) == 1


def test_an_edit_in_a_folder_that_is_not_watched_is_named(chat, project):
    put(project / "node_modules/lib/index.js", "1")
    chat.write("node_modules/lib/index.js", "2")
    assert "a root): node_modules/lib/index.js" in terminal("changes")


def test_a_snapshot_that_runs_out_of_time_begins_with_what_the_command_names(chat, project, monkeypatch):
    kept, keep = [], contents.keep
    monkeypatch.setattr(contents, "keep", lambda *given, **named: kept.append(given) or keep(*given, **named))
    monkeypatch.setattr(reading, "time", SimpleNamespace(monotonic=lambda: math.inf if kept else 0))
    os.utime(put(project / "oldest", "work"), (1, 1))
    chat.run("rm oldest")
    terminal("undo", *change_ids())
    assert texts(project)["oldest"] == "work"


def test_a_worktree_has_its_own_changes(chat, project, monkeypatch):
    git("git init -q && git add . && git commit -qm one && git worktree add -q .claude/worktrees/fix")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    chat.ask("fix it")
    Chat(project / ".claude/worktrees/fix").run("rm a")
    assert "deleted .claude/worktrees/fix/a" in terminal("changes")
    terminal("rewind", "turn")
    assert (project / ".claude/worktrees/fix/a").exists()


def test_a_folder_of_settings_is_covered_if_it_is_a_repository_but_not_its_credentials(home, monkeypatch):
    folder = put(home / ".config/nvim.lua", "1").parent.resolve()
    put(folder / "gh/hosts.yml", "a-token")
    monkeypatch.chdir(folder)
    git("git init -q")
    Chat(folder).run("rm -r nvim.lua gh")
    terminal("undo", *change_ids())
    assert texts(folder) == {"nvim.lua": "1"}
    assert not any(b"a-token" in store.read_bytes() for store in home.rglob("*.db*"))


def test_the_user_alone_is_told_what_is_not_covered(chat, project, home, monkeypatch):
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    with monkeypatch.context() as patch:
        patch.setattr(handler, "_READING_SECONDS", 0)
        reply = chat.send("PreToolUse", **call)
        assert (reply.context, "does not cover 2 files of this project yet" in reply.notice) == ("", True)
    with monkeypatch.context() as patch:
        patch.setattr(entries, "LARGEST_FILE", 10)
        put(project / "big", "x" * 11)
        reply = chat.run("rm big")
        assert (reply.context, "destroyed big, which undo does not cover" in reply.notice) == ("", True)
    monkeypatch.setattr(entries, "MOST_FILES", 1)
    put(project / "c", "1")
    assert ["over 1 files" in chat.send("PreToolUse", **call).notice for _ in range(2)] == [True, False]
    assert "no project folder" in Chat(home).send("SessionStart").notice
    put(home / "seqthink/data/shell-journal.db", "not a database" * 100)
    assert "damaged" in chat.send("Stop").notice
    monkeypatch.setenv("SEQTHINK_UNDO_COMMANDS", "off")
    assert not any(chat.send("Stop"))


@pytest.mark.parametrize(
    ("commands", "warning"),
    [
        (["rm draft"], "deleted draft,"),
        (["git checkout -q ."], "reset edited to git's version,"),
        (["git add edited", "git reset -q --hard"], "reset edited to git's version,"),
        (["git clean -qfdx"], "deleted .env, draft,"),
        (["echo more >> edited", "git restore edited"], "reset edited to git's version,"),
        (["mv draft renamed", "rm renamed"], "deleted renamed,"),
        (["git stash -q && git stash drop -q"], "reset edited to git's version,"),
        (["git stash -qu", "git stash drop -q"], "dropped the stash of draft, edited,"),
        (["git stash -q", "git stash clear"], "dropped the stash of edited,"),
        (["mkdir d && mv draft clean d", "mv d/clean d/tidy && rm d/draft"], "deleted d/draft,"),
        (["rm draft && mkdir draft"], "deleted draft,"),
        (["gzip draft", "rm draft.gz"], "deleted draft.gz,"),
        (["gzip draft", "gunzip draft.gz"], None),
        (["git stash -q", "git stash apply -q", "echo more >> edited", "git stash drop -q"], None),
        (["git stash -q", "echo x > clean && git stash -q", "git stash drop -q"], None),
        (['mv "$PWD/draft" ../elsewhere'], None),
        (["rm clean debug.log"], None),
        (["echo more >> clean", "git checkout -q clean"], None),
        (["echo x > scratch", "echo y >> scratch", "mv scratch moved", "rm moved"], None),
        (["mkdir old && mv draft old/notes && echo more >> old/notes"], None),
        (["mv draft ../elsewhere"], None),
        (["cp draft copy", "rm draft"], None),
        (["git stash -qu"], None),
        (["echo more >> edited && git commit -qam two"], None),
        (["echo more >> edited && git add edited"], None),
        (["git checkout -qb side && git add . && git commit -qm two && git checkout -q -"], None),
    ],
)
def test_only_destroyed_uncommitted_work_draws_a_warning(project, commands, warning):
    git("printf '.env\\n*.log\\n' > .gitignore; echo 1 > clean; echo 2 > edited")
    git("git init -q && git add . && git commit -qm one")
    git("echo mine >> edited; echo idea > draft; echo KEY=1 > .env; echo noise > debug.log")
    *earlier, last = [Chat(project).run(command) for command in commands]
    assert not any(map(any, earlier))
    if warning:
        assert f"this command {warning}" in last.context
        assert change_ids()[0] in last.context
        assert last.notice == last.context
        assert "\n" not in last.context
    else:
        assert not any(last)
