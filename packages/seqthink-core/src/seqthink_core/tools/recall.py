"""Answers the tools and resources that bring earlier reasoning back."""

from typing import Any
from urllib.parse import quote, unquote

from seqthink_common.server.replies import DEFAULT_LENGTH, MAX_LENGTH, DataReply, TextReply, take_within, without_empty
from seqthink_common.server.service import Call, Connection
from seqthink_common.text import one_line, shorten
from seqthink_core.context import Context
from seqthink_core.dates import iso_time
from seqthink_core.operations.digests import digest_of, for_review
from seqthink_core.operations.resume import resume
from seqthink_core.operations.search import Hit, search
from seqthink_core.records import Activity
from seqthink_core.tools.arguments import Resume, Search
from seqthink_core.tools.callers import caller_of
from seqthink_core.views.markdown import as_markdown
from seqthink_core.views.page_data import page_data

_MOST_HITS = 20
_MOST_LISTED_SESSIONS = 50
_RESOURCE_STEPS = 300
_APP_CHARACTERS = 250_000
_SHORTEST_APP_TEXT = 120
_ROOM_FOR_A_NOTE = 200


def resume_thinking(context: Context, arguments: Resume, call: Call) -> TextReply:
    query = (arguments.query or "").strip()
    resumed = resume(context, caller_of(call), arguments.session_id, query, arguments.max_length, call.deadline)
    reply = TextReply(resumed.text)
    if call.draws_apps and resumed.digest:
        digest = for_review(context, resumed.digest)
        text_count = len(digest.steps) + len(digest.record.activity) + len(digest.diffs)
        longest = max(_APP_CHARACTERS // max(text_count, 1), _SHORTEST_APP_TEXT)
        reply.meta = {"seqthink/session": page_data(digest, longest)}
    return reply


def search_thoughts(context: Context, arguments: Search, call: Call) -> DataReply:
    with context.store.write() as sessions:
        hits = search(
            sessions,
            context.staleness,
            context.injection_filter,
            arguments.query,
            everywhere=arguments.all_projects,
            limit=_MOST_HITS + 1,
        )
    entries = [_entry(hit, context.store.project) for hit in hits[:_MOST_HITS]]
    reply: dict[str, Any] = {"hits": take_within(entries, DEFAULT_LENGTH - _ROOM_FOR_A_NOTE)}
    if len(hits) > len(reply["hits"]):
        reply["more"] = "More thoughts match. Add words to the query to narrow it."
    return DataReply(reply)


def recent_sessions(context: Context) -> dict[str, str]:
    """The goal of each of the project's latest sessions, by its name as a resource's address spells it."""
    goals = {}
    with context.store.read() as sessions:
        for session in sessions.latest(_MOST_LISTED_SESSIONS):
            goal = context.injection_filter.outgoing(sessions.rows(session).goal())
            goals[quote(session.name, safe="")] = one_line(goal, 120)
    return goals


def read_session(context: Context, key: str) -> str | None:
    """A session as Markdown, by a key of `recent_sessions`. None if there is no such session."""
    with context.store.read() as sessions:
        session = sessions.named(unquote(key))
    if session is None:
        return None
    deadline = Call(Connection()).deadline  # A client waits no longer for a resource than for a tool.
    digest = for_review(context, digest_of(context, session, _RESOURCE_STEPS, deadline))
    text = as_markdown(digest.cleaned(context.injection_filter.outgoing))
    if len(text) > MAX_LENGTH or len(digest.steps) < session.steps:
        text = shorten(text, MAX_LENGTH - 100) + "\n\nThis is a part. seqthink-core export gives all of it.\n"
    return text


def _entry(hit: Hit, project: str) -> dict[str, Any]:
    found = hit.found
    entry = {"sessionId": hit.session.name}
    if hit.session.project != project:
        entry["project"] = hit.session.project or "(none)"
    if isinstance(found, Activity):
        return entry | {"kind": found.kind, "text": hit.excerpt, "date": iso_time(found.time)[:10]}
    return entry | without_empty(
        thoughtNumber=found.number,
        branchId=hit.branch,
        text=hit.excerpt,
        status=hit.standing,
        archived=found.archived or None,
        date=iso_time(found.created)[:10],
    )
