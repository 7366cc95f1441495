"""Brings a file of either format into the project: all of it, or nothing."""

import hashlib
import json
import time
from dataclasses import dataclass, replace
from pathlib import Path

from seqthink_common.errors import SettingError
from seqthink_common.files.decoding import decode_text
from seqthink_common.text import compact_json, valid_unicode
from seqthink_core.context import Context
from seqthink_core.records import Record, Session
from seqthink_core.storage.sessions import Sessions
from seqthink_core.transfer import history_file, session_json


@dataclass(frozen=True)
class Parsed:
    fingerprint: str
    """Of the content, however it was saved. It names the imported sessions, so a second import finds them."""
    tasks: list[list[history_file.Entry]]
    record: Record | None = None


def read_file(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise SettingError(f"{path} is not a regular file.")
        return path.read_bytes()
    except OSError as error:
        raise SettingError(f"{path} cannot be read: {error.strerror}.") from error


def parse(context: Context, path: Path, data: bytes) -> Parsed:
    """Read the `data` of the file at `path` as whichever format it has. Raises SettingError."""
    try:
        canonical = _canonical_json(data)
        fingerprint = hashlib.sha256(canonical.encode()).hexdigest()[:6]
        document = json.loads(canonical)
        if isinstance(document, list):
            return Parsed(fingerprint, tasks=history_file.read_tasks(document, context))
        if not isinstance(document, dict):
            document = {}
        return Parsed(fingerprint, tasks=[], record=session_json.from_json(document))
    except json.JSONDecodeError as error:
        raise SettingError(f"{path} cannot be imported: it is not valid JSON ({error}).") from None
    except (ValueError, RecursionError) as error:
        raise SettingError(f"{path} cannot be imported: {error}.") from None


def _canonical_json(data: bytes) -> str:
    """The same text for the same content, however it was saved. NaN becomes null, and an empty file an empty list."""
    text = decode_text(data)
    if text is None:
        raise ValueError("it is not text")
    if not text.strip():
        return "[]"
    document = json.loads(text, parse_constant=lambda _: None)
    return valid_unicode(compact_json(document))


def store(sessions: Sessions, context: Context, parsed: Parsed) -> list[Session]:
    """Add a file's sessions to the store, and return them. Those that are there already are left out."""
    if parsed.record:
        if _is_stored(sessions, parsed.record):
            return []
        return [sessions.insert(parsed.record)]
    now = time.time()
    added = []
    for count, task in enumerate(parsed.tasks, 1):
        name = f"import-{parsed.fingerprint}-{count}"
        if not sessions.named(name):
            added.append(history_file.store_task(sessions, context, name, task, now))
    return added


def _is_stored(sessions: Sessions, record: Record) -> bool:
    twin = sessions.named(record.session.name)
    if twin is None:
        return False
    # A session's own row, and the status of its evidence, change without anything being added.
    stored = replace(sessions.rows(twin).record(), session=record.session, citations=record.citations)
    return stored == record
