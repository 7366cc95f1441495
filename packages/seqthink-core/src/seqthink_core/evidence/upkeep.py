"""Keeps a session's citations current. Going out of date informs; it never reopens an assumption."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from seqthink_common.errors import StoreError
from seqthink_common.injection import REDACTION, redact
from seqthink_core.evidence.checker import Checker
from seqthink_core.evidence.findings import as_dropped
from seqthink_core.records import Citation, Session
from seqthink_core.storage.rows import SessionRows
from seqthink_core.storage.store import Store

_MOST_MENTIONED = 10


def citation_entry(citation: Citation) -> dict[str, str]:
    """A citation as a reply lists it."""
    return {"id": citation.source, "status": citation.status, "summary": citation.summary}


def without_injections(citation: Citation) -> Citation:
    """The citation with suspected injections cut out. What is around such a passage can still be looked for."""
    pieces = []
    for quotation in citation.quotations:
        pieces.extend(redact(quotation).split(REDACTION))
    return replace(citation, source=redact(citation.source), quotations=pieces)


def recall_dropped(rows: SessionRows, cited: Sequence[Citation]) -> list[Citation]:
    """`cited`, with each receipt that the ledger has dropped described as this session last saw it."""
    recalled = []
    for citation in cited:
        earlier = rows.citations.last_found(citation.source) if citation.status == "unknown" else None
        if earlier:
            recalled.append(replace(as_dropped(earlier), quotations=citation.quotations))
        else:
            recalled.append(citation)
    return recalled


def refresh(store: Store, checker: Checker, session: Session, deadline: float) -> list[Citation]:
    """Check the session's latest citations again, and keep what was found."""
    with store.read() as sessions:
        before = sessions.rows(session).citations.recent()
    after = checker.recheck(before, deadline)
    if after != before:
        with contextlib.suppress(StoreError), store.write() as sessions:  # A full disk must not hide it.
            citations = sessions.rows(session).citations
            for old, new in zip(before, after, strict=True):
                citations.update(old, status=new.status, summary=new.summary, changed_paths=new.changed_paths)
    return after


def recheck_on_stop(store: Store, checker: Checker, session: Session, deadline: float) -> list[Citation]:
    """The evidence that is out of date and that no reply has mentioned yet. It then counts as mentioned."""
    latest: dict[tuple[str, ...], Citation] = {}
    told = set()
    for citation in refresh(store, checker, session, deadline):
        if citation.status != "outdated":
            continue
        evidence = (citation.source, *citation.quotations)
        latest[evidence] = citation
        if citation.mentioned:
            told.add(evidence)
    news = [citation for evidence, citation in latest.items() if evidence not in told][-_MOST_MENTIONED:]
    if news:
        with store.write() as sessions:
            for citation in news:
                sessions.rows(session).citations.update(citation, mentioned=True)
    return news
