"""A fork goes on from its parent's record. It gets a copy, because the parent may go on too."""

import contextlib
from dataclasses import replace

from seqthink_common.errors import StoreError
from seqthink_common.hooks.clients.claude_code import calls_in_transcript
from seqthink_common.hooks.events import Event
from seqthink_core.context import Context
from seqthink_core.hooks.opening import hooked_session
from seqthink_core.records import Record, Session
from seqthink_core.storage.activity import Place
from seqthink_core.storage.sessions import Sessions


def follow_fork(context: Context, event: Event) -> None:
    """Call at each start and stop, because Claude Code shows a fork's parent only after the fork's first turn."""
    if event.start and event.start.cause == "fork":
        context.inbox.note_fork(event.chat, event.time)
    forked_at = context.inbox.fork_time(event.chat)
    if forked_at is None:
        return
    parent_chat = _parent_chat(context, event)
    if parent_chat or not event.start:
        context.inbox.forget_fork(event.chat)
    with context.store.read() as sessions:
        parent = sessions.of_chat(parent_chat) if parent_chat else None
    if parent is None:
        return
    context.tracker.update(parent)
    own = hooked_session(context, event.chat)
    if own.id != parent.id:  # The model may have resumed the parent's session itself.
        with context.store.write() as sessions:
            _put_parents_record_first(sessions, sessions.by_id(parent.id) or parent, own, event.chat, forked_at)


def _parent_chat(context: Context, event: Event) -> str | None:
    """Codex names it. Claude Code does not, but the fork's transcript repeats the parent's tool calls."""
    if event.start and event.start.parent_chat:
        return event.start.parent_chat
    if context.ledger is not None:
        with contextlib.suppress(StoreError):
            chats = context.ledger.chats_of_calls(context.store.project, calls_in_transcript(event.transcript))
            return next((chat for chat in chats if chat != event.chat), None)
    return None


def _put_parents_record_first(sessions: Sessions, parent: Session, own: Session, chat: str, forked_at: float) -> None:
    """Replaces the fork's session by one that begins with what its parent had done until the fork."""
    parents_record = sessions.rows(parent).record()
    parents_record.activity = [activity for activity in parents_record.activity if activity.time <= forked_at]
    own_record = sessions.rows(own).record()
    places = dict.fromkeys(sessions.rows(parent).followed.all(), Place(forked_at)) | sessions.rows(own).followed.all()
    worktree = sessions.chats.of(own).worktree

    # Two sets of thoughts cannot be numbered as one, so a fork that has thought already keeps its own.
    thoughts = own_record if own.steps else parents_record
    joined = _with_activity_of(thoughts, parents_record, own_record)
    is_provisional = parent.is_provisional and own.is_provisional
    joined.session = replace(thoughts.session, name=own.name, updated=own.updated, is_provisional=is_provisional)
    sessions.erase([own])
    session = sessions.insert(joined)
    for tree, place in places.items():
        sessions.rows(session).followed.save(tree, place)
    sessions.chats.bind(chat, session)
    sessions.chats.note_hook(chat)
    sessions.chats.move_to(chat, worktree)


def _with_activity_of(record: Record, *sources: Record) -> Record:
    joined = replace(record, activity=[], outputs={})
    for source in sources:
        for activity in source.activity:
            new_id = len(joined.activity) + 1
            joined.activity.append(replace(activity, id=new_id))
            if activity.id in source.outputs:
                joined.outputs[new_id] = source.outputs[activity.id]
    return joined
