"""The reply of `plan_rename`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.queries.excerpts import masked_excerpt_at
from seqthink_codegraph.queries.heading import add_note, heading
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.queries.rename.doubts import Doubt
from seqthink_codegraph.queries.rename.patch import EditedFile, Hunk, as_diff, edited_files, hunks_of
from seqthink_codegraph.queries.rename.plan import Plan
from seqthink_common.history.contents import digest_of
from seqthink_common.receipts.patches import ProposedPatch
from seqthink_common.server.workers import WorkerLost, Workers

_CHECK_SECONDS = 20
_LOST_ITS_DEFINITION = "a second parser finds no definition here after the rename"
_PART_OF_THE_DIFF = "This is a part of the diff. The receipt holds all of it, for apply_patch; or raise maxLength."


def rename_reply(
    graph: Graph, folder: Path, plan: Plan, page: Page, workers: Workers
) -> tuple[dict[str, Any], ProposedPatch]:
    """One page of the reply, and the whole patch for its receipt. Raises ToolError."""
    files = edited_files(graph, folder, plan)
    hunks: list[Hunk] = []
    for file in files:
        hunks += hunks_of(file)
    by_line: dict[tuple[str, int], Doubt] = {}
    for doubt in (*_second_opinion(files, frozenset((plan.old, plan.new)), workers), *plan.doubts):
        by_line.setdefault((doubt.file, doubt.line), doubt)

    head = heading(graph)
    head["fileCount"] = len(plan.edits)
    head["editCount"] = sum(map(len, plan.edits.values()))
    encoded = ", ".join(file.path for file in files if not file.is_plain_utf8)
    if encoded:
        add_note(head, f"git apply may refuse {encoded}, which are not plain UTF-8. apply_patch does not.")
    doubts = list(by_line.values())
    urgent_count = sum(1 for doubt in doubts if not doubt.is_only_read)
    early = max(urgent_count, 1)  # Comments wait for the diff, but `uncertain` is empty only if nothing is uncertain.
    reply = page.fill(
        head,
        diff=Listing(hunks, lambda hunk: hunk.file_header + hunk.text, always=True),
        uncertain=Listing(doubts, partial(_describe, graph), after=len(hunks), early=early, always=True),
    )
    shown = hunks[page.offset : page.offset + len(reply["diff"])]
    reply["diff"] = as_diff(shown)
    if len(shown) < len(hunks):
        add_note(reply, _PART_OF_THE_DIFF)
    digests = {file.path: digest_of(file.saved) for file in files}
    return reply, ProposedPatch(folder, as_diff(hunks), digests)


def _describe(graph: Graph, doubt: Doubt) -> dict[str, Any]:
    text = ""
    if doubt.start is not None:
        text = masked_excerpt_at(graph.text(doubt.file), doubt.start)
    return {"file": doubt.file, "line": doubt.line, "text": text, "reason": doubt.reason}


def _second_opinion(files: Sequence[EditedFile], names: frozenset[str], workers: Workers) -> list[Doubt]:
    """The lines that a language's other parser finds broken by the edits."""
    try:
        return workers.run(_CHECK_SECONDS, _broken_lines, files, names)
    except WorkerLost:  # It only adds to what our own binder has settled.
        return []


def _broken_lines(files: Sequence[EditedFile], names: frozenset[str]) -> list[Doubt]:
    doubts = []
    for file in files:
        language = language_of(file.path)
        assert language
        for line in language.syntax.broken_by_rename(file.before, file.after, names):
            from_that_line_on = file.before.split(b"\n", line - 1)[-1]
            doubts.append(Doubt(file.path, line, len(file.before) - len(from_that_line_on), _LOST_ITS_DEFINITION))
    return doubts
