"""What a sandbox is asked to enforce, and what each kind has to offer."""

import abc
import contextlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from seqthink_shell.execution.process import Invocation


@dataclass(frozen=True)
class Layout:
    """Real paths. Everything else can be read but not changed. Of two entries that nest, the deeper decides."""

    writable: tuple[Path, ...]
    hidden: tuple[Path, ...]
    """They need not exist."""
    read_only: tuple[Path, ...]
    """Inside the writable folders. They need not exist."""
    network: bool

    def is_writable(self, path: Path) -> bool:
        parts, verdicts = path.parts, self._verdicts
        holders = (parts[:depth] for depth in range(len(parts), 0, -1))
        return next((verdicts[holder] for holder in holders if holder in verdicts), False)

    @cached_property
    def _verdicts(self) -> dict[tuple[str, ...], bool]:
        entries = ((self.read_only, False), (self.writable, True), (self.hidden, False))
        return {path.parts: is_writable for paths, is_writable in entries for path in paths}


class UnavailableError(Exception):
    """Why a sandbox cannot be used here."""


class Sandbox(abc.ABC):
    name: str
    hides_processes = False
    """Whether a command sees only its own processes."""

    @abc.abstractmethod
    def confine(self, invocation: Invocation, layout: Layout) -> contextlib.AbstractContextManager[Invocation]:
        """The invocation to start, inside the block, in its place. Raises UnavailableError."""

    @abc.abstractmethod
    def gaps(self, layout: Layout) -> list[str]:
        """A sentence for each part of the layout that this sandbox cannot enforce."""

    def obstacles(self, layout: Layout) -> list[str]:
        """A sentence for each thing that it has to forbid although the layout allows it."""
        return []
