"""What a server tells the library about itself. Light to import."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from seqthink_common.state.settings import Setting, Settings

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
class Hooks:
    """What `install --hooks` sets up: each event runs the program's `hook CLIENT` command."""

    events: Mapping[str, Mapping[str, str | None]]
    """For each client, its events, each with a pattern for the tools that it is wanted for."""
    settings: Sequence[Setting[Any]]
    """Those that the hooks must share with the server."""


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
    hooks: Hooks | None = None

    @property
    def command(self) -> str:
        return f"seqthink-{self.name}"

    @property
    def version(self) -> str:
        from importlib.metadata import version

        return version(self.command)
