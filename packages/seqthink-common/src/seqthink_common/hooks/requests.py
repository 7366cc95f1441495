"""Separates what the user wrote from what a client or an editor put around it."""

import re

_ADDED_TAGS = (
    r"ide_\w+",
    "system[-_]reminder",
    "system_notification",
    "task-notification",
    "hook_prompt",
    "hook_context",
    "environment_context",
    "current_datetime",
    r"local-command-\w+",
)
_ADDED_BLOCK = re.compile(rf"<({'|'.join(_ADDED_TAGS)})(?:\s[^>]*)?>.*?</\1>", re.DOTALL)
_CODEX_EDITOR_CONTEXT = re.compile(r"\A\s*# Context from my IDE setup:.*?^## My request for Codex:", re.S | re.M)
SENT_BACK = "seqthink: your message"
"""How our reason for sending the model back begins. Some clients pass that reason on as a new prompt."""


def users_words(prompt: str) -> str:
    """Empty when the whole prompt came from the client, or from a hook of ours that sent the model back.

    >>> users_words("<ide_opened_file>The user opened a.py</ide_opened_file> Raise the limit")
    'Raise the limit'
    >>> users_words("Why is <b>this</b> bold?")
    'Why is <b>this</b> bold?'
    """
    words = _ADDED_BLOCK.sub("", prompt)
    words = _CODEX_EDITOR_CONTEXT.sub("", words).strip()
    if words.startswith(SENT_BACK):
        return ""
    return words
