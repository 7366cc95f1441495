"""Turns what hooks saw of a client's own tools into receipts."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from seqthink_common.files.roots import Roots, could_be_a_project
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import Observation, Origin, SeenFile, SeenTree
from seqthink_common.text import valid_unicode

_CALL_SECONDS = 10

ProjectsOf = Callable[[str], list[str]]
"""The projects in which a chat has a session."""

log = logging.getLogger(__name__)


def import_events(events: Iterable[Mapping[str, Any]], ledger: Ledger, projects_of: ProjectsOf) -> None:
    """Raises StoreError, and the events that are left then stay."""
    for event in events:
        try:
            _import(event, ledger, _roots(event, projects_of))
        except (LookupError, TypeError, ValueError) as error:
            log.warning("A hook's event was dropped: %r", error)


def _roots(event: Mapping[str, Any], projects_of: ProjectsOf) -> Roots:
    folder = Path(event["folder"])
    holding = (Path(one) for one in projects_of(valid_unicode(event["chat"])) if one and folder.is_relative_to(one))
    return Roots((next(holding, folder),) if could_be_a_project(folder) else ())


def _import(event: Mapping[str, Any], ledger: Ledger, roots: Roots) -> None:
    chat, time = valid_unicode(event["chat"][:200]), event["time"]
    if event["kind"] == "ours":
        edits = (one for one in reversed(ledger.work_since(roots.project, time - _CALL_SECONDS)) if one.edited)
        receipt = event["receipt"] or next((one.id for one in edits if one.issued <= time), None)
        if receipt:
            ledger.assign(receipt, chat)
        return
    # The same call gets the same id, also when a plugin's hook and an installed one both report it.
    key = repr((chat, event["call"] or time, event.get("command"), event.get("output"), event.get("files")))
    origin = Origin(roots.project, chat, ("ev_" + hashlib.sha256(key.encode()).hexdigest()[:12], time))
    ledger.add(event["tool"], _observation(event, roots), event.get("output", ""), origin)


def _observation(event: Mapping[str, Any], roots: Roots) -> Observation:
    if event["kind"] == "command":
        code = event["exitCode"]
        tree = SeenTree(roots.first, roots.first) if roots.folders and not code else None
        return Observation(event["command"], "ended" if code is None else f"exit code {code}", tree, is_command=True)
    first = event["files"][0]
    path, seen = Path(first["path"]), None
    if "stamp" in first:
        size, modified, changed = first["stamp"]
        seen = SeenFile(path, (size, modified, changed), first["digest"] and bytes.fromhex(first["digest"]), "utf-8")
    if event["kind"] == "read":
        return Observation(roots.display(path), "read", seen)
    edited = {file["path"]: file.get("digest") for file in event["files"]}
    return Observation(roots.display(path), "changed", seen, edited=edited)
