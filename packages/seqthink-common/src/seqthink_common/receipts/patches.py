"""A patch that one server proposes and another applies. It travels with a receipt, so the model need not copy it."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class ProposedPatch:
    folder: Path
    """The absolute folder at which the paths in `text` and `digests` start."""
    text: str
    """A whole unified diff, with `a/` and `b/` before its paths and exact line numbers. Its lines are decoded text:
    whoever applies it keeps each file's encoding and line endings."""
    digests: Mapping[str, bytes]
    """For each path, `digest_of` all the bytes of the file that the patch was made from."""

    def to_bytes(self) -> bytes:
        digests = {path: digest.hex() for path, digest in self.digests.items()}
        fields = {"folder": str(self.folder), "text": self.text, "digests": digests}
        return zlib.compress(json.dumps(fields).encode(), 1)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        fields = json.loads(zlib.decompress(data))
        digests = {path: bytes.fromhex(digest) for path, digest in fields["digests"].items()}
        return cls(Path(fields["folder"]), fields["text"], digests)
