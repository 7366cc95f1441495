"""The commands that add, restore and erase sessions."""

import argparse
import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from seqthink_common.errors import SettingError
from seqthink_common.files.roots import expand_home
from seqthink_common.state.settings import Settings
from seqthink_common.text import fold_space, inert, plural
from seqthink_core.commands.session_lookup import pick
from seqthink_core.context import Context
from seqthink_core.records import RESTORABLE_DAYS, Session
from seqthink_core.settings import THOUGHTS_STORAGE_PATH
from seqthink_core.storage.sessions import Sessions
from seqthink_core.transfer import importing
from seqthink_core.transfer.mirror import Mirror


def run_import(settings: Settings, options: argparse.Namespace) -> None:
    path = Path(expand_home(options.file))
    with changing_sessions(settings) as context:
        data = importing.read_file(path)
        parsed = importing.parse(context, path, data)
        with context.store.write() as sessions:
            is_own_history_file = sessions.history_files.knows(data) and sessions.latest(1)
            added = [] if is_own_history_file else importing.store(sessions, context, parsed)
    if added:
        _report("Imported", added)
    elif parsed.record or parsed.tasks:
        print("Imported nothing. Its thoughts are here already.")
    else:
        print("Imported nothing. It holds no thoughts.")


def run_restore(settings: Settings, options: argparse.Namespace) -> None:
    with changing_sessions(settings) as context, context.store.write() as sessions:
        if options.session:
            chosen = [pick(options.session, sessions.cleared(), sessions.project, "cleared session")]
        else:
            chosen = _cleared_last(sessions)
        for session in chosen:
            sessions.restore(session)
    _report("Restored", chosen)


def run_purge(settings: Settings, options: argparse.Namespace) -> None:
    with contextlib.closing(Context(settings)) as context:
        with context.store.write() as sessions:
            chosen = _to_purge(sessions, options.session, everywhere=options.all_projects)
            sessions.erase(chosen)
            left = len(sessions.cleared())
        context.store.database.erase_free_space()
    _report("Erased", chosen)
    if not chosen:
        print("Erased nothing. Only what has been cleared can be purged.")
    if left and not options.session:
        print(f"Other projects have {plural(left, 'cleared session')}, which purge --all-projects erases.")


@contextlib.contextmanager
def changing_sessions(settings: Settings) -> Iterator[Context]:
    """The context, with the file at THOUGHTS_STORAGE_PATH brought up to date afterwards."""
    with contextlib.closing(Context(settings)) as context:
        yield context
        path = settings[THOUGHTS_STORAGE_PATH]
        if path:
            with contextlib.closing(Mirror(context, path)) as mirror:
                mirror.open()
                mirror.changed()


def _cleared_last(sessions: Sessions) -> list[Session]:
    """All the sessions that the project's latest clearing took. Raises SettingError when there are none."""
    cleared = sessions.cleared()
    own = [session for session in cleared if session.project == sessions.project]
    if not own:
        hint = " Name one from sessions --cleared --all-projects." if cleared else ""
        raise SettingError(f"This project has cleared nothing in the past {RESTORABLE_DAYS} days.{hint}")
    return [session for session in own if session.cleared == own[0].cleared]


def _to_purge(sessions: Sessions, name: str | None, *, everywhere: bool) -> list[Session]:
    """A name may have been used and cleared several times, and then stands for all those sessions."""
    cleared = sessions.cleared()
    if name:
        project = pick(name, cleared, sessions.project, "cleared session").project
        return [session for session in cleared if session.project == project and session.name == name]
    return [session for session in cleared if everywhere or session.project == sessions.project]


def _report(verb: str, sessions: Sequence[Session]) -> None:
    for session in sessions:
        print(f"{verb} {inert(fold_space(session.name))} ({plural(session.steps, 'step')}).")
