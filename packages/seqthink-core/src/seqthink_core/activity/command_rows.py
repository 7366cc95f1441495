"""Turns a command's receipt into a row of activity, and into the output that is kept with it."""

from collections.abc import Sequence
from pathlib import Path

from seqthink_common.checks.reading import read_checks
from seqthink_common.receipts.receipt import Receipt
from seqthink_common.text import valid_unicode
from seqthink_core.activity.timeline import Timeline
from seqthink_core.activity.withholding import may_show_ignored_file
from seqthink_core.activity.work import end_of, start_of
from seqthink_core.records import Activity

_KEPT_START = 4_000
_KEPT_END = 12_000


def command_row(receipt: Receipt, work: Sequence[Receipt], timeline: Timeline | None) -> tuple[Activity, str]:
    """The row, and the output to keep. `work` has the earlier reports of a job. Without a project there is no tree."""
    run = receipt.run
    assert run
    output = _output_so_far(receipt, work)
    row = Activity(0, end_of(receipt), "command", receipt.subject, receipt.outcome, receipt.id, agent=receipt.agent)
    row.started, row.exit_code, row.ending = run.started, run.exit_code, run.ending
    root = ""
    if timeline:
        root = str(timeline.folder)
        row.state = timeline.state_at(start_of(receipt))
        row.folder = _relative(run.folder or root, timeline.folder)
    row.checks = read_checks(row.text, output, run.exit_code, folder=row.folder, root=root, ending=run.ending)
    row.output_withheld = bool(output) and may_show_ignored_file(row, output, timeline)
    if row.output_withheld:
        return row, ""
    if len(output) > _KEPT_START + _KEPT_END:
        output = f"{output[:_KEPT_START]}\n…\n{output[-_KEPT_END:]}"
    return row, output


def _output_so_far(receipt: Receipt, work: Sequence[Receipt]) -> str:
    assert receipt.run
    if not (receipt.run.continues_output and receipt.run.is_background):
        return receipt.shown
    pieces = []
    for report in work:
        if report.run and report.run.started == receipt.run.started and report.issued <= receipt.issued:
            pieces.append(report.shown)
    return "\n".join(pieces)


def _relative(path: str, root: Path) -> str:
    """A path as the session's rows spell it: "" for the root, and absolute when it is outside."""
    if not Path(path).is_relative_to(root):
        return valid_unicode(path)
    return valid_unicode("/".join(Path(path).relative_to(root).parts))
