"""Chooses a sandbox by trying it, and lays out what each command may touch."""

import dataclasses
import glob
import os
import secrets
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from seqthink_common.errors import ToolError
from seqthink_common.state.home import make_private_folder
from seqthink_common.text import one_line
from seqthink_shell.execution.process import Invocation, Starter
from seqthink_shell.files.protection import Protection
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

Survey = tuple[Layout, Controls]


class Confinement:
    def __init__(self, protection: Protection, starter: Starter, caches: Path, choice: str, *, network: bool) -> None:
        """Slow: it runs the probe. Raises ToolError when no sandbox works."""
        self._starter = starter
        self._finder = ControlFinder(protection.outer_roots)
        sockets = (Path(os.path.realpath(path)) for pattern in _SERVICE_SOCKETS for path in glob.glob(pattern))
        hidden = tuple(dict.fromkeys([*protection.hidden, *sockets]))
        try:
            for folder in protection.state:  # Only what exists can be hidden.
                make_private_folder(folder)
            self._scratch = Scratch(caches, protection.roots.folders)
        except OSError as error:
            raise ToolError(
                f"Commands cannot run, since {error.filename} cannot be made ({error.strerror}). "
                "Check its folder's permissions, or set SEQTHINK_HOME or TMPDIR to another."
            ) from error
        self.temporary = self._scratch.temporary
        self.index_entries: dict[Path, tuple[object, dict[str, str]]] = {}
        """For GitWatch: each repository's protected files in its index, with the stamp at which they were read."""
        # An inner root needs an entry only to be exempt from something hidden, where no command can replace it.
        exempt = [root for root in protection.roots.folders if not set(hidden).isdisjoint(root.parents)]
        writable = dict.fromkeys([*protection.outer_roots, *exempt, self._scratch.temporary, self._scratch.cache])
        self.layout = Layout(tuple(writable), hidden, (), network)
        """The part that is the same for every command."""
        try:
            self.sandbox = self._first_that_works(_candidates(choice, protection.roots.folders))
        except BaseException:
            self.close()
            raise

    def added_to(self, variables: Mapping[str, str]) -> dict[str, str]:
        # fnm puts a link on PATH that lies among the hidden sockets.
        hidden = tuple(f"{path}/" for path in self.layout.hidden)
        folders = [os.path.realpath(one) if one.startswith(hidden) else one for one in os.get_exec_path(variables)]
        added = self._scratch.added_to(variables) | {"PATH": os.pathsep.join(folders)}
        if sys.platform == "darwin" and not self.layout.network:  # Seatbelt's "localhost" misses Java's mapped IPv6.
            added["JAVA_TOOL_OPTIONS"] += " -Djava.net.preferIPv4Stack=true"
        return added

    def survey(self) -> Survey:
        """Afresh for each command, since repositories come and go. Raises OSError."""
        self._scratch.renew()
        controls = self._finder.find()
        read_only = tuple(filter(self.layout.is_writable, controls.paths))
        return dataclasses.replace(self.layout, read_only=read_only), controls

    def run(self, invocation: Invocation, layout: Layout, sandbox: Sandbox | None = None) -> tuple[int, bytes]:
        """The exit code and output of a short program. Blocks, and raises OSError."""
        with (sandbox or self.sandbox).confine(invocation, layout) as confined:
            tree = self._starter.start(confined)
        (deadline := threading.Timer(_PROBE_SECONDS, tree.end)).start()
        with tree.output:
            output = tree.output.read()
            code = tree.wait_for_program()
            tree.wait_for_all()
            deadline.cancel()
        return code, output

    def gaps(self) -> list[str]:
        layout, controls = self.survey()
        unsearched = (
            f"The roots hold over {MOST_FOLDERS:,} folders or {MOST_CONTROLS} git and MCP config files, "
            "so commands can change those of the deepest."
        )
        return [*self.sandbox.gaps(layout), *[unsearched] * (not controls.is_complete)]

    def close(self) -> None:
        self._scratch.close()

    def _first_that_works(self, candidates: Sequence[Sandbox]) -> Sandbox:
        reasons = []
        for sandbox in candidates:
            try:
                self._probe(sandbox)
                return sandbox
            except (UnavailableError, OSError) as error:
                reasons.append(f"{sandbox.name}: {error}")
        causes = "; ".join(reasons) or "there is none for this system"
        raise ToolError(
            f"Commands are refused, because no sandbox works here ({causes}). "
            f"The file tools still work. The user can {'install bubblewrap, or ' * (sys.platform == 'linux')}"
            "start the server with --sandbox off (SEQTHINK_SANDBOX=off) to run commands unconfined."
        )

    def _probe(self, sandbox: Sandbox) -> None:
        """A sandbox can be installed and yet blocked, or do nothing. Both files could be written without one."""
        scratch, name = self._scratch, f"probe-{secrets.token_hex(4)}"
        inside, outside = scratch.temporary / name, scratch.private / name
        probe = Invocation(["/bin/sh", "-c", _PROBE, "probe", str(inside), str(outside)], scratch.temporary, {})
        code, output = self.run(probe, dataclasses.replace(self.layout, writable=(scratch.temporary,)), sandbox)
        said = one_line(output.decode(errors="replace"), 200)
        if code or not inside.exists():
            raise UnavailableError(said or f"a trial ended with exit code {code}")
        inside.unlink()
        if outside.exists():
            raise UnavailableError("it let a trial write outside")


def _candidates(choice: str, roots: Sequence[Path]) -> list[Sandbox]:
    sandboxes: list[Sandbox] = []
    if sys.platform == "linux":
        from seqthink_shell.sandbox.bubblewrap import Bubblewrap
        from seqthink_shell.sandbox.landlock import Landlock

        sandboxes = [Bubblewrap(roots), Landlock()]
    if sys.platform == "darwin":
        from seqthink_shell.sandbox.seatbelt import Seatbelt

        sandboxes = [Seatbelt()]
    return [sandbox for sandbox in sandboxes if choice in ("auto", sandbox.name.lower())]
