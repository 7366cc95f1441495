"""Stands between the server and its commands, so that no process of a command can outlive either.

This script runs beside the server and forks one supervisor for each command, which is far quicker than starting Python.
Its standard input is a socket, over which each command arrives as descriptors: a channel, the command's input, its
output, and perhaps a Landlock ruleset. On the channel:

- the server sends the arguments, folder, variables and data for descriptor 3, marshalled after their length;
- the supervisor answers with three lines: the program's process id, its exit code, and `over` when all its descendants
  have ended too;
- when the server closes its side, or dies, the supervisor ends them all.

It imports nothing of ours, so that it is small and has no threads, and can fork safely.
"""

import contextlib
import ctypes
import marshal
import os
import select
import signal
import socket
import struct
import sys
import time

assert sys.platform != "win32"

_GRACE_SECONDS = 1
_GIVE_UP_SECONDS = 5
_POLL_SECONDS = 0.25
_COULD_NOT_START = 126
_MOST_DESCRIPTORS = 4

# Numbers from Linux's headers.
_SET_CHILD_SUBREAPER = 36
_SET_NO_NEW_PRIVILEGES = 38
_LANDLOCK_RESTRICT_SELF = 446
_CLOSE_ON_EXEC = 1
_CAPABILITY_VERSION = 0x20080522
_FILE_CAPABILITIES = 0b1011  # CAP_CHOWN, CAP_DAC_OVERRIDE and CAP_FOWNER.

_libc = ctypes.CDLL(None, use_errno=True)


def _call_libc(name: str, *arguments: int | bytes) -> int:
    converted = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result: int = getattr(_libc, name)(*converted)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{name} failed: {os.strerror(ctypes.get_errno())}")
    return result


def _keep_only_file_capabilities() -> None:
    """Root keeps what it needs to work on other users' files in the roots, and no more."""
    with open("/proc/self/status", "rb") as status:
        permitted = next(line for line in status if line.startswith(b"CapPrm"))
    kept = int(permitted.split()[1], 16) & _FILE_CAPABILITIES
    header = struct.pack("=Ii", _CAPABILITY_VERSION, 0)
    # The effective, permitted and inheritable sets, for the first 32 capabilities and then for the next 32.
    _call_libc("capset", header, struct.pack("=6I", kept, kept, 0, 0, 0, 0))


def _confine(ruleset: int) -> None:
    """Put this process, and all that it starts, under a Landlock ruleset."""
    if os.geteuid() == 0:
        _keep_only_file_capabilities()
    _call_libc("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call_libc("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)


def _execute(request: bytes, source: int, sink: int, ruleset: int | None) -> None:
    """Turn this process into the program, which reads from `source` and writes to `sink`. Never returns."""
    try:
        for ours, theirs in ((source, 0), (sink, 1), (sink, 2)):
            os.dup2(ours, theirs)
        arguments, folder, variables, descriptor_3 = marshal.loads(request)
        if sys.platform == "linux" and descriptor_3 is not None:
            memory = _call_libc("memfd_create", b"arguments", _CLOSE_ON_EXEC)  # conda's Python has no os.memfd_create.
            os.pwrite(memory, descriptor_3, 0)
            os.set_inheritable(os.dup2(memory, 3), True)
        os.setsid()
        os.chdir(folder)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and a program would inherit that.
            signal.signal(number, signal.SIG_DFL)
        if ruleset is not None:
            _confine(ruleset)
        os.execve(arguments[0], arguments, variables)
    except Exception as error:
        os.write(2, f"The command could not be started: {error}\n".encode(errors="replace"))
    finally:
        os._exit(_COULD_NOT_START)


def _parents() -> dict[int, int]:
    """The parent of every process."""
    if sys.platform == "darwin":
        with os.popen("/bin/ps -A -o pid= -o ppid=") as listing:
            return {int(line.split()[0]): int(line.split()[1]) for line in listing}
    parents = {}
    for name in filter(str.isdecimal, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                after_name = file.read().rpartition(b")")[2]  # The name may hold anything.
            parents[int(name)] = int(after_name.split()[1])
        except (OSError, IndexError):  # It has just ended.
            continue
    return parents


class _Tree:
    """The program and its descendants."""

    def __init__(self, program: int, channel: int) -> None:
        self._program = program
        self._channel = channel
        self._report(program)

    def is_alive(self) -> bool:
        """Collect the processes that have ended, and say whether any is left."""
        while True:
            try:
                process, status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                # Linux hands orphans to us, so none is left. macOS leaves only the group to go by.
                return sys.platform == "darwin" and _send(-self._program, 0)
            if process == 0:
                return True
            if process == self._program:
                code = os.waitstatus_to_exitcode(status)
                self._report(code if code >= 0 else 128 - code)  # A shell shows a signal as 128 plus its number.

    def end(self) -> None:
        """Ask every process to end, and after a moment kill those that are left."""
        started = time.monotonic()
        self._signal(signal.SIGTERM)
        while self.is_alive():
            waited = time.monotonic() - started
            if waited >= _GIVE_UP_SECONDS:
                return
            if waited > _GRACE_SECONDS:
                self._signal(signal.SIGKILL)
            time.sleep(0.01)

    def _signal(self, number: int) -> None:
        parents = _parents()
        generation = {os.getpid()}
        while generation:
            generation = {process for process, parent in parents.items() if parent in generation}
            for process in generation:
                del parents[process]
                _send(process, number)
        if sys.platform == "darwin":
            _send(-self._program, number)

    def _report(self, number: int) -> None:
        _tell(self._channel, str(number))


def _send(process: int, number: int) -> bool:
    """Send a signal, and say whether that worked."""
    try:
        os.kill(process, number)
    except OSError:
        return False
    return True


def _tell(channel: int, line: str) -> None:
    with contextlib.suppress(OSError):  # The server has gone.
        os.write(channel, f"{line}\n".encode())


def _supervise(channel: int, source: int, sink: int, ruleset: int | None = None) -> None:
    """Start one program, and stay until all its processes have ended."""
    with open(channel, "rb", closefd=False) as stream:
        length = int(stream.readline())
        request = stream.read(length)
    if sys.platform == "linux":
        _call_libc("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, lambda number, frame: None)
    program = os.fork()
    if program == 0:
        _execute(request, source, sink, ruleset)
    os.close(source)  # Only the command may hold its pipes open.
    os.close(sink)

    # With a handler that does nothing, a signal only writes its number to this pipe, where `select` sees it.
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda number, frame: None)
    tree = _Tree(program, channel)
    timeout = _POLL_SECONDS if sys.platform == "darwin" else None
    while tree.is_alive():
        ready, _, _ = select.select([channel, signals], [], [], timeout)
        received = set(os.read(signals, 4096)) if signals in ready else set()
        has_server_closed = channel in ready
        if has_server_closed or received - {signal.SIGCHLD}:
            tree.end()
            break
    _tell(channel, "over")


def main() -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system then collects the supervisors that have ended.
    with socket.socket(fileno=0) as server:
        while descriptors := socket.recv_fds(server, 1, _MOST_DESCRIPTORS)[1]:
            for descriptor in descriptors:
                os.set_inheritable(descriptor, False)
            if os.fork() == 0:
                try:
                    os.dup2(1, 0)  # The server must notice when this script ends, though supervisors go on.
                    _supervise(*descriptors)
                finally:
                    os._exit(0)
            for descriptor in descriptors:
                os.close(descriptor)


if __name__ == "__main__":
    main()
