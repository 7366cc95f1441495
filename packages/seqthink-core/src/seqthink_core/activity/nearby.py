"""Finds the sessions about a project's files, also those of chats that were started elsewhere in its repository."""

import functools
from pathlib import Path

from seqthink_common.hooks.worktrees import checkout_top
from seqthink_core.records import Session
from seqthink_core.storage.sessions import Sessions


def nearby_sessions(sessions: Sessions, since: float = 0) -> list[Session]:
    """The project's own sessions, and those from other folders of its checkout that changed its files. Latest first."""
    top_of = functools.cache(checkout_top)
    own_top = top_of(sessions.project) if sessions.project else None
    nearby = []
    for session in sessions.latest(since=since, everywhere=True):
        is_in_checkout = own_top is not None and bool(session.project) and top_of(session.project) == own_top
        if session.project == sessions.project or (is_in_checkout and _is_about_project(sessions, session)):
            nearby.append(session)
    return nearby


def _is_about_project(sessions: Sessions, session: Session) -> bool:
    its_folder = Path(session.project)
    if its_folder.is_relative_to(sessions.project):
        return True
    for activity in sessions.rows(session).activity.all():
        is_own_change = activity.kind == "file" and activity.is_own
        if is_own_change and (its_folder / activity.text).is_relative_to(sessions.project):
            return True
    return False
