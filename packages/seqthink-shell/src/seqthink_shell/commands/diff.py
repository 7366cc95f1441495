"""`diff`: what one change did to each file."""

import argparse
import difflib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from seqthink_common.files.trees import is_listed
from seqthink_common.history.entries import Role
from seqthink_common.history.git import ask_git
from seqthink_common.state.settings import Settings
from seqthink_shell.commands.changes import heading
from seqthink_shell.commands.project import opened_project
from seqthink_shell.commands.terminal import Line, Span, Style, show
from seqthink_shell.journal.records import Change, FileChange, Version
from seqthink_shell.journal.store import LARGEST_SHOWN
from seqthink_shell.journal.summary import name_of_file, uncovered_note
from seqthink_shell.text.document import Document
from seqthink_shell.undo.saving import Saver
from seqthink_shell.undo.steps import require_change

_STYLES = {"+": Style.GREEN, "-": Style.RED, "@": Style.CYAN}
_FILE_HEADER_LINES = 2


def show_diff(settings: Settings, options: argparse.Namespace) -> int:
    with opened_project(settings) as project:
        project.recorder.catch_up(project.access.roots.folders)
        change = require_change(project.journal, options.id)
        lines = [heading(change)]
        described = set()
        for file in change.files:
            name = name_of_file(file, project.access.name_of)
            if name not in described:  # All of a repository's data has one name.
                described.add(name)
                lines.extend(_file_diff(project, change, file, name))
        lines += [[Span(note)] for note in uncovered_note(change.uncovered, project.access.name_of)]
    show(lines)
    return 0


def _file_diff(project: Saver, change: Change, file: FileChange, name: str) -> Iterator[Line]:
    def remark(text: str) -> Line:
        return [Span(f"{file.verb} {name}", Style.BOLD), Span(text)]

    if file.is_folder or file.role == Role.GIT:
        yield remark("")
        return
    root = project.access.to_restore(file.path).root
    if file.role == Role.IGNORED or (change.state is None and _is_ignored(root, file.path)):
        yield remark(": it is ignored, so its content is not shown")
        return
    if file.before and file.after and file.before.digest == file.after.digest:
        yield remark(f": mode {file.before.permissions or 0:o} to {file.after.permissions or 0:o}")
        return
    old, new = _lines_of(project, file.before), _lines_of(project, file.after)
    if old is None or new is None:
        yield remark(": it is binary or large, or its content is not kept")
        return
    if old == new:
        yield remark("")
        return
    old_name = f"a/{name}" if file.before else "/dev/null"
    new_name = f"b/{name}" if file.after else "/dev/null"
    for number, line in enumerate(difflib.unified_diff(old, new, old_name, new_name)):
        style = Style.BOLD if number < _FILE_HEADER_LINES else _STYLES.get(line[0], Style.PLAIN)
        yield [Span(line.removesuffix("\n").removesuffix("\r"), style)]
        if not line.endswith("\n"):
            yield [Span("\\ No newline at end of file", Style.DIM)]


def _is_ignored(root: Path, path: Path) -> bool:
    """For a file that a tool wrote. Unlike a command's, it was recorded without a look at the tree."""
    if os.path.lexists(path):
        return not is_listed(root, path)
    return bool(ask_git(root, ["check-ignore", "--", str(path)]))


def _lines_of(project: Saver, version: Version | None) -> Sequence[str] | None:
    """The lines of a version, with their line feeds. None when it cannot be shown."""
    if version is None or version.kind == "folder":
        return []
    data = project.journal.content_if_kept(version.digest)
    if data is None or len(data) > LARGEST_SHOWN:
        return None
    document = Document.of(data)
    if document is None:
        return None
    *whole, last = data.decode(document.encoding.codec, "replace").removeprefix("\ufeff").split("\n")
    lines = [line + "\n" for line in whole]
    return [*lines, last] if last else lines
