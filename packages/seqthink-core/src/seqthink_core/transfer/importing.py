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
    """Raises SettingError."""
    try:
        if (text := decode_text(data)) is None:
            raise ValueError("it is not text")
        canonical = valid_unicode(compact_json(json.loads(text, parse_constant=lambda _: None) if text.strip() else []))
        document, fingerprint = json.loads(canonical), hashlib.sha256(canonical.encode()).hexdigest()[:6]
        if isinstance(document, list):
            return Parsed(fingerprint, history_file.read_tasks(document, context))
        return Parsed(fingerprint, [], session_json.from_json(document if isinstance(document, dict) else {}))
    except json.JSONDecodeError as error:
        raise SettingError(f"{path} cannot be imported: it is not valid JSON ({error}).") from None
    except (ValueError, RecursionError) as error:
        raise SettingError(f"{path} cannot be imported: {error}.") from None


def store(sessions: Sessions, context: Context, parsed: Parsed) -> list[Session]:
    """The sessions that were added. Those that are here already are left out."""
    if record := parsed.record:
        twin = sessions.named(record.session.name)
        if twin and replace(sessions.rows(twin).record(), session=record.session, citations=record.citations) == record:
            return []
        return [sessions.insert(record)]
    now = time.time()
    named = {f"import-{parsed.fingerprint}-{count}": task for count, task in enumerate(parsed.tasks, 1)}
    return [
        history_file.store_task(sessions, context, name, task, now)
        for name, task in named.items()
        if not sessions.named(name)
    ]
