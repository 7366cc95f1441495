"""Explains a failure that looks like the doing of the sandbox, or of a withheld variable."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.files.trees import repository_of
from seqthink_shell.execution.environment import Environment
from seqthink_shell.sandbox.confinement import Confinement
from seqthink_shell.sandbox.git_folders import shared_git_folder

_DENIED = re.compile(r"(?i)permission denied|not permitted|read-only file|no new privileges|\bE(?:ACCES|PERM|ROFS)\b")
# The exit code of a pipeline or a list says nothing of its earlier commands.
_DENIED_ON_THE_WAY = re.compile(r"(?m): (?:Read-only file system|Permission denied|Operation not permitted)$")
_CONTROL_DENIED = re.compile(
    r"(?i)(?:\.git(?:/config|/hooks|/worktrees|')|\.json'?:|/hooks/)"
    r".{0,200}(?:resource busy|read-only file|not permitted)"
)
_NO_CREDENTIALS = re.compile(
    r"(?i)\(publickey|host key verification|could not read username|locate credentials|auth login"
    r"|failed to sign the data"
)
_OFFLINE = re.compile(
    r"(?i)unreachable|resolve host|name resolution|name or service not known|dns error|(?:couldn't|failed to) connect"
    r"|connection refused|\bE(?:AI_AGAIN|NETUNREACH|NOTFOUND|CONNREFUSED)\b"
)
_LOOKS_FOR_PROCESSES = re.compile(
    r"(?:^|[\s;&|(`])(?:p?kill|killall|ps|pgrep|pidof|pstree|lsof|fuser|jobs)(?:$|[\s;|)])|/proc/"
)
_SIGNALS = re.compile(r"\b(?:p?kill|killall)\b")


@dataclass(frozen=True)
class Run:
    command: str
    folder: Path
    output: str
    failed: bool
    others_run: bool
    """Whether a job from an earlier command was running when this one started."""


def hints(run: Run, environment: Environment, confinement: Confinement | None) -> list[str]:
    command = run.command
    failed = run.failed or bool(_DENIED_ON_THE_WAY.search(run.output))
    output = run.output if failed else ""
    text = f"{command}\n{output}"
    found = [
        f"{name} looks like a secret and is withheld. The user can allow it with --pass-env {name}."
        for name in environment.withheld
        if re.search(rf"\b{re.escape(name)}\b", text)
    ][:3]
    if confinement:
        found += _about_files(text, output, run.folder, confinement)
        sandbox = _name(confinement)
        if not confinement.layout.network and (_DENIED.search(output) or _OFFLINE.search(output)):
            found.append(f"{sandbox} has no network, because the server was started with --network off.")
        if run.others_run and confinement.sandbox.hides_processes and _LOOKS_FOR_PROCESSES.search(command):
            found.append(f"{sandbox} hides the processes of your other jobs, which still run. Use shell_job for them.")
        elif failed and _SIGNALS.search(command):
            found.append(f"{sandbox} lets a command signal only its own processes. End a job with shell_job.")
    return [f"Hint: {hint}" for hint in found]


def _name(confinement: Confinement) -> str:
    return f"the sandbox ({confinement.sandbox.name})"


def _about_files(text: str, output: str, folder: Path, confinement: Confinement) -> Iterator[str]:
    sandbox = _name(confinement)
    # Also on success, since a hidden folder can pass for an empty one.
    if hidden := _first_mentioned(text, confinement.layout.hidden):
        yield f"{sandbox} hides {hidden}, like other credentials, client settings and seqthink's own state."
    if re.search(r"EACCES.*\.npmrc", output):
        yield "Yarn 1 runs without that file when given --no-default-rc."
    elif _NO_CREDENTIALS.search(output):
        yield f"{sandbox} hides the user's keys and logins. Ask them to run this command themselves."
    elif (outside := _git_folder_outside(folder, confinement)) and str(outside) in output:
        yield (
            f"git keeps this project's data in {outside}, which is outside the roots, so {sandbox} lets it only read. "
            f"The user can add it as a root: --root {outside.parent if outside.name == '.git' else outside}"
        )
    elif _CONTROL_DENIED.search(output):
        yield (
            f"{sandbox} keeps .git/config, .git/hooks and clients' settings and hooks read-only. "
            "git cannot replace or delete them either. Use `git -c name=value` for one command, "
            "or ask the user to make the change."
        )
    elif _DENIED.search(output):
        yield (
            f"this may be {sandbox}. Commands can write only inside the roots and in $TMPDIR, and cannot use sudo. "
            "The user can add a folder with --root."
        )
        yield from confinement.sandbox.obstacles(confinement.layout)


def _git_folder_outside(folder: Path, confinement: Confinement) -> Path | None:
    """As for a linked worktree, a submodule, or a root below the top of its repository."""
    repository = repository_of(folder)
    shared = repository and shared_git_folder(repository)
    return shared if shared and not confinement.layout.is_writable(shared) else None


def _first_mentioned(text: str, paths: Sequence[Path]) -> Path | None:
    text = re.sub(r"(?:~|\$HOME|\$\{HOME\})\"?(?=/)", lambda match: os.path.realpath(Path.home()), text)
    # The package caches lie inside seqthink's own cache folder, and are not hidden.
    ending = r"(?![\w.-]|/packages\b)"
    return next((path for path in paths if str(path) in text and re.search(re.escape(str(path)) + ending, text)), None)
