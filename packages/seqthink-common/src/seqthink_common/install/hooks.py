"""A program's hooks in a client's settings, beside the user's own."""

import dataclasses
import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from seqthink_common.cli.program import Finding, Program
from seqthink_common.cli.settings import Setting
from seqthink_common.errors import SettingError
from seqthink_common.install.clients import Client
from seqthink_common.install.config_file import ConfigFile, Entry

_TRIAL_SECONDS = 60


def hook_file(program: Program, client: Client, servers: Path) -> "HookFile | None":
    """None when the program has no hooks for this client. Raises SettingError."""
    if program.hooks and client.hooks_file and client.name in program.hooks.events:
        return HookFile(program, client, client.hooks_file(servers))
    return None


class HookFile:
    def __init__(self, program: Program, client: Client, path: Path) -> None:
        assert program.hooks
        self.path = path
        self._program, self._client = program, client
        self._events, self._settings = program.hooks.events[client.name], program.hooks.settings
        self._ours = re.compile(rf"seqthink[-_]{program.name}\S* hook {client.name}\b")
        self._file = ConfigFile(dataclasses.replace(client, section="hooks", is_toml=False, shared_line=None), path)

    def commands(self) -> dict[str, str]:
        """Ours, by event."""
        return {
            event: hook["command"]
            for event, groups in self._file.members().items()
            for group in _items(groups)
            for hook in _hooks_in(group)
            if self._is_ours(hook)
        }

    def command_for(self, entry: Entry) -> str:
        """A hook gets none of the server's variables, so what they set goes into flags."""
        words = [str(word) for word in (entry["command"], *entry.get("args", ()))]
        names = (self._program.command, self._program.command.replace("-", "_"))  # As after `uvx` or `python -m`.
        named = next((place for place, word in enumerate(words) if word in names), 0)
        flags = [
            word
            for setting in self._settings
            for value in _values(setting, words[named + 1 :], entry.get("env") or {})
            for word in (setting.flag, value)
        ]
        return _joined([*words[: named + 1], "hook", self._client.name, *flags], self._client)

    def wanted(self, command: str) -> dict[str, list[dict[str, Any]]]:
        hooks = [{"type": "command", "command": command}]
        return {
            event: [({"matcher": tools} if tools else {}) | {"hooks": hooks}] for event, tools in self._events.items()
        }

    def save(self, command: str | None) -> bool:
        """Sets our hooks, or removes them. Returns whether anything changed."""
        wanted, before = self.wanted(command) if command else {}, self._file.members()
        changes: dict[str, object] = {}
        for event in dict.fromkeys([*wanted, *self.commands()]):
            old = before.get(event) or []
            if not isinstance(old, list):
                raise SettingError(f"In {self.path}, hooks.{event} is not a list, so the hooks were left as they are.")
            new = [*self._without_ours(old), *wanted.get(event, ())]
            if sorted(map(json.dumps, new)) != sorted(map(json.dumps, old)):
                changes[event] = new or None
        if changes:
            self._file.save_all(changes)
        return bool(changes)

    def examine(self, entry: Entry | None) -> Iterator[Finding]:
        install = f"`{self._program.command} install {self._client.name} --hooks`"
        commands = self.commands()
        command = next(iter(commands.values()), None)
        if command is None:
            yield Finding("hooks", f"none. To record what {self._client.title}'s own tools do, run {install}.")
        elif missing := [event for event in self._events if event not in commands]:
            yield Finding("hooks", f"none for {', '.join(missing)}", f"Run {install} again.")
        elif not _runs(command):
            yield Finding("hooks", f"the command does not run: {command}", f"Run {install} again.")
        elif entry and entry.get("command") and set(commands.values()) != {self.command_for(entry)}:
            yield Finding("hooks", "their command or settings differ from the server's", f"Run {install} again.")
        else:
            yield Finding("hooks", f"{len(commands)} in {self.path}")

    def _is_ours(self, hook: object) -> bool:
        return isinstance(hook, dict) and bool(self._ours.search(str(hook.get("command"))))

    def _without_ours(self, groups: Sequence[Any]) -> Iterator[Any]:
        for group in groups:
            others = [hook for hook in _hooks_in(group) if not self._is_ours(hook)]
            if len(others) == len(_hooks_in(group)):
                yield group
            elif others:
                yield group | {"hooks": others}


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _hooks_in(group: object) -> list[Any]:
    return _items(group.get("hooks")) if isinstance(group, dict) else []


def _values(setting: Setting[Any], words: Sequence[str], variables: Mapping[str, object]) -> list[str]:
    given = [value for flag, value in pairwise(words) if flag == setting.flag]
    return given or setting.split(str(variables.get(setting.variables[0], "")))


def _joined(words: Sequence[str], client: Client) -> str:
    if sys.platform == "win32":
        # Claude Code runs hooks in Git Bash, and the others in PowerShell. Both read forward slashes.
        words = [word.replace("\\", "/") for word in words]
        if client.name != "claude-code":
            return "& " + " ".join(
                word if shlex.quote(word) == word else "'" + word.replace("'", "''") + "'" for word in words
            )
    return shlex.join(words)


def _runs(command: str) -> bool:
    """An empty payload is a fault to the hook, which it must pass over in silence."""
    try:
        words = shlex.split(command.removeprefix("& "))
        return subprocess.run(words, input=b"{}", capture_output=True, timeout=_TRIAL_SECONDS).returncode == 0
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return False
