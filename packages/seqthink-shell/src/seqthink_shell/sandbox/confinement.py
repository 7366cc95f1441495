"""Chooses a sandbox by trying it, and lays out what each command may touch."""

import contextlib
import dataclasses
import glob
import os
import secrets
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from seqthink_common.errors import ToolError
from seqthink_common.files.trees import Stamp
from seqthink_common.state.home import make_private_folder
from seqthink_common.text import one_line
from seqthink_shell.files.protection import Protection
from seqthink_shell.processes.process import Invocation, Starter
from seqthink_shell.sandbox.controls import MOST_CONTROLS, MOST_FOLDERS, ControlFinder, Controls
from seqthink_shell.sandbox.layout import Layout, Sandbox, UnavailableError
from seqthink_shell.sandbox.scratch import Scratch

_PROBE_SECONDS = 5
_PROBE = 'echo > "$1" || exit 3; echo > "$2"; exit 0'
# Through these, a command could have another program act for it outside the sandbox.
_SERVICE_SOCKETS = (
    *("/run/docker.sock", "/var/run/docker.sock", "/run/containerd", "/run/podman", "/run/dbus", "/run/screen"),
    *("/run/systemd/private", "/run/snapd.socket", "/run/WSL", "/tmp/.X11-unix", "/tmp/tmux-*", "/tmp/ssh-*"),
    *("/run/user/*", "/private/tmp/com.apple.launchd.*"),
)


class Survey(NamedTuple):
    """What the sandbox is to enforce for the next command, and the control files that were found for that."""

    layout: Layout
    controls: Controls


class StagedFiles(NamedTuple):
    """What git's index said about a repository's read-only files."""

    index_stamp: Stamp | None
    """None when the index was too fresh for its stamp to show a later change."""
    paths: list[str]
    """Those that git was asked about."""
    hashes: dict[str, str]
    """By path, for those that git tracks."""


class Ended(NamedTuple):
    exit_code: int
    output: bytes


class Confinement:
    """The sandbox that works here, with the folders that it gives to commands."""

    def __init__(self, protection: Protection, starter: Starter, caches: Path, choice: str, *, network: bool) -> None:
        """Slow: it runs the probe. Raises ToolError when no sandbox works."""
        self._starter = starter
        self._finder = ControlFinder(protection.outer_roots)
        try:
            for folder in protection.state:  # Only what exists can be hidden.
                make_private_folder(folder)
            self.scratch = Scratch(caches, protection.roots.folders)
        except OSError as error:
            raise ToolError(
                f"Commands cannot run, since {error.filename} cannot be made ({error.strerror}). "
                "Check its folder's permissions, or set SEQTHINK_HOME or TMPDIR to another."
            ) from error
        self.staged_files: dict[Path, StagedFiles] = {}
        """By repository. GitWatch keeps them here from one command to the next."""
        self.layout = _fixed_layout(protection, self.scratch, network=network)
        """The part that is the same for every command."""
        try:
            self.sandbox = self._first_that_works(_candidates(choice, protection.roots.folders))
        except BaseException:
            self.close()
            raise
        if self.sandbox.can_mount:
            self.layout = dataclasses.replace(self.layout, stand_ins=self.scratch.make_stand_ins(self.layout))

    def survey(self) -> Survey:
        """Look at the roots afresh, since repositories come and go. Blocks, and raises OSError."""
        self.scratch.renew()
        controls = self._finder.find()
        read_only = tuple(filter(self.layout.is_writable, controls.paths))
        return Survey(dataclasses.replace(self.layout, read_only=read_only), controls)

    def confine(
        self, invocation: Invocation, layout: Layout, command: str = ""
    ) -> contextlib.AbstractContextManager[Invocation]:
        """The confined form of an invocation, to be started inside the `with` block. `command` is its shell text."""
        inherited = {**invocation.variables, "PATH": self._reachable_path(os.get_exec_path(invocation.variables))}
        variables = self.scratch.variables(inherited, command, invocation.folder, network=layout.network)
        if self.scratch.private_tmp:
            # The roots, the shell, or a path in a variable may lie in the real /tmp.
            needed = [str(folder) for folder in (*layout.writable, *layout.stand_ins)]
            needed.append(invocation.arguments[0])
            needed += [value for value in variables.values() if value != command]
            self.scratch.private_tmp.show_named("\n".join(needed), command)
        return self.sandbox.confine(dataclasses.replace(invocation, variables=variables), self.in_force(layout))

    def in_force(self, layout: Layout) -> Layout:
        """A layout with the entries of the real /tmp that are shown by now."""
        if self.scratch.private_tmp is None:
            return layout
        return dataclasses.replace(layout, shown=self.scratch.private_tmp.mounts())

    def run(self, invocation: Invocation) -> Ended:
        """Run a short program in the sandbox. Blocks, and raises OSError."""
        return self._run(self.confine(invocation, self.survey().layout))

    def gaps(self) -> list[str]:
        """A sentence for each thing that this sandbox does not protect."""
        layout, controls = self.survey()
        gaps = self.sandbox.gaps(layout)
        if not controls.is_complete:
            gaps.append(
                f"The roots hold over {MOST_FOLDERS:,} folders or {MOST_CONTROLS} git and MCP config files, "
                "so commands can change those of the deepest."
            )
        return gaps

    def close(self) -> None:
        self.scratch.close()

    def _reachable_path(self, folders: Sequence[str]) -> str:
        """PATH without links that lie in hidden folders. fnm puts one among the sockets."""
        hidden = tuple(f"{path}/" for path in self.layout.hidden)
        return os.pathsep.join(os.path.realpath(path) if path.startswith(hidden) else path for path in folders)

    def _run(self, confining: contextlib.AbstractContextManager[Invocation]) -> Ended:
        with confining as confined:
            tree = self._starter.start(confined)
        deadline = threading.Timer(_PROBE_SECONDS, tree.end)
        deadline.start()
        with tree.output:
            output = tree.output.read()
            exit_code = tree.wait_for_program()
            tree.wait_for_all()
            deadline.cancel()
        return Ended(exit_code, output)

    def _first_that_works(self, candidates: Sequence[Sandbox]) -> Sandbox:
        reasons = []
        for sandbox in candidates:
            try:
                self._probe(sandbox)
                return sandbox
            except (UnavailableError, OSError) as error:
                reasons.append(f"{sandbox.name}: {error}")
        causes = "; ".join(reasons) or "there is none for this system"
        install = "install bubblewrap, or " if sys.platform == "linux" else ""
        raise ToolError(
            f"Commands are refused, because no sandbox works here ({causes}). The file tools still work. "
            f"The user can {install}start the server with --sandbox off (SEQTHINK_SANDBOX=off) "
            "to run commands unconfined."
        )

    def _probe(self, sandbox: Sandbox) -> None:
        """Try one write that must work and one that must fail: an installed sandbox can be blocked, or do nothing."""
        temporary = self.scratch.temporary
        name = f"probe-{secrets.token_hex(4)}"
        inside, outside = temporary / name, self.scratch.private / name
        probe = Invocation(["/bin/sh", "-c", _PROBE, "probe", str(inside), str(outside)], temporary, {})
        ended = self._run(sandbox.confine(probe, dataclasses.replace(self.layout, writable=(temporary,))))
        if ended.exit_code or not inside.exists():
            said = one_line(ended.output.decode(errors="replace"), 200)
            raise UnavailableError(said or f"a trial ended with exit code {ended.exit_code}")
        inside.unlink()
        if outside.exists():
            raise UnavailableError("it let a trial write outside")


def _fixed_layout(protection: Protection, scratch: Scratch, *, network: bool) -> Layout:
    hidden = dict.fromkeys(protection.hidden)
    for pattern in _SERVICE_SOCKETS:
        hidden |= dict.fromkeys(Path(os.path.realpath(path)) for path in glob.glob(pattern))
    # An inner root needs an entry only to be exempt from something hidden, where no command can replace it.
    exempt = [root for root in protection.roots.folders if not hidden.keys().isdisjoint(root.parents)]
    writable = dict.fromkeys([*protection.outer_roots, *exempt, scratch.temporary, scratch.cache])
    return Layout(tuple(writable), tuple(hidden), read_only=(), network=network)


def _candidates(choice: str, roots: Sequence[Path]) -> list[Sandbox]:
    """The sandboxes of this system that the `--sandbox` setting allows, best first."""
    sandboxes: list[Sandbox] = []
    if sys.platform == "linux":
        from seqthink_shell.sandbox.bubblewrap import Bubblewrap
        from seqthink_shell.sandbox.landlock import Landlock

        sandboxes = [Bubblewrap(roots), Landlock()]
    if sys.platform == "darwin":
        from seqthink_shell.sandbox.seatbelt import Seatbelt

        sandboxes = [Seatbelt()]
    return [sandbox for sandbox in sandboxes if choice in ("auto", sandbox.name.lower())]
