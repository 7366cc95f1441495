"""A stored result, as it is read back."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.receipts.observation import Matches, Run, SeenFile
from seqthink_common.secrets import mask


@dataclass(frozen=True)
class Receipt:
    id: str
    issued: float
    tool: str
    subject: str
    outcome: str
    file: SeenFile | None
    tree: Path | None
    """The folder whose files the result rests on."""
    snapshot: int | None
    """The state of `tree` in its history. Without one, the files' times tell what has changed since `as_of`."""
    as_of: float
    chat: str | None
    agent: str | None
    worktree: Path | None
    """The tree in which a client's own tool worked."""
    run: Run | None
    edited: Mapping[str, str | None]
    matches: Matches | None
    """With paths relative to `tree`."""
    is_page: bool
    compressed_text: bytes | None
    is_masked: bool
    """Formats 1 and 2 stored text as it was."""

    @property
    def shown(self) -> str:
        """The text of the result, with its secrets masked. Empty for a file."""
        if not self.compressed_text:
            return ""
        text = zlib.decompress(self.compressed_text).decode()
        return text if self.is_masked else mask(text)
