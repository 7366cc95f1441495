"""Starts and ends the browser's process."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from typing import IO

from seqthink_common.text import one_line

_ENDING_SECONDS = 0.8
_QUIET = (
    *("--headless", "--no-first-run", "--no-default-browser-check", "--disable-gpu", "--disable-dev-shm-usage"),
    *("--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-default-apps"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad"),
    *("--mute-audio", "--password-store=basic", "--use-mock-keychain", "--window-size=1280,2000"),
)
# Interception does not see sockets, WebRTC or name lookups, so each has its way out closed.
_CUT_OFF = (
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-features=MediaRouter,DialMediaRouteProvider,WebRtcHideLocalIpsWithMdns,Translate",
)
# The browser talks on descriptors 3 and 4, and exits when they close. So the profile goes even if we are killed.
_LAUNCHER = '"$@" 3<&0 4>&1 </dev/null >/dev/null; rm -rf -- "$0"'


def flags(profile: str, dead_port: int, *, is_root: bool) -> list[str]:
    """The browser's command line. Nothing listens on `dead_port`, which is its only way to the network."""
    own = [f"--user-data-dir={profile}", f"--proxy-server=127.0.0.1:{dead_port}", "--remote-debugging-pipe"]
    sandbox = ["--no-sandbox"] if is_root else []  # It refuses to start as root with one.
    return [*_QUIET, *_CUT_OFF, *own, *sandbox, "about:blank"]


class BrowserProcess:
    def __init__(self, program: str) -> None:
        """Start the browser, with a new profile. Raises OSError."""
        with contextlib.ExitStack() as held, contextlib.ExitStack() as theirs:
            scratch = tempfile.TemporaryDirectory(prefix="seqthink-browser-", ignore_cleanup_errors=True)
            profile = held.enter_context(scratch)
            # Its only proxy is a port that we hold and never listen on.
            dead_end = held.enter_context(socket.socket())
            dead_end.bind(("127.0.0.1", 0))
            self._log = held.enter_context(tempfile.TemporaryFile())
            their_input, our_output = os.pipe()
            our_input, their_output = os.pipe()
            theirs.callback(os.close, their_input)
            theirs.callback(os.close, their_output)
            self.commands = held.enter_context(open(our_output, "wb", buffering=0))
            self.messages = held.enter_context(open(our_input, "rb", buffering=0))
            command = [program, *flags(profile, dead_end.getsockname()[1], is_root=_is_root())]
            self._process = _start(command, profile, their_input, their_output, self._log)
            self._held = held.pop_all()

    def last_words(self) -> str:
        """The line of the browser's log that best says why it ended."""
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        if not lines:
            return ""
        fatal = [line for line in lines if "FATAL" in line]
        return one_line(fatal[0] if fatal else lines[-1], 300)

    def end(self) -> None:
        """End the browser, after a moment in which it can clean up after itself."""
        self.commands.close()
        try:
            self._process.wait(_ENDING_SECONDS)
        except subprocess.TimeoutExpired:
            if sys.platform == "win32":
                self._process.kill()  # Its children are in a job that ends with it.
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def release(self) -> None:
        """Close the pipes and remove the profile. Call it after `end`, once nothing reads from them."""
        self._held.close()


def _is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def _start(command: list[str], profile: str, commands: int, messages: int, log: IO[bytes]) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(end) for end in (commands, messages)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
        )
    # It gets none of our keys. Nor TMPDIR, since it fails when the path of its socket there is long.
    environment = {name: os.environ[name] for name in ("PATH", "LANG", "LD_LIBRARY_PATH") if name in os.environ}
    return subprocess.Popen(
        ["/bin/sh", "-c", _LAUNCHER, profile, *command],
        stdin=commands,
        stdout=messages,
        stderr=log,
        env={**environment, "HOME": profile},
        start_new_session=True,
    )
