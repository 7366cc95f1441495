"""The shell that commands are written for."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from seqthink_common.errors import ToolError

# One argument can be 128 KB on Linux; a whole command line, with its quoting, 32,767 characters on Windows.
_LONGEST_COMMAND = 16_000 if sys.platform == "win32" else 120_000
# PowerShell would write in the console's code page, give 1 for any program that fails, and drop the tables that it
# has not yet laid out when it exits.
_POWERSHELL_SCRIPT = """\
$OutputEncoding = [Console]::OutputEncoding = [Console]::InputEncoding = [Text.UTF8Encoding]::new($false)
$ProgressPreference = 'SilentlyContinue'
. {{
{}
$seqthinkSucceeded = $? }} | Out-Default
if (-not $seqthinkSucceeded) {{ if ($LASTEXITCODE) {{ exit $LASTEXITCODE }} else {{ exit 1 }} }}"""


@dataclass(frozen=True)
class Shell:
    name: Literal["bash", "sh", "PowerShell"]
    program: str

    def invocation(self, command: str) -> tuple[list[str], dict[str, str]]:
        """The arguments that run a command in this shell, and the variables that they need. Raises ToolError."""
        if "\0" in command:
            raise ToolError("A command cannot hold a NUL character. Write it as an escape, or send it through stdin.")
        if len(command.encode(errors="replace")) > _LONGEST_COMMAND:
            raise ToolError(f"A command can be {_LONGEST_COMMAND:,} bytes long. Use stdin or write_file for the rest.")
        if self.name == "PowerShell":
            # Not -EncodedCommand, with which Windows PowerShell writes its errors as XML.
            return [self.program, "-NoProfile", "-NonInteractive", "-Command", _POWERSHELL_SCRIPT.format(command)], {}
        arguments = [self.program]
        if self.name == "bash":
            arguments.append("--norc")  # Under sshd it would read ~/.bashrc, which may export secrets.
        # The command goes in a variable. On the command line, it would let `pgrep -f` match the shell that runs it.
        return [*arguments, "-c", 'eval "unset __c; $__c"'], {"__c": command}


def find_shell(roots: Sequence[Path]) -> Shell:
    if sys.platform == "win32":
        built_in = os.path.expandvars(r"%SystemRoot%\System32\WindowsPowerShell\v1.0\powershell.exe")
        return Shell("PowerShell", find_program("pwsh.exe", roots) or built_in)
    bash = find_program("bash", roots)
    return Shell("bash", bash) if bash else Shell("sh", "/bin/sh")


def find_program(name: str, roots: Sequence[Path]) -> str | None:
    """Find a program on PATH or in a system folder, but never inside a root, where a command could have put it."""
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder) and not _is_inside(folder, roots)]
    if sys.platform != "win32":
        folders += ["/usr/bin", "/bin"]
    for folder in folders:
        program = shutil.which(os.path.join(folder, name))  # Given a bare name, Windows would try the working folder.
        if program:
            return program
    return None


def _is_inside(folder: str, roots: Sequence[Path]) -> bool:
    real = Path(os.path.realpath(folder))
    return any(real.is_relative_to(root) for root in roots)
