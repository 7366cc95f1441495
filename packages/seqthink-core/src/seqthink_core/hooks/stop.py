"""When the model ends its turn, it is sent back for a false claim, or the user is told where the checks stand."""

import time

from seqthink_common.hooks.events import Reply
from seqthink_common.hooks.requests import SENT_BACK
from seqthink_core.activity.status import status_line
from seqthink_core.activity.summary import Summary
from seqthink_core.claims.objections import Objection, claims_in_words, facts_in_words, objections
from seqthink_core.context import Context
from seqthink_core.records import Activity, Session

_ADVICE = "Run the checks again, or say plainly what failed or was not run."


def answer(context: Context, session: Session, message: str, is_retry: bool) -> Reply | None:
    """`message` is the model's last, and `is_retry` says that a hook has already sent it back in this turn."""
    summary = context.tracker.update(session)
    found: list[Objection] = []
    if context.checks_claims and not is_retry and not _was_sent_back(summary):
        found = objections(message, summary)

    is_unfinished = bool(found) or summary.checks.standing("tests").state == "failed"
    with context.store.write() as sessions:
        rows = sessions.rows(session)
        if found:
            rows.activity.append(Activity(0, time.time(), "objection", facts_in_words(found)))
        rows.set_status_without_thoughts("paused" if is_unfinished else "concluded")

    if found:
        facts = context.injection_filter.outgoing(facts_in_words(found))
        return Reply(block=f"{SENT_BACK} says that {claims_in_words(found)}. {facts} {_ADVICE}")
    line = status_line(summary) if context.shows_status else None
    return Reply(notice=line) if line else None


def _was_sent_back(summary: Summary) -> bool:
    """Whether the model has been sent back since the user's latest request. Not every client says so."""
    return any(objection.time > summary.turn_start for objection in summary.of_kind("objection"))
