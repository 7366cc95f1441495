"""Landlock: the kernel grants access folder by folder. It needs no privileges, but has no way to take a grant back."""

import contextlib
import ctypes
import dataclasses
import os
import stat
import struct
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from seqthink_shell.processes.process import Invocation
from seqthink_shell.sandbox.layout import Layout, Sandbox, UnavailableError

assert sys.platform == "linux"

_CREATE_RULESET, _ADD_RULE = 444, 445
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICES = 1 << 6 | 1 << 11
_TRUNCATE, _CONNECT_UNIX = 1 << 14, 1 << 16
_BASIC_RIGHTS = (1 << 15) - 1
_RIGHTS_OF_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _CONNECT_UNIX
_TCP, _UDP = 0b0011, 0b1100
_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11
# The version of the kernel's interface that first controls each.
_TRUNCATE_VERSION, _TCP_VERSION, _SCOPE_VERSION, _UNIX_VERSION, _UDP_VERSION = 3, 4, 6, 9, 10
_DEVICES = [Path("/dev", name) for name in ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")]

_libc = ctypes.CDLL(None, use_errno=True)


def _syscall(*arguments: int | bytes | None) -> int:
    result: int = _libc.syscall(*(ctypes.c_long(one) if isinstance(one, int) else one for one in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def kernel_version() -> int:
    try:
        return _syscall(_CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


class Landlock(Sandbox):
    name = "Landlock"

    def __init__(self) -> None:
        self._version = kernel_version()

    @contextlib.contextmanager
    def confine(self, invocation: Invocation, layout: Layout) -> Iterator[Invocation]:
        if self._version < _TRUNCATE_VERSION:
            raise UnavailableError("it needs Linux 6.2 or newer, with Landlock switched on")
        if self._version < _TCP_VERSION and not layout.network:
            raise UnavailableError("it needs Linux 6.7 or newer to cut off the network")
        handled = _BASIC_RIGHTS | _CONNECT_UNIX * (self._version >= _UNIX_VERSION)
        network = 0 if layout.network else _TCP | _UDP * (self._version >= _UDP_VERSION)
        scopes = _ABSTRACT_SOCKETS_AND_SIGNALS * (self._version >= _SCOPE_VERSION)
        attributes = struct.pack("=QQQ", handled, network, scopes)
        ruleset = _syscall(_CREATE_RULESET, attributes, len(attributes), 0)
        try:
            for path, rights in _grants(layout):
                _grant(ruleset, path, rights & handled)
            yield dataclasses.replace(invocation, ruleset=ruleset)
        finally:
            os.close(ruleset)

    def gaps(self, layout: Layout) -> list[str]:
        gaps = [
            "Commands can change .git/hooks, .git/config and MCP config files inside a root.",
            "Commands can list the names in hidden folders, and change the modes and times of your files anywhere.",
        ]
        if self._version < _UNIX_VERSION:
            gaps.append("Commands can reach the sockets of services such as Docker and systemd.")
        if not layout.network and self._version < _UDP_VERSION:
            gaps.append("Commands can still use UDP.")
        return gaps

    def obstacles(self, layout: Layout) -> list[str]:
        return [
            f"Since {path} is hidden, commands cannot add or remove entries directly in the folders above it."
            for path in layout.hidden
            if os.path.exists(path) and any(folder in path.parents for folder in layout.writable)
        ][:1]


def _grants(layout: Layout) -> Iterator[tuple[str, int]]:
    hidden = [path for path in layout.hidden if os.path.exists(path)]
    yield "/", _READ_DIR
    for path in _around(Path("/"), [*hidden, Path("/dev")]):
        yield path, _EXECUTE | _READ_FILE | _CONNECT_UNIX
    for folder in (*layout.writable, *_DEVICES):
        for path in _around(folder, hidden):
            yield path, (_BASIC_RIGHTS | _CONNECT_UNIX) & ~_MAKE_DEVICES


def _around(tree: Path, holes: Sequence[Path]) -> Iterator[str]:
    """The largest parts of a tree that hold none of the holes."""
    depth = len(tree.parts)
    holes = [hole for hole in holes if hole.parts[:depth] == tree.parts]
    if not holes:
        yield str(tree)
    elif tree not in holes:
        on_the_way = {hole.parts[depth] for hole in holes}
        with contextlib.suppress(OSError):
            yield from (os.path.join(tree, name) for name in os.listdir(tree) if name not in on_the_way)
        for name in on_the_way:
            yield from _around(tree / name, holes)


def _grant(ruleset: int, path: str, rights: int) -> None:
    """What cannot be granted stays forbidden. A link needs nothing, since its target is judged where it lies."""
    with contextlib.suppress(OSError):
        descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        try:
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
                rights &= _RIGHTS_OF_FILES
            _syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
        finally:
            os.close(descriptor)
