"""Plays a client's hooks, with the payloads that the real one sends."""

import contextlib
import io
import json
import os
import shlex
import sys
import time
from unittest import mock

from seqthink_core.hooks.entry import run_hook

PASSES = "3 passed in 0.10s"
FAILS = "FAILED tests/test_a.py::test_limit - assert 3 == 5\n1 failed, 2 passed in 0.10s"


def printing(output):
    """A command that prints what a test runner would. `echo` alone is known to run no tests."""
    return shlex.join([sys.executable, "-S", "-c", f"print({output!r})"])


class Hooked:
    """One chat. Hooks run in this process, which is quicker; `test_hooks.py` also runs the command."""

    def __init__(self, client, project, chat="chat-1", flags=()):
        self.client, self.project, self.chat, self.flags = client, project, chat, flags

    def send(self, event, **fields):
        payload = {"session_id": self.chat, "cwd": str(self.project), "hook_event_name": event, **fields}
        stdin = io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()), encoding="utf-8")
        with (
            contextlib.redirect_stdout(io.StringIO()) as out,
            mock.patch.dict(os.environ, SEQTHINK_HOOK_DEBUG="1"),
            mock.patch.object(sys, "stdin", stdin),
        ):
            assert run_hook([self.client, *self.flags]) == 0
        answer = out.getvalue()
        time.sleep(0.02)  # A file's time is coarser than the clock, and no model answers sooner.
        return json.loads(answer) if answer else None

    def ask(self, prompt):
        assert self.send("BeforeAgent" if self.client == "gemini" else "UserPromptSubmit", prompt=prompt) is None

    def start(self, source):
        answer = self.send("SessionStart", source=source)
        return answer and answer["hookSpecificOutput"]["additionalContext"]

    def stop(self, message, **fields):
        event, key = (
            ("AfterAgent", "prompt_response") if self.client == "gemini" else ("Stop", "last_assistant_message")
        )
        answer = self.send(event, **{key: message}, **fields)
        self.status = answer and answer.get("systemMessage")
        if answer is None or self.status:
            return None
        assert answer["decision"] == "block"
        return answer["reason"]

    def tool(self, name, given, response):
        event = "AfterTool" if self.client == "gemini" else "PostToolUse"
        assert self.send(event, tool_name=name, tool_input=given, tool_response=response) is None

    def run(self, command, output="", code=0):
        given = {"command": command}
        if self.client == "gemini":
            text = f"Output: {output}\n" + f"Exit Code: {code}\n" * bool(code) + "Process Group PGID: 7"
            self.tool("run_shell_command", given, {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>"})
        elif self.client == "codex":
            self.tool("Bash", given, output)
        elif code:
            self.send("PostToolUseFailure", tool_name="Bash", tool_input=given, error=f"Exit code {code}\n{output}")
        else:
            self.tool("Bash", given, {"stdout": output, "stderr": "", "interrupted": False})

    def edit(self, name, content):
        (self.project / name).write_text(content, encoding="utf-8")
        if self.client == "codex":
            self.tool(
                "apply_patch", {"command": f"*** Begin Patch\n*** Update File: {name}\n*** End Patch"}, "Success."
            )
        else:
            self.tool("replace" if self.client == "gemini" else "Edit", {"file_path": name}, {})
