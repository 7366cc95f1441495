"""The definitions of the file tools."""

from typing import Any

from pydantic import Field

from seqthink_common.receipts.observation import SeenFile
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import TextReply
from seqthink_common.server.service import READS_LOCALLY, Call, Effects, Tool
from seqthink_shell.files.access import Access
from seqthink_shell.files.changes import Changes
from seqthink_shell.files.reading import Window, read
from seqthink_shell.files.versions import KnownVersions

_CHANGES_FILES = Effects(read_only=False, destructive=True, idempotent=False, open_world=False)


class OnePath(Arguments):
    path: str = Field(max_length=4096, description="Absolute, or relative to the first root.")


class ReadFile(OnePath):
    offset: int = Field(0, description="Lines to skip, so 0 starts at line 1. Negative: -20 reads the last 20.")
    limit: int | None = Field(None, ge=1, description="The most lines to return.")
    column: int = Field(0, ge=0, description="Only to go on inside a cut line, as the notes say.")


class WriteFile(OnePath):
    content: str
    append: bool = Field(False, description="Add to the end instead of replacing.")


class Edit(Arguments):
    old_text: str = Field(description="Exact text, indentation included. It must occur once, unless replaceAll.")
    new_text: str
    replace_all: bool = False


class EditFile(OnePath):
    edits: list[Edit] = Field(min_length=1, max_length=1000)
    dry_run: bool = Field(False, description="Show the diff and change nothing.")


def read_tool(access: Access) -> Tool[ReadFile]:
    def read_file(given: ReadFile, call: Call) -> TextReply:
        reply = read(access.to_read(given.path), Window(given.offset, given.limit, given.column))
        if reply.observed and isinstance(seen := reply.observed.rests_on, SeenFile):
            _known(call).note_read(seen)
        return reply

    return Tool(
        "read_file",
        "Read a text file of any size or encoding as it is, list a folder, or see an image. Long text comes in pages; "
        "the notes give the next offset, and a receipt (ev_...) that can be cited as evidence.",
        ReadFile,
        read_file,
        READS_LOCALLY,
    )


def change_tools(changes: Changes) -> list[Tool[Any]]:
    def write_file(given: WriteFile, call: Call) -> TextReply:
        return changes.write(given.path, given.content, _known(call), append=given.append)

    def edit_file(given: EditFile, call: Call) -> TextReply:
        return changes.edit(given.path, given.edits, _known(call), dry_run=given.dry_run)

    def undo_edit(given: OnePath, call: Call) -> TextReply:
        return changes.undo(given.path, _known(call))

    return [
        Tool(
            "write_file",
            "Create a file, with any missing folders, or replace all of one. An existing file keeps its encoding, line "
            "endings and permissions. Refused when the file has changed since you last read or wrote it. "
            "To change part of a file, use edit_file.",
            WriteFile,
            write_file,
            _CHANGES_FILES,
            refuses_unknown_arguments=True,
        ),
        Tool(
            "edit_file",
            "Replace literal text in a file, and get a diff. Edits apply in order, all or none. Only the style of "
            "line endings may differ from the file's; every other byte stays as it is. No earlier read is needed.",
            EditFile,
            edit_file,
            _CHANGES_FILES,
            refuses_unknown_arguments=True,
        ),
        Tool(
            "undo_edit",
            "Restore what the last write_file or edit_file replaced in a file; repeat to go further back. Refused "
            "when the file has changed since. It does not undo what commands did.",
            OnePath,
            undo_edit,
            _CHANGES_FILES,
            refuses_unknown_arguments=True,
        ),
    ]


def _known(call: Call) -> KnownVersions:
    return call.connection.state(KnownVersions)
