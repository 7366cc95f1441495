"""A program's hooks in a client's settings, beside the user's own.

Most clients list groups under each event, and hooks under each group: `{"Stop": [{"hooks": [HOOK]}]}`. Copilot CLI has
no groups: `{"Stop": [HOOK]}`.
"""

import dataclasses
import json
import re
from pathlib import Path
from typing import Any

from seqthink_common.errors import SettingError
from seqthink_common.install.clients import Client
from seqthink_common.install.config_file import ConfigFile, Entry
from seqthink_common.install.hook_commands import Hook, command_line, hook_words, write_hook
from seqthink_common.server.program import Program


@dataclasses.dataclass(frozen=True)
class InstalledHook:
    command: str
    tools: str | None
    """The pattern for the tools that it runs for."""


class HookFile:
    """Read when it is made. Every method raises SettingError, and then the file is as it was."""

    def __init__(self, program: Program, client: Client, path: Path) -> None:
        assert program.hooks
        self.path = path
        self.wanted_events = program.hooks.events[client.name]
        self._program = program
        self._client = client
        self._our_command = re.compile(rf"seqthink[-_]{program.name}\S* hook {client.name}\b")
        self._file = ConfigFile(dataclasses.replace(client, section="hooks", is_toml=False, shared_line=None), path)

    def installed(self) -> dict[str, InstalledHook]:
        """The program's hook for each event that has one."""
        found = {}
        for event, groups in self._file.members().items():
            for group in _list_or_empty(groups):
                for hook in filter(self._is_ours, self._hooks_in(group)):
                    found[event] = InstalledHook(command_line(hook), group.get("matcher"))
        return found

    def command_for(self, entry: Entry) -> str:
        """The command that the hooks of a server with this entry should have."""
        return command_line(self._hook_for(entry))

    def as_document(self, entry: Entry) -> dict[str, Any]:
        """A file that holds the program's hooks alone."""
        return {**self._client.hooks_header, "hooks": self._groups_for(entry)}

    def save(self, entry: Entry) -> bool:
        """Sets the hooks for a server with this entry. Returns whether anything changed."""
        return self._replace_ours(self._groups_for(entry))

    def remove(self) -> bool:
        """Returns whether there were any."""
        return self._replace_ours({})

    def _hook_for(self, entry: Entry) -> Hook:
        return write_hook(hook_words(self._program, self._client, entry), self._client)

    def _groups_for(self, entry: Entry) -> dict[str, list[Any]]:
        hook = self._hook_for(entry)
        group = {"hooks": [hook]} if self._client.groups_hooks else hook
        groups = {}
        for event, tools in self.wanted_events.items():
            groups[event] = [{"matcher": tools, **group}] if tools else [group]
        return groups

    def _replace_ours(self, wanted: dict[str, list[Any]]) -> bool:
        changes: dict[str, object] = {}
        for event in dict.fromkeys([*wanted, *self.installed()]):
            old_groups = self._file.members().get(event) or []
            if not isinstance(old_groups, list):
                raise SettingError(f"In {self.path}, hooks.{event} is not a list, so the hooks were left as they are.")
            new_groups = self._without_ours(old_groups) + wanted.get(event, [])
            if sorted(map(json.dumps, new_groups)) != sorted(map(json.dumps, old_groups)):
                changes[event] = new_groups or None
        if changes:
            self._file.save_all(changes, defaults=self._client.hooks_header)
        return bool(changes)

    def _without_ours(self, groups: list[Any]) -> list[Any]:
        kept = []
        for group in groups:
            hooks = self._hooks_in(group)
            users_hooks = [hook for hook in hooks if not self._is_ours(hook)]
            if users_hooks == hooks:
                kept.append(group)
            elif users_hooks:
                kept.append(group | {"hooks": users_hooks})
        return kept

    def _hooks_in(self, group: object) -> list[Any]:
        if not isinstance(group, dict):
            return []
        if not self._client.groups_hooks:
            return [group]
        return _list_or_empty(group.get("hooks"))

    def _is_ours(self, hook: object) -> bool:
        return isinstance(hook, dict) and self._our_command.search(command_line(hook)) is not None


def hook_file(program: Program, client: Client, servers_file: Path) -> HookFile | None:
    """None when the program has no hooks for this client. Raises SettingError."""
    if program.hooks and client.hooks_file and client.name in program.hooks.events:
        return HookFile(program, client, client.hooks_file(servers_file))
    return None


def _list_or_empty(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
