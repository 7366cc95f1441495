"""Writes a planned rename as a unified diff of the files as they are saved."""

import codecs
import difflib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from seqthink_codegraph.index.cache import key_of
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.queries.rename import Plan
from seqthink_codegraph.queries.summary import heading
from seqthink_common.errors import ToolError
from seqthink_common.receipts.observation import digest_of
from seqthink_common.receipts.patches import ProposedPatch
from seqthink_common.server.workers import WorkerLost, Workers

_CHECK_SECONDS = 20
_NO_LINE_BREAK = "\n\\ No newline at end of file\n"


class _Hunk(NamedTuple):
    header: str
    """Its file's."""
    text: str


def write_patch(
    graph: Graph, folder: Path, plan: Plan, new: str, page: Page, workers: Workers
) -> tuple[dict[str, Any], ProposedPatch]:
    """The reply, and the whole patch. Raises ToolError."""
    hunks: list[_Hunk] = []
    digests, texts, encoded = {}, {}, []
    for path, edits in sorted(plan.edits.items()):
        before = graph.text(path)
        try:
            saved = (folder / path).read_bytes()
        except OSError as error:
            raise ToolError(f"{path} cannot be read: {error.strerror}.") from None
        if key_of(path, before).hex() != graph.outlines[path].key:
            raise ToolError(f"{path} changed while the plan was made. Ask again.")
        texts[path] = before, _edited(before, plan.old.encode(), edits)
        digests[path] = digest_of(saved)
        hunks += _hunks(path, plan.moves.get(path, path), *(_as_saved(text, saved) for text in texts[path]))
        if "".join(_as_saved(before, saved)).encode() != saved:
            encoded.append(path)
    uncertain = sorted({*plan.uncertain, *_second_opinion(texts, frozenset((plan.old, new)), workers)})
    head = heading(graph) | {"fileCount": len(plan.edits), "editCount": sum(map(len, plan.edits.values()))}
    if encoded:
        head["note"] = f"git apply may refuse {', '.join(encoded)}, which are not plain UTF-8. apply_patch does not."
    reply = page.fill(
        head,
        diff=Listing(hunks, lambda hunk: hunk.header + hunk.text),
        uncertain=Listing(uncertain, lambda place: {"file": place[0], "line": place[1]}),
    )
    shown = hunks[page.offset : page.offset + len(reply.get("diff", ()))]
    if len(shown) < len(hunks):
        part = "This is a part of the diff. The receipt holds all of it, for apply_patch; or raise maxLength."
        reply["note"] = f"{part} {reply.get('note', '')}".strip()
    reply |= {"diff": _joined(shown), "uncertain": reply.get("uncertain", [])}
    return reply, ProposedPatch(folder, _joined(hunks), digests)


def _edited(text: bytes, old: bytes, edits: Mapping[int, str]) -> bytes:
    edited = bytearray(text)
    for start in sorted(edits, reverse=True):
        at = start + (text[start : start + 1] in b"\"'")  # A name may be quoted.
        if text.startswith(old, at):
            edited[at : at + len(old)] = edits[start].encode()
    return bytes(edited)


def _as_saved(text: bytes, saved: bytes) -> list[str]:
    """The lines of a text, with the byte order mark and the line endings that its file has."""
    lines, saved_lines = text.decode().split("\n"), saved.split(b"\n")
    if len(lines) == len(saved_lines):
        lines = [line + "\r" * own.endswith(b"\r") for line, own in zip(lines, saved_lines, strict=True)]
    lines[0] = "\ufeff" * saved.startswith(codecs.BOM_UTF8) + lines[0]
    return [f"{line}\n" for line in lines[:-1]] + [line for line in lines[-1:] if line]


def _hunks(path: str, target: str, before: list[str], after: list[str]) -> Iterator[_Hunk]:
    # git reads a name with a space up to the tab.
    header = "".join(f"{sign}{name}{chr(9) * (' ' in name)}\n" for sign, name in (("--- a/", path), ("+++ b/", target)))
    moved = f"rename from {path}\nrename to {target}\n" * (target != path)
    header = f"diff --git a/{path} b/{target}\n{moved}{header}"
    lines = list(difflib.unified_diff(before, after, n=1))[2:]
    starts = [number for number, line in enumerate(lines) if line.startswith("@@")]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield _Hunk(
            header, "".join(line if line.endswith("\n") else line + _NO_LINE_BREAK for line in lines[start:end])
        )


def _joined(hunks: list[_Hunk]) -> str:
    headers = ["", *(hunk.header for hunk in hunks)]
    return "".join(hunk.header * (hunk.header != last) + hunk.text for hunk, last in zip(hunks, headers, strict=False))


def _second_opinion(
    texts: Mapping[str, tuple[bytes, bytes]], names: frozenset[str], workers: Workers
) -> list[tuple[str, int]]:
    try:
        return workers.run(_CHECK_SECONDS, _broken_lines, texts, names)
    except WorkerLost:  # It only adds to what our own binder has settled.
        return []


def _broken_lines(texts: Mapping[str, tuple[bytes, bytes]], names: frozenset[str]) -> list[tuple[str, int]]:
    syntaxes = {path: language.syntax for path in texts if (language := language_of(path))}
    return [(path, line) for path, one in syntaxes.items() for line in one.broken_by_rename(*texts[path], names)]
