"""The definitions of the file tools."""

from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import Field

from seqthink_common.errors import ToolError
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import Observation, SeenFile, edited_files
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import TextReply
from seqthink_common.server.service import READS_LOCALLY, Call, Effects, Tool
from seqthink_shell.edits import changes
from seqthink_shell.edits.versions import KnownVersions
from seqthink_shell.files.access import Access
from seqthink_shell.patches import applying
from seqthink_shell.reading.reader import read
from seqthink_shell.reading.window import Window
from seqthink_shell.tools.call_order import in_order
from seqthink_shell.undo.saving import Saver
from seqthink_shell.undo.steps import named_path
from seqthink_shell.undo.undoing import undo_change, undo_last_edit

Given = TypeVar("Given", bound=Arguments)

_CHANGES_FILES = Effects(read_only=False, destructive=True, idempotent=False, open_world=False)


class OneFile(Arguments):
    path: str = Field(max_length=4096, description="Absolute, or relative to the first root.")
    encoding: str | None = Field(None, description="Only if it was guessed wrongly.")


class ReadFile(OneFile):
    offset: int = Field(0, description="Lines to skip. Negative: -20 reads the last 20.")
    limit: int | None = Field(None, ge=1, description="The most lines to return.")
    column: int = Field(0, ge=0, description="To go on inside a cut line.")
    line_numbers: bool = False
    glob: str | None = Field(None, max_length=1000, description="For a folder: list its files at any depth, as *.py")


class WriteFile(OneFile):
    content: str
    append: bool = False


class Edit(Arguments):
    old_text: str = Field(description="Exact text, indentation included. It must occur once, unless replaceAll.")
    new_text: str
    replace_all: bool = False


class EditFile(OneFile):
    edits: list[Edit] = Field(min_length=1, max_length=1000)
    dry_run: bool = False


class ApplyPatch(Arguments):
    patch: str | None = None
    receipt: str | None = Field(None, description="From plan_rename, instead of patch.")
    dry_run: bool = False


class UndoEdit(Arguments):
    change: str | None = Field(None, description="ch_..., from a reply's notes.")
    path: str | None = Field(None, max_length=4096)


def read_tool(access: Access) -> Tool[ReadFile]:
    def read_file(given: ReadFile, call: Call) -> TextReply:
        window = Window(given.offset, given.limit, given.column, given.encoding, given.line_numbers, given.glob)
        reply = read(access, given.path, window)
        if reply.observed and isinstance(reply.observed.rests_on, SeenFile):
            _known(call).note_read(reply.observed.rests_on)
        return reply

    return Tool(
        "read_file",
        "Read a text file of any size or encoding, list a folder, or see an image. Long text comes in pages; "
        "the notes give the next offset, and a receipt (ev_...) to cite as evidence.",
        ReadFile,
        in_order(read_file),
        READS_LOCALLY,
    )


def change_tools(saver: Saver, ledger: Ledger) -> list[Tool[Any]]:
    def write_file(given: WriteFile, call: Call) -> TextReply:
        return changes.write_file(
            saver, _known(call), given.path, given.content, append=given.append, encoding=given.encoding
        )

    def edit_file(given: EditFile, call: Call) -> TextReply:
        return changes.edit_file(
            saver, _known(call), given.path, given.edits, dry_run=given.dry_run, encoding=given.encoding
        )

    def apply_patch(given: ApplyPatch, call: Call) -> TextReply:
        if bool(given.patch) == bool(given.receipt):
            raise ToolError("Give either patch or receipt. Nothing was done.")
        patch = given.patch or applying.proposed_patch(ledger, given.receipt or "")
        return applying.apply_patch(saver, _known(call), patch, dry_run=given.dry_run)

    def undo_edit(given: UndoEdit, call: Call) -> TextReply:
        if given.change:
            paths = [named_path(saver.access.roots.first, given.path)] if given.path else []
            outcome = undo_change(saver, given.change, paths)
        elif given.path:
            outcome = undo_last_edit(saver, given.path)
        else:
            raise ToolError("Give change, path or both. Nothing was done.")
        for step in outcome.steps:
            _known(call).note_replaced(step)
        return TextReply(outcome.text, outcome.notes)

    return [
        _changing_tool(
            saver,
            "write_file",
            "Create a file, with any missing folders, or replace all of one. It keeps its encoding, line endings and "
            "permissions. Refused when it has changed since you last read or wrote it.",
            WriteFile,
            write_file,
        ),
        _changing_tool(
            saver,
            "edit_file",
            "Replace literal text in a file, and get a diff. Edits apply in order, all or none. Every other byte "
            "stays as it is. No earlier read is needed.",
            EditFile,
            edit_file,
        ),
        _changing_tool(
            saver,
            "apply_patch",
            "Edit, create, delete and move several files, all or none. Takes a unified diff or the *** Begin Patch "
            "form. Line numbers are only hints: each hunk's context must fit exactly one place.",
            ApplyPatch,
            apply_patch,
        ),
        _changing_tool(
            saver,
            "undo_edit",
            "With change: take back what one edit, patch, command or undo did to files; add path for one file or "
            "folder. With path alone: take back that file's last write or edit. Refused when a file has changed since.",
            UndoEdit,
            undo_edit,
        ),
    ]


def _changing_tool(
    saver: Saver, name: str, description: str, arguments: type[Given], run: Callable[[Given, Call], TextReply]
) -> Tool[Given]:
    """A tool that changes files in its turn. Its receipt names the files that it changed."""

    def run_and_observe(given: Given, call: Call) -> TextReply:
        with saver.saved_paths() as paths:
            reply = run(given, call)
        if paths:
            reply.observed = Observation(saver.access.name_of(paths[0]), "changed", edited=edited_files(paths))
        return reply

    return Tool(name, description, arguments, in_order(run_and_observe), _CHANGES_FILES, refuses_unknown_arguments=True)


def _known(call: Call) -> KnownVersions:
    return call.connection.state(KnownVersions)
