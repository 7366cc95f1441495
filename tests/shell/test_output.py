import errno
import tempfile
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqthink_shell.execution import excerpts
from seqthink_shell.execution.output import OutputLog
from tests.shell.support import posix


@given(st.lists(st.binary(max_size=12), max_size=8), st.integers(0, 60), st.integers(0, 30))
def test_the_log_keeps_the_start_and_the_end(pieces, start, length):
    everything = b"".join(pieces)
    with closing(OutputLog(kept=8)) as log:
        for piece in pieces:
            log.append(piece)
        at, data = log.read(start, start + length)
    is_kept = start < 8 or start >= len(everything) - 8
    assert at == (start if is_kept else len(everything) - 8)
    limit = 8 if at < 8 and len(everything) > 16 else None
    assert data == everything[:limit][at : at + length]


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        (b"\x1b[1;31mred\x1b[0m\x1b(B\x1b[K", "red"),
        (b"\x1b]8;;http://a.test\x1b\\link\x1b]8;;\x07", "link"),
        (b"10%\r50%\r100%\r\ndone\r\n", "100%\ndone\n"),
        (b"spin\x1b[1G\x1b[0Kready", "ready"),
        (b"N\bNAME 12%\b\b\b99%", "NAME 99%"),
        (b"a\0b\tc", "a␀b\tc"),
    ],
)
def test_output_reads_as_on_a_terminal(raw, shown):
    assert excerpts.readable(raw) == shown


def test_half_a_character_or_escape_waits_for_its_other_half():
    text, shown = "", 0
    with closing(OutputLog()) as log:
        for byte in "é\x1b[32m🙂".encode():
            log.append(bytes([byte]))
            excerpt = excerpts.head_and_tail(log, shown, is_complete=False)
            assert excerpts.page(log, shown, is_complete=False) == excerpt
            text, shown = text + excerpt.text, excerpt.end
    assert text == "é🙂"


def test_one_endless_line_is_cut_between_characters():
    with closing(OutputLog()) as log:
        log.append(("x" + "語" * 50_000).encode())
        assert "\ufffd" not in excerpts.head_and_tail(log, 0, is_complete=True).text
        assert "\ufffd" not in excerpts.page(log, 0, is_complete=True).text


@posix
def test_a_full_disk_does_not_stall_the_command_and_is_reported(shell, monkeypatch):
    def full(self):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", full)
    notes = shell.call("shell_execute", command="seq 200000").notes
    assert "exit code 0" in notes
    assert "No space left" in notes
