"""The settings and subcommands of this server. It imports nothing heavy, so that --help answers at once."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from seqthink_common.cli.forgetting import configure_forget
from seqthink_common.hooks.clients import ADAPTERS, subscriptions
from seqthink_common.server.program import Command, Finding, Hooks, Program
from seqthink_common.state.settings import HOME, RECEIPTS, ROOTS, Settings
from seqthink_core.hooks.interests import INTERESTS
from seqthink_core.settings import CLAIM_CHECK, INJECTION, SETTINGS, STATUS, STORE

if TYPE_CHECKING:
    from seqthink_common.server.service import Service


def _build(settings: Settings) -> Service:
    from seqthink_core.service import build_service

    return build_service(settings)


def _diagnose(settings: Settings) -> Iterable[Finding]:
    from seqthink_core.commands.doctor import diagnose

    return diagnose(settings)


def _sessions(settings: Settings, options: argparse.Namespace) -> None:
    from seqthink_core.commands.show import run_sessions

    run_sessions(settings, options)


def _show(settings: Settings, options: argparse.Namespace) -> None:
    from seqthink_core.commands.show import run_show

    run_show(settings, options)


def _search(settings: Settings, options: argparse.Namespace) -> None:
    from seqthink_core.commands.show import run_search

    run_search(settings, options)


def _export(settings: Settings, options: argparse.Namespace) -> None:
    from seqthink_core.commands.show import run_export

    run_export(settings, options)


def _import(settings: Settings, options: argparse.Namespace) -> None:
    from seqthink_core.commands.manage import run_import

    run_import(settings, options)


def _restore(settings: Settings, options: argparse.Namespace) -> None:
    from seqthink_core.commands.manage import run_restore

    run_restore(settings, options)


def _purge(settings: Settings, options: argparse.Namespace) -> None:
    from seqthink_core.commands.manage import run_purge

    run_purge(settings, options)


def _forget(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_core.commands.forget import run_forget

    return run_forget(settings, options)


def _catalog(settings: Settings, options: argparse.Namespace) -> None:
    from seqthink_core.commands.catalogs import run_catalog

    run_catalog(settings, options)


def _hook(settings: Settings, options: argparse.Namespace) -> None:
    from seqthink_core.hooks.entry import run_hook

    flags = [f"{setting.flag}={text}" for setting, given in settings.flags.items() for text in given if setting.metavar]
    run_hook([options.client, *flags])


def _command(
    name: str,
    handler: Callable[[Settings, argparse.Namespace], None],
    help: str,
    configure: Callable[[argparse.ArgumentParser], object],
) -> Command:
    def run_command(program: Program, settings: Settings, options: argparse.Namespace) -> int:
        handler(settings, options)
        return 0

    return Command(name, help, run_command, configure)


def _add_session(parser: argparse.ArgumentParser, default: str = "the project's latest") -> None:
    parser.add_argument("session", nargs="?", metavar="SESSION", help=f"a session id (default: {default})")


def _add_scope(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all-projects", action="store_true", help="not only this project's")


def _configure_sessions(parser: argparse.ArgumentParser) -> None:
    _add_scope(parser)
    parser.add_argument("--cleared", action="store_true", help="list those that can be restored")


def _configure_show(parser: argparse.ArgumentParser) -> None:
    _add_session(parser)
    parser.add_argument("--follow", action="store_true", help="keep printing thoughts as they come")


def _configure_search(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="WORD")
    _add_scope(parser)


def _configure_export(parser: argparse.ArgumentParser) -> None:
    _add_session(parser)
    parser.add_argument("--format", choices=("markdown", "json", "mermaid", "html"), default="markdown", type=str.lower)


def _configure_purge(parser: argparse.ArgumentParser) -> None:
    _add_session(parser, "all that this project has cleared")
    _add_scope(parser)


def _configure_catalog(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s list | add NAME -- COMMAND ..."
    parser.add_argument("action", choices=("add", "list"))
    parser.add_argument(
        "words", nargs="*", metavar="NAME -- COMMAND", help="the catalogue, and how to start its server"
    )


PROGRAM = Program(
    name="core",
    summary="An MCP server that keeps a record of reasoning and notices when it stops being true.",
    build=_build,
    settings=SETTINGS,
    diagnose=_diagnose,
    hooks=Hooks(subscriptions(INTERESTS), (ROOTS, HOME, RECEIPTS, STORE, INJECTION, CLAIM_CHECK, STATUS)),
    commands=(
        _command("sessions", _sessions, "list the project's sessions", _configure_sessions),
        _command("show", _show, "draw a session as a tree", _configure_show),
        _command("search", _search, "search the project's thoughts", _configure_search),
        _command("export", _export, "print a session as Markdown, JSON, Mermaid or HTML", _configure_export),
        _command(
            "import",
            _import,
            "add an exported session, or a THOUGHTS_STORAGE_PATH file, to the project",
            lambda parser: parser.add_argument("file", metavar="FILE"),
        ),
        _command(
            "restore",
            _restore,
            "bring back what was cleared",
            lambda parser: _add_session(parser, "what this project cleared last"),
        ),
        _command(
            "hook",
            _hook,
            "answer a client's hook, whose payload is on stdin; install --hooks sets this up",
            lambda parser: parser.add_argument("client", choices=ADAPTERS),
        ),
        _command("purge", _purge, "erase what was cleared, for good", _configure_purge),
        Command("forget", "erase all that core stores about the project", _forget, configure_forget),
        _command("catalog", _catalog, "list tool catalogues, or write one from an MCP server", _configure_catalog),
    ),
)
