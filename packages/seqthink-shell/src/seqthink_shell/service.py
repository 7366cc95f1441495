"""Puts the shell server together."""

from seqthink_common.service import Service
from seqthink_common.settings import RECEIPTS, Settings
from seqthink_shell.command_tools import command_tools
from seqthink_shell.commands.launcher import Launcher
from seqthink_shell.commands.runner import Runner
from seqthink_shell.file_tools import change_tools, read_tool
from seqthink_shell.files.access import Access
from seqthink_shell.files.changes import Changes
from seqthink_shell.files.journal import Journal
from seqthink_shell.protection import Protection
from seqthink_shell.settings import NETWORK, READ_ONLY, SANDBOX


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
