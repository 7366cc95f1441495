"""Stands in for Claude Code: it edits and runs with tools of its own, and calls the real hooks around them."""

import json
import subprocess
import uuid

from tests.harness import run_command


class Client:
    """Each method returns what the hooks answered, as pairs of a listener ("model" or "you") and a text."""

    def __init__(self, project, state):
        self._project = project
        self._state = state

    def ask(self, request):
        return self._fire("UserPromptSubmit", prompt=request)

    def run(self, command):
        """Also returns the command's output."""
        call = self._begin("Bash", command=command)
        ended = subprocess.run(["sh", "-c", command], cwd=self._project, capture_output=True, text=True, check=True)
        result = {"stdout": ended.stdout, "stderr": ended.stderr, "interrupted": False}
        return ended.stdout, self._fire("PostToolUse", **call, tool_response=result)

    def edit(self, path, old, new):
        file = self._project / path
        call = self._begin("Edit", file_path=str(file), old_string=old, new_string=new)
        file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
        return self._fire("PostToolUse", **call, tool_response={})

    def stop(self, message):
        return self._fire("Stop", last_assistant_message=message)

    def _begin(self, tool, **arguments):
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
        self._fire("PreToolUse", **call)
        return call

    def _fire(self, event, **fields):
        payload = json.dumps({"session_id": "demo", "cwd": str(self._project), "hook_event_name": event, **fields})
        environment = {
            "SEQTHINK_HOME": str(self._state),
            "SEQTHINK_ROOTS": "",
            "CLAUDE_PROJECT_DIR": str(self._project),
        }
        said = []
        for server in ("core", "shell"):
            printed = run_command(server, "hook", "claude-code", input=payload, env=environment, check=True).stdout
            answer = json.loads(printed or "{}")
            said.append(("model", answer.get("reason")))
            said.append(("you", answer.get("systemMessage")))
        return [(listener, text) for listener, text in said if text]
