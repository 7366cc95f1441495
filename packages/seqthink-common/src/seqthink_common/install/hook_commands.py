"""The command that a hook runs, and how each client wants it written on each system."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from seqthink_common.install.clients import Client
from seqthink_common.install.config_file import Entry
from seqthink_common.server.program import Program
from seqthink_common.state.settings import Setting

Hook = dict[str, Any]
"""One command, as a client's file of hooks has it."""

_NEVER_FAIL = " || true"


def hook_words(program: Program, client: Client, entry: Entry) -> list[str]:
    """The hook's command for a server's entry. A hook gets none of the entry's variables, so they become flags."""
    assert program.hooks
    server_words = [str(word) for word in (entry["command"], *entry.get("args", ()))]
    flags_start = _end_of_executable(program, server_words)
    words = [*server_words[:flags_start], "hook", client.name]
    for setting in program.hooks.settings:
        for value in _values_of(setting, server_words[flags_start:], entry.get("env") or {}):
            words += [setting.flag, value]
    return words


def write_hook(words: Sequence[str], client: Client, platform: str = sys.platform) -> Hook:
    if client.name == "copilot":
        # Copilot CLI refuses a tool when the hook before it fails, as it would once seqthink had been deleted.
        powershell = f"try {{ {_for_powershell(words)} }} catch {{}}; exit 0"
        return {"type": "command", "bash": shlex.join(words) + _NEVER_FAIL, "powershell": powershell}
    if platform != "win32":
        return {"type": "command", "command": shlex.join(words)}
    if client.name == "claude-code":
        # Its shell is Git Bash or PowerShell, whichever is installed. With `args` it uses neither.
        return {"type": "command", "command": words[0], "args": list(words[1:])}
    return {"type": "command", "command": _for_powershell(words)}


def command_line(hook: Hook) -> str:
    """What a hook runs, as a POSIX shell would read it, whichever form `write_hook` gave it."""
    if isinstance(hook.get("args"), list):
        return shlex.join(map(str, [hook.get("command"), *hook["args"]]))
    line = str(hook.get("bash") or hook.get("command"))
    if line.startswith("& "):
        return line.removeprefix("& ").replace("''", "'\"'\"'")
    return line.removesuffix(_NEVER_FAIL)


def _end_of_executable(program: Program, words: Sequence[str]) -> int:
    """How many of the words name the program: one for a script, and more after `uvx` or `python -m`."""
    names = (program.command, program.command.replace("-", "_"))
    for position, word in enumerate(words):
        if word in names:
            return position + 1
    return 1


def _values_of(setting: Setting[Any], flags: Sequence[str], variables: Mapping[str, object]) -> list[str]:
    given = [value for flag, value in pairwise(flags) if flag == setting.flag]
    return given or setting.split(str(variables.get(setting.variables[0], "")))


def _for_powershell(words: Sequence[str]) -> str:
    r"""Forward slashes keep the line the same to PowerShell and to `command_line`.

    >>> print(_for_powershell([r"C:\Sam's tools\seqthink-core.exe", "hook"]))
    & 'C:/Sam''s tools/seqthink-core.exe' hook
    """
    quoted = []
    for word in words:
        word = word.replace("\\", "/")
        if shlex.quote(word) != word or "," in word:
            word = "'" + word.replace("'", "''") + "'"
        quoted.append(word)
    return "& " + " ".join(quoted)
