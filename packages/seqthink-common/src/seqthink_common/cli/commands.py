"""The subcommands that every server has for using its tools from a terminal."""

import argparse
import json
import sys
from typing import Any

from seqthink_common.errors import SettingError
from seqthink_common.server.program import Command, Program
from seqthink_common.state.settings import Settings
from seqthink_common.text import compact_json, inert, valid_unicode

INTERRUPTED = 130
"""The exit status that shells give a program which Ctrl-C ended."""

_DESCRIPTION_WIDTH = 100


def _configure_call(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool")
    parser.add_argument("call_arguments", nargs="*", metavar="key=value", help="or one JSON object")


def _parse_call_arguments(words: list[str]) -> dict[str, Any]:
    """A tool's arguments, from one JSON object or from `key=value` words. Raises SettingError."""
    if len(words) == 1 and words[0].lstrip().startswith("{"):
        try:
            return dict(json.loads(words[0]))
        except ValueError as error:
            raise SettingError(f"The arguments are not valid JSON: {error}") from error
    arguments = {}
    for word in words:
        key, equals_sign, value = word.partition("=")
        if not equals_sign:
            raise SettingError(f"{word!r} is neither key=value nor a JSON object.")
        arguments[key] = value
    return arguments


def _call(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    from seqthink_common.server.dispatch import Dispatcher
    from seqthink_common.server.lifetime import run_until_stopped
    from seqthink_common.server.replies import text_blocks
    from seqthink_common.server.service import Call, Connection

    arguments = _parse_call_arguments(options.call_arguments)
    dispatcher = Dispatcher(program, settings)
    reply = run_until_stopped(dispatcher, dispatcher.call(options.tool, arguments, Call(Connection())))
    if reply is None:
        return INTERRUPTED
    payload, *notes = map(valid_unicode, text_blocks(reply))
    # Notes go to stderr, so that redirected output is the payload alone.
    stream = sys.stderr if reply.is_error else sys.stdout
    if stream.isatty():
        payload = inert(payload)
    print(payload.removesuffix("\n"), file=stream)
    for note in notes:
        print(inert(note), file=sys.stderr)
    return int(reply.is_error)


def _configure_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, as a client receives it")


def _tools(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    import asyncio
    import textwrap

    service = program.build(settings)
    definitions = service.definitions()
    asyncio.run(service.close())
    if options.json:
        print(compact_json({"tools": definitions}))
        return 0
    for tool in definitions:
        print(f"{tool['name']}({', '.join(tool['inputSchema']['properties'])})")
        print(textwrap.fill(tool["description"], _DESCRIPTION_WIDTH, initial_indent="    ", subsequent_indent="    "))
        print()
    return 0


def _stats(program: Program, settings: Settings, options: argparse.Namespace) -> int:
    import contextlib

    from seqthink_common.state.metrics import Metrics

    path = settings.home.metrics(program.name)
    with contextlib.closing(Metrics(path if path.exists() else None)) as metrics:
        report = metrics.report()
    if options.json:
        print(compact_json(report))
    elif not report["tools"]:
        print("No calls yet.")
    else:
        _print_table(report["tools"])
    return 0


def _print_table(figures_by_tool: dict[str, Any]) -> None:
    headings = ("calls", "errors", "cache hits", "p50 ms", "p95 ms", "p99 ms", "mean chars")
    print(f"{'tool':<28}" + "".join(f"{heading:>12}" for heading in headings))
    for name, figures in figures_by_tool.items():
        counts = (figures["calls"], figures["errors"], figures["cacheHits"])
        cells = (*counts, *figures["latencyMs"].values(), figures["replyCharacters"]["mean"])
        print(f"{name:<28}" + "".join(f"{cell:>12,}" for cell in cells))


TOOL_COMMANDS = (
    Command("call", "run one tool and print its reply", _call, _configure_call),
    Command("tools", "list the tools", _tools, _configure_json),
    Command("stats", "show calls, errors, latency, reply sizes and cache hits by tool", _stats, _configure_json),
)
