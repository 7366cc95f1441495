"""Opens the journal for the project that the user is in."""

import contextlib
from collections.abc import Iterator

from seqthink_common.files.roots import Roots, real_path
from seqthink_common.state.settings import ROOTS, Settings
from seqthink_shell.files.access import Access
from seqthink_shell.files.protection import Protection
from seqthink_shell.journal.store import Journal
from seqthink_shell.recording.recorder import Recorder
from seqthink_shell.undo.saving import Saver


@contextlib.contextmanager
def opened_project(settings: Settings) -> Iterator[Saver]:
    """With no --root, the project is the nearest folder at or above the working one that has recorded changes."""
    with contextlib.closing(Journal(settings.home)) as journal:
        roots = settings.roots
        if not settings[ROOTS] and (project := journal.project_around(real_path("."))):
            roots = Roots((project,))
        access = Access(Protection(roots, settings.home))
        with contextlib.closing(Recorder(journal, access.is_hidden)) as recorder:
            yield Saver(recorder, access)
