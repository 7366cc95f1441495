"""`doctor`: starts a server as each client that lists it would, and says what is wrong and how to mend it."""

import argparse
import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from seqthink_common.doctor.checks import inspect
from seqthink_common.doctor.hooks import examine_hooks
from seqthink_common.doctor.trial import Trial, TrialError
from seqthink_common.errors import SettingError
from seqthink_common.install.clients import CLIENTS, Client
from seqthink_common.install.config_file import ConfigFile, Entry
from seqthink_common.install.entries import common_form
from seqthink_common.install.executable import current_executable
from seqthink_common.install.launch import plan_launch
from seqthink_common.server.program import Finding, Program
from seqthink_common.state.settings import HTTP, Settings
from seqthink_common.text import inert, plural

_CLIENT_VARIABLE = re.compile(r"\$\{|\{(env|file):")
_ALWAYS_PASSED = (
    *("HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "APPDATA", "LOCALAPPDATA", "USERPROFILE", "USERNAME"),
    *("HOMEDRIVE", "HOMEPATH", "SYSTEMDRIVE", "SYSTEMROOT", "PROGRAMFILES", "PATHEXT", "TEMP"),
)


def doctor(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    if options.inside:
        _print_inner_findings(program, settings, needs_root=options.inside == "files")
        return 0
    has_flags = any(settings.flags.values())
    if options.config and not options.client:
        raise SettingError("--config needs the name of the client that the file belongs to.")
    if options.client and has_flags:
        raise SettingError("A client's entry has its own flags. Give doctor a client or flags, not both.")

    findings = [] if has_flags else _report_on_clients(program, options.client, options.config)
    if not findings:
        findings = _examine_here(program, settings)
        _print(f"{program.command} in this terminal", findings)
        if not has_flags:
            print(f"No client lists it yet. To add it: {program.command} install {'|'.join(CLIENTS)}")
    faults = [finding for finding in findings if finding.fix]
    if not faults:
        print("No faults found.")
        return 0
    print(f"{plural(len(faults), 'fault')} found.")
    return 1


def _print_inner_findings(program: Program, settings: Settings, *, needs_root: bool) -> None:
    """Answers the doctor that started this process."""
    mask = settings.mask_secrets
    findings = inspect(program, settings, needs_root=needs_root)
    print(json.dumps([[finding.topic, mask(finding.detail), mask(finding.fix or "")] for finding in findings]))


def _report_on_clients(program: Program, named_client: str | None, config: Path | None) -> list[Finding]:
    """Prints and returns the findings for the client that was named, or else for each that lists the server."""
    clients = [CLIENTS[named_client]] if named_client else list(CLIENTS.values())
    all_findings = []
    for client in clients:
        path = config or client.locate()
        findings = _examine_client(program, client, path)
        if named_client and not findings:
            findings = [Finding("entry", "there is none", f"Run `{program.command} install {client.name}`.")]
        if findings:
            _print(f"{program.command} in {client.title} ({path})", findings)
        all_findings += findings
    return all_findings


def _examine_client(program: Program, client: Client, path: Path) -> list[Finding]:
    """Empty when the client does not list the server."""
    try:
        entry = ConfigFile(client, path).entry(program.command)
    except SettingError as error:
        return [Finding("entry", "the file cannot be used", str(error))]
    if entry is None:
        return []
    entry = common_form(client, entry)
    if client.workspace_variable and entry.get("cwd") == client.workspace_variable:
        entry = {**entry, "cwd": os.getcwd()}
    if "url" in entry or _CLIENT_VARIABLE.search(json.dumps(entry, default=str)):
        return [Finding("entry", f"not tried, since it has an address or variables that only {client.title} can use")]

    install = f"`{program.command} install {client.name}`"
    trial = _trial_of(client, entry)
    if trial is None:
        return [Finding("entry", "its command, args or env has the wrong form", f"Run {install} again.")]
    findings = []
    if entry.get("disabled") is True or entry.get("enabled") is False:
        findings.append(Finding("entry", "it is switched off", f"Switch it on in {client.title}."))
    findings += _examine(trial, f"Run {install} again, with the flags that you want.")
    return findings + examine_hooks(program, client, path, entry)


def _trial_of(client: Client, entry: Entry) -> Trial | None:
    """How the client would start the server. None when it could not."""
    command = entry.get("command")
    arguments = entry.get("args", [])
    variables = entry.get("env") or {}
    if not (command and isinstance(arguments, list) and isinstance(variables, dict)):
        return None
    environment = dict(os.environ) if client.passes_environment else _bare_environment()
    for name, value in variables.items():
        environment[name] = str(value)
    default_folder = os.getcwd() if client.starts_in_project else os.path.abspath(os.sep)
    return Trial([str(word) for word in (command, *arguments)], environment, str(entry.get("cwd") or default_folder))


def _bare_environment() -> dict[str, str]:
    """What a server gets from a client that was not started in a terminal."""
    path = os.environ.get("PATH", "") if sys.platform == "win32" else "/usr/bin:/bin:/usr/sbin:/sbin"
    return {name: os.environ[name] for name in _ALWAYS_PASSED if name in os.environ} | {"PATH": path}


def _examine_here(program: Program, settings: Settings) -> list[Finding]:
    launch = plan_launch(settings, {}).run_by(current_executable(program))
    environment = {**os.environ, **launch.variables, HTTP.variables[0]: ""}
    return list(_examine(Trial(launch.command, environment, os.getcwd()), f"Install {program.command} again."))


def _examine(trial: Trial, fix: str) -> Iterator[Finding]:
    try:
        answer = trial.greet()
        yield Finding(
            "start", f"version {answer.version} listed {plural(len(answer.tools), 'tool')} in {answer.seconds:.1f} s"
        )
        takes_paths = any("path" in tool["inputSchema"].get("properties", ()) for tool in answer.tools)
        # The checks run under the entry's own command, because its Python, PATH and keys may all differ from ours.
        for topic, detail, remedy in trial.output_with("doctor", "--inside", "files" if takes_paths else "plain"):
            yield Finding(topic, detail, remedy or None)
    except TrialError as error:
        yield Finding("start", f"it {error}", fix)


def _print(heading: str, findings: list[Finding]) -> None:
    print(heading)
    width = max(len(finding.topic) for finding in findings)
    for finding in findings:
        verdict = "FAULT" if finding.fix else "ok"
        print(inert(f"  {verdict:<5}  {finding.topic:<{width}}  {finding.detail}"))
        if finding.fix:
            print(inert(f"  {'':<5}  {'':<{width}}  Fix: {finding.fix}"))
    print(flush=True)
