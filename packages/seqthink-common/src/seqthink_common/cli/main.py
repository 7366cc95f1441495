"""The command line of every server. Heavy imports wait until a command needs them."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from seqthink_common.cli.client_commands import MOUNTING_COMMANDS
from seqthink_common.cli.commands import INTERRUPTED, TOOL_COMMANDS
from seqthink_common.errors import SeqthinkError, SettingError
from seqthink_common.server.program import Command, Program
from seqthink_common.state.settings import COMMON_SETTINGS, HTTP, HTTP_NAMES, TOKEN, Setting, Settings
from seqthink_common.text import inert
from seqthink_common.transport.endpoint import Endpoint


def settings_of(program: Program) -> list[Setting[Any]]:
    """Every setting that a program takes: its own, and those that all servers share."""
    return [*program.settings, *COMMON_SETTINGS]


def commands_of(program: Program) -> list[Command]:
    """Every subcommand that a program has: its own, and those that all servers share."""
    return [*program.commands, *TOOL_COMMANDS, *MOUNTING_COMMANDS]


def build_parser(program: Program) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=program.command,
        usage="%(prog)s [settings] [COMMAND ...]",
        description=f"{program.summary} With no command, it serves MCP on stdio.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    parser.set_defaults(run=_serve)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", prog=program.command)
    _add_settings(parser, settings_of(program), "before")
    for command in commands_of(program):
        subparser = subparsers.add_parser(command.name, help=command.help, description=command.help, allow_abbrev=False)
        subparser.set_defaults(run=command.run)
        command.configure(subparser)
        subparser.usage = " ".join(subparser.format_usage().split()[1:]).replace("%", "%%") + " [settings]"
        _add_settings(subparser, settings_of(program), "after")
    return parser


def _add_settings(parser: argparse.ArgumentParser, declared: Sequence[Setting[Any]], side: str) -> None:
    """Offer every setting as a flag, on one `side` of the command: "before" or "after".

    Each side has its own destinations, or argparse would let one wipe out the other.
    """
    group = parser.add_argument_group("settings")
    for setting in declared:
        destination = f"{side} {setting.name}"
        help_text = f"{setting.help} [{', '.join(setting.variables)}]".replace("%", "%%")
        if setting.metavar:
            group.add_argument(setting.flag, dest=destination, help=help_text, action="append", metavar=setting.metavar)
        else:
            group.add_argument(setting.flag, dest=destination, help=help_text, action="append_const", const="1")


def parse_command_line(program: Program, words: Sequence[str]) -> tuple[Settings, argparse.Namespace]:
    """The settings, which may stand before the command or after it, and its own options. Raises SettingError."""
    parser = build_parser(program)
    options, unplaced = parser.parse_known_args(words)
    if unplaced:
        # argparse closes the list of a call's arguments at the first flag.
        has_unknown_flag = any(word.startswith("-") for word in unplaced)
        if has_unknown_flag or "call_arguments" not in options:
            parser.error(f"unrecognized arguments: {' '.join(unplaced)}")
        options.call_arguments += unplaced
    return _read_settings(settings_of(program), options), options


def parse_settings(own_settings: Sequence[Setting[Any]], words: Sequence[str]) -> Settings:
    """The settings among `words`, for a program that has these besides the shared ones. Raises SettingError."""
    declared = [*own_settings, *COMMON_SETTINGS]
    parser = argparse.ArgumentParser(allow_abbrev=False)
    _add_settings(parser, declared, "after")
    options, _ = parser.parse_known_args(words)
    return _read_settings(declared, options)


def _read_settings(declared: Sequence[Setting[Any]], options: argparse.Namespace) -> Settings:
    flags = {}
    for setting in declared:
        before = getattr(options, f"before {setting.name}", None) or []
        after = getattr(options, f"after {setting.name}", None) or []
        flags[setting] = before + after
    return Settings(flags, os.environ)


def execute(program: Program, words: Sequence[str]) -> int:
    """Run a command line and return its exit status."""
    try:
        settings, options = parse_command_line(program, words)
        if options.version:
            print(f"{program.command} {program.version}")
            return 0
        return int(options.run(program, settings, options))
    except SeqthinkError as error:
        print(f"{program.command}: {inert(str(error))}", file=sys.stderr)
        return 2


def run(program: Program) -> NoReturn:
    """Run the process's own command line, and exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="")
    try:
        status = execute(program, sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:  # As after `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        status = 0
    sys.exit(status)


def _serve(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    endpoint = _endpoint(program, settings)
    # Start-up is nearly all imports, which make no garbage: collecting during them costs a tenth of it.
    gc.disable()
    from seqthink_common.server.dispatch import Dispatcher
    from seqthink_common.server.lifetime import run_until_stopped

    if endpoint:
        from seqthink_common.transport.http import listen, serve_http

        serve = partial(serve_http, endpoint=endpoint, listener=listen(endpoint.address))
    else:
        from seqthink_common.transport.stdio import serve_stdio

        serve = partial(serve_stdio)
    dispatcher = Dispatcher(program, settings)
    gc.freeze()
    gc.enable()
    run_until_stopped(dispatcher, serve(dispatcher))
    return 0


def _endpoint(program: Program, settings: Settings) -> Endpoint | None:
    """Where to serve HTTP, or None for stdio. Raises SettingError when a token is needed and missing."""
    address = settings[HTTP]
    if address is None:
        return None
    needs_token = program.always_needs_token or not address.is_loopback
    if needs_token and not settings[TOKEN]:
        occasion = "with this server" if address.is_loopback else "off loopback"
        raise SettingError(
            f"Serving HTTP {occasion} needs a bearer token. "
            "Set SEQTHINK_TOKEN to a long random value, and give the same to each client."
        )
    return Endpoint(address, settings[TOKEN], settings[HTTP_NAMES])
