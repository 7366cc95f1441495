"""The hashes in a git patch's `index` line prove which content it was made from, and which it must give."""

import hashlib
import io
from collections.abc import Sequence

from seqthink_shell.patches.records import FilePatch, Hunk, Line, PatchRefused


def is_blob(data: bytes | bytearray, abbreviated_hash: str) -> bool:
    """Whether git's hash of some content starts so. Zeros stand for a file that is not there."""
    if not abbreviated_hash.strip("0"):
        return not data
    for algorithm in ("sha1", "sha256"):
        blob = hashlib.new(algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
        blob.update(data)
        if blob.hexdigest().startswith(abbreviated_hash):
            return True
    return False


def check_against_hashes(patch: FilePatch, data: bytes, name: str) -> None:
    """Raise PatchRefused when the hashes show a mistake that no hunk's context could."""
    if patch.blobs is None or patch.blobs.old == patch.blobs.new:
        return
    is_before, is_after = is_blob(data, patch.blobs.old), is_blob(data, patch.blobs.new)
    if patch.new_path is None:
        if not patch.hunks and not is_before:
            raise PatchRefused(f"{name} does not hold what the patch deletes with it.")
    elif patch.old_path is None:
        if not patch.hunks and not is_after:
            raise PatchRefused(f"the patch creates {name}, but lacks its lines.")
    elif is_after and not is_before:
        raise PatchRefused(f"{name} is already what the patch would make of it.")


def apply_as_bytes(before: bytes, hunks: Sequence[Hunk]) -> bytearray | None:
    """Apply hunks as git does, with their own line endings and byte order marks. None unless each fits at its line."""
    source = io.BytesIO(before)
    after = bytearray()
    lines_read = 0
    for hunk in hunks:
        if hunk.old_start is None or not lines_read <= hunk.old_start <= len(before):
            return None
        for _ in range(hunk.old_start - lines_read):
            after += source.readline()
        old = _bytes_of(hunk.old_lines)
        if source.read(len(old)) != old:
            return None
        after += _bytes_of(hunk.new_lines)
        lines_read = hunk.old_start + len(hunk.old_lines)
    after += source.read()
    return after


def _bytes_of(lines: list[Line]) -> bytes:
    return "".join(line.text + line.ending for line in lines).encode(errors="replace")
