"""THOUGHTS_STORAGE_PATH: imported once, and then kept as a copy of the project's live steps."""

import hashlib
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
_DIGESTS_KEPT = 32

log = logging.getLogger(__name__)


class Mirror:
    def __init__(self, context: Context, path: Path) -> None:
        self._context = context
        self._path = path
        self._key = valid_unicode(str(path))
        # A connection of its own, so that reading a long history holds up no call.
        self._store = Store(context.store.database.path, context.store.project)
        self._on_disk = context.store.database.path is not None
        self._opened = False
        self._problem: str | None = None
        self._changed = threading.Event()
        self._closing = threading.Event()
        self._writer: threading.Thread | None = None

    def open(self) -> None:
        """Import the file, unless that has been done. Raises StoreError."""
        if self._opened:
            return
        try:
            self._import_once()
        except (SettingError, OSError) as error:
            self._report(error)
        else:
            if self._on_disk:
                self._writer = threading.Thread(target=self._keep_current, name="history file", daemon=True)
                self._writer.start()
        self._opened = True

    def take_problem(self) -> str | None:
        """What went wrong with the file, once."""
        problem, self._problem = self._problem, None
        return problem

    def changed(self) -> None:
        self._changed.set()

    def close(self) -> None:
        """Writes what is pending first."""
        self._closing.set()
        if self._writer:
            self._writer.join()
        self._store.close()

    def _report(self, error: Exception) -> None:
        self._problem = f"THOUGHTS_STORAGE_PATH was left as it is, and is not being kept current. {error}"
        log.warning("%s", self._problem)

    def _import_once(self) -> None:
        with self._context.store.write() as sessions:  # Servers that start together must not both import.
            if self._known_digests(sessions):
                return
            data = self._content()
            parsed = self._parse(data)
            if parsed.tasks and self._on_disk:
                self._back_up(data)
            importing.store(sessions, self._context, parsed)
            self._remember(sessions, data)

    def _keep_current(self) -> None:
        rest, last_problem = _SETTLE_SECONDS, None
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
        present = self._content()
        with self._store.read() as sessions:
            is_ours = _digest(present) in self._known_digests(sessions)
            state, data = _state(sessions), _render(sessions)
        if data == present:
            return
        if not is_ours and self._parse(present).tasks:  # Another program wrote it since.
            self._back_up(present)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._store.write() as sessions:
            self._remember(sessions, data)
        replace_file(self._path, data)
        with self._store.read() as sessions:
            is_outrun = _state(sessions) != state  # Another server may have written a newer copy just before ours.
        if is_outrun and self._closing.is_set():
            with self._store.write() as sessions:  # Under the lock, nothing can outrun it.
                self._remember(sessions, data := _render(sessions))
                replace_file(self._path, data)
        elif is_outrun:
            self._changed.set()

    def _content(self) -> bytes:
        return importing.read_file(self._path) if os.path.lexists(self._path) else b""

    def _parse(self, data: bytes) -> importing.Parsed:
        parsed = importing.parse(self._context, self._path, data)
        if parsed.record:
            raise SettingError(
                f"{self._path} is an exported session, not a list of thoughts. Use seqthink-core import."
            )
        return parsed

    def _back_up(self, data: bytes) -> None:
        names = (f"{self._path.name}{f'.{count}' if count else ''}.bak" for count in itertools.count())
        for backup in map(self._path.with_name, names):
            if not os.path.lexists(backup):
                replace_file(backup, data)
                return
            if backup.is_file() and backup.read_bytes() == data:
                return

    def _known_digests(self, sessions: Sessions) -> set[str]:
        return {
            digest
            for (digest,) in sessions.sql.execute("SELECT digest FROM history_files WHERE path = ?", (self._key,))
        }

    def _remember(self, sessions: Sessions, data: bytes) -> None:
        sessions.sql.execute("INSERT INTO history_files (path, digest) VALUES (?, ?)", (self._key, _digest(data)))
        sessions.sql.execute(
            """DELETE FROM history_files WHERE path = ?1 AND serial NOT IN (
                   SELECT serial FROM history_files WHERE path = ?1 ORDER BY serial DESC LIMIT ?2)""",
            (self._key, _DIGESTS_KEPT),
        )


def is_our_copy(sessions: Sessions, data: bytes) -> bool:
    """Whether a server has imported or written exactly this as its THOUGHTS_STORAGE_PATH."""
    return bool(sessions.sql.execute("SELECT 1 FROM history_files WHERE digest = ?", (_digest(data),)).fetchone())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _state(sessions: Sessions) -> set[tuple[int, int]]:
    return {(session.id, session.steps) for session in sessions.latest()}


def _render(sessions: Sessions) -> bytes:
    in_order = sorted(sessions.latest(), key=lambda session: session.id)
    steps = (step for session in in_order for step in sessions.rows(session).live(0, -1))
    entries = ",\n".join(json.dumps(history_file.as_entry(step), ensure_ascii=False) for step in steps)
    return f"[\n{entries}\n]\n".encode()
