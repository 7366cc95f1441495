"""Which session a command means."""

from collections.abc import Sequence

from seqthink_common.errors import SettingError
from seqthink_common.text import did_you_mean, plural
from seqthink_core.records import Session
from seqthink_core.storage.sessions import Sessions


def project_label(session: Session) -> str:
    return session.project or "(no project)"


def pick(name: str, candidates: Sequence[Session], project: str, what: str = "session") -> Session:
    """The project's session of this name, else the only one anywhere: a client's project is seldom the terminal's."""
    named = [session for session in candidates if session.name == name]
    if found := [session for session in named if session.project == project]:
        return found[0]
    if len(projects := {project_label(session) for session in named}) > 1:
        raise SettingError(
            f"Several projects have a {what} {name}: {', '.join(sorted(projects))}. Pick one with --root."
        )
    if not named:
        raise SettingError(f"There is no {what} {name}.{did_you_mean(name, [one.name for one in candidates[:500]])}")
    return named[0]


def choose(sessions: Sessions, name: str | None) -> Session:
    if name:
        return pick(name, sessions.latest(everywhere=True), sessions.project)
    if latest := sessions.latest(1):
        return latest[0]
    raise SettingError(nothing_here(sessions))


def nothing_here(sessions: Sessions) -> str:
    elsewhere = len(sessions.latest(everywhere=True))
    hint = f" Other projects have {plural(elsewhere, 'session')}: see sessions --all-projects." if elsewhere else ""
    return f"This project has no sessions.{hint}"
