"""Runs a command line in this process."""

import contextlib
import io
import os
import sys
from dataclasses import dataclass

import pytest

from seqthink_common.cli.main import execute
from tests.common.sample_server import PROGRAM

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
not_as_root = pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="needs permissions that bind")


@dataclass
class Ended:
    status: int
    out: str
    err: str


def enter(*words, program=PROGRAM):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = execute(program, [*map(str, words)])
    return Ended(status, out.getvalue(), err.getvalue())
