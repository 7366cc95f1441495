"""Reads a session from the store as a digest, brought up to date with the disk."""

import contextlib
import math
from pathlib import Path

from seqthink_common.errors import StoreError, ToolError
from seqthink_common.secrets import mask
from seqthink_core.activity.diffs import net_diffs
from seqthink_core.activity.summary import Summary
from seqthink_core.context import Context
from seqthink_core.evidence.upkeep import refresh
from seqthink_core.reasoning.staleness import Staleness
from seqthink_core.records import Session
from seqthink_core.views.digest import Digest


def digest_of(context: Context, session: Session, latest: int | None = None, deadline: float = math.inf) -> Digest:
    """The session with its evidence checked again: whole, or its `latest` steps and its landmarks."""
    with contextlib.suppress(StoreError):  # A full disk must not keep the record from being read.
        context.tracker.update(session)
    rechecked = {citation.id: citation for citation in refresh(context.store, context.checker, session, deadline)}
    with context.store.read() as sessions:
        fresh = sessions.by_id(session.id)
        if fresh is None:
            raise ToolError(f"Session {session.name} has just been cleared.")
        rows = sessions.rows(fresh)
        record = rows.record() if latest is None else rows.landmarks(latest)
        record.citations = [rechecked.get(citation.id, citation) for citation in record.citations]
        activity = Summary(record.activity, sees_disk=not rows.has_too_many_files())
        return Digest(record, Staleness.of(rows), activity)  # Not the cache: resources are read on other threads.


def for_export(digest: Digest) -> Digest:
    """A copy to hand to other people. Thoughts are stored as they were written, so their secrets are masked here."""
    return digest.cleaned(mask)


def for_review(context: Context, digest: Digest) -> Digest:
    """As `for_export`, with the net diff of each file that the session changed."""
    exported = for_export(digest)
    project = Path(digest.session.project) if digest.session.project else None
    exported.diffs = net_diffs(digest.activity, project, context.trees)
    return exported
