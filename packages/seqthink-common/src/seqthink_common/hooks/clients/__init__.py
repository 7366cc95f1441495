"""One adapter for each client. `adapter.py` has what they share, and the others what is each client's own."""

import os
from typing import Any

from seqthink_common.hooks.clients.adapter import Adapter
from seqthink_common.hooks.clients.claude_code import ClaudeCode
from seqthink_common.hooks.clients.codex import Codex
from seqthink_common.hooks.clients.copilot import Copilot
from seqthink_common.hooks.clients.gemini import Gemini
from seqthink_common.hooks.events import Interests

ADAPTERS: dict[str, type[Adapter]] = {adapter.name: adapter for adapter in (ClaudeCode, Codex, Gemini, Copilot)}


def subscriptions(interests: Interests) -> dict[str, dict[str, str | None]]:
    """For each client, the events to install a hook for. This is what `Hooks.events` of a program holds."""
    return {name: adapter.subscriptions(interests) for name, adapter in ADAPTERS.items()}


def adapter_for(installed_for: str, payload: dict[str, Any], root: str | None) -> Adapter | None:
    """The adapter of the client that sent this payload. None for a client whose payloads we do not know."""
    sender = installed_for
    if installed_for == ClaudeCode.name:
        sender = _sender_to_claude_hook(payload)
    if sender not in ADAPTERS:
        return None
    return ADAPTERS[sender](payload, root)


def _sender_to_claude_hook(payload: dict[str, Any]) -> str:
    """Copilot CLI, Cursor and VS Code also run the hooks in Claude Code's settings, with payloads of their own."""
    if "cursor_version" in payload or "conversation_id" in payload:
        return "cursor"
    if "tool_result" in payload:
        return Copilot.name
    if "permission_mode" in payload or "prompt_id" in payload or "timestamp" not in payload:
        return ClaudeCode.name
    return Copilot.name if os.environ.get("COPILOT_CLI") else "vscode"
