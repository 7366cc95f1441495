"""Finds earlier thoughts, and says whether each still stands."""

import functools
import re
from dataclasses import dataclass

from seqthink_common.ranking.words import stem, words
from seqthink_common.text import fold_space
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.reasoning.staleness import StalenessCache, Standing
from seqthink_core.records import Activity, Session, Step
from seqthink_core.storage import search_index
from seqthink_core.storage.sessions import Sessions

_EXCERPT = 300
_LEAD = 80


@dataclass(frozen=True)
class Hit:
    session: Session
    found: Step | Activity
    standing: Standing
    branch: str | None
    excerpt: str


def search(
    sessions: Sessions,
    staleness: StalenessCache,
    injection_filter: InjectionFilter,
    query: str,
    *,
    everywhere: bool,
    limit: int,
) -> list[Hit]:
    """Best first. It needs a write transaction, since the index catches up."""
    hits = []
    by_id = functools.cache(sessions.by_id)
    for session_id, step_id in sessions.search(query, limit, everywhere=everywhere):
        session = by_id(session_id)
        assert session, "the index query leaves cleared sessions out"
        rows = sessions.rows(session)
        step = rows.steps[step_id]
        branch = rows.branches.find(step.branch)
        body = injection_filter.outgoing(rows.searchable_text(step))
        standing = staleness.of(rows).standing_in(rows, step)
        hits.append(
            Hit(
                session,
                step,
                standing,
                injection_filter.outgoing(branch.label) if branch else None,
                _excerpt(body, query),
            )
        )
    listed = {hit.session.id for hit in hits}
    for session_id, activity_id in sessions.search_activity(query, limit - len(hits), everywhere=everywhere):
        session = by_id(session_id)
        if session and session_id not in listed:
            activity = sessions.rows(session).activity[activity_id]
            hits.append(
                Hit(session, activity, "stands", None, _excerpt(injection_filter.outgoing(activity.text), query))
            )
    return hits


def _excerpt(body: str, query: str) -> str:
    text = fold_space(body)
    terms = search_index.terms_of(query)
    forms = [*terms, *(stem(word)[:-1] or word for term in terms for word in words(term))]
    found = next(filter(None, (re.search(re.escape(form), text, re.IGNORECASE) for form in forms)), None)
    start = max(min(found.start() - _LEAD, len(text) - _EXCERPT), 0) if found else 0
    return ("…" if start else "") + text[start : start + _EXCERPT] + ("…" if start + _EXCERPT < len(text) else "")
