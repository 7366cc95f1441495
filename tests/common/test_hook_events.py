"""Each client's payloads, as the real one sends them, read into events; and the replies that it gets."""

import json
import subprocess
import sys

import pytest

from seqthink_common.hooks.client_files import KEPT_END, KEPT_START
from seqthink_common.hooks.clients import adapter_for, subscriptions
from seqthink_common.hooks.events import Action, Kind, Reply, Result, Start
from seqthink_common.hooks.requests import SENT_BACK, users_words
from seqthink_common.hooks.worktrees import working_root


@pytest.fixture
def read(project):
    def events_of(client, event_name, **fields):
        payload = {"hook_event_name": event_name, "session_id": "chat", "cwd": str(project), **fields}
        adapter = adapter_for(client, payload, None)
        return adapter.events() if adapter else []

    return events_of


@pytest.fixture
def transcript(tmp_path):
    def write(*records):
        path = tmp_path / "transcript.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records) + '{"half', encoding="utf-8")
        return str(path)

    return write


def gemini_says(text, **more):
    return {"tool_response": {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>", **more}}


def copilot_says(text):
    return {"tool_result": {"result_type": "success", "text_result_for_llm": text}}


@pytest.mark.parametrize(
    ("client", "fields", "result"),
    [
        ("claude-code", {"tool_response": {"stdout": "a", "stderr": "b"}}, Result("a\nb", 0)),
        ("claude-code", {"error": "Exit code 3\nno"}, Result("no", 3)),
        ("claude-code", {"error": "Exit code 130\n", "is_interrupt": True}, Result("", 130, "interrupted")),
        ("claude-code", {"error": "Command timed out"}, Result("Command timed out", None, "interrupted")),
        ("claude-code", {"tool_response": {"stdout": "a", "interrupted": True}}, Result("a", None, "interrupted")),
        (
            "claude-code",
            {"tool_response": {"backgroundTaskId": "b8", "backgroundOutputPath": "/b8"}},
            Result("", None, "running", job="b8", output_file="/b8"),
        ),
        ("claude-code", copilot_says("no\n<shellId: 1 completed with exit code 1>"), Result("no", 1, job="1")),
        ("codex", {"tool_response": "a"}, Result("a")),
        ("gemini", gemini_says("Output: a\nProcess Group PGID: 7"), Result("a", 0)),
        ("gemini", gemini_says("Output: Exit Code: 5\nExit Code: 1\nProcess Group PGID: 7"), Result("Exit Code: 5", 1)),
        ("gemini", gemini_says("Output: a\nSignal: 9"), Result("a", None, "interrupted")),
        (
            "gemini",
            gemini_says("Command moved to background (PID: 18). Hidden."),
            Result("", None, "running", job="18"),
        ),
        ("gemini", gemini_says("Command was cancelled"), Result("Command was cancelled", None, "interrupted")),
        (
            "copilot",
            copilot_says("<command started in background with shellId: bg>"),
            Result("", None, "running", job="bg"),
        ),
        ("copilot", {"error": "Denied"}, Result("Denied", None, "interrupted")),
    ],
)
def test_how_a_command_ended(read, client, fields, result):
    event_name, tool = ("AfterTool", "run_shell_command") if client == "gemini" else ("PostToolUse", "Bash")
    (event,) = read(client, event_name, tool_name=tool, tool_input={"command": "make"}, **fields)
    assert (event.kind, event.call.command, event.result) == (Kind.AFTER_TOOL, "make", result)


def test_a_long_output_is_read_from_the_file_that_holds_it(read, tmp_path):
    saved = tmp_path / "1-copilot-tool-output-2.txt"
    saved.write_text("start" + "." * 200_000 + "end", encoding="utf-8")
    notice = f"Output too large to read at once (1 KB). Saved to: {saved}\n<shellId: 1 completed with exit code 0>"
    for fields in ({"tool_response": {"stdout": "st", "persistedOutputPath": str(saved)}}, copilot_says(notice)):
        (event,) = read("claude-code", "PostToolUse", tool_name="Bash", tool_input={"command": "make"}, **fields)
        output = event.result.output
        assert (output[:5], output[-3:], len(output)) == ("start", "end", KEPT_START + KEPT_END + 3)


def test_codex_keeps_the_exit_code_and_the_whole_output_in_its_transcript(read, transcript):
    item = {"type": "CommandExecution", "id": "exec-1", "aggregated_output": "first\nlast", "exit_code": 2}
    path = transcript({"payload": {"item": item}}, {"payload": {"item": item | {"id": "exec-12", "exit_code": 0}}})
    call = {"tool_name": "Bash", "tool_input": {"command": ["make", "all"]}, "tool_use_id": "exec-1"}
    (event,) = read("codex", "PostToolUse", **call, tool_response="last", transcript_path=path)
    assert (event.call.command, event.result) == ("make all", Result("first\nlast", 2))


def test_a_call_without_an_id_has_the_same_stand_in_before_and_after(read, project):
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "make", "dir_path": "web"}}
    (before,) = read("gemini", "BeforeTool", **call, timestamp="1")
    (after,) = read("gemini", "AfterTool", **call, timestamp="2", **gemini_says("Output: "))
    (other,) = read("gemini", "BeforeTool", **call | {"tool_input": {"command": "ls"}}, timestamp="1")
    assert before.call.id == after.call.id != other.call.id
    assert read("gemini", "BeforeTool", **call, timestamp="1")[0].id == before.id != after.id
    assert before.folder == str(project / "web")


def test_the_files_of_edits(read, project):
    patch = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n*** Delete File: c d.py\n*** End Patch"
    (event,) = read("codex", "PostToolUse", tool_name="apply_patch", tool_input={"command": patch}, tool_response="")
    assert event.call.paths == tuple(str(project / name) for name in ("a.py", "b.py", "c d.py"))
    assert not event.result.has_failed
    assert read("copilot", "PreToolUse", tool_name="Edit", tool_input=patch)[0].call.paths == event.call.paths
    (event,) = read("copilot", "PostToolUseFailure", tool_name="Edit", tool_input={"path": "a.py"}, error="No match")
    assert (event.call.action, event.result.has_failed) == (Action.EDIT, True)
    assert read("claude-code", "PreToolUse", tool_name="Grep", tool_input={"path": "a.py"}) == []


def test_background_commands_end(read, tmp_path):
    (tmp_path / "b1").write_text("1 failed", encoding="utf-8")
    prompt = (
        f"<task-notification><task-id>b1</task-id><output-file>{tmp_path / 'b1'}</output-file><status>failed</status>"
        '<summary>Background command "echo exit code 0" failed with exit code 1</summary></task-notification>\n'
        "<task-notification><task-id>b2</task-id><status>killed</status></task-notification>\nAnd now?"
    )
    first, second, request = read("claude-code", "UserPromptSubmit", prompt=prompt)
    assert (first.kind, first.result) == (Kind.BACKGROUND_END, Result("1 failed", 1, job="b1"))
    assert (second.result.ending, request.text) == ("interrupted", "And now?")

    assert read("claude-code", "UserPromptSubmit", prompt="Check the build again", source="loop_wakeup") == []

    message = 'Shell command "x" (shellId: bg) has exited with exit code 2.'
    assert read("copilot", "Notification", message=message)[0].result == Result("", 2, job="bg")
    assert read("copilot", "Notification", message="Permission needed") == []
    shown = copilot_says("late\n<shellId: bg completed with exit code 2>")
    assert read("copilot", "PostToolUse", tool_name="read_bash", **shown)[0].result == Result("late", 2, job="bg")


def test_a_subagent_works_in_its_parents_chat_and_makes_no_requests(read):
    child = {"session_id": "child", "agent_id": "child", "parent_agent_id": "chat"}
    (event,) = read("copilot", "PreToolUse", tool_name="Bash", tool_input={"command": "ls"}, **child)
    assert (event.chat, event.agent) == ("chat", "child")
    assert read("copilot", "UserPromptSubmit", prompt="List them", **child) == read("copilot", "Stop", **child) == []


def test_the_last_message(read, transcript):
    said = [{"type": "gemini", "content": text} for text in ("First.", "Last,\nin two lines.", "")]
    whole = {"prompt_response": "First.\nLast,\nin two lines."}
    for written in (said, said[:1]):
        (event,) = read("gemini", "AfterAgent", **whole, transcript_path=transcript(*written))
        assert event.text == "Last,\nin two lines."
    message = {"type": "assistant.message", "data": {"content": "Done."}}
    path = transcript(message, {"type": "assistant.message", "agentId": "child", "data": {"content": "Mine too."}})
    assert read("copilot", "Stop", transcript_path=path)[0].text == "Done."


def test_copilots_transcript_is_waited_for(read, transcript, monkeypatch):
    def turn(text, time):
        return {"type": "assistant.message", "data": {"content": text}}, {"data": "agentStop", "timestamp": time}

    path = transcript(*turn("Earlier.", "08:00"))
    monkeypatch.setattr("time.sleep", lambda _: transcript(*turn("Earlier.", "08:00"), *turn("Done.", "08:05")))
    assert read("copilot", "Stop", transcript_path=path, timestamp="08:05")[0].text == "Done."


def test_forks(read, transcript):
    path = transcript({"type": "session_meta", "payload": {"forked_from_id": "parent"}})
    assert read("codex", "SessionStart", source="fork", transcript_path=path)[0].start == Start("fork", "parent")
    assert read("claude-code", "SessionStart", source="fork")[0].start == Start("fork")


def test_other_clients_at_a_claude_code_hook(read, monkeypatch):
    assert read("claude-code", "Stop", conversation_id="c", cursor_version="3") == []
    assert read("claude-code", "Stop", timestamp="2026") == []
    monkeypatch.setenv("COPILOT_CLI", "1")
    assert read("claude-code", "Stop", timestamp="2026")[0].client == "copilot"
    assert read("claude-code", "Stop", permission_mode="default")[0].client == "claude-code"


@pytest.mark.parametrize(
    "prompt",
    [
        "<ide_selection>x = 1\ny = 2</ide_selection>\n<ide_opened_file>a.py</ide_opened_file>\nFix <b>it</b>",
        "Fix <b>it</b>\n<system-reminder>Be brief.</system-reminder>",
        "# Context from my IDE setup:\n\n## Active file: a.py\n\n## My request for Codex:\nFix <b>it</b>\n",
    ],
)
def test_a_request_is_the_users_own_words(prompt):
    assert users_words(prompt) == "Fix <b>it</b>"


def test_our_own_reason_for_sending_the_model_back_is_no_request():
    assert users_words(f"{SENT_BACK} says that the tests pass.") == ""


def test_a_long_output_is_cut_at_whole_lines(read):
    output = "".join(f"line {number:06} ends\n" for number in range(9000))
    (event,) = read("codex", "PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response=output)
    assert set(event.result.output.splitlines()) - set(output.splitlines()) == {"…"}


def test_a_worktree_is_followed_and_another_repository_is_not(project, tmp_path):
    def git(*words, folder=project):
        subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words], cwd=folder, check=True)

    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "First")
    for tree in (project / ".claude/worktrees/fix", tmp_path.resolve() / "beside"):
        git("worktree", "add", "-q", str(tree))
        assert working_root(str(project), str(tree / "src/a.py")) == str(tree)
        assert working_root(str(project / "web"), str(tree)) == str(tree / "web")
    git("init", "-q", "vendored")
    assert working_root(str(project), str(project / "vendored")) == str(project)


def test_replies():
    payload = {"hook_event_name": "PostToolUse", "session_id": "chat"}
    reply = Reply(context="For the model", notice="For the user")
    assert json.loads(adapter_for("codex", payload, None).write_reply(reply)) == {
        "systemMessage": "For the user",
        "hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "For the model"},
    }
    progress, answer = map(json.loads, adapter_for("copilot", payload, None).write_reply(reply).splitlines())
    assert (progress["message"], answer["additionalContext"]) == ("For the user", "For the model")


def test_subscriptions():
    events = subscriptions({Kind.AFTER_TOOL: [Action.COMMAND], Kind.BACKGROUND_END: []})
    tools = "Bash|PowerShell"
    assert events["claude-code"] == {"PostToolUse": tools, "PostToolUseFailure": tools, "UserPromptSubmit": None}
    assert events["gemini"] == {"AfterTool": "run_shell_command"}


def test_a_hook_imports_nothing_else_of_ours_and_nothing_heavy():
    code = "import sys; old = {*sys.modules}; import seqthink_common.hooks.serving; print(*sys.modules.keys() - old)"
    modules = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    ours = [name for name in modules if name.startswith("seqthink_common.")]
    assert all(name.startswith("seqthink_common.hooks") for name in ours)
    assert not {"dataclasses", "sqlite3", "subprocess", "pydantic"} & set(modules)
