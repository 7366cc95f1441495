"""Small files that hooks leave for whoever looks next. Opening a store would double the cost of a hook."""

import contextlib
import json
import os
import time
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_NOTE_SECONDS = 3600
"""A call may wait this long for the user's approval."""


class Inbox:
    def __init__(self, data_folder: "str | os.PathLike[str]") -> None:
        self._events = os.path.join(data_folder, "hook-events")
        self._calls = os.path.join(data_folder, "hook-calls")

    def add_event(self, event: "dict[str, Any]") -> None:
        _write(self._events, f"{time.time_ns()}-{os.getpid()}.json", json.dumps(event))

    def events(self) -> "Iterator[dict[str, Any]]":
        """Oldest first. Each is deleted once the caller has asked for the next."""
        for name in _names(self._events):
            path = os.path.join(self._events, name)
            with contextlib.suppress(OSError, ValueError), open(path, "rb") as file:
                event = json.load(file)
                file.close()
                yield event
            with contextlib.suppress(OSError):
                os.unlink(path)

    def announce_call(self, key: str, chat: str) -> None:
        """Tells the server which chat the next call with this key comes from."""
        _write(self._calls, _name_of(key), json.dumps(chat))

    def chat_of_call(self, key: str) -> str | None:
        path = os.path.join(self._calls, _name_of(key))
        try:
            with open(path, "rb") as file:
                chat = str(json.load(file))
            os.unlink(path)
        except (OSError, ValueError):
            return None
        return chat

    def forget_old_calls(self) -> None:
        for name in _names(self._calls):
            with contextlib.suppress(OSError):
                if os.path.getmtime(path := os.path.join(self._calls, name)) < time.time() - _NOTE_SECONDS:
                    os.unlink(path)


def _name_of(key: str) -> str:
    return f"{zlib.crc32(key.encode(errors='replace')):08x}.json"


def _names(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(".json"))
    except OSError:
        return []


def _write(folder: str, name: str, text: str) -> None:
    mask = os.umask(0o077)
    try:
        os.makedirs(folder, exist_ok=True)
        draft = os.path.join(folder, f"{os.getpid()}.tmp")
        with open(draft, "w", encoding="ascii") as file:
            file.write(text)
        os.replace(draft, os.path.join(folder, name))
    finally:
        os.umask(mask)
