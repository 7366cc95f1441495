"""Puts the shell server together."""

from seqthink_common.receipts.ledger import Ledger
from seqthink_common.server.service import Service
from seqthink_common.state.settings import Settings
from seqthink_shell.execution.launcher import Launcher
from seqthink_shell.execution.runner import Runner
from seqthink_shell.files.access import Access
from seqthink_shell.files.protection import Protection
from seqthink_shell.journal.store import Journal
from seqthink_shell.recording.recorder import Recorder
from seqthink_shell.recording.tracker import Tracker
from seqthink_shell.settings import NETWORK, READ_ONLY, SANDBOX, UNDO_COMMANDS
from seqthink_shell.tools.commands import command_tools
from seqthink_shell.tools.files import change_tools, read_tool
from seqthink_shell.undo.saving import Saver

_INSTRUCTIONS = (
    "Use instead of your own edit and shell tools for changes that you may need to take back: undo_edit restores "
    "what {changes} did to files, without git, even after a restart. "
    "Edits keep each file's encoding and line endings. shell_execute runs "
    "commands{confinement}. A long command goes on as a job, which shell_job follows."
)
_READ_ONLY_INSTRUCTIONS = (
    "Use read_file instead of your own file tools for the user's folders that those cannot reach, and for files in "
    "other encodings. It reads text, images and folder listings. This server changes nothing and runs nothing."
)


def build_service(settings: Settings) -> Service:
    protection = Protection(settings.roots, settings.home)
    access = Access(protection)
    if settings[READ_ONLY]:
        return Service([read_tool(access)], _READ_ONLY_INSTRUCTIONS)

    journal, ledger = Journal(settings.home), Ledger(settings.home)
    recorder = Recorder(journal, access.is_hidden)
    tracker = None
    if settings[UNDO_COMMANDS] == "on":
        tracker = Tracker(recorder, protection.outer_roots, access.name_of)
    launcher = Launcher(settings, protection, access)
    runner = Runner(launcher, tracker)
    saver = Saver(recorder, access)
    saver.recover()

    async def close() -> None:
        try:
            await runner.close()
        finally:
            if tracker:
                tracker.close()
            recorder.close()
            journal.close()
            ledger.close()

    sandboxed = settings[SANDBOX] != "off"
    commands = command_tools(
        runner, launcher.shell.name, sandboxed=sandboxed, network=settings[NETWORK] == "on", undoable=bool(tracker)
    )
    instructions = _INSTRUCTIONS.format(
        changes="an edit, a patch or a command (rm, sed, git checkout)" if tracker else "an edit or a patch",
        confinement=" in a sandbox" if sandboxed else "",
    )
    return Service([read_tool(access), *change_tools(saver, ledger), *commands], instructions, close=close)
