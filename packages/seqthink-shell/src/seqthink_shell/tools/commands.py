"""The definitions of the command tools."""

import sys
from typing import Any, Literal

from pydantic import Field

from seqthink_common.errors import ToolError
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import Reply
from seqthink_common.server.service import Call, Effects, Tool
from seqthink_shell.execution.runner import POLL_SECONDS, Runner
from seqthink_shell.execution.waiting import LONGEST_WAIT
from seqthink_shell.tools.call_order import turn_of


class ShellExecute(Arguments):
    command: str = Field(min_length=1)
    cwd: str = Field(".", max_length=4096, description="A folder inside the roots. Default: the first root.")
    stdin: str = Field("", description="Text for standard input, which is then closed.")
    keep_stdin_open: bool = Field(False, description="Leave the input open for shell_job.")
    wait_seconds: float = Field(30, ge=0, description=f"Default 30, cut to {LONGEST_WAIT}. Use 1 to start a server.")


class ShellJob(Arguments):
    job_id: str | None = None
    action: Literal["list", "poll", "log", "input", "kill"] | None = None
    input: str | None = Field(None, description="For input: sent as it is, so end a line with a newline.")
    offset: int | None = Field(None, description="For log: the byte to start at. Negative counts from the end.")
    wait_seconds: float | None = Field(None, ge=0, description="For poll: wait this long for the end.")

    @property
    def meant_action(self) -> str:
        """The action, or the one that the other arguments imply."""
        if self.action:
            return self.action
        if self.input is not None:
            return "input"
        if self.offset is not None:
            return "log"
        return "poll" if self.job_id else "list"


def command_tools(runner: Runner, shell: str, *, sandboxed: bool, network: bool, undoable: bool) -> list[Tool[Any]]:
    """`shell_execute` and `shell_job`. The other arguments are what the descriptions say about this server."""

    async def shell_execute(given: ShellExecute, call: Call) -> Reply:
        async with turn_of(call):
            started = await runner.start(given.command, given.cwd, given.stdin, keep_stdin_open=given.keep_stdin_open)
        return await runner.first_reply(started, call, given.wait_seconds)

    async def shell_job(given: ShellJob, call: Call) -> Reply:
        action = given.meant_action
        if given.input is not None and action != "input":
            raise ToolError(f"input goes with the action input, not {action}. Nothing was done.")
        async with turn_of(call):  # Input and a kill come after the writes that were sent before them.
            pass
        if action == "list":
            return runner.listing(call)
        if given.job_id is None:
            raise ToolError(f"The action {action} needs a jobId. The action list shows yours.")
        if action == "input":
            return await runner.send(given.job_id, given.input)
        if action == "log":
            return await runner.log(given.job_id, given.offset or 0)
        if action == "kill":
            return await runner.kill(given.job_id)
        return await runner.poll(given.job_id, call, given.wait_seconds)

    effects = Effects(read_only=False, destructive=True, idempotent=False, open_world=network)
    return [
        Tool(
            "shell_execute",
            _describe_execute(shell, sandboxed=sandboxed, network=network, undoable=undoable),
            ShellExecute,
            shell_execute,
            effects,
            refuses_unknown_arguments=True,
        ),
        Tool(
            "shell_job",
            f"Follow a command that shell_execute left running. poll: wait up to {POLL_SECONDS} s for new output or "
            "the exit code. log: page through all the output. input: send text, or close the input when none is "
            "given. kill: end it and all it started. list: your jobs.",
            ShellJob,
            shell_job,
            effects,
            refuses_unknown_arguments=True,
        ),
    ]


def _describe_execute(shell: str, *, sandboxed: bool, network: bool, undoable: bool) -> str:
    description = (
        f"Run a {shell} command, and get its output and exit code. Each call is a new shell, with no terminal. "
        "After waitSeconds you get the output so far and a jobId, and the command goes on. Long output keeps its "
        "head and tail."
    )
    if sandboxed and sys.platform != "win32":
        forbidden = "read credentials" if network else "read credentials or use the network"
        description += (
            f" It runs in a sandbox: it can write only inside the roots and in $TMPDIR, and cannot {forbidden}."
            " /tmp is private or read-only."
        )
    if undoable:
        description += " undo_edit takes back what it did to files."
    return description
