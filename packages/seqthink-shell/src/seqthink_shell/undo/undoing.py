"""Takes back one change by its id, or the last edit of one file by its path.

Both raise ToolError or StoreError, and have then changed nothing.
"""

from collections.abc import Sequence
from pathlib import Path

from seqthink_common.errors import ToolError
from seqthink_common.files.trees import is_listed
from seqthink_common.history.entries import Role
from seqthink_common.history.git import head_of
from seqthink_common.text import one_line, plural, some_of
from seqthink_shell.files.protection import why_read_only
from seqthink_shell.journal.records import Change, Claim, FileChange, Version, is_version
from seqthink_shell.journal.summary import change_note, describe_head, names, summary, uncovered_note
from seqthink_shell.text.diffs import document_diff
from seqthink_shell.text.document import Document
from seqthink_shell.undo import disk
from seqthink_shell.undo.copies import possible_copies
from seqthink_shell.undo.saving import Saver
from seqthink_shell.undo.steps import (
    HOW_LONG,
    RENAMED_IN_CASE,
    Outcome,
    present_version,
    remove_new_folders,
    renamed_in_case,
    require_change,
    split_blocked,
)

_MOST_OBSTACLES = 3


def undo_change(saver: Saver, change_id: str, paths: Sequence[Path] = (), *, by_user: bool = False) -> Outcome:
    """Take back what a change is known to have done, or all that it has for the files and folders at `paths`."""
    with saver.exclusively():
        saver.recorder.catch_up(saver.access.roots.folders)
        return _Undo(saver, require_change(saver.journal, change_id), paths, by_user=by_user).run()


class _Undo:
    """Narrows a change's files down to those that are safe to take back, noting why it leaves the others."""

    def __init__(self, saver: Saver, change: Change, paths: Sequence[Path], *, by_user: bool) -> None:
        self._saver = saver
        self._name_of = saver.access.name_of
        self._change = change
        self._paths = paths
        self._by_user = by_user
        self._left: list[str] = []
        self._by_path = f"undo_edit with change={change.id} and its path"
        if by_user:
            self._by_path = f"seqthink-shell undo {change.id} PATH"

    def run(self) -> Outcome:
        change = self._change
        files = self._named_files() if self._paths else self._known_files()
        files = self._not_yet_undone(self._not_renamed_in_case(files))
        self._refuse_to_delete_copies(files)
        if not self._by_user:
            files = self._unprotected(files)
        steps, blocked = split_blocked([file.reversed() for file in files])
        if blocked:
            raise ToolError(
                f"Nothing was done: something newer is in the way of {names(blocked, self._name_of)}. Move it first."
            )
        notes = self._left + uncovered_note([] if self._paths else change.uncovered, self._name_of)
        if not steps:
            reasons = " ".join(notes) or f"The files are already as they were before {change.id}."
            raise ToolError(f"Nothing was done. {reasons}")

        undo_id = self._saver.save(f"undo {change.id}", steps, {}, undoes=change.id, by_user=self._by_user)
        remove_new_folders(self._saver.access, files)
        extent = "part of " if self._paths or self._left else ""
        text = f"Undid {extent}{change.id}. This {summary(steps, self._name_of)}."
        return Outcome(text, [*notes, *self._about_head(), change_note(undo_id)], steps)

    def _named_files(self) -> list[FileChange]:
        """The files at or under the paths, with the deleted folders that they need."""
        change = self._change
        named = {}
        for path in self._paths:
            inside = [file for file in change.files if file.path.is_relative_to(path)]
            if not inside:
                raise self._not_in_change(path)
            above = [file for file in change.files if file.path in path.parents and file.verb == "deleted"]
            named.update({file.path: file for file in (*inside, *above)})
        return list(named.values())

    def _not_in_change(self, path: Path) -> ToolError:
        change = self._change
        uncovered = [item for item in change.uncovered if path.is_relative_to(item.path)]
        reason = " ".join(uncovered_note(uncovered, self._name_of)) or f"It {summary(change.files, self._name_of)}."
        return ToolError(f"Nothing was done: {change.id} has nothing to restore for {self._name_of(path)}. {reason}")

    def _known_files(self) -> list[FileChange]:
        """Without those that someone else may have changed. A deleted file that comes back takes nobody's work."""
        known, the_users, shared = [], [], []
        for file in self._change.files:
            if file.may_be_the_users:
                the_users.append(file)
            elif file.claim == Claim.SHARED and file.after:
                shared.append(file)
            else:
                known.append(file)
        if the_users:
            is_idle = the_users[0].claim == Claim.IDLE
            cause = "ran in the background or waited for approval" if is_idle else "was cut off"
            self._leave(the_users, f"The command {cause}, so that may be the user's work.")
        if shared:
            self._leave(shared, "Another command ran at the same time, and may have done that.")
        return known

    def _leave(self, files: Sequence[FileChange], reason: str) -> None:
        self._left.append(
            f"Left alone: {names(files, self._name_of)}. {reason} To take back a file or a folder, use {self._by_path}."
        )

    def _not_renamed_in_case(self, files: Sequence[FileChange]) -> list[FileChange]:
        renamed = renamed_in_case(file.path for file in self._change.files)
        left = [file for file in files if file.path in renamed]
        if left:
            self._left.append(f"Left alone: {names(left, self._name_of)}. {RENAMED_IN_CASE}")
        return [file for file in files if file.path not in renamed]

    def _not_yet_undone(self, files: Sequence[FileChange]) -> list[FileChange]:
        """Raises ToolError when undoing would lose later work."""
        pending, changed = [], []
        for file in files:
            found = present_version(self._saver.access, file.path)
            if is_version(found, file.after):
                pending.append(file)
            elif not is_version(found, file.before):
                changed.append(file)
        # A log or a development database changes all the time, and must not stand in the way of the rest.
        if pending and changed and not self._paths and all(file.role == Role.IGNORED for file in changed):
            self._left.append(f"Left alone, being ignored and changed since: {names(changed, self._name_of)}.")
        elif changed:
            raise self._changed_since(changed, has_others=bool(pending))
        return pending

    def _changed_since(self, changed: Sequence[FileChange], *, has_others: bool) -> ToolError:
        verb = "has" if len(changed) == 1 else "have"
        message = (
            f"{names(changed, self._name_of)} {verb} changed since, and undoing would lose that, so nothing was done."
        )
        obstacles: dict[str, Change] = {}
        for file in changed[:100]:
            latest, _ = self._saver.journal.changes_to(file.path)[0]
            if latest.id != self._change.id:
                obstacles[latest.id] = latest
        if obstacles:
            latest_first = sorted(obstacles.values(), key=lambda change: change.made, reverse=True)
            described = [f"{change.id} ({one_line(change.subject, 60)})" for change in latest_first]
            message += f" Undo the later change first: {some_of(described, _MOST_OBSTACLES)}."
        else:
            message += " No recorded change did that, so it may be the user's work."
        if has_others:
            message += f" To restore another of its files, use {self._by_path}."
        return ToolError(message)

    def _refuse_to_delete_copies(self, files: Sequence[FileChange]) -> None:
        """A file that only grew may be restored when it is named. One that is new is never deleted."""
        copies = possible_copies([self._change], self._saver.recorder)
        at_risk = [file for file in files if file.path in copies and not (self._paths and file.before)]
        if not at_risk:
            return
        lost = [self._name_of(original) for original in copies[at_risk[0].path]]
        origin = f"{some_of(lost, 5)}, which undo does not cover" if lost else "a file from a place that is not covered"
        raise ToolError(
            f"Nothing was done: {names(at_risk, self._name_of)} may hold the only copy of {origin}, and undoing would "
            f"remove that. To restore another file of this change, use {self._by_path}."
        )

    def _unprotected(self, files: Sequence[FileChange]) -> list[FileChange]:
        """Only the user may restore the files that decide which programs run."""
        protected = {file.path: file for file in files if why_read_only(file.path) and not _is_git_folder(file)}
        if protected:
            exact_names = some_of([self._name_of(path) for path in protected], 5)
            self._left.append(
                f"Tools cannot change {exact_names}. "
                f"The user can restore that with: seqthink-shell undo {self._change.id}"
            )
        return [file for file in files if file.path not in protected]

    def _about_head(self) -> list[str]:
        before, after, project = self._change.head_before, self._change.head_after, self._change.project
        if not (before and after and project) or before == after:
            return []
        now = head_of(project)
        if now is None or now == before:
            return []
        return [
            f"HEAD has not moved back: it is on {describe_head(now)}, and was on {describe_head(before)}. "
            "Git will show the restored files as changed."
        ]


def _is_git_folder(file: FileChange) -> bool:
    """Unlike a `.git` file, which points git elsewhere, the bare folder decides nothing."""
    return file.path.name == ".git" and file.is_folder


def undo_last_edit(saver: Saver, path: str) -> Outcome:
    """Take back the last thing that a file tool did to one file."""
    target = saver.access.to_change(path)
    with saver.exclusively():
        history = saver.journal.changes_to(target.path)
        stack = [(change, file) for change, file in history if file.stacked]
        advice = "A path alone covers the file tools, not what commands did."
        if history and not history[0][1].stacked:
            advice += f" To take back this file's latest change, also pass change={history[0][0].id}"
        if not stack:
            raise ToolError(f"There is nothing to undo for {target.name}. {HOW_LONG} {advice}")
        change, file = stack[0]
        undone = disk.load(target)
        if undone is None or undone.version != file.after:
            raise ToolError(
                f"{target.name} has changed since the last write or edit, and undoing would lose that, "
                f"so nothing was done. {advice}"
            )
        step = file.reversed()
        at_hand = {undone.version.digest: undone.data}
        undo_id = saver.save(f"undo_edit {target.name}", [step], at_hand, undoes=change.id)
        remaining = _reachable([earlier for _, earlier in stack[1:]], file.before)
        notes = [f"{plural(remaining, 'earlier change')} to this file can be undone.", change_note(undo_id)]
        if file.before is None:
            remove_new_folders(saver.access, [file])
            return Outcome(f"Removed {target.name}, which the last write had created.", notes, [step])
        restored = saver.journal.content(file.before.digest)

    done = f"Restored {target.name} ({plural(len(restored), 'byte')})."
    diff = _diff(undone.data, restored) if is_listed(target.root, target.path) else ""  # An ignored file is not shown.
    if diff:
        return Outcome(diff, [done, *notes], [step])
    return Outcome(done, notes, [step])


def _diff(before: bytes, after: bytes) -> str:
    """Empty when either side is no text."""
    old, new = Document.of(before), Document.of(after)
    return document_diff(old, new) if old and new else ""


def _reachable(stack: Sequence[FileChange], version: Version | None) -> int:
    """How many changes lead back from this version, with nobody else's in between."""
    for count, file in enumerate(stack):
        if version is None or file.after != version:
            return count
        version = file.before
    return len(stack)
