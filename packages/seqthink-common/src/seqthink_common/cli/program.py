"""What a server tells the library about itself. Light to import."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from seqthink_common.cli.settings import Setting, Settings

if TYPE_CHECKING:
    from seqthink_common.server.service import Service


@dataclass(frozen=True)
class Command:
    """A subcommand. `run` returns the exit status, and raises SeqthinkError for what the user can fix."""

    name: str
    help: str
    run: Callable[[Program, Settings, argparse.Namespace], int]
    configure: Callable[[argparse.ArgumentParser], object] = lambda parser: None


@dataclass(frozen=True)
class Finding:
    """One line of `doctor`. It is a fault when it has a fix."""

    topic: str
    detail: str
    fix: str | None = None


@dataclass(frozen=True)
class Program:
    name: str
    """The part after `seqthink-`."""
    summary: str
    build: Callable[[Settings], Service]
    settings: Sequence[Setting[Any]] = ()
    commands: Sequence[Command] = ()
    diagnose: Callable[[Settings], Iterable[Finding]] = lambda settings: ()
    always_needs_token: bool = False
    """Whether HTTP needs a bearer token on loopback too."""
    uses_roots: bool = True
    """False for a server that has no use for the user's project folder."""

    @property
    def command(self) -> str:
        return f"seqthink-{self.name}"

    @property
    def version(self) -> str:
        from importlib.metadata import version

        return version(self.command)
