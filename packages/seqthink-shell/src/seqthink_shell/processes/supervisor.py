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
import sys
import time

assert sys.platform != "win32"

_GRACE_SECONDS = 1
_GIVE_UP_SECONDS = 5
_POLL_SECONDS = 0.25
_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVILEGES = 36, 38
_LANDLOCK_RESTRICT_SELF = 446
_CLOSE_ON_EXEC = 1
_CAPABILITY_VERSION = 0x20080522
_FILE_CAPABILITIES = 0b1011  # CAP_CHOWN, CAP_DAC_OVERRIDE and CAP_FOWNER.

_libc = ctypes.CDLL(None, use_errno=True)


def _call_libc(name: str, *arguments: int | bytes) -> int:
    result: int = getattr(_libc, name)(*(ctypes.c_long(one) if isinstance(one, int) else one for one in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{name} failed: {os.strerror(ctypes.get_errno())}")
    return result


def _confine(ruleset: int) -> None:
    if os.geteuid() == 0:  # Root keeps what it needs to work on other users' files in the roots, and no more.
        with open("/proc/self/status", "rb") as status:
            held = next(int(line.split()[1], 16) for line in status if line.startswith(b"CapPrm"))
        kept = (held & _FILE_CAPABILITIES).to_bytes(4, sys.byteorder)
        _call_libc("capset", _CAPABILITY_VERSION.to_bytes(4, sys.byteorder) + bytes(4), kept + kept + bytes(16))
    _call_libc("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call_libc("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)


def _become(request: bytes, source: int, sink: int, ruleset: int | None) -> None:
    """Turn this process into the program."""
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
        os._exit(126)


def _parents() -> dict[int, int]:
    """The parent of every process."""
    if sys.platform == "darwin":
        with os.popen("/bin/ps -A -o pid= -o ppid=") as listing:
            return {int(line.split()[0]): int(line.split()[1]) for line in listing}
    parents = {}
    for name in filter(str.isdecimal, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                parents[int(name)] = int(file.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):  # It has just ended.
            continue
    return parents


class _Tree:
    def __init__(self, program: int, channel: int) -> None:
        self._program = program
        self._channel = channel
        self._report(program)

    def is_alive(self) -> bool:
        """Collects the processes that have ended. Linux hands orphans to us; macOS leaves only the group to go by."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._program:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self._report(code if code >= 0 else 128 - code)
        except ChildProcessError:
            return sys.platform == "darwin" and _send(-self._program, 0)
        return True

    def end(self) -> None:
        started = time.monotonic()
        self._signal(signal.SIGTERM)
        while self.is_alive() and (waited := time.monotonic() - started) < _GIVE_UP_SECONDS:
            if waited > _GRACE_SECONDS:
                self._signal(signal.SIGKILL)
            time.sleep(0.01)

    def _signal(self, number: int) -> None:
        parents = _parents()
        generation = {os.getpid()}
        while generation := {process for process, parent in parents.items() if parent in generation}:
            for process in generation:
                del parents[process]
                _send(process, number)
        if sys.platform == "darwin":
            _send(-self._program, number)

    def _report(self, number: int) -> None:
        _tell(self._channel, str(number))


def _send(process: int, number: int) -> bool:
    try:
        os.kill(process, number)
    except OSError:
        return False
    return True


def _tell(channel: int, line: str) -> None:
    with contextlib.suppress(OSError):  # The server has gone.
        os.write(channel, f"{line}\n".encode())


def _supervise(channel: int, source: int, sink: int, ruleset: int | None = None) -> None:
    with open(channel, "rb", closefd=False) as stream:
        request = stream.read(int(stream.readline()))
    if sys.platform == "linux":
        _call_libc("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, lambda number, frame: None)
    if not (program := os.fork()):
        _become(request, source, sink, ruleset)
    os.close(source)  # Only the command may hold its pipes open.
    os.close(sink)

    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda number, frame: None)
    tree = _Tree(program, channel)
    while tree.is_alive():
        ready, _, _ = select.select([channel, signals], [], [], _POLL_SECONDS if sys.platform == "darwin" else None)
        if channel in ready or (signals in ready and set(os.read(signals, 4096)) != {signal.SIGCHLD}):
            tree.end()
            break
    _tell(channel, "over")


def main() -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system then collects the supervisors that have ended.
    with socket.socket(fileno=0) as server:
        while descriptors := socket.recv_fds(server, 1, 4)[1]:
            for descriptor in descriptors:
                os.set_inheritable(descriptor, False)
            if not os.fork():
                try:
                    os.dup2(1, 0)  # The server must notice when this script ends, though supervisors go on.
                    _supervise(*descriptors)
                finally:
                    os._exit(0)
            for descriptor in descriptors:
                os.close(descriptor)


if __name__ == "__main__":
    main()
