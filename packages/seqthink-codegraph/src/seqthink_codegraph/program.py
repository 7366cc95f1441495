"""The settings and subcommands of this server. It imports nothing heavy, so that --help answers at once."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from seqthink_codegraph.index.workers import new_workers
from seqthink_codegraph.settings import SETTINGS
from seqthink_common.server.program import Command, Finding, Program
from seqthink_common.server.workers import Workers
from seqthink_common.state.settings import Settings

if TYPE_CHECKING:
    from seqthink_common.server.service import Service


def build(settings: Settings, workers: Workers | None = None) -> Service:
    from seqthink_codegraph.service import build_service

    return build_service(settings, workers or new_workers())


def _configure_export(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", nargs="?", default=".", help="the project; it need not be in a root")
    parser.add_argument(
        "--format", choices=("json", "mermaid", "dot", "symbols", "routes"), default="json", help="(default: json)"
    )


def _export(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_codegraph.commands.export import export

    export(program.command, options.folder, options.format, settings.home)
    return 0


def _diagnose(settings: Settings) -> Iterator[Finding]:
    from seqthink_codegraph.commands.diagnosis import findings

    yield from findings(settings.home)


PROGRAM = Program(
    name="codegraph",
    summary="An MCP server that keeps an exact, current graph of a code base.",
    build=build,
    settings=SETTINGS,
    commands=[Command("export", "print a folder's import graph, symbols or routes", _export, _configure_export)],
    diagnose=_diagnose,
)
