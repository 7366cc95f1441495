"""Small files that hooks leave for whoever looks next. They need no lock, so a busy store loses nothing.

- `hook-events/` has the notes, until they are taken into the stores.
- `hook-calls/` has what one hook knows of a call and a later reader needs: when it started, or whose it is.
- `hook-jobs/` has the note of each background command, until it ends.
"""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Iterator
from typing import Any

from seqthink_core.storage.notes import Note

_KEPT_SECONDS = 24 * 60 * 60
"""A call may wait this long for the user's approval, and a background command may run this long."""
_DRAFT_SUFFIX = ".tmp"
_FORK = "the fork"
_NOTE_SUFFIX = ".note"
"""Format 2 has `.json`. A server of that release, if one still runs, deletes any such file that it cannot read."""


class Inbox:
    def __init__(self, data_folder: str | os.PathLike[str]) -> None:
        self._notes = os.path.join(data_folder, "hook-events")
        self._calls = os.path.join(data_folder, "hook-calls")
        self._jobs = os.path.join(data_folder, "hook-jobs")

    def add(self, note: Note) -> None:
        _write(os.path.join(self._notes, f"{time.time_ns()}-{os.getpid()}{_NOTE_SUFFIX}"), note._asdict())

    def has_unread(self) -> bool:
        return bool(_files_in(self._notes))

    def unread(self) -> dict[str, Note]:
        """The notes by their paths, oldest first. Pass each path to `discard` once its note is stored."""
        return dict(_notes_in(self._notes))

    def discard(self, path: str) -> None:
        _remove(path)

    def announce_call(self, key: str, chat: str) -> None:
        """Tells the server which chat the next call with this key comes from."""
        _write(_path(self._calls, key), chat)

    def chat_of_call(self, key: str) -> str | None:
        path = _path(self._calls, key)
        chat = _read(path)
        if chat is None:
            return None
        _remove(path)
        return str(chat)

    def note_start(self, chat: str, call: str, started: float) -> None:
        _write(_path(self._calls, chat, call), started)

    def start_of(self, chat: str, call: str) -> float | None:
        """It can be asked again, because two hooks may report the end of one call."""
        started = _read(_path(self._calls, chat, call))
        return started if isinstance(started, float) else None

    def note_fork(self, chat: str, forked_at: float) -> None:
        """Marks a chat as a fork whose parent has yet to be found."""
        self.note_start(chat, _FORK, forked_at)

    def fork_time(self, chat: str) -> float | None:
        return self.start_of(chat, _FORK)

    def forget_fork(self, chat: str) -> None:
        _remove(_path(self._calls, chat, _FORK))

    def keep_job(self, job: str, note: Note) -> None:
        _write(_path(self._jobs, note.chat, job), note._asdict())

    def job(self, chat: str, job: str) -> Note | None:
        return _read_note(_path(self._jobs, chat, job))

    def jobs_of(self, chat: str) -> list[Note]:
        return [note for _, note in _notes_in(self._jobs) if note.chat == chat]

    def forget_old_calls(self) -> None:
        """Also removes the drafts of hooks that were killed."""
        drafts = _files_in(self._notes, _DRAFT_SUFFIX) + _files_in(self._jobs, _DRAFT_SUFFIX)
        for path in _files_in(self._calls) + _files_in(self._jobs) + drafts:
            with contextlib.suppress(OSError):
                if os.path.getmtime(path) < time.time() - _KEPT_SECONDS:
                    os.unlink(path)

    def files_about(self, project: str) -> list[str]:
        """The files that hold text from a project's folder, or from a folder in it."""
        found = []
        for path, note in (*_notes_in(self._notes), *_notes_in(self._jobs)):
            if os.path.join(note.project, "").startswith(os.path.join(project, "")):
                found.append(path)
        return found


def _path(folder: str, *key: str) -> str:
    name = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:20]
    return os.path.join(folder, name + _NOTE_SUFFIX)


def _files_in(folder: str, suffix: str | tuple[str, ...] = (_NOTE_SUFFIX, ".json")) -> list[str]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return [os.path.join(folder, name) for name in names if name.endswith(suffix)]


def _notes_in(folder: str) -> Iterator[tuple[str, Note]]:
    for path in _files_in(folder):
        note = _read_note(path)
        if note is not None:
            yield path, note


def _read_note(path: str) -> Note | None:
    """None when another reader has just taken it, or when it is damaged. A damaged one is deleted."""
    try:
        with open(path, "rb") as file:
            return Note.from_json(json.load(file))
    except OSError:
        return None
    except (ValueError, LookupError, TypeError):
        _remove(path)
        return None


def _read(path: str) -> Any:
    try:
        with open(path, "rb") as file:
            return json.load(file)
    except (OSError, ValueError):
        return None


def _write(path: str, value: object) -> None:
    """The file appears whole, and is readable by the user alone, as are the folders made for it."""
    folder = os.path.dirname(path)
    draft = os.path.join(folder, f"{os.getpid()}{_DRAFT_SUFFIX}")
    old_mask = os.umask(0o077)
    try:
        os.makedirs(folder, exist_ok=True)
        with open(draft, "w", encoding="ascii") as file:
            json.dump(value, file)
        os.replace(draft, path)
    finally:
        os.umask(old_mask)


def _remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)
