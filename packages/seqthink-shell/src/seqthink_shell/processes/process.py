"""Starts a program so that all the processes it leads to can be awaited and ended together.

Windows and the other systems each have their own `Starter`, which gives a `ProcessTree`. That has:

- the pipes `input` and `output`. Standard error joins the output, so that the two keep their order;
- `wait_for_program`, which blocks until the program itself exits, and gives its exit code;
- `wait_for_all`, to call after that, which blocks until all that the program started has ended too;
- `end`, which ends them all.
"""

import contextlib
import io
import marshal
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

SUPERVISOR = (sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py")))
KILLED = 137
"""The exit code of a program that was ended by force, as a shell reports it."""


@dataclass(frozen=True)
class Invocation:
    """What it takes to start one program."""

    arguments: Sequence[str]
    folder: Path
    variables: Mapping[str, str]
    takes_input: bool = False
    """Otherwise it reads the null device: given a pipe, ripgrep and others would search that instead of the folder."""
    ruleset: int | None = None
    """The descriptor of a Landlock ruleset."""
    descriptor_3: bytes | None = None
    """What the program can read from that descriptor. Linux only."""


if sys.platform == "win32":
    import win32api  # type: ignore[import-untyped]
    import win32con  # type: ignore[import-untyped]
    import win32job  # type: ignore[import-untyped]

    class ProcessTree:
        """A job object, which Windows ends when the server does."""

        def __init__(self, invocation: Invocation) -> None:
            self._job = win32job.CreateJobObject(None, "")
            limits = win32job.QueryInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation)
            limits["BasicLimitInformation"]["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            win32job.SetInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation, limits)
            self._process = subprocess.Popen(
                invocation.arguments,
                bufsize=0,
                stdin=subprocess.PIPE if invocation.takes_input else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=invocation.folder,
                env=invocation.variables,
                creationflags=subprocess.CREATE_NO_WINDOW,
            )
            assert self._process.stdout
            self.input, self.output = self._process.stdin, self._process.stdout
            rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
            try:
                win32job.AssignProcessToJobObject(self._job, win32api.OpenProcess(rights, False, self._process.pid))
            except win32api.error as error:
                if self._process.poll() is None:  # A program that has already ended cannot join, and need not.
                    with self._process:
                        self._process.kill()
                    raise OSError(f"Windows would not put the command in a job: {error.strerror}") from error

        def wait_for_program(self) -> int:
            return self._process.wait()

        def wait_for_all(self) -> None:
            counts = win32job.JobObjectBasicAccountingInformation
            while win32job.QueryInformationJobObject(self._job, counts)["ActiveProcesses"]:
                time.sleep(0.05)

        def end(self) -> None:
            win32job.TerminateJobObject(self._job, KILLED)

    class Starter:
        def start(self, invocation: Invocation) -> ProcessTree:
            return ProcessTree(invocation)

        def close(self) -> None:
            """Nothing runs between commands."""

else:

    class ProcessTree:
        """The server's side of one supervisor. `supervisor.py` describes the lines that come over the channel."""

        def __init__(self, channel: socket.socket, input: BinaryIO | None, output: BinaryIO) -> None:
            self.input, self.output = input, output
            self._channel = channel
            self._lines = channel.makefile("rb")
            self._group = 0

        def wait_for_program(self) -> int:
            self._group = int(self._next_line() or 0)
            return int(self._next_line() or KILLED)

        def wait_for_all(self) -> None:
            with self._channel, self._lines, contextlib.suppress(OSError):
                has_supervisor_died = not self._next_line()
                if has_supervisor_died and self._group:  # Ending the program's group is all that can still be done.
                    os.killpg(self._group, signal.SIGKILL)

        def end(self) -> None:
            """Closing our side of the channel tells the supervisor to end them all."""
            with contextlib.suppress(OSError):
                self._channel.shutdown(socket.SHUT_WR)

        def _next_line(self) -> bytes:
            with contextlib.suppress(ConnectionError):
                return self._lines.readline()
            return b""

    class _Script(NamedTuple):
        """The running `supervisor.py`, and the socket over which it takes requests."""

        process: subprocess.Popen[bytes]
        requests: socket.socket

    class Starter:
        """Runs `supervisor.py` from the first command on, and again should something end it. Safe for threads."""

        def __init__(self) -> None:
            self._lock = threading.RLock()
            self._script: _Script | None = None

        def start(self, invocation: Invocation) -> ProcessTree:
            """Raises OSError."""
            arguments = list(map(os.fsencode, invocation.arguments))
            variables = {os.fsencode(name): os.fsencode(value) for name, value in invocation.variables.items()}
            request = marshal.dumps((arguments, os.fsencode(invocation.folder), variables, invocation.descriptor_3))
            # The supervisor's ends are closed here once handed over. Ours are closed only if something fails.
            with contextlib.ExitStack() as ours, contextlib.ExitStack() as theirs:
                channel, their_channel = socket.socketpair()
                ours.enter_context(channel)
                theirs.enter_context(their_channel)
                output, sink = _pipe(ours, theirs)
                if invocation.takes_input:
                    source, input = _pipe(theirs, ours)
                else:
                    source, input = theirs.enter_context(open(os.devnull, "rb")), None
                descriptors = [their_channel.fileno(), source.fileno(), sink.fileno()]
                if invocation.ruleset is not None:
                    descriptors.append(invocation.ruleset)
                self._hand_over(descriptors)
                theirs.close()
                channel.sendall(b"%d\n" % len(request) + request)
                ours.pop_all()
            return ProcessTree(channel, input, output)

        def close(self) -> None:
            with self._lock:
                if self._script:
                    self._script.requests.close()
                    self._script.process.wait()
                    self._script = None

        def _hand_over(self, descriptors: Sequence[int]) -> None:
            with self._lock:
                if self._script and self._script.process.poll() is not None:
                    self.close()
                if self._script is None:
                    self._script = _run_script()
                socket.send_fds(self._script.requests, [b"."], descriptors)

    def _run_script() -> _Script:
        requests, theirs = socket.socketpair()
        with theirs, contextlib.ExitStack() as on_failure:
            on_failure.enter_context(requests)
            # In a session of its own, so that it outlives a kill of the server's group, and can clear up after it.
            process = subprocess.Popen(
                SUPERVISOR,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
            on_failure.pop_all()
        return _Script(process, requests)

    def _pipe(readers: contextlib.ExitStack, writers: contextlib.ExitStack) -> tuple[BinaryIO, BinaryIO]:
        """A pipe's reading and writing end, each of which is closed with the stack that is given for it."""
        read, write = os.pipe()
        return readers.enter_context(io.FileIO(read, "r")), writers.enter_context(io.FileIO(write, "w"))
