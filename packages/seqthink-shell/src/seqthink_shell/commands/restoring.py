"""`undo` and `rewind`."""

import argparse
import os
from pathlib import Path

from seqthink_common.errors import SettingError
from seqthink_common.state.settings import Settings
from seqthink_common.text import inert
from seqthink_shell.commands.project import opened_project
from seqthink_shell.journal.summary import name_of_file
from seqthink_shell.settings import READ_ONLY
from seqthink_shell.undo import rewinding
from seqthink_shell.undo.steps import Outcome, named_path
from seqthink_shell.undo.undoing import undo_change


def undo(settings: Settings, options: argparse.Namespace) -> int:
    _refuse_if_read_only(settings)
    with opened_project(settings) as project:
        roots = project.access.roots
        working = Path(os.path.realpath("."))
        start = working if roots.holding(working) else roots.first
        paths = [named_path(start, given) for given in options.paths]
        _report(undo_change(project, options.id, paths, by_user=True))
    return 0


def rewind(settings: Settings, options: argparse.Namespace) -> int:
    if not options.dry_run:
        _refuse_if_read_only(settings)
    with opened_project(settings) as project:
        outcome = rewinding.rewind(project, options.goal, force=options.force, dry_run=options.dry_run)
        _report(outcome)
        if options.dry_run:
            name_of = project.access.name_of
            for line in dict.fromkeys(f"  {step.verb}  {name_of_file(step, name_of)}" for step in outcome.steps):
                print(inert(line))
    return 0


def _refuse_if_read_only(settings: Settings) -> None:
    if settings[READ_ONLY]:
        raise SettingError("Nothing was done, because --read-only is set.")


def _report(outcome: Outcome) -> None:
    print(inert("\n".join([outcome.text, *outcome.notes])))
