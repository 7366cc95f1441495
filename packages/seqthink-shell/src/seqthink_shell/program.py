"""The settings and subcommands of this server. It imports nothing heavy, so that --help answers at once."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING

from seqthink_common.cli.program import Command, Finding, Program
from seqthink_common.cli.settings import Settings, whole_number
from seqthink_shell.settings import SETTINGS

if TYPE_CHECKING:
    from seqthink_common.server.service import Service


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


def _undo(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_shell.commands.changes import undo

    return undo(settings, options)


PROGRAM = Program(
    name="shell",
    summary="An MCP server that reads, edits and runs, confined and undoable.",
    build=_build,
    settings=SETTINGS,
    commands=(
        Command("changes", "list the latest changes to files, with their ids", _changes, _configure_changes),
        Command("undo", "take back a change", _undo, lambda parser: parser.add_argument("id", metavar="ID")),
    ),
    diagnose=_diagnose,
    always_needs_token=True,
)
