"""The settings and subcommands of this server. It imports nothing heavy, so that --help answers at once."""

from __future__ import annotations

import argparse
import contextlib
import shutil
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from seqthink_codegraph.index.workers import collect_garbage_rarely, new_workers
from seqthink_codegraph.settings import SETTINGS
from seqthink_common.cli.program import Command, Finding, Program
from seqthink_common.cli.settings import Settings
from seqthink_common.errors import SettingError, StoreError
from seqthink_common.files.roots import real_path
from seqthink_common.server.workers import WorkerLost, Workers
from seqthink_common.text import compact_json, plural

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
    from seqthink_codegraph.commands.export import FORMATS, caveats_of, opened_graph

    if not (folder := real_path(options.folder)).is_dir():
        raise SettingError(f"{options.folder} is not a folder.")
    collect_garbage_rarely()
    with opened_graph(folder, settings.home) as graph:
        print(*FORMATS[options.format](graph), sep="\n")
        caveats = caveats_of(graph, options.format)
    if caveats:
        print(f"{program.command}: the graph may be incomplete: {compact_json(caveats)}", file=sys.stderr)
    return 0


def _diagnose(settings: Settings) -> Iterator[Finding]:
    from seqthink_codegraph.index.cache import OutlineCache
    from seqthink_codegraph.index.parser import check_parser
    from seqthink_codegraph.languages import LANGUAGES

    with contextlib.closing(new_workers()) as workers:
        try:
            for language in LANGUAGES:
                for suffix in language.suffixes:
                    workers.run(30, check_parser, f"sample{suffix}")
        except (WorkerLost, ImportError, OSError, ValueError) as error:
            yield Finding("parsers", f"do not run ({error!r})", "Install seqthink-codegraph again.")
        else:
            names = dict.fromkeys(name for language in LANGUAGES for name in language.suffixes.values())
            yield Finding("parsers", ", ".join(names))
    with contextlib.closing(OutlineCache(settings.home)) as cache:
        try:
            yield Finding(
                "parse cache", f"{plural(cache.count() if cache.path.exists() else 0, 'file')} in {cache.path}"
            )
        except StoreError as error:
            yield Finding("parse cache", str(error), f"Delete {cache.path}. It only saves time.")
    yield Finding("git", shutil.which("git") or "not found, so get_impact must be told which files changed")


PROGRAM = Program(
    name="codegraph",
    summary="An MCP server that keeps an exact, current graph of a code base.",
    build=build,
    settings=SETTINGS,
    commands=[Command("export", "print a folder's import graph, symbols or routes", _export, _configure_export)],
    diagnose=_diagnose,
)
