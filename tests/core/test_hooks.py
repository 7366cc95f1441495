"""What hooks record of a model that never calls core, and what they say to it."""

import json
import subprocess

import pytest

from tests.core.chat import Chat, section, warnings
from tests.core.hooked import FAILS, PASSES, Hooked, printing
from tests.harness import Result, command_of, posix_commands

CLAIM = "Fixed. All tests pass."


@pytest.fixture(autouse=True)
def source(project):
    (project / "a.py").write_text("MAX = 3\n", encoding="utf-8")


@pytest.fixture(params=["claude-code", "codex", "gemini"])
def any_client(request, project):
    hooked = Hooked(request.param, project)
    hooked.ask("Raise the retry limit")
    return hooked


@pytest.fixture
def claude(project):
    hooked = Hooked("claude-code", project)
    hooked.ask("Raise the retry limit")
    return hooked


def think(server, meta, thought, **fields):
    arguments = {"thought": thought, **fields}
    return Result(server.request("tools/call", name="sequentialthinking", arguments=arguments, _meta=meta)).data


def test_a_false_claim_is_sent_back_once_and_a_true_one_never(any_client):
    any_client.edit("a.py", "MAX = 4\n")
    any_client.run("pytest | tail", FAILS)
    assert "1 failed, 2 passed; failing: tests/test_a.py::test_limit" in any_client.stop(CLAIM)
    assert any_client.stop(CLAIM) is None
    any_client.ask("Try again")
    any_client.edit("a.py", "MAX = 5\n")
    assert "No test has run since a.py changed" in any_client.stop(CLAIM)
    any_client.ask("Run them")
    any_client.run("pytest", PASSES)
    any_client.edit("README.md", "It tries five times.\n")
    assert any_client.stop(CLAIM) is None


def test_the_brief_comes_back_and_the_session_is_found(any_client, cli):
    any_client.run("pytest", FAILS, 1)
    any_client.edit("a.py", "MAX = 4\n")
    any_client.run("pytest", FAILS.replace("FAILED", "FAILED tests/test_a.py::test_wait\nFAILED"), 1)
    brief = any_client.start("resume")
    assert "Raise the retry limit" in section(brief, "Goal")
    assert "Files changed: a.py\n" in brief
    assert "new: tests/test_a.py::test_wait; failed before too: tests/test_a.py::test_limit\n" in brief
    assert "Latest test run: `pytest`: 1 failed, 2 passed. Still current." in brief
    assert "Raise the retry limit" in cli("sessions")
    assert "request" in cli("search", "RETRY") and "file" in cli("search", "a.py")
    assert "Files changed: a.py" in cli("show") and "Files changed: a.py" in cli("export")


def test_a_change_by_a_command_is_seen_and_one_that_is_undone_is_not(claude, project):
    claude.edit("a.py", "MAX = 4\n")
    (project / "scratch.py").write_text("print(1)\n", encoding="utf-8")
    claude.run("pytest", PASSES)
    assert claude.stop(CLAIM) is None
    claude.edit("a.py", "MAX = 9\n")
    claude.edit("a.py", "MAX = 4\n")
    (project / "scratch.py").unlink()
    claude.run("rm scratch.py")
    assert claude.stop(CLAIM) is None
    (project / "a.py").unlink()
    claude.run("rm a.py")
    assert "since a.py changed" in claude.stop(CLAIM)
    assert "Files changed: a.py (deleted)\n" in claude.start("compact")


def test_no_run_at_all(claude):
    assert claude.stop(CLAIM) is None  # Nothing was changed, so it may be speaking of CI.
    claude.edit("a.py", "MAX = 4\n")
    assert claude.stop(CLAIM, stop_hook_active=True) is None
    assert "No test run is on record, and a.py changed." in claude.stop(CLAIM)


def test_a_long_output_is_read_to_its_end(claude, tmp_path):
    (tmp_path / "out.txt").write_text("." * 200_000 + "\n" + FAILS, encoding="utf-8")
    claude.tool("Bash", {"command": "make"}, {"stdout": "." * 30_000, "persistedOutputPath": str(tmp_path / "out.txt")})
    assert "1 failed" in claude.stop(CLAIM)


def test_two_chats_and_the_user_stay_apart(claude, project):
    other = Hooked("codex", project, "chat-2")
    other.ask("Add a parser")
    (project / "parser.py").touch()
    claude.run("ls")  # It ends between the other's edit and that edit's hook.
    other.edit("parser.py", "")
    (project / "b.py").touch()
    claude.run("touch b.py")
    other.run("pytest", FAILS)
    (project / "users.py").touch()
    claude.ask("Go on")
    claude.run("ls")
    assert "Files changed: b.py (created)\n" in claude.start("compact")
    assert "Files changed: parser.py (created)\n" in other.start("compact")
    assert "test_limit" not in claude.start("compact")


def test_a_chat_that_only_talks_has_no_session(claude, cli):
    claude.run("cat a.py", "MAX = 3")
    claude.stop("It is three.")
    assert "no sessions" in cli("sessions")


def test_a_new_chat_hears_only_of_unfinished_work(claude, project):
    later = Hooked("claude-code", project, "chat-2")
    claude.edit("a.py", "MAX = 4\n")
    claude.run("pytest", FAILS, 1)
    claude.stop("One test still fails.")
    line = later.start("startup")
    assert "Raise the retry limit" in line and "\n" not in line
    assert later.start("compact") is None
    claude.run("pytest", PASSES)
    claude.stop("Done.")
    assert later.start("startup") is None


def test_a_brief_of_much_work_is_short(claude, project):
    claude.ask("Also " + "this and that " * 2000)
    for number in range(300):
        (project / f"module_with_a_long_name_{number}.py").touch()
    claude.run("generate " + "--flag " * 500)
    brief = claude.start("compact")
    assert len(brief) < 3000 and "Raise the retry limit" in brief and "280 more" in brief


def test_the_chat_decides_the_session(claude, project, spawn, cli):
    core = spawn("core", env={"CLAUDE_CODE_SESSION_ID": "before-clear"})
    claude.send("PreToolUse", tool_name="mcp__seqthink-core__x", tool_input={}, tool_use_id="call-1")
    first = think(core, {"claudecode/toolUseId": "call-1"}, "It gives up early")
    other = think(core, {"threadId": "chat-2"}, "The parser is slow")
    Hooked("gemini", project).send("BeforeTool", tool_name="mcp_seqthink-core_x", tool_input={"thought": "So raise it"})
    second = think(core, {}, "So raise it")
    assert (second["sessionId"], second["thoughtNumber"]) == (first["sessionId"], 2)
    assert think(core, {"threadId": "chat-2"}, "Cache it", thoughtNumber=3)["sessionId"] == other["sessionId"]
    assert other["sessionId"] != first["sessionId"]
    brief = claude.start("compact")
    assert "Raise the retry limit" in section(brief, "Goal") and "It gives up early" in brief
    assert think(core, {"threadId": "chat-2"}, "A new task", thoughtNumber=1)["sessionId"] != other["sessionId"]


def test_a_chat_follows_the_session_that_the_model_names(claude, project, spawn):
    core = spawn("core")
    claude.edit("a.py", "MAX = 4\n")
    think(core, {"threadId": "chat-1"}, "Half done", sessionId="limits")
    assert "# Session limits" in claude.start("compact")
    later = Hooked("codex", project, "chat-2")
    later.ask("Finish the limits")
    core.request("tools/call", name="resume_thinking", arguments={}, _meta={"threadId": "chat-2"})
    later.run("pytest", PASSES)
    brief = later.start("compact")
    assert all(text in brief for text in ("# Session limits", "Finish the limits", "3 passed. Still current"))


@posix_commands
def test_our_own_shell_counts_for_the_chat_that_called_it(claude, mount):
    shell = mount("shell", "--sandbox", "off")
    for tool, given in (
        ("shell_execute", {"command": printing(PASSES)}),
        ("write_file", {"path": "a.py", "content": "MAX = 4\n"}),
    ):
        claude.tool(f"mcp__seqthink-shell__{tool}", given, shell.call(tool, **given).raw["content"])
    assert "Files changed: a.py\n" in claude.start("compact")
    assert "No test has run since a.py changed" in claude.stop(CLAIM)


def test_native_tools_give_evidence_without_ids(claude, project, spawn):
    claude.tool("Read", {"file_path": str(project / "a.py")}, {})
    claude.run("pytest", PASSES)
    Hooked("codex", project, "chat-2").run("date", "a line of the other chat")
    core, meta = spawn("core"), {"threadId": "chat-1"}
    reply = think(
        core, meta, 'It says "3 passed in", not "some other thing"', evidence='"MAX = 3\n" "of the other chat"'
    )
    assert [(one["status"], one["summary"][:4]) for one in reply["evidence"]] == [("verified", "Bash")]
    (project / "a.py").write_text("RETRY_LIMIT = 3\n", encoding="utf-8")
    claude.tool("Read", {"file_path": "a.py"}, {})
    reply = think(core, meta, "Now", evidence='"RETRY_LIMIT = 3"', nextThoughtNeeded=False)
    assert [(one["status"], one["summary"][:4]) for one in reply["evidence"]] == [
        ("verified", "Read"),
        ("outdated", "Bash"),
    ]
    assert list(warnings(reply)) == ["outdated_evidence"]


@pytest.mark.parametrize("flags", [("--store", "memory"), ("--receipts=off",), ("--claim-check", "off")])
def test_settings_hold(project, home, flags):
    hooked = Hooked("claude-code", project, flags=flags)
    hooked.ask("Raise it")
    hooked.edit("a.py", "MAX = 4\n")
    hooked.run("pytest --secret", FAILS, 1)
    assert hooked.stop(CLAIM) is None
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert (b"Raise it" in stored, b"--secret" in stored) == (flags[0] != "--store", flags[0] == "--claim-check")


@pytest.mark.parametrize(
    ("words", "payload"),
    [
        (["codex"], b"\xff{"),
        (["codex"], b"[]"),
        ([], {}),
        (["other", "--loud"], {}),
        (["codex", "--root", "/gone"], {}),
        (["codex", "--home", "a.py"], {}),
        (["codex"], {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": 7}),
    ],
)
def test_a_fault_is_passed_over_in_silence(words, payload):
    if isinstance(payload, dict):
        payload = json.dumps({"session_id": "c", "hook_event_name": "Stop", **payload}).encode()
    ended = subprocess.run(command_of("core", "hook", *words), input=payload, capture_output=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"", b"")


def test_a_session_without_thoughts_can_be_exported_and_imported(claude, cli, mount, tmp_path, monkeypatch):
    claude.edit("a.py", "MAX = 4\n")
    claude.run("pytest", FAILS, 1)
    claude.stop(CLAIM)
    assert all(cli("export", "--format", name) for name in ("html", "mermaid"))
    (tmp_path / "session.json").write_text(cli("export", "--format", "json"), encoding="utf-8")
    monkeypatch.setenv("SEQTHINK_HOME", str(tmp_path / "elsewhere"))
    cli("import", tmp_path / "session.json")
    chat = Chat(mount("core"))
    assert "test_limit" in chat.resume() and chat.search("retry")[0]["kind"] == "request"
