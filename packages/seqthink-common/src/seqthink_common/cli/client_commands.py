"""The subcommands that every server has for mounting it. Light to import."""

import argparse

from seqthink_common.files.roots import real_path
from seqthink_common.install.clients import CLIENTS
from seqthink_common.server.program import Command, Program
from seqthink_common.state.settings import Settings


def _configure_client(parser: argparse.ArgumentParser, nargs: str | None = None) -> None:
    parser.add_argument("client", nargs=nargs, choices=CLIENTS, metavar="CLIENT", help=", ".join(CLIENTS))
    parser.add_argument(
        "--config", type=real_path, metavar="FILE", help="the client's file to use (default: its user-wide one)"
    )


def _configure_install(parser: argparse.ArgumentParser) -> None:
    _configure_client(parser)
    parser.add_argument(
        "--env", action="append", default=[], metavar="KEY=VALUE", help="a variable for the server; repeatable"
    )
    parser.add_argument(
        "--hooks", action="store_true", help="for core and shell: also cover what the client's own tools do"
    )
    parser.add_argument("--print", action="store_true", help="show the entry, and change nothing")


def _configure_doctor(parser: argparse.ArgumentParser) -> None:
    _configure_client(parser, nargs="?")
    parser.add_argument("--inside", choices=("files", "plain"), help=argparse.SUPPRESS)  # How doctor calls itself.


def _install(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_common.install.commands import install

    return install(program, settings, options)


def _uninstall(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_common.install.commands import uninstall

    return uninstall(program, settings, options)


def _doctor(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_common.doctor.report import doctor

    return doctor(program, settings, options)


MOUNTING_COMMANDS = (
    Command("install", "add this server to a client, with the flags given", _install, _configure_install),
    Command("uninstall", "remove this server from a client", _uninstall, _configure_client),
    Command("doctor", "start this server as its clients would, and report what is wrong", _doctor, _configure_doctor),
)
