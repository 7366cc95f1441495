"""Explains a failure that looks like the doing of the sandbox, or of a withheld variable."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from seqthink_shell.commands.environment import Environment
from seqthink_shell.sandbox.confinement import Confinement

_DENIED = re.compile(
    r"permission denied|operation not permitted|read-only file|\bE(?:ACCES|PERM|ROFS)\b", re.IGNORECASE
)
_CONTROL_DENIED = re.compile(
    r"(?:\.git\b|mcp\.json|config file).*(?:resource busy|read-only file|not permitted)", re.IGNORECASE
)
_OFFLINE = re.compile(
    r"unreachable|resolve host|name resolution|name or service not known|dns error|(?:couldn't|failed to) connect"
    r"|connection refused|\bE(?:AI_AGAIN|NETUNREACH|NOTFOUND|CONNREFUSED)\b",
    re.IGNORECASE,
)
_SIGNALS = re.compile(r"\b(?:p?kill|killall)\b")


def hints(
    command: str, output: str, failed: bool, environment: Environment, confinement: Confinement | None
) -> list[str]:
    text = f"{command}\n{output}" if failed else command
    found = []
    if withheld := [name for name in environment.withheld if re.search(rf"\b{re.escape(name)}\b", text)][:3]:
        found.append(
            f"{', '.join(withheld)} looks like a secret and is withheld. The user can allow it with --pass-env NAME."
        )
    # The exit code of a pipeline or a list says nothing of its earlier commands.
    if confinement and (failed or re.search(r": (?:Read-only file system|Permission denied)$", output, re.MULTILINE)):
        found += _sandbox_hints(command, output, confinement)
    return [f"Hint: {hint}" for hint in found]


def _sandbox_hints(command: str, output: str, confinement: Confinement) -> Iterator[str]:
    sandbox = f"the sandbox ({confinement.sandbox.name})"
    denied = _DENIED.search(output)
    if hidden := next((path for path in confinement.hidden if _mentions(f"{command}\n{output}", path)), None):
        yield f"{sandbox} hides {hidden}, like other credentials, client settings and seqthink's own state."
    elif _CONTROL_DENIED.search(output):
        yield (
            f"{sandbox} keeps .git/config, .git/hooks and MCP config files read-only. "
            "Use `git -c name=value` for one command, or ask the user to make the change."
        )
    elif denied:
        yield (
            f"this may be {sandbox}. Commands can write only inside the roots and in $TMPDIR, and cannot use sudo. "
            "The user can add a folder with --root."
        )
    if not confinement.network and (denied or _OFFLINE.search(output)):
        yield f"{sandbox} has no network, because the server was started with --network off."
    if _SIGNALS.search(command):
        yield f"{sandbox} lets a command signal only its own processes. End a job with shell_job."


def _mentions(text: str, path: Path) -> bool:
    spelling = str(path).removeprefix(os.path.realpath(Path.home()))
    # The package caches lie inside seqthink's own cache folder, and are not hidden.
    return spelling in text and bool(re.search(rf"{re.escape(spelling)}(?![\w.-]|/packages\b)", text))
