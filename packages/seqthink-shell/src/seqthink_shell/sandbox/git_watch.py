"""Notices, from a repository's state, what git left half done because the sandbox keeps some files read-only.

git often exits with 0 in these cases. What is safe to finish is finished, and the rest gets a warning.
"""

import os
import re
import shlex
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from seqthink_common.files.trees import repository_of, stamp_at, trusted_stamp
from seqthink_common.text import some_of
from seqthink_shell.sandbox.confinement import Confinement, StagedFiles
from seqthink_shell.sandbox.git_folders import own_git_folder
from seqthink_shell.sandbox.upstreams import set_upstreams
from seqthink_shell.sandbox.worktrees import Helper, Worktree, finish_removal

_MOST_NAMED = 5
# These commands change the index alone, and leave the files as they are on purpose.
_RESET_OF_INDEX = r"\breset\b(?![^;&|\n]*--(?:hard|keep|merge))"
_CHANGES_ONLY_INDEX = re.compile(rf"--cached|--staged|update-index|{_RESET_OF_INDEX}")
_INDEX_ENTRY = re.compile(r"\d+ (?P<blob>\w+) \d\t(?P<path>[^\0]+)\0")


class GitWatch:
    """Make one before a command starts, and call `review` when it has ended. Both block."""

    def __init__(self, command: str, confinement: Confinement, read_only: Sequence[Path], run_helper: Helper) -> None:
        self._command = command
        self._confinement = confinement
        self._run_helper = run_helper
        self._started = int(time.time())
        self._configs: list[Path] = []
        self._worktrees: list[Worktree] = []
        self._protected: dict[Path, list[str]] = defaultdict(list)
        """Each repository's read-only files that git may track, such as `.mcp.json`."""
        for path in filter(os.path.exists, read_only):
            self._watch(path)
        self._staged_before = {repository: self._staged(repository) for repository in self._protected}

    def review(self) -> list[str]:
        """Finish what can be finished, and return notes for the reply."""
        notes = [self._about_files_left_behind(repository) for repository in self._protected]
        if re.search(r"\b(?:git|gh)\b", self._command):
            for config in self._configs:
                notes += set_upstreams(config, self._command, self._started)
            for worktree in self._worktrees:
                notes.append(finish_removal(worktree, self._command, self._confinement.layout, self._run_helper))
        return [note for note in notes if note]

    def _watch(self, path: Path) -> None:
        """Note a read-only path as a file of a project, as a repository's config, or as the link of a worktree."""
        if ".git" not in path.parts:
            repository = repository_of(path.parent)
            if repository:
                self._protected[repository].append(path.relative_to(repository).as_posix())
        elif path.name == "config":
            self._configs.append(path)
        elif path.name == ".git":
            record = own_git_folder(path.parent)
            if record.parent.name == "worktrees":
                self._worktrees.append(Worktree(path.parent, record))

    def _staged(self, repository: Path) -> dict[str, str]:
        """The hash of each protected file, as git has staged it. git is asked only when the index has changed."""
        paths = self._protected[repository]
        stamp = stamp_at(str(own_git_folder(repository) / "index"))
        if stamp is None:
            return {}
        known = self._confinement.staged_files.get(repository)
        if known and known.index_stamp == stamp and known.paths == paths:
            return known.hashes
        listing = self._run_helper(["git", "ls-files", "--stage", "-z", "--", *paths], repository)
        hashes = {entry["path"]: entry["blob"] for entry in _INDEX_ENTRY.finditer(listing)}
        self._confinement.staged_files[repository] = StagedFiles(trusted_stamp(stamp), paths, hashes)
        return hashes

    def _about_files_left_behind(self, repository: Path) -> str | None:
        """A warning if git has moved on in its index, and could not bring a read-only file along."""
        before, after = self._staged_before[repository], self._staged(repository)
        moved = [path for path in before if before[path] != after.get(path) and os.path.isfile(repository / path)]
        if not moved or _CHANGES_ONLY_INDEX.search(self._command):
            return None
        hashes = self._run_helper(["git", "hash-object", "--", *moved], repository)
        on_disk = re.findall(r"^[0-9a-f]{40,}$", hashes, re.MULTILINE)
        left = [path for path, blob in zip(moved, on_disk, strict=False) if blob != after.get(path)]
        if not left:
            return None
        remedies = []
        for path in left[:_MOST_NAMED]:
            program = "git restore" if path in after else "rm"
            remedies.append(f"{program} -- {shlex.quote(path)}")
        return (
            f"Warning: git could not update {some_of(left, _MOST_NAMED)}, which the sandbox keeps read-only. "
            "The old content is still there, so `git commit -a` or `git add -A` would revert that change. "
            f"Stage files by name, and ask the user to run this in {repository}: {'; '.join(remedies)}"
        )
