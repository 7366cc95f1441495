"""Which session a command means."""

from collections.abc import Sequence

from seqthink_common.errors import SettingError
from seqthink_common.text import did_you_mean, plural
from seqthink_core.records import Session
from seqthink_core.storage.sessions import Sessions

_MOST_COMPARED = 500


def project_label(session: Session) -> str:
    return session.project or "(no project)"


def pick(name: str, candidates: Sequence[Session], project: str, what: str = "session") -> Session:
    """The project's session of this name, else the only one anywhere: a client's project is seldom the terminal's."""
    named = [session for session in candidates if session.name == name]
    if not named:
        known_names = [session.name for session in candidates[:_MOST_COMPARED]]
        raise SettingError(f"There is no {what} {name}.{did_you_mean(name, known_names)}")
    for session in named:
        if session.project == project:
            return session
    projects = sorted({project_label(session) for session in named})
    if len(projects) > 1:
        raise SettingError(f"Several projects have a {what} {name}: {', '.join(projects)}. Pick one with --root.")
    return named[0]


def choose(sessions: Sessions, name: str | None) -> Session:
    """The session of this name, or without one the project's latest. Raises SettingError."""
    if name:
        return pick(name, sessions.latest(everywhere=True), sessions.project)
    latest = sessions.latest(1)
    if not latest:
        raise SettingError(nothing_here(sessions))
    return latest[0]


def nothing_here(sessions: Sessions) -> str:
    """What to tell a user whose project has no sessions."""
    elsewhere = len(sessions.latest(everywhere=True))
    if not elsewhere:
        return "This project has no sessions."
    count = plural(elsewhere, "session")
    return f"This project has no sessions. Other projects have {count}: see sessions --all-projects."
