"""What happens when the model ends its turn."""

import time

from seqthink_common.hooks.events import Reply
from seqthink_common.hooks.requests import SENT_BACK
from seqthink_core.activity.claims import objection
from seqthink_core.context import Context
from seqthink_core.records import Activity, Session


def answer(context: Context, session: Session, message: str, is_retry: bool) -> Reply | None:
    summary = context.tracker.update(session)
    turn_marks = [activity.kind for activity in summary.activity if activity.kind in ("request", "objection")]
    may_object = context.checks_claims and not is_retry and turn_marks[-1:] != ["objection"]
    facts = objection(message, summary) if may_object else None
    run = summary.latest_run
    is_failing = run is not None and run.result.verdict == "failed"
    with context.store.write() as sessions:
        rows = sessions.rows(session)
        if facts:
            rows.activity.append(Activity(0, time.time(), "objection", facts))
        rows.set_status_without_thoughts("paused" if facts or is_failing else "concluded")
    if not facts:
        return None
    facts = context.injection_filter.outgoing(facts)
    advice = "Run the tests again, or say plainly what failed or was not run."
    return Reply(block=f"{SENT_BACK} says that the tests pass. {facts} {advice}")
