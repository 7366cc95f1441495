"""What a sandbox is asked to enforce, and what each kind has to offer."""

import abc
import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from seqthink_shell.processes.process import Invocation


@dataclass(frozen=True)
class Layout:
    """Real paths. Everything else can be read but not changed. Of two entries that nest, the deeper decides."""

    writable: tuple[Path, ...]
    hidden: tuple[Path, ...]
    """They need not exist."""
    read_only: tuple[Path, ...]
    """Inside the writable folders. They need not exist."""
    network: bool
    stand_ins: Mapping[Path, Path] = field(default_factory=dict)
    """For a folder such as /tmp, the writable one that commands find in its place. Needs `can_mount`."""
    shown: tuple[Path, ...] = ()
    """Entries of a folder with a stand-in that commands see as they really are, and can only read."""

    def is_writable(self, path: Path) -> bool:
        """Whether a command may write at a path, as the command spells it."""
        parts = path.parts
        for depth in range(len(parts), 0, -1):
            verdict = self._verdicts.get(parts[:depth])
            if verdict is not None:
                return verdict
        return False

    def folders_to_pin(self, hidden: list[Path], read_only: list[Path]) -> list[Path]:
        """The folders that must not be renamed, as that would take these paths out from under their rules."""
        folders = {path.parent for path in read_only}
        for path in hidden:
            folders.update(path.parents)
        return sorted(folder for folder in folders if self.is_writable(folder) and folder not in self.stand_ins)

    @cached_property
    def _verdicts(self) -> dict[tuple[str, ...], bool]:
        """Whether each listed path is writable. Of two entries for one path, the later in this list decides."""
        entries = [
            (self.stand_ins, True),
            (self.shown, False),
            (self.read_only, False),
            (self.writable, True),
            (self.hidden, False),
        ]
        return {path.parts: is_writable for paths, is_writable in entries for path in paths}


class UnavailableError(Exception):
    """Why a sandbox cannot be used here."""


class Sandbox(abc.ABC):
    name: str
    hides_processes = False
    """Whether a command sees only its own processes."""
    can_mount = False
    """Whether it can put one folder in the place of another."""

    @abc.abstractmethod
    def confine(self, invocation: Invocation, layout: Layout) -> contextlib.AbstractContextManager[Invocation]:
        """The confined form of an invocation, to be started inside the `with` block. Raises UnavailableError."""

    @abc.abstractmethod
    def gaps(self, layout: Layout) -> list[str]:
        """A sentence for each part of the layout that this sandbox cannot enforce."""

    def obstacles(self, layout: Layout) -> list[str]:
        """A sentence for each thing that this sandbox has to forbid although the layout allows it."""
        return []
