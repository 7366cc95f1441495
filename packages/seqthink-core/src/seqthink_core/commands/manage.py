"""The commands that add, restore and erase sessions."""

import argparse
import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from seqthink_common.cli.settings import Settings
from seqthink_common.errors import SettingError
from seqthink_common.files.roots import expand_home
from seqthink_common.text import fold_space, inert, plural
from seqthink_core.commands.session_lookup import pick
from seqthink_core.context import Context
from seqthink_core.records import Session
from seqthink_core.settings import THOUGHTS_STORAGE_PATH
from seqthink_core.storage.sessions import RESTORABLE_DAYS
from seqthink_core.transfer import importing
from seqthink_core.transfer.mirror import Mirror


def run_import(settings: Settings, options: argparse.Namespace) -> None:
    path = Path(expand_home(options.file))
    with _changing(settings) as context:
        parsed = importing.parse(context, path, data := importing.read_file(path))
        with context.store.write() as sessions:
            is_here = sessions.history_files.knows(data) and sessions.latest(1)
            added = [] if is_here else importing.store(sessions, context, parsed)
    _report(
        "Imported",
        added,
        "Its thoughts are here already." if parsed.record or parsed.tasks else "It holds no thoughts.",
    )


def run_restore(settings: Settings, options: argparse.Namespace) -> None:
    with _changing(settings) as context, context.store.write() as sessions:
        cleared = sessions.cleared()
        if options.session:
            chosen = [pick(options.session, cleared, sessions.project, "cleared session")]
        elif own := [session for session in cleared if session.project == sessions.project]:
            chosen = [session for session in own if session.cleared == own[0].cleared]
        else:
            hint = " Name one from sessions --cleared --all-projects." if cleared else ""
            raise SettingError(f"This project has cleared nothing in the past {RESTORABLE_DAYS} days.{hint}")
        for session in chosen:
            sessions.restore(session)
    _report("Restored", chosen)


def run_purge(settings: Settings, options: argparse.Namespace) -> None:
    with contextlib.closing(Context(settings)) as context:
        with context.store.write() as sessions:
            cleared = sessions.cleared()
            if options.session:
                one = pick(options.session, cleared, sessions.project, "cleared session")
                chosen = [session for session in cleared if (session.project, session.name) == (one.project, one.name)]
            else:
                chosen = [session for session in cleared if options.all_projects or session.project == sessions.project]
            sessions.erase(chosen)
        context.store.database.erase_free_space()
    _report("Erased", chosen, "Only what has been cleared can be purged.")
    if not options.session and (left := len(cleared) - len(chosen)):
        print(f"Other projects have {plural(left, 'cleared session')}, which purge --all-projects erases.")


@contextlib.contextmanager
def _changing(settings: Settings) -> Iterator[Context]:
    """The context, with THOUGHTS_STORAGE_PATH brought up to date afterwards."""
    with contextlib.closing(Context(settings)) as context:
        yield context
        if path := settings[THOUGHTS_STORAGE_PATH]:
            with contextlib.closing(Mirror(context, path)) as mirror:
                mirror.open()
                mirror.changed()


def _report(verb: str, sessions: Sequence[Session], why_none: str = "") -> None:
    for session in sessions:
        print(f"{verb} {inert(fold_space(session.name))} ({plural(session.steps, 'step')}).")
    if not sessions:
        print(f"{verb} nothing. {why_none}")
