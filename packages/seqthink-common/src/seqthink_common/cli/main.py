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
from seqthink_common.cli.commands import TOOL_COMMANDS
from seqthink_common.cli.program import Command, Program
from seqthink_common.cli.settings import COMMON_SETTINGS, HTTP, HTTP_NAMES, TOKEN, Setting, Settings
from seqthink_common.errors import SeqthinkError, SettingError
from seqthink_common.text import inert
from seqthink_common.transport.endpoint import Endpoint


def settings_of(program: Program) -> list[Setting[Any]]:
    return [*program.settings, *COMMON_SETTINGS]


def commands_of(program: Program) -> list[Command]:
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
    _add_settings(parser, program, "before")
    for command in commands_of(program):
        subparser = subparsers.add_parser(command.name, help=command.help, description=command.help, allow_abbrev=False)
        subparser.set_defaults(run=command.run)
        command.configure(subparser)
        subparser.usage = " ".join(subparser.format_usage().split()[1:]).replace("%", "%%") + " [settings]"
        _add_settings(subparser, program, "after")
    return parser


def _add_settings(parser: argparse.ArgumentParser, program: Program, side: str) -> None:
    """Each side of the command has its own destinations, or argparse would let one wipe out the other."""
    group = parser.add_argument_group("settings")
    for setting in settings_of(program):
        form: dict[str, Any] = (
            {"action": "append", "metavar": setting.metavar}
            if setting.metavar
            else {"action": "append_const", "const": "1"}
        )
        help_text = f"{setting.help} [{', '.join(setting.variables)}]".replace("%", "%%")
        group.add_argument(setting.flag, dest=f"{side} {setting.name}", help=help_text, **form)


def parse_command_line(program: Program, words: Sequence[str]) -> tuple[Settings, argparse.Namespace]:
    """Settings may stand before the command or after it. Raises SettingError."""
    parser = build_parser(program)
    options, rest = parser.parse_known_args(words)
    # argparse closes the list of a call's arguments at the first flag.
    if rest and ("call_arguments" not in options or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    elif rest:
        options.call_arguments += rest
    flags = {
        setting: [text for side in ("before", "after") for text in vars(options).get(f"{side} {setting.name}") or ()]
        for setting in settings_of(program)
    }
    return Settings(flags, os.environ), options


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
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="")
    try:
        status = execute(program, sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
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
    if (address := settings[HTTP]) is None:
        return None
    if not settings[TOKEN] and (program.always_needs_token or not address.is_loopback):
        raise SettingError(
            f"Serving HTTP {'with this server' if address.is_loopback else 'off loopback'} needs a bearer token. "
            "Set SEQTHINK_TOKEN to a long random value, and give the same to each client."
        )
    return Endpoint(address, settings[TOKEN], settings[HTTP_NAMES])
