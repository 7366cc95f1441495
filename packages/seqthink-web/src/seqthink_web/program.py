"""The settings and subcommands of this server. It imports nothing heavy, so that --help answers at once."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from seqthink_common.server.program import Finding, Program
from seqthink_common.state.settings import Settings
from seqthink_web.settings import SETTINGS

if TYPE_CHECKING:
    from seqthink_common.server.service import Service


def _build(settings: Settings) -> Service:
    from seqthink_web.service import build_service

    return build_service(settings)


def _diagnose(settings: Settings) -> Iterable[Finding]:
    from seqthink_web.commands.doctor import diagnose

    return diagnose(settings)


PROGRAM = Program(
    name="web",
    summary="An MCP server that searches, fetches and reads pages with their code intact.",
    build=_build,
    settings=SETTINGS,
    diagnose=_diagnose,
    uses_roots=False,
)
