"""`seqthink-core hook CLIENT`. The events around a tool are handled here, without the library's imports."""

import json
import os
import sys
import time

from seqthink_core.hooks.inbox import Inbox
from seqthink_core.hooks.payloads import tool_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BEFORE_TOOL = ("PreToolUse", "BeforeTool")
_AFTER_TOOL = ("PostToolUse", "PostToolUseFailure", "AfterTool")


def run_hook(words: list[str]) -> int:
    """Always 0, and silent on any fault: a client takes another status, or stray output, as an order."""
    try:
        answer = _answer(words, json.loads(sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")))
        if answer:
            print(json.dumps(answer), flush=True)
    except BaseException:
        if os.environ.get("SEQTHINK_HOOK_DEBUG"):
            raise
    return 0


def _answer(words: list[str], payload: "dict[str, Any]") -> "dict[str, Any] | None":
    now, event, chat = time.time(), payload["hook_event_name"], payload["session_id"]
    if _setting(words, "store").lower() == "memory" or not (chat and isinstance(chat, str)):
        return None
    folder = _project_folder(words, payload.get("cwd") or os.getcwd())
    if event in _BEFORE_TOOL:
        key = payload.get("tool_use_id") or payload["tool_input"].get("thought") or ""
        _inbox(words).announce_call(key, chat)
    elif event in _AFTER_TOOL:
        happened = tool_event({"cwd": folder} | payload) if _setting(words, "receipts").lower() != "off" else None
        if happened:
            call = payload.get("tool_use_id")
            _inbox(words).add_event(happened | {"time": now, "chat": chat, "folder": folder, "call": call})
    else:
        from seqthink_core.hooks.answers import answer

        return answer(words, payload, folder)
    return None


def _setting(words: list[str], name: str, variable: str | None = None) -> str:
    """As `Setting.read` does, for the first value."""
    for word, following in zip(words, [*words[1:], ""], strict=True):
        flag, has_value, value = word.partition("=")
        if flag == f"--{name}":
            return value if has_value else following
    return os.environ.get(variable or f"SEQTHINK_{name.upper()}", "").strip()


def _inbox(words: list[str]) -> Inbox:
    if home := _setting(words, "home"):
        return Inbox(os.path.join(os.path.expanduser(home), "data"))
    import platformdirs

    return Inbox(platformdirs.user_data_dir("seqthink", appauthor=False))


def _project_folder(words: list[str], working: str) -> str:
    """The server's root. A payload's own folder follows the model's `cd`."""
    if root := _setting(words, "root", "SEQTHINK_ROOTS").split(os.pathsep)[0]:
        return os.path.realpath(os.path.expanduser(root))
    variable = {"claude-code": "CLAUDE_PROJECT_DIR", "gemini": "GEMINI_PROJECT_DIR"}.get(words[0], "")
    return os.path.realpath(os.environ.get(variable) or working)
