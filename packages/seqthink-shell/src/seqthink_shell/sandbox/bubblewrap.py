"""bubblewrap: the command sees a file system put together from mounts, and no other processes."""

import contextlib
import dataclasses
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from seqthink_shell.processes.process import Invocation
from seqthink_shell.processes.shells import find_program
from seqthink_shell.sandbox.layout import Layout, Sandbox, UnavailableError

assert sys.platform == "linux"

# Root keeps what it needs to work on other users' files in the roots. With the rest it could undo the mounts.
_ROOTS_CAPABILITIES = ("CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER")


class Bubblewrap(Sandbox):
    name = "bubblewrap"
    hides_processes = True
    can_mount = True

    def __init__(self, roots: Sequence[Path]) -> None:
        self._program = find_program("bwrap", roots)

    @contextlib.contextmanager
    def confine(self, invocation: Invocation, layout: Layout) -> Iterator[Invocation]:
        if self._program is None:
            raise UnavailableError("it is not installed")
        options = ["--unshare-pid", "--unshare-ipc", "--new-session"]
        if not layout.network:
            options.append("--unshare-net")
        if os.geteuid() == 0:
            options += ["--cap-drop", "ALL"]
            for capability in _ROOTS_CAPABILITIES:
                options += ["--cap-add", capability]
        options += [*_mount_options(layout), "--chdir", str(invocation.folder)]
        # On the command line, the paths would let `pgrep -f` match bubblewrap itself.
        arguments = [self._program, "--args", "3", "--", *invocation.arguments]
        descriptor_3 = b"".join(os.fsencode(option) + b"\0" for option in options)
        yield dataclasses.replace(invocation, arguments=arguments, descriptor_3=descriptor_3)

    def gaps(self, layout: Layout) -> list[str]:
        return ["Only the git and MCP config files that exist when a command starts are read-only to it."]


def _mount_options(layout: Layout) -> list[str]:
    """Shallow mounts come first, so that deeper ones lie on top. A path gets the last mount that is set for it."""
    hidden = [path for path in layout.hidden if os.path.exists(path) and _is_in_sight(path, layout)]
    read_only = [path for path in layout.read_only if os.path.exists(path)]
    hidden_folders = [path for path in hidden if os.path.isdir(path)]

    mounts = {Path("/dev"): ["--dev"], Path("/proc"): ["--proc"]}
    for path, stand_in in layout.stand_ins.items():
        mounts[path] = ["--bind", str(stand_in)]
    for path in layout.shown:
        mounts[path] = ["--ro-bind-try", str(path)]
    for path in (*layout.writable, *layout.folders_to_pin(hidden, read_only)):  # A mount point cannot be renamed.
        mounts[path] = ["--bind-try", str(path)]
    for path in read_only:
        mounts[path] = ["--ro-bind-try", str(path)]
    for path in hidden:
        # Yarn stops at an .npmrc that it may not open, so that file reads as empty.
        mounts[path] = ["--dev-bind" if path.name == ".npmrc" else "--ro-bind", os.devnull]
    for path in hidden_folders:
        mounts[path] = ["--tmpfs"]

    options = ["--ro-bind", "/", "/"]
    for path in sorted(mounts, key=lambda path: len(path.parts)):
        options += [*mounts[path], str(path)]
    for path in hidden_folders:  # Only now, since a root inside one needed its mount point made.
        options += ["--remount-ro", str(path)]
    return options


def _is_in_sight(path: Path, layout: Layout) -> bool:
    """False for a path that a stand-in covers already."""
    if not any(folder in path.parents for folder in layout.stand_ins):
        return True
    return any(path.is_relative_to(entry) for entry in layout.shown)
