"""`changes`: the journal, for people."""

import argparse
import time
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from seqthink_common.state.settings import Settings
from seqthink_common.text import one_line
from seqthink_shell.commands.project import opened_project
from seqthink_shell.commands.terminal import Line, Span, Style, show
from seqthink_shell.journal.records import Change, Claim
from seqthink_shell.journal.summary import NameOf, name_of_file, summary, uncovered_note
from seqthink_shell.undo.saving import Saver
from seqthink_shell.undo.steps import require_change

_LONGEST_REQUEST = 100
_LONGEST_COMMAND = 80


def list_changes(settings: Settings, options: argparse.Namespace) -> int:
    """List the changes inside the roots, or all of them when there is no root. With an id, list that one's files."""
    with opened_project(settings) as project:
        folders = project.access.roots.folders
        project.recorder.catch_up(folders)
        if options.id:
            lines = _files_of(require_change(project.journal, options.id), project.access.name_of)
        else:
            changes = list(islice(project.journal.recent(folders), options.limit))
            lines = list(_grouped_by_request(changes, project)) or [[Span("No changes are recorded here.")]]
    show(lines)
    return 0


def heading(change: Change) -> Line:
    """A change's id, time and command."""
    made = time.strftime("%Y-%m-%d %H:%M", time.localtime(change.made))
    subject = one_line(change.subject, _LONGEST_COMMAND)
    return [Span(change.id, Style.YELLOW), Span(f"  {made}  ", Style.DIM), Span(subject)]


def _grouped_by_request(changes: Sequence[Change], project: Saver) -> Iterator[Line]:
    for index, (request_id, group) in enumerate(groupby(changes, key=lambda change: change.request)):
        if index:
            yield []
        request = project.journal.milestones.request(request_id) if request_id else None
        indent = ""
        if request:
            yield [Span(f"> {one_line(request.text, _LONGEST_REQUEST)}", Style.BOLD)]
            indent = "  "
        for change in group:
            yield [Span(indent), *heading(change)]
            for detail in _details(change, project.access.name_of):
                yield [Span(f"{indent}    {detail}")]


def _details(change: Change, name_of: NameOf) -> list[str]:
    known = [file for file in change.files if file.claim >= Claim.ALONE]
    unsure = [file for file in change.files if file.claim < Claim.ALONE]
    details = []
    if known:
        details.append(summary(known, name_of))
    if unsure:
        details.append(f"it or something else {summary(unsure, name_of)}")
    return details + uncovered_note(change.uncovered, name_of)


def _files_of(change: Change, name_of: NameOf) -> list[Line]:
    texts = dict.fromkeys(f"{file.verb}  {name_of_file(file, name_of)}" for file in change.files)
    uncovered = [f"not covered  {name_of(item.path)}" for item in change.uncovered if not item.is_moved_in]
    return [[Span(text)] for text in (*texts, *uncovered)]
