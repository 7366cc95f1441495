"""THOUGHTS_STORAGE_PATH: imported once, and then kept as a copy of the project's live steps."""

import itertools
import json
import logging
import os
import threading
import time
from pathlib import Path

from seqthink_common.errors import SeqthinkError, SettingError
from seqthink_common.files.atomic import replace_file
from seqthink_common.text import valid_unicode
from seqthink_core.context import Context
from seqthink_core.storage.sessions import Sessions
from seqthink_core.storage.store import Store
from seqthink_core.transfer import history_file, importing

_SETTLE_SECONDS = 0.1
_REST_FACTOR = 9
"""A long history is rewritten less often, so that the copy takes at most a tenth of the time."""

log = logging.getLogger(__name__)


class Mirror:
    """Imports a history file, and then rewrites it from a thread of its own whenever the project's steps change."""

    def __init__(self, context: Context, path: Path) -> None:
        self._context = context
        self._path = path
        self._key = valid_unicode(str(path))
        # A connection of its own, so that reading a long history holds up no call.
        self._store = Store(context.store.database.path, context.store.project)
        self._on_disk = context.store.database.path is not None
        self._is_refused = False
        self._problem: str | None = None
        self._changed = threading.Event()
        self._closing = threading.Event()
        self._writer: threading.Thread | None = None

    def open(self) -> None:
        """Import the file, unless this store has done so before. Raises StoreError."""
        if self._is_refused:
            return
        with self._context.store.read() as sessions:
            is_imported = sessions.history_files.is_imported(self._key)
        try:
            if not is_imported:
                self._import_once()
        except (SettingError, OSError) as error:
            self._is_refused = True
            self._report(error)
            return
        if self._on_disk and self._writer is None:
            self._writer = threading.Thread(target=self._keep_current, name="history file", daemon=True)
            self._writer.start()

    def take_problem(self) -> str | None:
        """What went wrong with the file, once."""
        problem, self._problem = self._problem, None
        return problem

    def changed(self) -> None:
        self._changed.set()

    def close(self) -> None:
        """Write what is pending, and stop."""
        self._closing.set()
        if self._writer:
            self._writer.join()
        self._store.close()

    def _report(self, error: Exception) -> None:
        self._problem = f"THOUGHTS_STORAGE_PATH was left as it is, and is not being kept current. {error}"
        log.warning("%s", self._problem)

    def _import_once(self) -> None:
        with self._context.store.write() as sessions:  # Servers that start together must not both import.
            if sessions.history_files.is_imported(self._key):
                return
            data = self._content()
            parsed = self._parse(data)
            if parsed.tasks and self._on_disk:
                self._back_up(data)
            importing.store(sessions, self._context, parsed)
            sessions.history_files.remember(data, self._key)

    def _keep_current(self) -> None:
        rest = _SETTLE_SECONDS
        last_problem = None
        while True:
            is_last = self._closing.wait(rest)
            if self._changed.is_set():
                self._changed.clear()
                started = time.monotonic()
                try:
                    self._write()
                except (SeqthinkError, OSError) as error:
                    if str(error) != last_problem:
                        self._report(error)
                    last_problem = str(error)
                rest = max(_SETTLE_SECONDS, _REST_FACTOR * (time.monotonic() - started))
            if is_last:
                return

    def _write(self) -> None:
        """Bring the file up to date. If another program has written thoughts to it, they are backed up first."""
        present = self._content()
        with self._store.read() as sessions:
            if not sessions.history_files.is_imported(self._key):
                return  # The store is a new one, and the next call imports the file into it.
            is_ours = sessions.history_files.knows(present, self._key)
            state = _state(sessions)
            data = _render(sessions)
        if data == present:
            return
        if not is_ours and self._parse(present).tasks:  # Another program wrote it since.
            self._back_up(present)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._store.write() as sessions:
            sessions.history_files.remember(data, self._key)
        replace_file(self._path, data)
        with self._store.read() as sessions:
            is_outrun = _state(sessions) != state  # Another server may have written a newer copy just before ours.
        if is_outrun and self._closing.is_set():
            with self._store.write() as sessions:  # Under the lock, nothing can outrun it.
                data = _render(sessions)
                sessions.history_files.remember(data, self._key)
                replace_file(self._path, data)
        elif is_outrun:
            self._changed.set()

    def _content(self) -> bytes:
        if not os.path.lexists(self._path):
            return b""
        return importing.read_file(self._path)

    def _parse(self, data: bytes) -> importing.Parsed:
        parsed = importing.parse(self._context, self._path, data)
        if parsed.record:
            raise SettingError(
                f"{self._path} is an exported session, not a list of thoughts. Use seqthink-core import."
            )
        return parsed

    def _back_up(self, data: bytes) -> None:
        """Save `data` beside the file, under the first free name, unless an earlier backup holds it."""
        for count in itertools.count():
            suffix = f".{count}.bak" if count else ".bak"
            backup = self._path.with_name(self._path.name + suffix)
            if not os.path.lexists(backup):
                replace_file(backup, data)
                return
            if backup.is_file() and backup.read_bytes() == data:
                return


def _state(sessions: Sessions) -> set[tuple[int, int]]:
    """A value that changes whenever a step is added to the project."""
    return {(session.id, session.steps) for session in sessions.latest()}


def _render(sessions: Sessions) -> bytes:
    """The project's live steps as a history file, one entry to a line."""
    entries = []
    for session in sorted(sessions.latest(), key=lambda session: session.id):
        for step in sessions.rows(session).steps.live():
            entries.append(json.dumps(history_file.as_entry(step), ensure_ascii=False))
    return ("[\n" + ",\n".join(entries) + "\n]\n").encode()
