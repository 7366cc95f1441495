"""Puts the shell server together."""

from seqthink_common.cli.settings import RECEIPTS, Settings
from seqthink_common.server.service import Service
from seqthink_shell.execution.launcher import Launcher
from seqthink_shell.execution.runner import Runner
from seqthink_shell.files.access import Access
from seqthink_shell.files.changes import Changes
from seqthink_shell.files.journal import Journal
from seqthink_shell.files.protection import Protection
from seqthink_shell.settings import NETWORK, READ_ONLY, SANDBOX
from seqthink_shell.tools.commands import command_tools
from seqthink_shell.tools.files import change_tools, read_tool


def build_service(settings: Settings) -> Service:
    protection = Protection(settings.roots, settings.home)
    access = Access(protection)
    if settings[READ_ONLY]:
        return Service([read_tool(access)])

    launcher = Launcher(settings, protection)
    runner = Runner(launcher, issues_receipts=settings[RECEIPTS] == "on")
    journal = Journal(settings.home.data)

    async def close() -> None:
        try:
            await runner.close()
        finally:
            journal.close()

    commands = command_tools(
        runner, launcher.shell.name, sandboxed=settings[SANDBOX] != "off", network=settings[NETWORK] == "on"
    )
    return Service([read_tool(access), *change_tools(Changes(access, journal)), *commands], close=close)
