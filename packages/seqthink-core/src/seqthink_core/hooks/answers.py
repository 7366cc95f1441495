"""The events of a chat itself: its start, each request, and each stop."""

import contextlib
import io
import time
from typing import Any

from seqthink_common.cli.main import parse_command_line
from seqthink_common.files.roots import Roots, could_be_a_project, real_path
from seqthink_common.injection import redact
from seqthink_common.text import inert, one_line, shorten, valid_unicode
from seqthink_core.activity.claims import objection
from seqthink_core.context import Context
from seqthink_core.dates import time_ago
from seqthink_core.operations.resume import brief_of
from seqthink_core.operations.routing import DAY, new_session
from seqthink_core.program import PROGRAM
from seqthink_core.records import Activity, Session
from seqthink_core.storage.sessions import Sessions

_BRIEF_LENGTH = 2_900
_CHECK_SECONDS = 10
_LONGEST_REQUEST = 20_000
_UNFINISHED_SECONDS = 7 * DAY
_SENT_BACK = "seqthink: your message says that the tests pass."
_NOT_THE_USER = (_SENT_BACK, "<task-notification>", "<hook_prompt", "<system-reminder>")


def answer(words: list[str], payload: dict[str, Any], folder: str) -> dict[str, Any] | None:
    with contextlib.redirect_stderr(io.StringIO()):
        settings, _ = parse_command_line(PROGRAM, ["hook", *words])
    event, chat = payload["hook_event_name"], valid_unicode(payload["session_id"][:200])
    settings.roots = Roots((real_path(folder),) if could_be_a_project(real_path(folder)) else ())
    with contextlib.closing(Context(settings)) as context, context.store.read() as sessions:
        settings.roots = _roots_of_chat(sessions, chat, settings.roots)
    with contextlib.closing(Context(settings)) as context:
        if event in ("UserPromptSubmit", "BeforeAgent"):
            _note_request(context, chat, valid_unicode(payload["prompt"]))
        elif event == "SessionStart":
            is_continued = payload.get("source") in ("compact", "resume")
            text = _brief(context, chat) if is_continued else _unfinished_work(context)
            return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else None
        elif event in ("Stop", "AfterAgent"):
            message = payload.get("last_assistant_message") or payload.get("prompt_response") or ""
            reason = _stop(context, chat, "" if payload.get("stop_hook_active") else message)
            return {"decision": "block", "reason": reason} if reason else None
    return None


def _roots_of_chat(sessions: Sessions, chat: str, roots: Roots) -> Roots:
    """A chat that has moved into a subfolder stays in its project."""
    known = (real_path(project) for project in sessions.chats.projects_of(chat) if project)
    return next((Roots((root,)) for root in known if roots.folders and roots.first.is_relative_to(root)), roots)


def _hooked_session(context: Context, chat: str) -> Session:
    with context.store.write() as sessions:
        session = sessions.of_chat(chat) or new_session(sessions, time.time(), is_provisional=True)
        sessions.chats.bind(chat, session, is_hooked=True)
    return session


def _note_request(context: Context, chat: str, prompt: str) -> None:
    if not prompt.strip() or prompt.lstrip().startswith(_NOT_THE_USER):
        return
    if context.injection_filter.redacts_on_disk(False):
        prompt = redact(prompt)
    session = _hooked_session(context, chat)
    context.tracker.update(session)  # What the user changed since the last turn is not this request's doing.
    context.inbox.forget_old_calls()
    with context.store.write() as sessions:
        rows, now = sessions.rows(session), time.time()
        rows.activity.append(Activity(0, now, "request", shorten(prompt, _LONGEST_REQUEST)))
        rows.update_session(updated=now)
        rows.set_status_without_thoughts("thinking")


def _brief(context: Context, chat: str) -> str | None:
    resumed = brief_of(context, _hooked_session(context, chat), "", _BRIEF_LENGTH, time.monotonic() + _CHECK_SECONDS)
    is_empty = resumed.digest is None or not (resumed.digest.steps or resumed.digest.record.activity)
    return None if is_empty else resumed.text


def _unfinished_work(context: Context) -> str | None:
    now = time.time()
    with context.store.read() as sessions:
        session = next(iter(sessions.latest(1, since=now - _UNFINISHED_SECONDS)), None)
        if session is None or session.status == "concluded":
            return None
        goal = one_line(context.injection_filter.outgoing(sessions.rows(session).goal()), 100)
    ago = time_ago(now - session.updated)
    return inert(
        f'seqthink: session {one_line(session.name, 60)} was left unfinished {ago}: "{goal}". '
        "If you are asked to go on with it, call resume_thinking."
    )


def _stop(context: Context, chat: str, message: str) -> str | None:
    session = _hooked_session(context, chat)
    summary = context.tracker.update(session)
    turn_marks = [one.kind for one in summary.activity if one.kind in ("request", "objection")]
    may_object = context.checks_claims and turn_marks[-1:] != ["objection"]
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
    return f"{_SENT_BACK} {facts} Run the tests again, or say plainly what failed or was not run."
