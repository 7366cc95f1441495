"""What a session's activity comes to: the files changed, and the latest test run."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from seqthink_common.checks.results import Check
from seqthink_common.text import one_line, some_of
from seqthink_core.records import Activity

_NOT_CODE = re.compile(
    r"""(?:\.(?:md|mdx|markdown|rst|txt|adoc|org|tex|pdf|png|jpe?g|gif|svg|webp|log|out|patch|diff|orig|bak|tmp|swp|pyc
              |(?:db|sqlite3?)(?:-wal|-shm|-journal)?)
         |(?:^|/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CHANGELOG|CHANGES|NEWS|TODO|CODEOWNERS
                   |\.gitignore|\.gitattributes|\.editorconfig|\.coverage)
         |^\.(?:claude|codex|gemini|cursor|vscode|idea|github)/.*)$""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE_IN_TEXT = re.compile(r"(?:^|/)(?:CMakeLists|(?:requirements|constraints)[^/]*|requirements/[^/]*)\.txt$")


def is_code(path: str) -> bool:
    """Whether a change to this file could change how the tests end."""
    return not _NOT_CODE.search(path) or bool(_CODE_IN_TEXT.search(path))


@dataclass(frozen=True)
class LatestRun:
    activity: Activity
    result: Check
    outdated_by: Sequence[str]
    """The code that has changed since."""
    new_failures: Sequence[str] | None
    """None when there was no earlier run to compare with."""

    @property
    def description(self) -> str:
        text = f"`{one_line(self.activity.text, 120)}`: {self.result.description}"
        new = self.new_failures or []
        old = [name for name in self.result.failing if name not in new]
        groups = {"new": new, "failing" if self.new_failures is None else "failed before too": old}
        return text + "".join(f"; {label}: {some_of(names, 4)}" for label, names in groups.items() if names)


class Summary:
    def __init__(self, activity: Iterable[Activity], *, sees_disk: bool = True) -> None:
        self.activity = sorted(activity, key=lambda one: (one.time, one.id))
        self.sees_disk = sees_disk
        """False when the project has too many files to watch, so that only edits are known."""

    def of_kind(self, kind: str) -> list[Activity]:
        return [one for one in self.activity if one.kind == kind]

    @cached_property
    def changed_files(self) -> dict[str, str]:
        """Each file that this work has changed, with `changed`, `created` or `deleted`."""
        return net_changes(one for one in self.of_kind("file") if one.is_own)

    @property
    def changed_code(self) -> list[str]:
        return list(filter(is_code, self.changed_files))

    def changed_after(self, time: float) -> dict[str, str]:
        """By anyone."""
        return net_changes(one for one in self.of_kind("file") if one.time > time)

    @cached_property
    def latest_run(self) -> LatestRun | None:
        runs = [(one, one.tests) for one in self.activity if one.tests]
        if not runs:
            return None
        *earlier, (activity, result) = runs
        changed = self.changed_after(activity.time)
        # A scratch script that this work made and has removed again was no part of what was tested.
        touched = {one.text for one in self.of_kind("file")}
        tidied = {path for path, verb in self.changed_after(activity.time).items() if verb == "deleted"}
        tidied &= touched - net_changes(self.of_kind("file")).keys()
        outdated_by = [path for path in changed if is_code(path) and path not in tidied]
        comparable = [tests for one, tests in earlier if one.text == activity.text] or [tests for _, tests in earlier]
        new = [name for name in result.failing if name not in comparable[-1].failing] if comparable else None
        return LatestRun(activity, result, outdated_by, new)


def net_changes(changes: Iterable[Activity]) -> dict[str, str]:
    """A file that has been put back as it was is left out."""
    first: dict[str, Activity] = {}
    last: dict[str, Activity] = {}
    for change in changes:
        first.setdefault(change.text, change)
        last[change.text] = change
    verbs = {}
    for path, change in last.items():
        is_new, is_gone = first[path].outcome == "created", change.outcome == "deleted"
        if not (is_new and is_gone) and not (change.digest and change.digest == first[path].earlier_digest):
            verbs[path] = "deleted" if is_gone else "created" if is_new else "changed"
    return verbs


def describe_files(verbs: dict[str, str], most: int) -> str:
    """As in `a.py, b.py (created) and 3 more`, with the latest changes first."""
    return some_of([path if verb == "changed" else f"{path} ({verb})" for path, verb in reversed(verbs.items())], most)
