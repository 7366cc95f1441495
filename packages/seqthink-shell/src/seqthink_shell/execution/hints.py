"""Explains a failure that looks like the doing of the sandbox, or of a withheld variable."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from seqthink_shell.execution.environment import Environment
from seqthink_shell.sandbox.confinement import Confinement

_DENIED = re.compile(r"(?i)permission denied|not permitted|read-only file|no new privileges|\bE(?:ACCES|PERM|ROFS)\b")
# The exit code of a pipeline or a list says nothing of its earlier commands.
_DENIED_ON_THE_WAY = re.compile(r"(?m): (?:Read-only file system|Permission denied|Operation not permitted)$")
_CONTROL_DENIED = re.compile(
    r"(?i)(?:\.git(?:/config|/hooks|/worktrees|')|mcp\.json).{0,200}(?:resource busy|read-only file|not permitted)"
)
_NO_CREDENTIALS = re.compile(
    r"(?i)\(publickey|host key verification|could not read username|locate credentials|auth login"
    r"|failed to sign the data"
)
_OFFLINE = re.compile(
    r"(?i)unreachable|resolve host|name resolution|name or service not known|dns error|(?:couldn't|failed to) connect"
    r"|connection refused|\bE(?:AI_AGAIN|NETUNREACH|NOTFOUND|CONNREFUSED)\b"
)
_SIGNALS = re.compile(r"\b(?:p?kill|killall)\b")


def hints(
    command: str, output: str, environment: Environment, confinement: Confinement | None, *, failed: bool
) -> list[str]:
    failed = failed or bool(_DENIED_ON_THE_WAY.search(output))
    output = output if failed else ""
    text = f"{command}\n{output}"
    found = [
        f"{name} looks like a secret and is withheld. The user can allow it with --pass-env {name}."
        for name in environment.withheld
        if re.search(rf"\b{re.escape(name)}\b", text)
    ][:3]
    if confinement:
        found += _about_files(text, output, confinement)
        sandbox = _name(confinement)
        if not confinement.layout.network and (_DENIED.search(output) or _OFFLINE.search(output)):
            found.append(f"{sandbox} has no network, because the server was started with --network off.")
        if failed and _SIGNALS.search(command):
            found.append(f"{sandbox} lets a command signal only its own processes. End a job with shell_job.")
    return [f"Hint: {hint}" for hint in found]


def _name(confinement: Confinement) -> str:
    return f"the sandbox ({confinement.sandbox.name})"


def _about_files(text: str, output: str, confinement: Confinement) -> Iterator[str]:
    sandbox = _name(confinement)
    # Also on success, since a hidden folder can pass for an empty one.
    if hidden := _first_mentioned(text, confinement.layout.hidden):
        yield f"{sandbox} hides {hidden}, like other credentials, client settings and seqthink's own state."
    if re.search(r"EACCES.*\.npmrc", output):
        yield "Yarn 1 runs without that file when given --no-default-rc."
    elif _NO_CREDENTIALS.search(output):
        yield f"{sandbox} hides the user's keys and logins. Ask them to run this command themselves."
    elif _CONTROL_DENIED.search(output):
        yield (
            f"{sandbox} keeps .git/config, .git/hooks and MCP config files read-only. "
            "Use `git -c name=value` for one command, or ask the user to make the change."
        )
    elif _DENIED.search(output):
        yield (
            f"this may be {sandbox}. Commands can write only inside the roots and in $TMPDIR, and cannot use sudo. "
            "The user can add a folder with --root."
        )
        yield from confinement.sandbox.obstacles(confinement.layout)


def _first_mentioned(text: str, paths: Sequence[Path]) -> Path | None:
    text = re.sub(r"(?:~|\$HOME|\$\{HOME\})\"?(?=/)", lambda match: os.path.realpath(Path.home()), text)
    # The package caches lie inside seqthink's own cache folder, and are not hidden.
    ending = r"(?![\w.-]|/packages\b)"
    return next((path for path in paths if str(path) in text and re.search(re.escape(str(path)) + ending, text)), None)
