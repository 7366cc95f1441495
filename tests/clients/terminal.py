"""Runs a client's terminal interface, for what it shows only there."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time

from seqthink_common.text import without_terminal_codes

PATIENCE_SECONDS = 120
ROWS, COLUMNS = 50, 240
ASKS_FOR_CURSOR = b"\x1b[6n"
MOVES_CURSOR = re.compile(r"\x1b\[[\d;]*[CGH]")


def text_on_screen(command, folder, environment, *, until):
    """All that the program has drawn by the time that it draws `until`, with each gap as one space."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    environment = environment | {"TERM": "xterm-256color"}
    drawn, text = b"", ""
    deadline = time.monotonic() + PATIENCE_SECONDS
    with subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True, **streams) as program:
        while until not in text and program.poll() is None and time.monotonic() < deadline:
            if select.select([ours], [], [], 1)[0]:
                piece = os.read(ours, 65536)
                if ASKS_FOR_CURSOR in piece:
                    os.write(ours, b"\x1b[1;1R")
                drawn += piece
                spaced = MOVES_CURSOR.sub(" ", drawn.decode(errors="replace").replace("\r", "\n"))
                text = " ".join(without_terminal_codes(spaced).split())
        if program.poll() is None:
            os.killpg(program.pid, signal.SIGKILL)
    os.close(ours)
    os.close(theirs)
    return text
