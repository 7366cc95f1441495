"""The settings and subcommands of this server. It imports nothing heavy, so that --help answers at once."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING

from seqthink_common.cli.forgetting import configure_forget
from seqthink_common.hooks.clients import subscriptions
from seqthink_common.hooks.events import Action, Kind
from seqthink_common.server.program import Command, Finding, Hooks, Program
from seqthink_common.state.settings import HOME, ROOTS, Settings, whole_number
from seqthink_shell.settings import SETTINGS, UNDO_COMMANDS

if TYPE_CHECKING:
    from seqthink_common.server.service import Service

_CHANGING_TOOLS = (Action.COMMAND, Action.EDIT)
_HOOK_EVENTS = subscriptions(
    {
        Kind.START: (),
        Kind.REQUEST: (),
        Kind.BEFORE_TOOL: _CHANGING_TOOLS,
        Kind.AFTER_TOOL: _CHANGING_TOOLS,
        Kind.BACKGROUND_END: (),
        Kind.STOP: (),
    }
)


def _build(settings: Settings) -> Service:
    from seqthink_shell.service import build_service

    return build_service(settings)


def _diagnose(settings: Settings) -> Iterable[Finding]:
    from seqthink_shell.commands.doctor import diagnose

    return diagnose(settings)


def _configure_changes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="list every file of this change")
    parser.add_argument("--limit", type=whole_number, default=20, help="how many changes to list (default: 20)")


def _changes(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_shell.commands.changes import list_changes

    return list_changes(settings, options)


def _configure_diff(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")


def _diff(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_shell.commands.diff import show_diff

    return show_diff(settings, options)


def _configure_undo(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="restore only these files and folders")


def _undo(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_shell.commands.restoring import undo

    return undo(settings, options)


def _configure_rewind(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "goal",
        nargs="?",
        default="turn",
        metavar="turn|passing|ID",
        help="before the last request that changed files (the default), the last passing test run, or before a change",
    )
    parser.add_argument("--dry-run", action="store_true", help="only show what would happen")
    parser.add_argument("--force", action="store_true", help="also restore the files that you have changed too")


def _rewind(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_shell.commands.restoring import rewind

    return rewind(settings, options)


def _forget(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_shell.commands.forget import forget

    return forget(settings, options)


def _configure_hook(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", choices=_HOOK_EVENTS)


def _hook(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    """Reached only when settings stand before the word `hook`. `cli.main` takes a shorter way otherwise."""
    from seqthink_common.hooks.serving import serve_hook
    from seqthink_shell.hooks.handler import handle

    words = [options.client]
    for setting in (ROOTS, HOME, UNDO_COMMANDS):
        words += [f"{setting.flag}={text}" for text in settings.flags[setting]]
    return serve_hook(words, handle)


PROGRAM = Program(
    name="shell",
    summary="An MCP server that reads, edits and runs, confined and undoable.",
    build=_build,
    settings=SETTINGS,
    commands=(
        Command("changes", "list the latest changes to files, with their ids", _changes, _configure_changes),
        Command("diff", "show what a change did", _diff, _configure_diff),
        Command("undo", "take back a change, or some of its files", _undo, _configure_undo),
        Command("rewind", "take back all that the agent has changed since some moment", _rewind, _configure_rewind),
        Command("forget", "erase all that this server stores about the project", _forget, configure_forget),
        Command(
            "hook",
            "answer a client's hook, whose payload is on stdin; install --hooks sets this up",
            _hook,
            _configure_hook,
        ),
    ),
    diagnose=_diagnose,
    always_needs_token=True,
    hooks=Hooks(_HOOK_EVENTS, (ROOTS, HOME, UNDO_COMMANDS)),
)
