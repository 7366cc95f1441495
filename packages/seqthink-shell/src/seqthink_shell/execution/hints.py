"""Explains a failure that looks like the doing of the sandbox, or of a withheld variable."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.files.trees import repository_of
from seqthink_common.text import some_of
from seqthink_shell.execution.environment import Environment
from seqthink_shell.sandbox.confinement import Confinement
from seqthink_shell.sandbox.git_folders import shared_git_folder

_MOST_NAMED = 3


def _any_phrase(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_DENIED = _any_phrase(
    "permission denied", "not permitted", "read-only file", "no new privileges", r"\bE(?:ACCES|PERM|ROFS)\b"
)
_NO_CREDENTIALS = _any_phrase(
    r"\(publickey",
    "host key verification",
    "could not read username",
    "locate credentials",
    "auth login",
    "failed to sign the data",
)
_OFFLINE = _any_phrase(
    "unreachable",
    "resolve host",
    "name resolution",
    "name or service not known",
    "dns error",
    "(?:couldn't|failed to) connect",
    "connection refused",
    r"\bE(?:AI_AGAIN|NETUNREACH|NOTFOUND|CONNREFUSED)\b",
)
_CONTROL_FILE = r"\.git(?:/config|/hooks|/worktrees|')|\.json'?:|/hooks/"
_CONTROL_DENIED = _any_phrase(rf"(?:{_CONTROL_FILE}).{{0,200}}(?:resource busy|read-only file|not permitted)")

# The exit code of a pipeline or a list says nothing of its earlier commands, so these count on success too.
_SYSTEMS_REFUSAL = r": (?:Read-only file system|Permission denied|Operation not permitted)$"
_PYTHONS_REFUSAL = r"^\w+Error: \[Errno (?:1|13|30)\] "
_NODES_REFUSAL = r"\bE(?:ROFS|ACCES|PERM): [a-z -]+, \w+ '"
_DENIED_ON_THE_WAY = re.compile(f"{_SYSTEMS_REFUSAL}|{_PYTHONS_REFUSAL}|{_NODES_REFUSAL}", re.MULTILINE)
# When Node cannot make a folder with its parents, it reports that the folder is missing, and not why.
_NODES_FAILED_MKDIR = re.compile(r"ENOENT: no such file or directory, mkdir '(?P<path>[^'\n\0]+)'")

_PROCESS_PROGRAMS = "p?kill|killall|ps|pgrep|pidof|pstree|lsof|fuser|jobs"
_LOOKS_FOR_PROCESSES = re.compile(rf"(?:^|[\s;&|(`])(?:{_PROCESS_PROGRAMS})(?:$|[\s;|)])|/proc/")
_SENDS_SIGNALS = re.compile(r"\b(?:p?kill|killall)\b")
_TMP_OR_GLOB = r"(?<![\w/.])/tmp(?:/?(?:$|[\s;&|])|/[\w.-]*\*)"  # `/tmp` itself, or `/tmp/name*`.
_TMP_ENTRY_REFUSED = re.compile(r"(?P<path>/tmp/[\w.+-]+)'?: (?:Device or resource busy|Read-only file system)")
_SEARCHES_TMP = re.compile(rf"\b(?:ls|find|grep|rg|du|cat)\b[^;&|\n>]{{0,200}}{_TMP_OR_GLOB}")


@dataclass(frozen=True)
class Run:
    command: str
    folder: Path
    output: str
    failed: bool
    others_run: bool
    """Whether a job from an earlier command was running when this one started."""


def hints(run: Run, environment: Environment, confinement: Confinement | None) -> list[str]:
    """The notes for a reply about one run."""
    has_failed = run.failed or _DENIED_ON_THE_WAY.search(run.output) or _NODES_FAILED_MKDIR.search(run.output)
    errors = run.output if has_failed else ""
    found = _about_variables(f"{run.command}\n{errors}", environment.withheld)
    if confinement:
        advisor = _Advisor(run, errors, confinement)
        found += advisor.about_hidden_files()
        found += advisor.about_tmp()
        found += advisor.about_refusals()
        found += advisor.about_the_network()
        found += advisor.about_processes()
    return [f"Hint: {hint}" for hint in found]


def _about_variables(text: str, withheld: Sequence[str]) -> list[str]:
    named = [name for name in withheld if re.search(rf"\b{re.escape(name)}\b", text)]
    return [
        f"{name} looks like a secret and is withheld. The user can allow it with --pass-env {name}."
        for name in named[:_MOST_NAMED]
    ]


class _Advisor:
    """Each method yields the hints on one subject."""

    def __init__(self, run: Run, errors: str, confinement: Confinement) -> None:
        """`errors` is the output of a run that failed, and empty for one that did not."""
        self._run = run
        self._errors = errors
        self._confinement = confinement
        self._layout = confinement.in_force(confinement.layout)
        self._sandbox = f"the sandbox ({confinement.sandbox.name})"

    def about_hidden_files(self) -> Iterator[str]:
        """These count on success too, since a hidden folder can pass for an empty one."""
        hidden = _first_mentioned(f"{self._run.command}\n{self._errors}", self._layout.hidden)
        if hidden:
            yield f"{self._sandbox} hides {hidden}, like other credentials, client settings and seqthink's own state."

    def about_tmp(self) -> Iterator[str]:
        private_tmp = self._confinement.scratch.private_tmp
        if private_tmp is None:
            return
        missed = [str(path) for path in private_tmp.show_named(self._errors)]
        unchanged = _TMP_ENTRY_REFUSED.search(self._run.output)
        if missed:
            yield (
                f"{self._sandbox} has its own /tmp, which lacked {some_of(missed, _MOST_NAMED)}. "
                "Commands can read that from now on, so try again."
            )
        elif unchanged and Path(unchanged["path"]) in self._layout.shown:
            yield f"{unchanged['path']} is the user's, so {self._sandbox} keeps it read-only. A new name works."
        elif _SEARCHES_TMP.search(self._run.command):
            yield f"{self._sandbox} has its own /tmp. An entry of the user's appears there once a command names it."

    def about_refusals(self) -> Iterator[str]:
        """The most specific explanation that fits."""
        errors, sandbox = self._errors, self._sandbox
        if not errors:
            return
        git_folder = self._git_folder_outside()
        if re.search(r"EACCES.*\.npmrc", errors):
            yield "Yarn 1 runs without that file when given --no-default-rc."
        elif re.search(r"ERR_PNPM_(?:UNEXPECTED_STORE|ABORTED_REMOVE_MODULES_DIR)", errors):
            yield (
                f"{sandbox} has a pnpm store of its own. "
                "`pnpm install --config.confirmModulesPurge=false` builds node_modules again from that one."
            )
        elif _NO_CREDENTIALS.search(errors):
            yield f"{sandbox} hides the user's keys and logins. Ask them to run this command themselves."
        elif git_folder and str(git_folder) in errors:
            root = git_folder.parent if git_folder.name == ".git" else git_folder
            yield (
                f"git keeps this project's data in {git_folder}, which is outside the roots, so {sandbox} lets it "
                f"only read. The user can add it as a root: --root {root}"
            )
        elif _CONTROL_DENIED.search(errors):
            yield (
                f"{sandbox} keeps .git/config, .git/hooks and clients' settings and hooks read-only. "
                "git cannot replace or delete them either. Use `git -c name=value` for one command, "
                "or ask the user to make the change."
            )
        elif _DENIED.search(errors) or self._node_was_denied_a_folder():
            yield (
                f"this may be {sandbox}. Commands can write only inside the roots and in $TMPDIR, and cannot use sudo. "
                "The user can add a folder with --root."
            )
            yield from self._confinement.sandbox.obstacles(self._layout)

    def about_the_network(self) -> Iterator[str]:
        if not self._layout.network and (_DENIED.search(self._errors) or _OFFLINE.search(self._errors)):
            yield f"{self._sandbox} has no network, because the server was started with --network off."

    def about_processes(self) -> Iterator[str]:
        run = self._run
        if run.others_run and self._confinement.sandbox.hides_processes and _LOOKS_FOR_PROCESSES.search(run.command):
            yield f"{self._sandbox} hides the processes of your other jobs, which still run. Use shell_job for them."
        elif (run.failed or self._errors) and _SENDS_SIGNALS.search(run.command):
            yield f"{self._sandbox} lets a command signal only its own processes. End a job with shell_job."

    def _node_was_denied_a_folder(self) -> bool:
        for failure in _NODES_FAILED_MKDIR.finditer(self._errors):
            folder = Path(os.path.realpath(self._run.folder / failure["path"]))
            if not self._layout.is_writable(folder):
                return True
        return False

    def _git_folder_outside(self) -> Path | None:
        """git's data, if it cannot be written: as for a linked worktree, a submodule, or a root below the top."""
        repository = repository_of(self._run.folder)
        if repository is None:
            return None
        shared = shared_git_folder(repository)
        return None if self._layout.is_writable(shared) else shared


def _first_mentioned(text: str, paths: Sequence[Path]) -> Path | None:
    """The first of the paths that a text names, in full or from `~` or `$HOME` on."""
    text = re.sub(r"(?:~|\$HOME|\$\{HOME\})\"?(?=/)", lambda _: os.path.realpath(Path.home()), text)
    # The package caches lie inside seqthink's own cache folder, and are not hidden.
    ending = r"(?![\w.-]|/packages\b)"
    for path in paths:
        if str(path) in text and re.search(re.escape(str(path)) + ending, text):
            return path
    return None
