"""Writes a planned rename as a unified diff of the files as they are saved."""

import codecs
import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from seqthink_codegraph.index.cache import key_of
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.rename.plan import Plan
from seqthink_common.errors import ToolError

_NO_LINE_BREAK = "\n\\ No newline at end of file\n"
_BYTE_ORDER_MARK = "\ufeff"
_HEADER_LINES = 2


class EditedFile(NamedTuple):
    path: str
    new_path: str
    saved: bytes
    """As it is on the disk."""
    before: bytes
    """As the graph reads it: in UTF-8, with plain line feeds."""
    after: bytes

    @property
    def is_plain_utf8(self) -> bool:
        """Whether the lines of its diff are the bytes on the disk."""
        return "".join(_lines_as_saved(self.before, self.saved)).encode() == self.saved


class Hunk(NamedTuple):
    file_header: str
    text: str


def edited_files(graph: Graph, folder: Path, plan: Plan) -> list[EditedFile]:
    """Apply a plan in memory. Raises ToolError."""
    files = []
    for path, edits in sorted(plan.edits.items()):
        before = graph.text(path)
        try:
            saved = (folder / path).read_bytes()
        except OSError as error:
            raise ToolError(f"{path} cannot be read: {error.strerror}.") from None
        if key_of(path, before).hex() != graph.outlines[path].key:
            raise ToolError(f"{path} changed while the plan was made. Ask again.")
        after = _edited(before, plan.old.encode(), edits)
        files.append(EditedFile(path, plan.moves.get(path, path), saved, before, after))
    return files


def hunks_of(file: EditedFile) -> list[Hunk]:
    before = _lines_as_saved(file.before, file.saved)
    after = _lines_as_saved(file.after, file.saved)
    hunk_lines: list[list[str]] = []
    for line in list(difflib.unified_diff(before, after, n=1))[_HEADER_LINES:]:
        if line.startswith("@@"):
            hunk_lines.append([])
        hunk_lines[-1].append(line)
        if not line.endswith("\n"):
            hunk_lines[-1].append(_NO_LINE_BREAK)
    header = _file_header(file.path, file.new_path)
    return [Hunk(header, "".join(lines)) for lines in hunk_lines]


def as_diff(hunks: Iterable[Hunk]) -> str:
    """The hunks as one diff, with a header wherever another file starts."""
    pieces = []
    last_header = None
    for hunk in hunks:
        if hunk.file_header != last_header:
            pieces.append(hunk.file_header)
            last_header = hunk.file_header
        pieces.append(hunk.text)
    return "".join(pieces)


def _edited(text: bytes, old: bytes, edits: Mapping[int, str]) -> bytes:
    edited = bytearray(text)
    for start in sorted(edits, reverse=True):
        name_start = start
        if text.startswith((b'"', b"'"), start):  # A use may be quoted, as in `__all__`.
            name_start += 1
        if text.startswith(old, name_start):
            edited[name_start : name_start + len(old)] = edits[start].encode()
    return bytes(edited)


def _lines_as_saved(text: bytes, saved: bytes) -> list[str]:
    """The lines of a text, with the byte order mark and the line endings that its file has."""
    lines = text.decode().split("\n")
    saved_lines = saved.split(b"\n")
    if len(lines) == len(saved_lines):
        for index, saved_line in enumerate(saved_lines):
            if saved_line.endswith(b"\r"):
                lines[index] += "\r"
    if saved.startswith(codecs.BOM_UTF8):
        lines[0] = _BYTE_ORDER_MARK + lines[0]
    unfinished = lines.pop()
    lines = [f"{line}\n" for line in lines]
    if unfinished:
        lines.append(unfinished)
    return lines


def _file_header(path: str, new_path: str) -> str:
    lines = [f"diff --git a/{path} b/{new_path}"]
    if new_path != path:
        lines += [f"rename from {path}", f"rename to {new_path}"]
    for sign, name in (("---", f"a/{path}"), ("+++", f"b/{new_path}")):
        ending = "\t" if " " in name else ""  # git reads a name with a space up to the tab.
        lines.append(f"{sign} {name}{ending}")
    return "".join(f"{line}\n" for line in lines)
