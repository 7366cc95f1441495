"""What a hook writes down about one event. The fields are a stored format: a new one needs a default."""

import hashlib
import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from seqthink_common.hooks.events import Ending

NoteKind = Literal["request", "message", "command", "edit", "read", "ours"]
"""`ours` is a call to one of our other servers, which has issued a receipt already but may not know for which chat."""

SUBAGENT_MARK = "/agent:"
_LARGEST_HASHED_FILE = 8 * 1024 * 1024


def thinker_key(chat: str, agent: str | None) -> str:
    """A subagent's thoughts are filed as those of a chat of its own, so that they leave its parent's session alone."""
    return chat + SUBAGENT_MARK + agent if agent else chat


class FileNote(NamedTuple):
    """A file as it was at an event, since it may be changed again before anyone reads the note."""

    path: str
    stamp: Sequence[int] | None = None
    """None when there was no such file."""
    digest: str | None = None

    @classmethod
    def of(cls, path: str) -> "FileNote":
        if not os.path.isfile(path):
            return cls(path)
        try:
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                digest = None
                if status.st_size <= _LARGEST_HASHED_FILE:
                    digest = hashlib.sha256(file.read()).hexdigest()[:32]
        except OSError:
            return cls(path)
        return cls(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns), digest)


class Note(NamedTuple):
    kind: NoteKind
    id: str
    """The same when two hooks report one event, as a plugin's and an installed one do."""
    time: float
    chat: str
    project: str
    root: str
    """The tree that was worked on: the project, or a worktree of it."""
    agent: str | None = None
    text: str = ""
    """The user's words, the model's message or the command, with its secrets masked."""
    state: int | None = None
    """The state of `root` in its history."""

    # For a tool:
    tool: str = ""
    call: str | None = None
    files: Sequence[FileNote] = ()
    receipt: str | None = None
    """The receipt that one of our servers gave. An edit gives none."""

    # For a command:
    started: float | None = None
    folder: str = ""
    output: str = ""
    exit_code: int | None = None
    ending: Ending = "finished"
    is_background: bool = False
    output_file: str | None = None
    transcript: str | None = None
    """Codex's transcript, while the exit code that it will hold is not known."""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Note":
        """Raises LookupError or TypeError when it is no note."""
        if "root" not in fields:
            return _from_format_2(fields)
        note = cls(**fields)
        return note._replace(files=[FileNote(*file) for file in note.files])


def _from_format_2(event: dict[str, Any]) -> Note:
    identity = (event["chat"], event["call"] or event["time"], event.get("command"), event.get("output"))
    return Note(
        kind=event["kind"],
        id=repr((*identity, event.get("files"))),
        time=event["time"],
        chat=event["chat"].encode(errors="replace").decode(),
        project=event["folder"],
        root=event["folder"],
        text=event.get("command", ""),
        tool=event["tool"],
        call=event["call"],
        files=[FileNote(**file) for file in event.get("files", ())],
        receipt=event.get("receipt"),
        output=event.get("output", ""),
        exit_code=event.get("exitCode"),
    )
