"""What `doctor` says of a server's hooks in one client."""

import shlex
import subprocess
from pathlib import Path

from seqthink_common.doctor.trial import PATIENCE_SECONDS
from seqthink_common.errors import SettingError
from seqthink_common.install.clients import Client
from seqthink_common.install.config_file import Entry
from seqthink_common.install.hooks import HookFile, hook_file
from seqthink_common.server.program import Finding, Program


def examine_hooks(program: Program, client: Client, servers_file: Path, entry: Entry) -> list[Finding]:
    try:
        hooks = hook_file(program, client, servers_file)
    except SettingError as error:
        return [Finding("hooks", "their file cannot be used", str(error))]
    if hooks is None:
        return []
    install = f"`{program.command} install {client.name} --hooks`"
    if not hooks.installed():
        return [Finding("hooks", f"none. To cover what {client.title}'s own tools do, run {install}.")]
    fault = _fault_of(hooks, entry)
    if fault:
        return [Finding("hooks", fault, f"Run {install} again.")]
    return [Finding("hooks", f"{len(hooks.installed())} in {hooks.path}")]


def _fault_of(hooks: HookFile, entry: Entry) -> str | None:
    installed = hooks.installed()
    missing = [event for event in hooks.wanted_events if event not in installed]
    if missing:
        return f"none for {', '.join(missing)}"
    commands = {hook.command for hook in installed.values()}
    for command in sorted(commands):
        if not _runs(command):
            return f"the command does not run: {command}"
    if commands != {hooks.command_for(entry)}:
        return "their command or settings differ from the server's"
    for event, tools in hooks.wanted_events.items():
        if installed[event].tools != tools:
            return f"the one for {event} is for other tools than this release needs"
    return None


def _runs(command: str) -> bool:
    """An empty payload is a fault to the hook, which it must pass over in silence."""
    try:
        ended = subprocess.run(shlex.split(command), input=b"{}", capture_output=True, timeout=PATIENCE_SECONDS)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return False
    return ended.returncode == 0
