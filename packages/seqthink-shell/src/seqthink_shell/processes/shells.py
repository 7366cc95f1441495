"""The shell that commands are written for."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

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
    name: str
    program: str

    def invocation(self, command: str) -> tuple[list[str], dict[str, str]]:
        """The arguments, and the variables to add. Raises ToolError."""
        if "\0" in command:
            raise ToolError("A command cannot hold a NUL character. Write it as an escape, or send it through stdin.")
        if len(command.encode(errors="replace")) > _LONGEST_COMMAND:
            raise ToolError(f"A command can be {_LONGEST_COMMAND:,} bytes long. Use stdin or write_file for the rest.")
        if self.name != "PowerShell":
            options = ["--norc"] * (
                self.name == "bash"
            )  # Under sshd it would read ~/.bashrc, which may export secrets.
            # In a variable, since on the command line it would let `pgrep -f` match the shell that runs it.
            return [self.program, *options, "-c", 'eval "unset __c; $__c"'], {"__c": command}
        # Not -EncodedCommand, with which Windows PowerShell writes its errors as XML.
        return [self.program, "-NoProfile", "-NonInteractive", "-Command", _POWERSHELL_SCRIPT.format(command)], {}


def find_shell(roots: Sequence[Path]) -> Shell:
    if sys.platform == "win32":
        built_in = os.path.expandvars(r"%SystemRoot%\System32\WindowsPowerShell\v1.0\powershell.exe")
        return Shell("PowerShell", find_program("pwsh.exe", roots) or built_in)
    bash = find_program("bash", roots)
    return Shell("bash", bash) if bash else Shell("sh", "/bin/sh")


def find_program(name: str, roots: Sequence[Path]) -> str | None:
    """On PATH or in a system folder; never inside a root, where a command could have put it."""
    folders = [
        folder
        for folder in os.get_exec_path()
        if os.path.isabs(folder) and not any(Path(os.path.realpath(folder)).is_relative_to(root) for root in roots)
    ]
    system = [] if sys.platform == "win32" else ["/usr/bin", "/bin"]
    # Given a bare name, Windows would look in the working directory first.
    return next(filter(None, (shutil.which(os.path.join(folder, name)) for folder in (*folders, *system))), None)
