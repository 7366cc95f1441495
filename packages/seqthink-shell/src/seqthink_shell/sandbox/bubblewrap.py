"""bubblewrap: the command sees a file system put together from mounts, and no other processes."""

import contextlib
import dataclasses
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from seqthink_shell.execution.process import Invocation
from seqthink_shell.execution.shells import find_program
from seqthink_shell.sandbox.layout import Layout, Sandbox, UnavailableError

assert sys.platform == "linux"

# Root keeps what it needs to work on other users' files in the roots. With the rest it could undo the mounts.
_ROOTS_CAPABILITIES = ("CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER")


class Bubblewrap(Sandbox):
    name = "bubblewrap"
    hides_processes = True

    def __init__(self, roots: Sequence[Path]) -> None:
        self._program = find_program("bwrap", roots)

    @contextlib.contextmanager
    def confine(self, invocation: Invocation, layout: Layout) -> Iterator[Invocation]:
        if self._program is None:
            raise UnavailableError("it is not installed")
        options = ["--unshare-pid", "--unshare-ipc", "--new-session", *["--unshare-net"] * (not layout.network)]
        if os.geteuid() == 0:
            options += ["--cap-drop", "ALL", *(word for name in _ROOTS_CAPABILITIES for word in ("--cap-add", name))]
        options += [*_mounts(layout), "--chdir", str(invocation.folder)]
        # On the command line, the paths would let `pgrep -f` match bubblewrap itself.
        arguments = [self._program, "--args", "3", "--", *invocation.arguments]
        descriptor_3 = b"".join(os.fsencode(option) + b"\0" for option in options)
        yield dataclasses.replace(invocation, arguments=arguments, descriptor_3=descriptor_3)

    def gaps(self, layout: Layout) -> list[str]:
        return ["Only the git and MCP config files that exist when a command starts are read-only to it."]


def _mounts(layout: Layout) -> list[str]:
    hidden = [path for path in layout.hidden if os.path.exists(path)]
    read_only = [path for path in layout.read_only if os.path.exists(path)]
    # A mount point cannot be renamed. Its folder can, which would take it out from under the next command's mounts.
    folders = {*(folder for path in hidden for folder in path.parents), *(path.parent for path in read_only)}
    mounts = {
        path: ["--bind-try", str(path), str(path)] for path in (*layout.writable, *filter(layout.is_writable, folders))
    }
    mounts |= {path: ["--ro-bind-try", str(path), str(path)] for path in read_only}
    emptied = [path for path in hidden if os.path.isdir(path)]
    mounts |= {path: ["--ro-bind", os.devnull, str(path)] for path in hidden}
    # Yarn stops at an .npmrc that it may not open, so that one reads as empty.
    mounts |= {path: ["--dev-bind", os.devnull, str(path)] for path in hidden if path.name == ".npmrc"}
    mounts |= {path: ["--tmpfs", str(path)] for path in emptied}

    words = ["--ro-bind", "/", "/"]
    own = {Path("/dev"): ["--dev", "/dev"], Path("/proc"): ["--proc", "/proc"]}
    for _, mount in sorted((mounts | own).items(), key=lambda item: len(item[0].parts)):
        words += mount
    return words + [word for path in emptied for word in ("--remount-ro", str(path))]
