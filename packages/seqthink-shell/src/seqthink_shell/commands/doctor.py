"""What `doctor` says about the journal, the shell and the sandbox."""

import contextlib
from collections.abc import Iterator

from seqthink_common.errors import StoreError, ToolError
from seqthink_common.server.program import Finding
from seqthink_common.state.settings import Settings
from seqthink_shell.execution.launcher import Launcher
from seqthink_shell.files.access import Access
from seqthink_shell.files.protection import Protection
from seqthink_shell.journal.store import Journal
from seqthink_shell.settings import NETWORK, READ_ONLY


def diagnose(settings: Settings) -> Iterator[Finding]:
    if settings[READ_ONLY]:
        yield Finding("mode", "read-only, so no file is changed and no command runs")
        return
    with contextlib.closing(Journal(settings.home)) as journal:
        try:
            journal.unfinished()
        except StoreError as error:
            yield Finding("undo journal", "it cannot be used, so no file can be changed", str(error))

    protection = Protection(settings.roots, settings.home)
    with contextlib.closing(Launcher(settings, protection, Access(protection))) as launcher:
        yield Finding("shell", f"{launcher.shell.name} ({launcher.shell.program})")
        try:
            surroundings = launcher.surroundings()
        except ToolError as error:
            yield Finding("sandbox", "none works", str(error))
            return
        confinement = surroundings.confinement
        if confinement:
            yield Finding("sandbox", f"{confinement.sandbox.name}, with the network {settings[NETWORK]}")
            for gap in confinement.gaps():
                yield Finding("not enforced", gap)
            for obstacle in confinement.sandbox.obstacles(confinement.layout):
                yield Finding("restriction", obstacle)
        else:
            yield Finding("sandbox", "off, so commands can do whatever you can")
        withheld = surroundings.environment.withheld
        if withheld:
            yield Finding("withheld variables", ", ".join(withheld))
