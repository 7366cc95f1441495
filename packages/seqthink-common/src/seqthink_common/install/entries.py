"""A server's entry in a client's list of servers."""

from collections.abc import Mapping
from typing import Any

from seqthink_common.install.clients import Client
from seqthink_common.install.config_file import Entry
from seqthink_common.install.launch import Launch
from seqthink_common.server.program import Program
from seqthink_common.state.settings import ROOTS

_TRANSPORT_KEYS = ("type", "transport", "url", "headers", "http_headers", "env_http_headers", "bearer_token_env_var")
"""What a user may have written to reach the server in some other way."""


def build_entry(program: Program, client: Client, launch: Launch, old_entry: Entry | None = None) -> Entry:
    """The entry in the client's own form. What the user added to the old one, such as `autoApprove`, stays."""
    old_entry = common_form(client, old_entry or {})
    entry = _without(old_entry, *_TRANSPORT_KEYS, "env")
    if client.names_transport or old_entry.get("type") == "stdio":
        entry["type"] = "stdio"
    entry["command"] = launch.command[0]
    entry["args"] = list(launch.command[1:])
    variables = _merged_variables(old_entry.get("env"), launch.variables)
    if variables:
        entry["env"] = variables
    for key, value in client.entry_defaults.items():
        entry.setdefault(key, value)

    if client.workspace_variable:
        # The client refuses an entry with this variable while no folder is open, so it is there only when needed.
        has_root = ROOTS.flag in launch.command or ROOTS.variables[0] in variables
        if program.uses_roots and not has_root:
            entry.setdefault("cwd", client.workspace_variable)
        elif entry.get("cwd") == client.workspace_variable:
            del entry["cwd"]
    return _client_form(client, entry)


def common_form(client: Client, entry: Entry) -> Entry:
    """An entry as most clients write it, with `command`, `args` and `env`."""
    nested = entry.get("transport")  # Cline also writes those three one level down.
    if isinstance(nested, dict):
        return {**entry, **nested}
    words = entry.get("command")
    if client.lists_command and isinstance(words, list) and words:
        launch = {"command": words[0], "args": words[1:], "env": entry.get("environment")}
        return _without(entry, "environment") | launch
    return entry


def _client_form(client: Client, entry: Entry) -> Entry:
    """An entry with `command`, `args` and `env`, rewritten in the form that this client reads."""
    if not client.lists_command:
        return entry
    rewritten: dict[str, Any] = {"type": "local", "command": [entry["command"], *entry["args"]]}
    rewritten |= _without(entry, "type", "command", "args", "env")
    if "env" in entry:
        rewritten["environment"] = entry["env"]
    return rewritten


def _merged_variables(earlier: object, given: Mapping[str, str]) -> dict[str, Any]:
    """Earlier variables stay, since they are often keys that the user has nowhere else. An empty value removes one."""
    variables = dict(earlier) if isinstance(earlier, dict) else {}
    for name, value in given.items():
        if value:
            variables[name] = value
        else:
            variables.pop(name, None)
    return variables


def _without(entry: Entry, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in keys}
