"""Seatbelt, the sandbox of macOS. In a profile, the last rule that matches decides."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from seqthink_shell.processes.process import Invocation
from seqthink_shell.sandbox.layout import Layout, Sandbox

_MKTEMP_NAME = "[^/]*[.]" + "[A-Za-z0-9]" * 8 + "+"  # A dot, and eight or more random characters.
_BASE_RULES = f"""\
(version 1)
(allow default)
(deny file-write* file-mount)
; Applications that a command opens or scripts would run outside the sandbox.
(deny appleevent-send lsopen job-creation)
; With its task port, one process can control another.
(deny signal mach-priv-task-port mach-task-name)
(allow signal mach-priv-task-port mach-task-name (target same-sandbox))
; F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file that is only open for reading.
(deny system-fcntl (fcntl-command 80 110))
; This would type into the user's terminal. Some versions of macOS do not know the name.
(if (defined? 'TIOCSTI) (deny file-ioctl (ioctl-command TIOCSTI)))
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|fd/[0-9]+|ttys[0-9]+)$"))
; The system's bash (for here documents), xcrun (in front of git and the compilers) and mktemp ignore TMPDIR.
(allow file-write* (regex #"^/private/(var/)?tmp/sh-thd") (regex #"^/private/var/folders/.*/T/xcrun_db"))
(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/{_MKTEMP_NAME}(/|$)"))
; A system service works outside the sandbox, so only those below can be reached.
(deny mach-lookup)"""

# Each name follows "com.apple.".
_LOCAL_SERVICES = (
    *("system.opendirectoryd.libinfo", "system.opendirectoryd.membership"),  # Users and groups.
    "bsd.dirhelper",  # The user's temporary folder.
    *("logd", "system.logger", "system.notification_center", "distributed_notifications@Uv3"),
    *("cfprefsd.daemon", "cfprefsd.agent"),  # Preferences.
    "FSEvents",  # Watching files.
    *("fonts", "FontObjectsServer", "PowerManagement.control", "sysmond"),
    *("lsd.mapdb", "coreservices.launchservicesd"),  # Finding an application, which lsopen would then refuse to start.
    *("SecurityServer", "securityd.xpc", "trustd", "trustd.agent", "ocspd"),  # Signatures and certificates.
)
_NETWORK_SERVICES = (
    *("networkd", "dnssd.service"),
    *("SystemConfiguration.configd", "SystemConfiguration.DNSConfiguration"),  # Proxies and name servers.
)
_NO_NETWORK = """\
(deny network-outbound (remote ip "*:*") (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
(allow network-outbound (remote ip "localhost:*"))"""

_WRITABLE = "(allow file-read-data file-write* (subpath {0}))"
_READ_ONLY = "(deny file-write* (subpath {0}))"
_HIDDEN = "(deny file-read-data file-write* (subpath {0}))\n(deny network-outbound (remote unix-socket (subpath {0})))"
_PINNED = "(deny file-write-unlink (literal {0}))"


class _PathRule(NamedTuple):
    path: Path
    template: str


class Seatbelt(Sandbox):
    name = "Seatbelt"

    @contextlib.contextmanager
    def confine(self, invocation: Invocation, layout: Layout) -> Iterator[Invocation]:
        profile = [_BASE_RULES, _service_rule(layout)]
        parameters = []
        # Paths go in as parameters, so that no character in one can be read as part of the profile.
        for number, rule in enumerate(_path_rules(layout)):
            parameters.append(f"-DP{number}={rule.path}")
            profile.append(rule.template.format(f'(param "P{number}")'))
        if not layout.network:
            profile.append(_NO_NETWORK)
        arguments = ["/usr/bin/sandbox-exec", "-p", "\n".join(profile), *parameters, "--", *invocation.arguments]
        yield dataclasses.replace(invocation, arguments=arguments)

    def gaps(self, layout: Layout) -> list[str]:
        return ["A repository that a command makes is not read-only to it, and commands can ask the keychain service."]


def _service_rule(layout: Layout) -> str:
    services = [*_LOCAL_SERVICES, *_NETWORK_SERVICES] if layout.network else list(_LOCAL_SERVICES)
    names = " ".join(f'(global-name "com.apple.{service}")' for service in services)
    return f"(allow mach-lookup {names})"


def _path_rules(layout: Layout) -> list[_PathRule]:
    """Those for deeper paths come later, so that they decide."""
    rules = [_PathRule(path, _WRITABLE) for path in layout.writable]
    rules += [_PathRule(path, _READ_ONLY) for path in layout.read_only]
    rules += [_PathRule(path, _HIDDEN) for path in layout.hidden]
    rules.sort(key=lambda rule: len(rule.path.parts))
    pinned = layout.folders_to_pin(list(layout.hidden), list(layout.read_only))
    return rules + [_PathRule(folder, _PINNED) for folder in pinned]
