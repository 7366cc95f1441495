"""Stands between the server and one command, so that no process of the command can outlive either.

    python supervisor.py CHANNEL RULESET PROGRAM [ARGUMENT ...]

It writes two lines to the socket CHANNEL, the program's process id and later its exit code, and ends when all the
program's descendants have. When the server closes its side, or dies, it ends them. RULESET is a Landlock ruleset for
the program, or -1. It starts once for every command, so it imports next to nothing, and nothing of ours.
"""

import os
import select
import signal
import sys
import time

assert sys.platform != "win32"

_GRACE_SECONDS = 1
_GIVE_UP_SECONDS = 5
_POLL_SECONDS = 0.25
_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVILEGES = 36, 38
_LANDLOCK_RESTRICT_SELF = 446
_CAPABILITY_VERSION = 0x20080522
_FILE_CAPABILITIES = 0b1011  # CAP_CHOWN, CAP_DAC_OVERRIDE and CAP_FOWNER.


def _call_libc(name: str, *arguments: object) -> None:
    import ctypes

    typed = [ctypes.c_long(one) if isinstance(one, int) else one for one in arguments]
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*typed) < 0:
        raise OSError(ctypes.get_errno(), f"{name} failed: {os.strerror(ctypes.get_errno())}")


def confine(ruleset: int) -> None:
    if os.geteuid() == 0:  # Root keeps what it needs to work on other users' files in the roots, and no more.
        with open("/proc/self/status", "rb") as status:
            held = next(int(line.split()[1], 16) for line in status if line.startswith(b"CapPrm"))
        kept = (held & _FILE_CAPABILITIES).to_bytes(4, sys.byteorder)
        _call_libc("capset", _CAPABILITY_VERSION.to_bytes(4, sys.byteorder) + bytes(4), kept + kept + bytes(16))
    _call_libc("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call_libc("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _start(command: list[str], ruleset: int) -> int:
    if child := os.fork():
        return child
    try:
        os.setsid()
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and a program would inherit that.
            signal.signal(number, signal.SIG_DFL)
        if ruleset >= 0:
            confine(ruleset)
        os.execv(command[0], command)
    except OSError as error:
        os.write(2, f"Could not start {command[0]}: {error.strerror}\n".encode(errors="replace"))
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
        try:  # noqa: SIM105 - contextlib takes long to import.
            os.write(self._channel, b"%d\n" % number)
        except OSError:  # The server has gone.
            pass


def _send(process: int, number: int) -> bool:
    try:
        os.kill(process, number)
    except OSError:
        return False
    return True


def main() -> None:
    given, ruleset = map(int, sys.argv[1:3])
    channel = os.dup(given)  # Low enough for `select`, and closed to the program.
    os.close(given)
    if sys.platform == "linux":
        _call_libc("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    tree = _Tree(_start(sys.argv[3:], ruleset), channel)
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):  # Only the command may hold its pipes open.
        os.dup2(null, descriptor)

    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda number, frame: None)
    while tree.is_alive():
        ready, _, _ = select.select([channel, signals], [], [], _POLL_SECONDS if sys.platform == "darwin" else None)
        if channel in ready or (signals in ready and set(os.read(signals, 4096)) != {signal.SIGCHLD}):
            tree.end()
            return


if __name__ == "__main__":
    main()
