"""Whether it matters that evidence is out of date. Fixing a bug outdates the evidence of that bug, which is no news."""

import re
from typing import Literal

from seqthink_core.activity.summary import Summary
from seqthink_core.records import Citation

Weight = Literal["expected", "unclear", "alarming"]

_CHECKS = re.compile(r"test|check|lint|build|verify|spec\b|mypy|tsc\b|ruff|\bmake\b")
_CHANGED = re.compile(r" — (.*?)(?: and [\d,]+ other files?)? (?:changed since|is gone)")


def weight_of(citation: Citation, summary: Summary, *, sees_work: bool) -> Weight:
    """Without `sees_work`, nothing tells this work's changes from those of others."""
    command = next((one for one in summary.of_kind("command") if one.receipt == citation.source), None)
    if command and (command.tests.verdict != "failed" if command.tests else _CHECKS.search(command.text)):
        is_repeated = any(one.text == command.text and one.time > command.time for one in summary.of_kind("command"))
        latest = summary.latest_run
        is_redone = command.tests and latest and latest.activity is not command and not latest.outdated_by
        return "expected" if is_redone or (is_repeated and not command.tests) else "alarming"
    if not sees_work:
        return "unclear"
    changed = _CHANGED.search(citation.summary)
    ours = {one.text for one in summary.of_kind("file") if one.is_own and one.receipt}
    return "expected" if changed and ours.issuperset(changed[1].split(", ")) else "alarming"
