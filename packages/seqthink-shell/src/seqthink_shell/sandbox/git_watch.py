"""Notices, from a repository's state, what git left half done because the sandbox keeps some files read-only.

git often exits with 0 in these cases. What is safe to finish is finished, and the rest gets a warning.
"""

import contextlib
import os
import re
import shlex
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from seqthink_common.files.trees import is_racy, repository_of, stamp_at
from seqthink_common.text import some_of
from seqthink_shell.files.protection import GIT_CONTROLS
from seqthink_shell.sandbox.confinement import Confinement
from seqthink_shell.sandbox.git_folders import git_folder, read_small

# These change the index alone, and leave the files as they are on purpose.
_INDEX_ONLY = re.compile(r"--cached|--staged|update-index|\breset\b(?![^;&|\n]*--(?:hard|keep|merge))")
_SETS_UPSTREAM = re.compile(r"\bpush\b[^;&|\n]* (?:-[a-z]*u[a-z]*|--set-upstream)\b")
_CREATED_FROM = re.compile(r" (\d+) [-+]\d+\tbranch: Created from (?:refs/remotes/)?([^/\s]+)/(\S+)$")
_PLAIN_NAME = re.compile(r"[\w./+@-]+")

Helper = Callable[[Sequence[str], Path], str]


class GitWatch:
    """Made before a command starts. Blocks."""

    def __init__(self, command: str, confinement: Confinement, read_only: Sequence[Path], run_helper: Helper) -> None:
        self._command = command
        self._confinement = confinement
        self._run = run_helper
        self._started = int(time.time())
        self._configs: list[Path] = []
        self._protected: dict[Path, list[str]] = defaultdict(list)
        self._worktrees: dict[Path, Path] = {}
        """Each linked worktree, by its folder inside `.git`."""
        self._survey(read_only)
        self._entries = {repository: self._index_entries(repository) for repository in self._protected}

    def review(self) -> list[str]:
        """Call once the command has ended."""
        notes = [note for repository in self._protected for note in self._about_files_left_behind(repository)]
        if re.search(r"\b(?:git|gh)\b", self._command):
            notes += [note for config in self._configs for note in self._set_upstreams(config)]
            notes += self._finish_removing_worktrees()
        return notes

    def _survey(self, read_only: Sequence[Path]) -> None:
        for path in filter(os.path.exists, read_only):
            if ".git" not in path.parts:
                if repository := repository_of(path.parent):
                    self._protected[repository].append(path.relative_to(repository).as_posix())
            elif path.name == "config":
                self._configs.append(path)
            elif path.name == ".git" and git_folder(path.parent).parent.name == "worktrees":
                self._worktrees[git_folder(path.parent)] = path.parent

    def _index_entries(self, repository: Path) -> dict[str, str]:
        """The hash of each protected file, as git has staged it. git is asked only when the index has changed."""
        stamp = stamp_at(str(git_folder(repository) / "index"))
        key = (stamp, *self._protected[repository])
        known_key, entries = self._confinement.index_entries.get(repository, (None, {}))
        if stamp and key != known_key:
            listing = self._run(["git", "ls-files", "--stage", "-z", "--", *self._protected[repository]], repository)
            entries = {path: blob for blob, path in re.findall(r"\d+ (\w+) \d\t([^\0]+)\0", listing)}
            self._confinement.index_entries[repository] = (None if is_racy(stamp) else key, entries)
        return entries

    def _about_files_left_behind(self, repository: Path) -> Iterator[str]:
        before, after = self._entries[repository], self._index_entries(repository)
        moved = [path for path in before if before[path] != after.get(path) and os.path.isfile(repository / path)]
        if not moved or _INDEX_ONLY.search(self._command):
            return
        hashes = re.findall(r"(?m)^[0-9a-f]{40,}$", self._run(["git", "hash-object", "--", *moved], repository))
        left = [path for path, blob in zip(moved, hashes, strict=False) if blob != after.get(path)]
        if left:
            ways_out = [f"{'git restore' if path in after else 'rm'} -- {shlex.quote(path)}" for path in left[:5]]
            yield (
                f"Warning: git could not update {some_of(left, 5)}, which the sandbox keeps read-only. The old content "
                "is still there, so `git commit -a` or `git add -A` would revert that change. Stage files by name, "
                f"and ask the user to run this in {repository}: {'; '.join(ways_out)}"
            )

    def _set_upstreams(self, config: Path) -> Iterator[str]:
        """Naming a branch's upstream starts no program, so we write what git could not."""
        text = read_small(config)
        for branch, remote, upstream in self._wanted_upstreams(config.parent):
            is_missing = f'[remote "{remote}"]' in text and f'[branch "{branch}"]' not in text
            if not is_missing or not _PLAIN_NAME.fullmatch(branch + remote + upstream):
                continue
            section = f'[branch "{branch}"]\n\tremote = {remote}\n\tmerge = refs/heads/{upstream}\n'
            try:
                # In place, since a new file would lose the protection that running commands have on this one.
                with open(os.open(config, os.O_WRONLY | os.O_APPEND | getattr(os, "O_NOFOLLOW", 0)), "wb") as file:
                    file.write(os.fsencode("\n" * (not text.endswith("\n")) + section))
                text += section
                yield f"git could not write its config, so seqthink set {branch} to track {remote}/{upstream}."
            except OSError:
                yield f"Warning: {branch} tracks nothing. Name {remote} {upstream} when you pull or push."

    def _wanted_upstreams(self, git: Path) -> Iterator[tuple[str, str, str]]:
        """Each is a branch, a remote, and the remote's branch."""
        if "--no-track" not in self._command:
            for branch, lines in self._fresh_logs(git / "logs/refs/heads"):
                created = _CREATED_FROM.search(lines[0])
                if created and int(created[1]) >= self._started:
                    yield branch, created[2], created[3]
        if _SETS_UPSTREAM.search(self._command):
            for name, lines in self._fresh_logs(git / "logs/refs/remotes"):
                remote, _, branch = name.partition("/")
                if lines[-1].endswith("update by push") and os.path.exists(git / "logs/refs/heads" / branch):
                    yield branch, remote, branch

    def _fresh_logs(self, folder: Path) -> Iterator[tuple[str, list[str]]]:
        for place, _, names in os.walk(folder):
            for path in (Path(place, name) for name in names):
                stamp = stamp_at(str(path))
                if stamp and stamp[1] >= (self._started - 1) * 10**9 and (lines := read_small(path).splitlines()):
                    yield path.relative_to(folder).as_posix(), lines

    def _finish_removing_worktrees(self) -> Iterator[str]:
        """git has found the worktree fit to remove, and stopped at the read-only files that link it to `.git`."""
        if not re.search(r"\bworktree\s+remove\b", self._command):
            return
        for record, worktree in self._worktrees.items():
            with contextlib.suppress(OSError):
                was_given_up = not os.path.exists(record / "gitdir") or not os.path.exists(record / "HEAD")
                is_named = worktree.name in self._command or set(os.listdir(record)) <= set(GIT_CONTROLS)
                is_ours = self._confinement.layout.is_writable(record) and record == record.resolve()
                if was_given_up and is_named and is_ours and worktree == worktree.resolve():
                    shutil.rmtree(record)
                    (worktree / ".git").unlink()
                    self._run(["rm", "-rf", "--", str(worktree)], record.parent)
                    yield (
                        f"Warning: git removed only a part of the worktree {worktree}. Ask the user to delete the rest."
                        if os.path.exists(worktree)
                        else f"The sandbox stopped git half way, so the worktree {worktree} was removed for it."
                    )
