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

# Numbers from Linux's headers: system calls and their flags, and then the bits of rights.
_CREATE_RULESET = 444
_ADD_RULE = 445
_ASK_VERSION = 1
_RULE_FOR_PATH = 1

_EXECUTE = 1 << 0
_WRITE_FILE = 1 << 1
_READ_FILE = 1 << 2
_READ_DIR = 1 << 3
_MAKE_DEVICES = 1 << 6 | 1 << 11
_TRUNCATE = 1 << 14
_CONNECT_UNIX = 1 << 16
_BASIC_RIGHTS = (1 << 15) - 1
_RIGHTS_OF_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _CONNECT_UNIX
_TCP = 0b0011
_UDP = 0b1100
_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11

# The version of the kernel's interface that first controls each.
_TRUNCATE_VERSION = 3
_TCP_VERSION = 4
_SCOPE_VERSION = 6
_UNIX_VERSION = 9
_UDP_VERSION = 10

_DEVICES = [Path("/dev", name) for name in ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")]

_libc = ctypes.CDLL(None, use_errno=True)


def _syscall(*arguments: int | bytes | None) -> int:
    converted = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result: int = _libc.syscall(*converted)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def kernel_version() -> int:
    """The version of the kernel's Landlock interface, or 0 when it has none."""
    try:
        return _syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)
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
        handled = _BASIC_RIGHTS
        if self._version >= _UNIX_VERSION:
            handled |= _CONNECT_UNIX
        ruleset = self._create_ruleset(handled, network=layout.network)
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
        for path in layout.hidden:
            if os.path.exists(path) and any(folder in path.parents for folder in layout.writable):
                return [
                    f"Since {path} is hidden, commands cannot add or remove entries directly in the folders above it."
                ]
        return []

    def _create_ruleset(self, file_rights: int, *, network: bool) -> int:
        """The descriptor of a ruleset that forbids these rights, and all else that the kernel can, until granted."""
        network_rights = scopes = 0
        if not network:
            network_rights = _TCP | _UDP if self._version >= _UDP_VERSION else _TCP
        if self._version >= _SCOPE_VERSION:
            scopes = _ABSTRACT_SOCKETS_AND_SIGNALS
        attributes = struct.pack("=QQQ", file_rights, network_rights, scopes)
        return _syscall(_CREATE_RULESET, attributes, len(attributes), 0)


def _grants(layout: Layout) -> Iterator[tuple[str, int]]:
    """Each path with the rights to grant below it. A hidden path is left out by granting all its neighbours."""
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
        return
    if tree in holes:
        return
    on_the_way = {hole.parts[depth] for hole in holes}
    with contextlib.suppress(OSError):
        for name in os.listdir(tree):
            if name not in on_the_way:
                yield os.path.join(tree, name)
    for name in on_the_way:
        yield from _around(tree / name, holes)


def _grant(ruleset: int, path: str, rights: int) -> None:
    """What cannot be granted stays forbidden. A link needs nothing, since its target is judged where it lies."""
    with contextlib.suppress(OSError):
        descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        try:
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
                rights &= _RIGHTS_OF_FILES
            _syscall(_ADD_RULE, ruleset, _RULE_FOR_PATH, struct.pack("=Qi", rights, descriptor), 0)
        finally:
            os.close(descriptor)
