"""Chats as they really go: what the record holds after subagents, worktrees, forks, background commands and kills."""

import itertools
import json
import re
import sqlite3
import subprocess
import sys

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.core.chat import store_of
from tests.core.hooked import FAILS, PASSES, Hooked, printing
from tests.harness import posix_commands

_numbers = itertools.count()


class Claude(Hooked):
    """Claude Code, with a hook before each tool as well as after it."""

    def __init__(self, project, chat="chat-1", flags=()):
        super().__init__("claude-code", project, chat, flags)

    def begin(self, tool, arguments, **fields):
        """Returns the function that ends the call."""
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{next(_numbers)}", **fields}
        self.send("PreToolUse", **call)
        return lambda **response: self.send("PostToolUse", **call, tool_response=response)

    def bash(self, command, effect=lambda: None, output="", **fields):
        end = self.begin("Bash", {"command": command}, **fields)
        effect()
        end(stdout=output)

    def write(self, path, text, **fields):
        end = self.begin("Write", {"file_path": str(path)}, **fields)
        put(path, text)
        end()


def put(path, text):
    """None deletes."""
    if text is None:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def git(*words):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words], check=True)


@pytest.fixture
def claude(project):
    put(project / "a.py", "MAX = 3\n")
    hooked = Claude(project)
    hooked.ask("Raise the limit")
    return hooked


@pytest.fixture
def record(cli):
    return lambda *words: json.loads(cli("export", "--format", "json", *words))


def rows(record, kind, *fields):
    return [tuple(row[field] for field in fields) for row in record["activity"] if row["kind"] == kind]


def test_everything_is_recorded_in_its_true_order(claude, project, record):
    claude.write(project / "src/b.py", "1")
    put(project / "mine.py", "the user's")
    claude.bash("rm a.py", (project / "a.py").unlink)
    claude.send(
        "PostToolUseFailure",
        tool_name="Bash",
        tool_input={"command": "pytest"},
        error=f"Exit code 1\n{FAILS}",
        cwd=str(project / "src"),
    )
    claude.stop("One fails.")
    exported = record()
    assert [(row["kind"], row["text"], row["is_own"]) for row in exported["activity"]] == [
        ("request", "Raise the limit", True),
        ("file", "src/b.py", True),
        ("file", "mine.py", False),
        ("file", "a.py", True),
        ("command", "rm a.py", True),
        ("command", "pytest", True),
        ("message", "One fails.", True),
    ]
    removal, command, run = exported["activity"][3:6]
    assert (removal["outcome"], removal["receipt"]) == ("deleted", command["receipt"])
    assert command["started"] <= removal["time"] <= command["time"] and command["state"]
    assert (run["exit_code"], run["folder"], exported["outputs"][str(run["id"])]) == (1, "src", FAILS)


STEPS = st.tuples(
    st.sampled_from(["edit", "command", "user", "other chat", "show"]),
    st.sampled_from(["a.py", "lib/b.py"]),
    st.sampled_from(["1", "2", None]),
)


@settings(max_examples=6, phases=[Phase.generate])
@given(steps=st.lists(STEPS, min_size=4, max_size=8))
def test_each_of_the_models_changes_is_its_own_and_no_other_is(tmp_path, record, steps):
    project = tmp_path.resolve() / f"tree{next(_numbers)}"
    put(project / "a.py", "1")
    claude, other = Claude(project), Claude(project, "chat-2")
    claude.ask("Change them")
    claude.write(project / "first.py", "")
    name = record("--root", project)["session"]["name"]
    files, expected = {"a.py": "1", "lib/b.py": None}, [("first.py", "created")]
    for actor, path, text in steps:
        if actor == "show":
            record(name, "--root", project)
        if actor == "show" or files[path] == text or (actor == "edit" and text is None):
            continue
        if actor == "edit":
            claude.write(project / path, text)
        elif actor == "user":
            put(project / path, text)
        else:
            (claude if actor == "command" else other).bash("change", lambda: put(project / path, text))  # noqa: B023
        if actor in ("edit", "command"):
            expected.append((path, "deleted" if text is None else "changed" if files[path] else "created"))
        files[path] = text
    found = rows(record(name, "--root", project), "file", "text", "outcome", "is_own")
    assert [(path, verb) for path, verb, is_own in found if is_own] == expected
    last_verbs = {path: verb for path, verb, _ in found}
    assert all((verb == "deleted") == (not (project / path).exists()) for path, verb in last_verbs.items())


def test_a_change_that_was_seen_while_its_command_ran_is_still_that_commands(claude, project, record):
    claude.write(project / "b.py", "")
    end = claude.begin("Bash", {"command": "generate"})
    put(project / "made.py", "")
    assert ("made.py", False) in rows(record(), "file", "text", "is_own")
    end(stdout="")
    assert ("made.py", True) in rows(record(), "file", "text", "is_own")


def test_a_subagents_edit_during_a_run_is_the_subagents(claude, project, record):
    end = claude.begin("Bash", {"command": "pytest"})
    claude.write(project / "a.py", "MAX = 4\n", agent_id="helper")
    end(stdout=PASSES)
    _, edit, run = record()["activity"]
    assert (edit["agent"], run["agent"]) == ("helper", None)
    assert run["started"] < edit["time"] and edit["receipt"] != run["receipt"]


def test_a_subagents_thoughts_leave_its_parents_session_alone(claude, project, mount):
    core = mount("core")

    def think(thought, number, **agent):
        claude.send("PreToolUse", tool_name="mcp__seqthink-core__x", tool_input={"thought": thought}, **agent)
        return core.call("sequentialthinking", thought=thought, thoughtNumber=number).data["sessionId"]

    parent = think("Plan", 1)
    assert think("List the files", 1, agent_id="helper") == think("Read them", 2, agent_id="helper") != parent
    assert think("Go on", 2) == parent
    think("Still reading", 3, agent_id="helper")
    assert parent in Claude(project, "chat-2").start("startup")


@pytest.mark.parametrize("place", [".claude/worktrees/fix", "trees/fix", "../beside"])
def test_a_chat_is_followed_into_a_worktree(claude, project, record, monkeypatch, place):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    tree = (project / place).resolve()
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "First")
    claude.bash("git worktree add", lambda: git("worktree", "add", "-q", str(tree)))
    claude.project = tree
    claude.write(tree / "a.py", "MAX = 4\n")
    claude.bash("touch b.py", (tree / "b.py").touch)
    put(project / "a.py", "The user goes on in the project.")
    put(tree / "c.py", "And here.")
    claude.stop("Done.")
    assert rows(record(), "file", "text", "outcome", "is_own", "worktree") == [
        ("a.py", "changed", True, str(tree)),
        ("b.py", "created", True, str(tree)),
        ("c.py", "created", False, str(tree)),
    ]
    git("worktree", "remove", "--force", str(tree))
    assert len(rows(record(), "file", "text")) == 3


@pytest.mark.parametrize("has_thought", [False, True])
def test_a_fork_goes_on_from_what_its_parent_had_done(claude, project, tmp_path, record, mount, has_thought):
    claude.write(project / "a.py", "MAX = 4\n")
    claude.bash("pytest", output=FAILS, tool_use_id="parents")
    fork, transcript = Claude(project, "chat-2"), tmp_path / "fork.jsonl"
    fork.send("SessionStart", source="fork", transcript_path=str(transcript))
    claude.ask("Add a test")
    fork.ask("Try a setting instead")
    fork.bash("ls", output="a.py", tool_use_id="own")
    if has_thought:
        fork.send("PreToolUse", tool_name="mcp__seqthink-core__x", tool_input={"thought": "A setting"})
        mount("core").call("sequentialthinking", thought="A setting")
    # Claude Code writes the transcript only during the first turn.
    put(transcript, json.dumps({"message": {"content": [{"type": "tool_use", "id": id} for id in ("parents", "own")]}}))
    assert "test_limit" in fork.stop("All tests pass.", transcript_path=str(transcript))
    fork.stop("One fails.", transcript_path=str(transcript))
    exported = record()
    assert rows(exported, "request", "text") == [("Raise the limit",), ("Try a setting instead",)]
    assert (list(exported["outputs"].values()), len(exported["steps"])) == ([FAILS, "a.py"], has_thought)
    assert "a setting" not in claude.start("compact")


def test_a_fork_whose_parent_is_named_gets_its_brief_at_once(project, tmp_path):
    codex, transcript = Hooked("codex", project), tmp_path / "fork.jsonl"
    codex.ask("Raise the limit")
    put(transcript, json.dumps({"payload": {"forked_from_id": "chat-1"}}))
    answer = Hooked("codex", project, "chat-2").send("SessionStart", source="fork", transcript_path=str(transcript))
    assert "Raise the limit" in answer["hookSpecificOutput"]["additionalContext"]


def test_a_background_command_has_a_row_for_each_report(claude, project, record, tmp_path):
    log = tmp_path / "b1.output"
    claude.write(project / "a.py", "MAX = 4\n")
    claude.begin("Bash", {"command": "pytest"})(backgroundTaskId="b1", backgroundOutputPath=str(log))
    put(project / "mine.py", "the user's")
    put(log, "FAILED tests/test_a.py::test_limit - no\n")
    claude.stop("It is running.")
    claude.stop("It is still running.")
    put(log, FAILS)
    for job in ("b1", "an agent's task"):
        summary = "<status>failed</status><summary>failed with exit code 1</summary>"
        claude.ask(
            f"<task-notification><task-id>{job}</task-id><output-file>{log}</output-file>{summary}</task-notification>"
        )
    exported = record()
    assert rows(exported, "command", "ending", "exit_code") == [("running", None), ("running", None), ("finished", 1)]
    assert len(set(rows(exported, "command", "started"))) == len(rows(exported, "request", "text")) == 1
    assert ("mine.py", False) in rows(exported, "file", "text", "is_own")


def test_codex_may_write_its_transcript_after_the_hook(project, record, tmp_path):
    codex, transcript = Hooked("codex", project), tmp_path / "rollout.jsonl"
    codex.edit("a.py", "")
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "exec-1"}
    codex.send("PostToolUse", **call, tool_response="end", transcript_path=str(transcript))
    item = {"type": "CommandExecution", "id": "exec-1", "aggregated_output": "start, end", "exit_code": 2}
    put(transcript, json.dumps({"payload": {"item": item}}))
    exported = record()
    assert (rows(exported, "command", "exit_code"), list(exported["outputs"].values())) == ([(2,)], ["start, end"])


def test_a_busy_store_loses_nothing_and_a_killed_chat_is_found(claude, project, home, cli, mount):
    cli("sessions")
    busy = sqlite3.connect(store_of(home), isolation_level=None)
    busy.execute("BEGIN IMMEDIATE")
    claude.ask("Rename the zebra")
    claude.bash("sed -i", lambda: put(project / "a.py", "MAX = 4\n"))
    busy.close()
    assert "Rename the zebra" in mount("core").call("resume_thinking").text
    assert "Raise the limit" in Claude(project, "chat-2").start("startup")


def test_two_hooks_for_one_event_record_it_once(claude, project, record):
    claude.ask("Raise the limit")
    put(project / "a.py", "MAX = 4\n")
    for _ in range(2):
        claude.send("PostToolUse", tool_name="Bash", tool_input={"command": "sed"}, tool_use_id="t", tool_response={})
    assert [row["kind"] for row in record()["activity"]] == ["request", "file", "command"]


def test_unfinished_work_is_offered_where_its_files_are(claude, project, mount):
    git("init", "-q")
    (project / "web").mkdir()
    claude.write(project / "server/app.py", "1")
    line = Claude(project / "server", "chat-2").start("startup")
    assert "Raise the limit" in line and Claude(project / "web", "chat-3").start("startup") is None
    resumed = mount("core", "--root", project / "server").call("resume_thinking", sessionId=line.split()[2])
    assert "server/app.py" in resumed.text


def test_a_chat_that_moves_into_a_subfolder_stays_in_its_project(project, record):
    codex = Hooked("codex", project)
    codex.ask("Raise the limit")
    (project / "src").mkdir()
    codex.project = project / "src"
    codex.edit("b.py", "")
    assert rows(record(), "file", "text", "outcome") == [("src/b.py", "created")]


@posix_commands
def test_our_shells_work_before_the_first_thought_and_after_the_last(project, chat, mount, record):
    put(project / "old.py", "")
    shell = mount("shell", "--sandbox", "off")
    shell.call("shell_execute", command=printing(PASSES))
    shell.call("shell_execute", command="rm old.py")
    shell.call("write_file", path="b.py", content="1")
    chat.think("Half done")
    chat.stop("Done")
    shell.call("write_file", path="b.py", content="2")
    put(project / "mine.py", "the user's")
    assert rows(record(), "file", "text", "outcome", "is_own") == [
        ("old.py", "deleted", True),
        ("b.py", "created", True),
        ("b.py", "changed", True),
        ("mine.py", "created", False),
    ]


def test_changes_are_still_found_after_the_history_was_erased(claude, project, home, record):
    claude.write(project / "b.py", "1")
    claude.stop("Done.")
    for file in (home / "seqthink/data/history").iterdir():
        file.unlink()
    put(project / "a.py", "MAX = 9\n")
    put(project / "b.py", None)
    assert set(rows(record(), "file", "text", "outcome")[1:]) == {("a.py", "changed"), ("b.py", "deleted")}


def test_a_tree_that_is_too_large_still_has_its_edits(project, record, monkeypatch):
    monkeypatch.setattr("seqthink_common.history.entries.MOST_FILES", 1)
    for name in "abc":
        put(project / name, "")
    claude = Claude(project)
    claude.ask("Change it")
    claude.write(project / "a", "1")
    assert "too many" in claude.start("compact")
    assert rows(record(), "file", "text", "outcome") == [("a", "changed")]


def test_a_damaged_note_is_dropped_and_the_others_are_kept(claude, project, home, record):
    notes = home / "seqthink/data/hook-events"
    put(notes / "1.note", "{")
    put(notes / "2.json", '{"kind": "command"}')
    put(notes / "3.note", json.dumps({"kind": "edit", "id": "", "time": 1, "chat": "c", "project": "/", "root": "/"}))
    claude.write(project / "a.py", "")
    assert rows(record(), "request", "text") == [("Raise the limit",)] and list(notes.iterdir()) == []


def test_a_damaged_ledger_holds_up_no_request(claude, project, home, record):
    put(home / "seqthink/data/receipts.db", "damaged" * 100)
    claude.write(project / "a.py", "MAX = 4\n")
    claude.ask("Rename the zebra")
    assert "Rename the zebra" in claude.start("compact")
    (home / "seqthink/data/receipts.db").unlink()
    assert rows(record(), "file", "text", "is_own") == [("a.py", True)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_job_that_was_read_in_pieces_has_all_its_output(project, chat, mount, record, tmp_path):
    shell, gate = mount("shell", "--sandbox", "off"), tmp_path / "gate"
    chat.think("Run it")
    command = f"echo first; until test -e {gate}; do sleep 0.02; done; echo second; exit 3"
    job = re.search(r"job_\w+", shell.call("shell_execute", command=command, waitSeconds=0).notes)[0]
    shell.call("shell_job", jobId=job, action="poll", waitSeconds=1)
    gate.touch()
    while "exit code 3" not in shell.call("shell_job", jobId=job, action="poll").notes:
        pass
    exported = record()
    last_report = exported["activity"][-1]
    assert last_report["exit_code"] == 3
    assert re.search("first.*second", exported["outputs"][str(last_report["id"])], re.DOTALL)
