"""Keeps a session's citations current. Going out of date informs; it never reopens an assumption."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from seqthink_common.errors import StoreError
from seqthink_common.injection import REDACTION, redact
from seqthink_core.evidence.checker import Checker, as_dropped
from seqthink_core.records import Citation, Session
from seqthink_core.storage.rows import SessionRows
from seqthink_core.storage.store import Store

_MOST_MENTIONED = 10


def citation_entry(citation: Citation) -> dict[str, str]:
    return {"id": citation.source, "status": citation.status, "summary": citation.summary}


def without_injections(citation: Citation) -> Citation:
    """What is around a redacted passage can still be looked for."""
    pieces = [piece for quotation in citation.quotations for piece in redact(quotation).split(REDACTION)]
    return replace(citation, source=redact(citation.source), quotations=pieces)


def recall_dropped(rows: SessionRows, cited: Sequence[Citation]) -> list[Citation]:
    """A receipt that this session once saw is not unknown just because the ledger has dropped it."""
    recalled = []
    for citation in cited:
        earlier = rows.citations.last_found(citation.source) if citation.status == "unknown" else None
        recalled.append(replace(as_dropped(earlier), quotations=citation.quotations) if earlier else citation)
    return recalled


def refresh(store: Store, checker: Checker, session: Session, deadline: float) -> list[Citation]:
    """Check the session's latest citations again, and keep what was found."""
    with store.read() as sessions:
        before = sessions.rows(session).citations.recent()
    after = checker.recheck(before, deadline)
    if after != before:
        with contextlib.suppress(StoreError), store.write() as sessions:  # A full disk must not hide it.
            for old, new in zip(before, after, strict=True):
                sessions.rows(session).citations.update(old, status=new.status, summary=new.summary)
    return after


def recheck_on_stop(store: Store, checker: Checker, session: Session, deadline: float) -> list[Citation]:
    """The evidence that is out of date and that no reply has mentioned yet."""
    outdated = [citation for citation in refresh(store, checker, session, deadline) if citation.status == "outdated"]
    latest = {(one.source, *one.quotations): one for one in outdated}
    told = {(one.source, *one.quotations) for one in outdated if one.mentioned}
    news = [citation for key, citation in latest.items() if key not in told][-_MOST_MENTIONED:]
    if news:
        with store.write() as sessions:
            for citation in news:
                sessions.rows(session).citations.update(citation, mentioned=True)
    return news
