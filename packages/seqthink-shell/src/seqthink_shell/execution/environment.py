"""The variables that commands get: the server's without its secrets, and the PATH of the user's terminal."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from seqthink_common.secrets import is_secret_variable

_LOGIN_SECONDS = 4
_LARGEST_LOGIN_OUTPUT = 1024 * 1024
# A profile may print anything, so the answer follows a line that marks it.
_PRINT_PATH = "echo; echo seqthink-path; /usr/bin/env printenv PATH"
_PRINTED_PATH = re.compile(rb"seqthink-path\n(.*)")
# Nobody is there to page through output or to answer in an editor, and output should come as it is made.
_UNATTENDED = {
    "TERM": "dumb",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "GIT_EDITOR": "true",
    "GIT_TERMINAL_PROMPT": "0",
    "PYTHONUNBUFFERED": "1",
}
_SYSTEM_FOLDERS = {"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}


@dataclass(frozen=True)
class Environment:
    variables: Mapping[str, str]
    withheld: tuple[str, ...]
    """The names of the server's variables that look like secrets."""


def prepare_environment(passed: Collection[str]) -> Environment:
    """The variables for commands. Those named in `passed` are never withheld. Slow: it starts the login shell."""
    if sys.platform == "win32":
        passed = {name.upper() for name in passed}
    variables = {}
    withheld = []
    for name, value in os.environ.items():
        if name not in passed and is_secret_variable(name, value):
            withheld.append(name)
        else:
            variables[name] = value
    variables.pop("BASH_ENV", None)  # bash would run the file that it names, which may export secrets.
    if sys.platform == "win32":  # Claude Desktop leaves it out, and PowerShell then finds no git or python.
        variables.setdefault("PATHEXT", ".COM;.EXE;.BAT;.CMD;.VBS;.VBE;.JS;.JSE;.WSF;.WSH;.MSC")
    variables["PATH"] = merged_path(os.get_exec_path(), _login_path(variables))
    return Environment(variables | _UNATTENDED, tuple(sorted(withheld)))


def merged_path(inherited: list[str], login: list[str]) -> str:
    """Join two PATHs. One that someone chose comes first, but a desktop program's must not hide the user's tools."""
    is_bare = set(inherited) <= {*_SYSTEM_FOLDERS, os.path.dirname(sys.executable)}
    folders = login + inherited if is_bare else inherited + login
    return os.pathsep.join(dict.fromkeys(folder for folder in folders if folder))


def _login_path(variables: Mapping[str, str]) -> list[str]:
    """The PATH of the user's terminal. The shell is interactive, as that is where version managers set it."""
    if sys.platform == "win32":
        return []
    import pwd

    shell = variables.get("SHELL")
    with contextlib.suppress(KeyError):
        shell = shell or pwd.getpwuid(os.getuid()).pw_shell
    # A file, since something that the profile starts could hold a pipe open.
    with tempfile.TemporaryFile() as output, contextlib.suppress(OSError):
        process = subprocess.Popen(
            [shell or "/bin/sh", "-i", "-l", "-c", _PRINT_PATH],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=variables,
            start_new_session=True,
        )
        try:
            process.wait(_LOGIN_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        printed = _PRINTED_PATH.search(output.read(_LARGEST_LOGIN_OUTPUT))
        if printed:
            return [folder for folder in os.fsdecode(printed[1]).split(os.pathsep) if os.path.isabs(folder)]
    return []
