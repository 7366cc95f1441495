"""Seatbelt, the sandbox of macOS. In a profile, the last rule that matches decides."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path

from seqthink_shell.execution.process import Invocation
from seqthink_shell.sandbox.layout import Layout, Sandbox

# Applications that a command opens or scripts would run outside the sandbox. The system's bash (for here
# documents) and xcrun (in front of git and the compilers) make temporary files without regard to TMPDIR.
_PREAMBLE = """\
(version 1)
(allow default)
(deny file-write* appleevent-send lsopen job-creation)
(deny signal)
(allow signal (target same-sandbox))
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|fd/[0-9]+|ttys[0-9]+)$"))
(allow file-write* (regex #"^/private/(var/)?tmp/sh-thd") (regex #"^/private/var/folders/.*/T/xcrun_db"))"""
# So does a bare mktemp, whose names end in a dot and eight or ten random characters.
_MKTEMP = '(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/[^/]*[.]' + "[A-Za-z0-9]" * 8 + '+(/|$)"))'
_NO_NETWORK = """\
(deny network-outbound (remote ip "*:*") (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
(allow network-outbound (remote ip "localhost:*"))"""


class Seatbelt(Sandbox):
    name = "Seatbelt"

    @contextlib.contextmanager
    def confine(self, invocation: Invocation, layout: Layout) -> Iterator[Invocation]:
        profile, paths = _profile(layout)
        # Paths go in as parameters, so that no character in one can be read as part of the profile.
        parameters = [f"-DP{number}={path}" for number, path in enumerate(paths)]
        arguments = ["/usr/bin/sandbox-exec", "-p", profile, *parameters, "--", *invocation.arguments]
        yield dataclasses.replace(invocation, arguments=arguments)

    def gaps(self, layout: Layout) -> list[str]:
        return ["A repository that a command makes is not read-only to it, and commands can ask the keychain service."]


def _profile(layout: Layout) -> tuple[str, list[Path]]:
    hide = "(deny file-read-data file-write* (subpath {0}))\n(deny network-outbound (remote unix-socket (subpath {0})))"
    rules = [
        *((path, "(allow file-read-data file-write* (subpath {0}))") for path in layout.writable),
        *((path, "(deny file-write* (subpath {0}))") for path in layout.read_only),
        *((path, hide) for path in layout.hidden),
    ]
    rules.sort(key=lambda rule: len(rule[0].parts))
    # Rules go by path, so renaming a folder would take what it holds out from under them.
    folders = {
        *(folder for path in layout.hidden for folder in path.parents),
        *(one.parent for one in layout.read_only),
    }
    rules += [
        (folder, "(deny file-write-unlink (literal {0}))") for folder in sorted(filter(layout.is_writable, folders))
    ]
    lines = [rule.format(f'(param "P{number}")') for number, (_, rule) in enumerate(rules)]
    return "\n".join([_PREAMBLE, _MKTEMP, *lines, *[_NO_NETWORK] * (not layout.network)]), [path for path, _ in rules]
