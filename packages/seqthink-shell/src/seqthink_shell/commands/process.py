"""Starts a program so that all the processes it leads to can be awaited and ended together."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

SUPERVISOR = (sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py")))
KILLED = 137


@dataclass(frozen=True)
class Invocation:
    arguments: Sequence[str]
    folder: Path
    variables: Mapping[str, str]
    takes_input: bool = False
    """Otherwise it reads the null device: given a pipe, ripgrep and others would search that instead of the folder."""
    ruleset: int | None = None
    """The descriptor of a Landlock ruleset."""


class _Tree:
    """The waits block. Standard error goes to `output` too, so that the two keep their order."""

    def _start(self, invocation: Invocation, prefix: Sequence[str] = (), descriptors: Sequence[int] = ()) -> None:
        self._process = subprocess.Popen(
            [*prefix, *invocation.arguments],
            bufsize=0,
            stdin=subprocess.PIPE if invocation.takes_input else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=invocation.folder,
            env=invocation.variables,
            pass_fds=descriptors,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdout
        self.input, self.output = self._process.stdin, self._process.stdout


if sys.platform == "win32":
    import win32api  # type: ignore[import-untyped]
    import win32con  # type: ignore[import-untyped]
    import win32job  # type: ignore[import-untyped]

    class ProcessTree(_Tree):
        """A job object, which Windows ends when the server does."""

        def __init__(self, invocation: Invocation) -> None:
            self._job = win32job.CreateJobObject(None, "")
            limits = win32job.QueryInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation)
            limits["BasicLimitInformation"]["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            win32job.SetInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation, limits)
            self._start(invocation)
            rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
            win32job.AssignProcessToJobObject(self._job, win32api.OpenProcess(rights, False, self._process.pid))

        def wait_for_program(self) -> int:
            return self._process.wait()

        def wait_for_all(self) -> None:
            counts = win32job.JobObjectBasicAccountingInformation
            while win32job.QueryInformationJobObject(self._job, counts)["ActiveProcesses"]:
                time.sleep(0.05)

        def end(self) -> None:
            win32job.TerminateJobObject(self._job, KILLED)

else:

    class ProcessTree(_Tree):
        """The server's side of `supervisor.py`."""

        def __init__(self, invocation: Invocation) -> None:
            self._channel, theirs = socket.socketpair()
            self._group = 0
            descriptors = [theirs.fileno(), *filter(None, [invocation.ruleset])]
            with theirs:
                try:
                    prefix = (*SUPERVISOR, str(theirs.fileno()), str(invocation.ruleset or -1))
                    self._start(invocation, prefix, descriptors)
                except BaseException:
                    self._channel.close()
                    raise

        def wait_for_program(self) -> int:
            with self._channel.makefile("rb") as lines:
                self._group = int(lines.readline() or 0)
                return int(lines.readline() or KILLED)

        def wait_for_all(self) -> None:
            if self._process.wait() and self._group:  # Something killed the supervisor, so do what we can.
                with contextlib.suppress(OSError):
                    os.killpg(self._group, signal.SIGKILL)
            self._channel.close()

        def end(self) -> None:
            with contextlib.suppress(OSError):
                self._channel.shutdown(socket.SHUT_WR)
