"""The command line. It imports nothing heavy, so that --help answers at once."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seqthink_common.cli import run
from seqthink_common.program import Program
from seqthink_common.settings import Settings

if TYPE_CHECKING:
    from seqthink_common.service import Service


def _build(settings: Settings) -> Service:
    from seqthink_common.service import Service

    return Service(tools=[])


PROGRAM = Program(
    name="core",
    summary="An MCP server that keeps a record of reasoning and notices when it stops being true.",
    build=_build,
)


def main() -> None:
    run(PROGRAM)
