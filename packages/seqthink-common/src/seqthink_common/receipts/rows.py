"""Turns an observation into a row of the ledger, and a row into a receipt."""

import json
import os
import sqlite3
import zlib
from pathlib import Path

from seqthink_common.receipts.observation import Matches, Observation, Origin, Run, SeenFile, SeenTree
from seqthink_common.receipts.receipt import Receipt
from seqthink_common.secrets import mask
from seqthink_common.text import shorten, valid_unicode

_LONGEST_SUBJECT = 1_000
_LONGEST_COMMAND = 20_000
"""A command that writes a script and then runs the tests must keep its end."""
_FASTEST_COMPRESSION = 1

Row = dict[str, object]


def row_of(tool: str, observed: Observation, shown: str, origin: Origin) -> Row:
    """All the columns but the id, the time and the tree. Secrets are masked."""
    longest_subject = _LONGEST_COMMAND if observed.run else _LONGEST_SUBJECT
    row: Row = {
        "project": origin.project,
        "chat": origin.chat,
        "agent": origin.agent,
        "call": origin.call,
        "tool": tool,
        "subject": valid_unicode(shorten(mask(observed.subject), longest_subject)),
        "outcome": valid_unicode(observed.outcome),
        "is_page": observed.is_page,
        "is_masked": True,
    }
    if origin.worktree:
        row["worktree"] = os.fsencode(origin.worktree)
    if observed.run:
        row["run"] = json.dumps(vars(observed.run))
    if observed.edited:
        row["edited"] = json.dumps(observed.edited)
    if observed.patch:
        row["patch"] = observed.patch.to_bytes()

    seen = observed.rests_on
    if isinstance(seen, SeenFile):
        return row | _file_columns(seen)
    if isinstance(seen, SeenTree) and seen.matches:
        row["matches"] = json.dumps(vars(seen.matches))
    row["shown"] = zlib.compress(valid_unicode(mask(shown)).encode(), _FASTEST_COMPRESSION)
    return row


def receipt_of(row: sqlite3.Row) -> Receipt:
    return Receipt(
        id=row["id"],
        issued=row["issued"],
        tool=row["tool"],
        subject=row["subject"] if row["is_masked"] else mask(row["subject"]),
        outcome=row["outcome"],
        file=_seen_file(row),
        tree=_path(row["tree"]),
        snapshot=row["snapshot"],
        as_of=row["as_of"] or row["issued"],
        chat=row["chat"],
        agent=row["agent"],
        worktree=_path(row["worktree"]),
        run=Run(**json.loads(row["run"])) if row["run"] else None,
        edited=json.loads(row["edited"] or "{}"),
        matches=Matches(**json.loads(row["matches"])) if row["matches"] else None,
        is_page=bool(row["is_page"]),
        compressed_text=row["shown"],
        is_masked=bool(row["is_masked"]),
    )


def _file_columns(seen: SeenFile) -> Row:
    row: Row = {"file": os.fsencode(seen.path), "digest": seen.digest, "codec": seen.codec}
    row["size"], row["modified"], row["changed"] = seen.stamp
    if seen.span:
        row["span_start"], row["span_end"] = seen.span
    return row


def _seen_file(row: sqlite3.Row) -> SeenFile | None:
    path = _path(row["file"])
    if path is None:
        return None
    stamp = row["size"], row["modified"], row["changed"]
    span = None if row["span_start"] is None else (row["span_start"], row["span_end"])
    return SeenFile(path, stamp, row["digest"], row["codec"], span)


def _path(stored: bytes | None) -> Path | None:
    return Path(os.fsdecode(stored)) if stored else None
