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


def prepare_environment(passed: Collection[str]) -> Environment:
    """Slow: it starts the user's login shell."""
    passed = {name.upper() for name in passed} if sys.platform == "win32" else passed
    withheld = sorted(
        name for name, value in os.environ.items() if is_secret_variable(name, value) and name not in passed
    )
    variables = {name: value for name, value in os.environ.items() if name not in withheld}
    variables.pop("BASH_ENV", None)  # bash would run the file that it names, which may export secrets.
    if sys.platform == "win32":  # Claude Desktop leaves it out, and PowerShell then finds no git or python.
        variables.setdefault("PATHEXT", ".COM;.EXE;.BAT;.CMD;.VBS;.VBE;.JS;.JSE;.WSF;.WSH;.MSC")
    variables["PATH"] = merged_path(os.get_exec_path(), _login_path(variables))
    return Environment(variables | _UNATTENDED, tuple(withheld))


def merged_path(inherited: list[str], login: list[str]) -> str:
    """A PATH that someone chose comes first. The bare one of a desktop program must not hide the user's own tools."""
    is_bare = set(inherited) <= {*_SYSTEM_FOLDERS, os.path.dirname(sys.executable)}
    return os.pathsep.join(dict.fromkeys(filter(None, login + inherited if is_bare else inherited + login)))


def _login_path(variables: Mapping[str, str]) -> list[str]:
    """PATH alone is taken from the profile. The shell is interactive, as that is where version managers set it."""
    if sys.platform == "win32":
        return []
    import pwd

    shell = variables.get("SHELL")
    with contextlib.suppress(KeyError):
        shell = shell or pwd.getpwuid(os.getuid()).pw_shell
    # A file, since something that the profile starts could hold a pipe open.
    with tempfile.TemporaryFile() as output, contextlib.suppress(OSError):
        process = subprocess.Popen(
            [shell or "/bin/sh", "-i", "-l", "-c", "echo; echo seqthink-path; /usr/bin/env printenv PATH"],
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
        if found := re.search(rb"seqthink-path\n(.*)", output.read(1024 * 1024)):
            return [folder for folder in os.fsdecode(found[1]).split(os.pathsep) if os.path.isabs(folder)]
    return []
