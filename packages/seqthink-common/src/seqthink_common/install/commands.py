"""The `install` and `uninstall` commands, and what they tell the user."""

import argparse
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from seqthink_common.errors import SettingError
from seqthink_common.install.clients import CLIENTS, Client
from seqthink_common.install.config_file import ConfigFile, Entry, as_text
from seqthink_common.install.entries import build_entry, common_form
from seqthink_common.install.executable import lasting_executable
from seqthink_common.install.hooks import HookFile, hook_file
from seqthink_common.install.launch import Launch, plan_launch
from seqthink_common.server.program import Program
from seqthink_common.state.settings import HTTP_SETTINGS, ROOTS, Settings
from seqthink_common.text import compact_json

_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)=(.*)", re.DOTALL)


def install(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    client = CLIENTS[options.client]
    launch = plan_launch(settings, _parse_variables(options.env))
    path = options.config or client.locate()
    hooks = _required_hook_file(program, client, path) if options.hooks else None
    launch = launch.run_by(lasting_executable(program, may_install=not options.print))
    if options.print:
        _print_entry(program, client, launch, hooks)
        return 0

    entry = _save_entry(program, client, launch, ConfigFile(client, path))
    # They are read again, because Gemini CLI keeps them in the file that has just been changed.
    hooks = _hook_file_if_readable(program, client, path)
    if hooks is not None:
        _save_hooks(hooks, client, entry, is_asked_for=options.hooks)
    for note in _notes(program, client, settings, common_form(client, entry)):
        print(f"Note: {note}")
    return 0


def uninstall(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    client = CLIENTS[options.client]
    file = ConfigFile(client, options.config or client.locate())
    if file.entry(program.command) is None:
        print(f"{program.command} is not in {file.path}. Nothing was changed.")
    else:
        backup = file.save(program.command, None)
        _report(f"Removed {program.command} from", client, file, backup)
    hooks = _hook_file_if_readable(program, client, file.path)
    if hooks is not None and hooks.remove():
        print(f"Removed its hooks from {hooks.path}.")
    return 0


def _parse_variables(assignments: Sequence[str]) -> dict[str, str]:
    variables = {}
    for assignment in assignments:
        parts = _ASSIGNMENT.fullmatch(assignment)
        if parts is None:  # The error does not repeat the text, which may be a key.
            raise SettingError("--env takes KEY=VALUE, where KEY is the name of a variable.")
        variables[parts[1]] = parts[2]
    return variables


def _save_entry(program: Program, client: Client, launch: Launch, file: ConfigFile) -> Entry:
    old_entry = file.entry(program.command)
    entry = build_entry(program, client, launch, old_entry)
    adds_shared_line = file.lacks_shared_line()
    if entry == old_entry and not adds_shared_line:
        print(f"{program.command} is already in {file.path}. Nothing was changed.")
        return entry
    backup = file.save(program.command, entry)
    if old_entry is None:
        _report(f"Added {program.command} to", client, file, backup)
    else:
        _report(f"Updated {program.command} in", client, file, backup)
    if adds_shared_line:
        print(f"Note: {client.title} now waits for all its MCP servers to start. One that fails does not stop it.")
    return entry


def _required_hook_file(program: Program, client: Client, servers_file: Path) -> HookFile:
    hooks = hook_file(program, client, servers_file)
    if hooks is None:
        names = ", ".join(known.name for known in CLIENTS.values() if known.hooks_file)
        raise SettingError(f"--hooks works with seqthink-core and seqthink-shell, for {names}. Nothing was changed.")
    return hooks


def _hook_file_if_readable(program: Program, client: Client, servers_file: Path) -> HookFile | None:
    """A damaged file of hooks must not stop a command that is about the server."""
    try:
        return hook_file(program, client, servers_file)
    except SettingError as error:
        print(f"Note: the hooks were not looked at. {error}")
        return None


def _save_hooks(hooks: HookFile, client: Client, entry: Entry, *, is_asked_for: bool) -> None:
    """Hooks that are there already follow the entry, so that a flag such as --receipts off holds for them too."""
    if not is_asked_for and not hooks.installed():
        print(f"Note: add --hooks (HOOKS=1 with make) to cover what {client.title}'s own tools do.")
    elif hooks.save(entry):
        print(f"Set up its hooks in {hooks.path}. {client.hooks_advice}".rstrip())


def _print_entry(program: Program, client: Client, launch: Launch, hooks: HookFile | None) -> None:
    """The entry alone goes to stdout, so that it can be piped."""
    name = program.command
    entry = build_entry(program, client, launch)
    print(as_text(client, name, entry), end="", flush=True)
    if client.shared_line:
        print(f"\nAlso put this at the top of the file, once:\n{client.shared_line}", end="", file=sys.stderr)
    if client.name == "vscode":
        link = "vscode:mcp/install?" + quote(compact_json({"name": name, **entry}), safe="", errors="replace")
        print(f"\nOr open this link:\n{link}", file=sys.stderr)
    distribution = os.environ.get("WSL_DISTRO_NAME")
    if distribution:
        from_windows = as_text(client, name, build_entry(program, client, launch.through_wsl(distribution)))
        print(f"\nFor {client.title} on Windows, outside WSL:\n{from_windows}", end="", file=sys.stderr)
    if hooks is not None:
        print(f"\nAnd in {hooks.path}:\n{json.dumps(hooks.as_document(entry), indent=2)}", file=sys.stderr)


def _report(done: str, client: Client, file: ConfigFile, backup: Path | None) -> None:
    backup_note = f" (backup: {backup.name})" if backup else ""
    print(f"{done} {file.path}{backup_note}. {client.next_step}")


def _notes(program: Program, client: Client, settings: Settings, entry: Entry) -> Iterator[str]:
    """What the server will lack when this client starts it."""
    carried_variables = entry.get("env") or {}
    finds_project = client.starts_in_project or client.offers_roots
    for setting, given in settings.flags.items():
        is_in_entry = given or any(name in carried_variables for name in setting.variables)
        if is_in_entry or setting in HTTP_SETTINGS:
            continue
        set_in_terminal = [name for name in setting.variables if os.environ.get(name)]
        if set_in_terminal:
            name = set_in_terminal[0]
            yield f'{name} is set in this terminal, but not in the entry. To carry it over, add --env {name}="${name}".'
        elif setting is ROOTS and program.uses_roots and not finds_project:
            yield f"{client.title} may start servers outside your project. Tools that touch files need --root DIR."
    if client.advice:
        yield client.advice
    if os.environ.get("WSL_DISTRO_NAME"):
        yield f"If {client.title} runs on Windows, outside WSL, use the entry that --print shows for it."
