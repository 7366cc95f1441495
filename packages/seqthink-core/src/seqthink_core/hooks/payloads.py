"""Reads the payloads of Claude Code, Codex and Gemini CLI into one form. It must stay light to import."""

import os
import re

TYPE_CHECKING = False  # Importing `typing` would cost a hook a tenth of its time.
if TYPE_CHECKING:
    from typing import Any

_OURS = "mcp_.*seqthink.*"
_CORE = "mcp_.*seqthink.core.*"
_CLAUDE_TOOLS = f"Bash|PowerShell|Read|Edit|MultiEdit|Write|NotebookEdit|{_OURS}"
EVENTS: dict[str, dict[str, str | None]] = {
    "claude-code": {
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": _CORE,
        "PostToolUse": _CLAUDE_TOOLS,
        "PostToolUseFailure": "Bash|PowerShell",
        "Stop": None,
    },
    # Codex names the chat in each call to a server, so our own tools need no hook.
    "codex": {"SessionStart": None, "UserPromptSubmit": None, "PostToolUse": "Bash|apply_patch", "Stop": None},
    "gemini": {
        "SessionStart": None,
        "BeforeAgent": None,
        "BeforeTool": _CORE,
        "AfterTool": f"run_shell_command|read_file|write_file|replace|{_OURS}",
        "AfterAgent": None,
    },
}
"""For each client, the events that we ask for, each with a pattern for its tools."""

_SHELLS = ("Bash", "PowerShell", "run_shell_command")
_READERS = ("Read", "read_file")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "write_file", "replace", "apply_patch")
_KEPT_HEAD, _KEPT_TAIL = 20_000, 60_000


def tool_event(payload: "dict[str, Any]") -> "dict[str, Any] | None":
    """What a tool did, or None when it is of no interest."""
    tool, given, response = payload["tool_name"], payload.get("tool_input") or {}, payload.get("tool_response")
    if tool.startswith("mcp_"):
        receipts = re.findall(r"receipt\W{1,6}(ev_\w{12})|(change: ch_)", str(response)) if "seqthink" in tool else []
        if not receipts:
            return None
        return {"kind": "ours", "tool": tool, "receipt": receipts[-1][0] or None}
    if tool in _SHELLS:
        output, exit_code = _command_result(payload)
        if len(output) > _KEPT_HEAD + _KEPT_TAIL:
            output = f"{output[:_KEPT_HEAD]}\n…\n{output[-_KEPT_TAIL:]}"
        command = given["command"] if isinstance(given["command"], str) else " ".join(given["command"])
        return {"kind": "command", "tool": tool, "command": command, "output": output, "exitCode": exit_code}
    has_failed = "error" in payload or (isinstance(response, dict) and response.get("error"))
    if has_failed or tool not in (*_READERS, *_EDITORS):
        return None
    if tool == "apply_patch":
        if re.match(r"Exit code: [1-9]|apply_patch verification failed", str(response)):
            return None
        names = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", given["command"])
    else:
        names = [given.get("file_path") or given.get("notebook_path") or given["absolute_path"]]
    files = [_file(os.path.realpath(os.path.join(payload["cwd"], name))) for name in names]
    return {"kind": "read" if tool in _READERS else "edit", "tool": tool, "files": files}


def _command_result(payload: "dict[str, Any]") -> tuple[str, int | None]:
    response = payload.get("tool_response")
    if "error" in payload:  # Claude Code, for a command that failed.
        code = re.match(r"Exit code (\d+)\n?", payload["error"])
        return (payload["error"][code.end() :], int(code[1])) if code else (payload["error"], None)
    if not isinstance(response, dict):  # Codex gives the output alone.
        return str(response or ""), None
    if "llmContent" in response:  # Gemini CLI names the exit code unless it is 0.
        text = re.sub(r"^<untrusted_context>\n|\n</untrusted_context>$", "", str(response["llmContent"]))
        trailer = re.search(
            r"(?:\n(?:Exit Code: (\d+)|(?:Signal|Background PIDs|Process Group PGID): .*))*$", text[-500:]
        )
        assert trailer, "it also matches nothing"
        output = text[: len(text) - len(trailer[0])].removeprefix("Output: ")
        return output, int(trailer[1]) if trailer[1] else None if response.get("error") else 0
    output = "\n".join(filter(None, (response.get("stdout"), response.get("stderr"))))
    if response.get("persistedOutputPath"):  # The payload has only the start, and a runner's verdict is at the end.
        output += _tail_of(response["persistedOutputPath"])
    has_ended = not (response.get("interrupted") or response.get("backgroundTaskId"))
    return output, 0 if has_ended else None


def _tail_of(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - _KEPT_TAIL, 0))
        return "\n…\n" + file.read().decode(errors="replace")


def _file(path: str) -> "dict[str, Any]":
    """The file as it is now, since it may be changed again before anyone looks."""
    import hashlib

    if not os.path.isfile(path):
        return {"path": path}
    status, digest = os.stat(path), None
    if status.st_size <= 8 * 1024 * 1024:
        with open(path, "rb") as file:
            digest = hashlib.sha256(file.read()).hexdigest()[:32]
    return {"path": path, "stamp": [status.st_size, status.st_mtime_ns, status.st_ctime_ns], "digest": digest}
