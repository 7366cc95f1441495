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
    """The thoughts that match, best first, and then the activity of sessions in which no thought does.

    It needs a write transaction, since the index catches up.
    """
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
        label = injection_filter.outgoing(branch.label) if branch else None
        hits.append(Hit(session, step, standing, label, _excerpt(body, query)))
    listed = {hit.session.id for hit in hits}
    for session_id, activity_id in sessions.search_activity(query, limit - len(hits), everywhere=everywhere):
        session = by_id(session_id)
        if session and session_id not in listed:
            activity = sessions.rows(session).activity[activity_id]
            body = injection_filter.outgoing(activity.text)
            hits.append(Hit(session, activity, "stands", branch=None, excerpt=_excerpt(body, query)))
    return hits


def _excerpt(body: str, query: str) -> str:
    """A short piece of `body` around the first place that matches the query."""
    text = fold_space(body)
    start = max(min(_first_match(text, query) - _LEAD, len(text) - _EXCERPT), 0)
    excerpt = text[start : start + _EXCERPT]
    if start > 0:
        excerpt = f"…{excerpt}"
    if start + _EXCERPT < len(text):
        excerpt = f"{excerpt}…"
    return excerpt


def _first_match(text: str, query: str) -> int:
    """Where `text` has a term of the query, or else another form of one; 0 if it has neither."""
    terms = search_index.terms_of(query)
    # A stem's last letter may be in no real form of the word, as in "retri".
    beginnings = [stem(word)[:-1] or word for word in words(" ".join(terms))]
    for form in [*terms, *beginnings]:
        found = re.search(re.escape(form), text, re.IGNORECASE)
        if found:
            return found.start()
    return 0
