"""`install` and `uninstall`."""

import argparse
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from seqthink_common.cli.program import Program
from seqthink_common.cli.settings import HTTP_SETTINGS, ROOTS, Settings
from seqthink_common.errors import SettingError
from seqthink_common.install.clients import CLIENTS, Client
from seqthink_common.install.config_file import ConfigFile, Entry, as_text, client_form, common_form
from seqthink_common.install.executable import lasting_executable
from seqthink_common.install.hooks import hook_file
from seqthink_common.install.launch import Launch, plan_launch
from seqthink_common.text import compact_json

# What a user may have written to reach the server some other way. Their other keys, such as autoApprove, stay.
_OTHER_TRANSPORTS = ("type", "transport", "url", "headers", "http_headers", "env_http_headers", "bearer_token_env_var")


def install(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    client = CLIENTS[options.client]
    launch = plan_launch(settings, _parse_variables(options.env))
    path = options.config or client.locate()
    hooks = hook_file(program, client, path) if options.hooks else None
    if options.hooks and hooks is None:
        raise SettingError("--hooks works with seqthink-core, for claude-code, codex and gemini. Nothing was changed.")
    if options.print:
        launch = launch.run_by(lasting_executable(program, may_install=False))
        _show(program, client, launch)
        if hooks:
            wanted = hooks.wanted(hooks.command_for(_entry(program, client, launch, {})))
            print(f"\nAnd in {hooks.path}:\n{json.dumps({'hooks': wanted}, indent=2)}", file=sys.stderr)
        return 0
    launch = launch.run_by(lasting_executable(program, may_install=True))
    file = ConfigFile(client, path)
    old = file.entry(program.command)
    entry = _entry(program, client, launch, common_form(client, old or {}))
    adds_shared_line = file.lacks_shared_line()
    if entry == old and not adds_shared_line:
        print(f"{program.command} is already in {file.path}. Nothing was changed.")
    else:
        done = f"Added {program.command} to" if old is None else f"Updated {program.command} in"
        _report(done, client, file, file.save(program.command, entry))
    if adds_shared_line:
        print(f"Note: {client.title} now waits for all its MCP servers to start. One that fails does not stop it.")
    _update_hooks(program, client, path, entry, adds=options.hooks)
    for note in _notes(program, client, settings, common_form(client, entry)):
        print(f"Note: {note}")
    return 0


def uninstall(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    client = CLIENTS[options.client]
    file = ConfigFile(client, options.config or client.locate())
    if file.entry(program.command) is None:
        print(f"{program.command} is not in {file.path}. Nothing was changed.")
    else:
        _report(f"Removed {program.command} from", client, file, file.save(program.command, None))
    _update_hooks(program, client, file.path, None, adds=False)
    return 0


def _update_hooks(program: Program, client: Client, servers: Path, entry: Entry | None, *, adds: bool) -> None:
    """Hooks that are there follow the entry, so that a flag such as --receipts off holds for them too."""
    try:
        hooks = hook_file(program, client, servers)
    except SettingError as error:
        if adds:
            raise
        print(f"Note: the hooks were not looked at. {error}")
        return
    if hooks is None:
        return
    if entry is None:
        if hooks.save(None):
            print(f"Removed its hooks from {hooks.path}.")
    elif not (adds or hooks.commands()):
        print(
            f"Note: add --hooks (HOOKS=1 with make) to record what {client.title}'s own tools do, and to check claims."
        )
    elif hooks.save(hooks.command_for(entry)):
        trust = " Codex runs them once you have trusted them in /hooks." * (client.name == "codex")
        print(f"Set up its hooks in {hooks.path}.{trust}")


def _parse_variables(assignments: Sequence[str]) -> dict[str, str]:
    if not all(re.match(r"[A-Za-z_][A-Za-z0-9_]*=", assignment) for assignment in assignments):
        raise SettingError("--env takes KEY=VALUE, where KEY is the name of a variable.")  # The text may be a key.
    return dict(assignment.split("=", 1) for assignment in assignments)


def _entry(program: Program, client: Client, launch: Launch, old: Entry) -> Entry:
    """Variables from earlier stay, since they are often keys that the user has nowhere else. An empty value removes."""
    entry = {key: value for key, value in old.items() if key not in (*_OTHER_TRANSPORTS, "env")}
    if client.names_transport or old.get("type") == "stdio":
        entry["type"] = "stdio"
    entry |= {"command": launch.command[0], "args": list(launch.command[1:])}
    earlier = old["env"] if isinstance(old.get("env"), dict) else {}
    variables = {
        name: value for name, value in {**earlier, **launch.variables}.items() if launch.variables.get(name) != ""
    }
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
    return client_form(client, entry)


def _show(program: Program, client: Client, launch: Launch) -> None:
    """The entry alone goes to stdout, so that it can be piped."""
    name, entry = program.command, _entry(program, client, launch, {})
    print(as_text(client, name, entry), end="", flush=True)
    if client.shared_line:
        print(f"\nAlso put this at the top of the file, once:\n{client.shared_line}", end="", file=sys.stderr)
    if client.name == "vscode":
        link = "vscode:mcp/install?" + quote(compact_json({"name": name, **entry}), safe="", errors="replace")
        print(f"\nOr open this link:\n{link}", file=sys.stderr)
    if distribution := os.environ.get("WSL_DISTRO_NAME"):
        from_windows = as_text(client, name, _entry(program, client, launch.through_wsl(distribution), {}))
        print(f"\nFor {client.title} on Windows, outside WSL:\n{from_windows}", end="", file=sys.stderr)


def _report(done: str, client: Client, file: ConfigFile, backup: Path | None) -> None:
    print(f"{done} {file.path}{f' (backup: {backup.name})' if backup else ''}. {client.next_step}")


def _notes(program: Program, client: Client, settings: Settings, entry: Entry) -> Iterator[str]:
    carried = entry.get("env") or {}
    finds_project = client.starts_in_project or client.offers_roots
    for setting, given in settings.flags.items():
        if given or setting in HTTP_SETTINGS or any(name in carried for name in setting.variables):
            continue
        if name := next(filter(os.environ.get, setting.variables), None):
            yield f'{name} is set in this terminal, but not in the entry. To carry it over, add --env {name}="${name}".'
        elif setting is ROOTS and program.uses_roots and not finds_project:
            yield f"{client.title} may start servers outside your project. Tools that touch files need --root DIR."
    if client.advice:
        yield client.advice
    if os.environ.get("WSL_DISTRO_NAME"):
        yield f"If {client.title} runs on Windows, outside WSL, use the entry that --print shows for it."
