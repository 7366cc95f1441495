"""What git knows about a tree. Nothing here writes to a repository, or runs a program that its config names."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from seqthink_common.files.trees import repository_of

_PATIENCE_SECONDS = 10
_SAFE_OPTIONS = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_LARGEST_REF_FILE = 16 * 1024**2
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:%b\nsize %d\n"


class Head(NamedTuple):
    """What is checked out."""

    branch: str
    """Empty when HEAD is detached."""
    commit: str
    """Empty before the first commit."""


def ask_git(folder: Path, arguments: Sequence[str], given: bytes = b"") -> bytes:
    """The output of a git command that only reads. It is empty when git fails, or is not installed."""
    import shutil
    import subprocess

    program = shutil.which("git")
    if program is None or not os.path.isabs(program):  # Windows also looks in the working folder.
        return b""
    variables = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}
    variables["GIT_NO_LAZY_FETCH"] = "1"
    command = [program, "-C", str(folder), *_SAFE_OPTIONS, *arguments]
    try:
        ended = subprocess.run(command, input=given, capture_output=True, env=variables, timeout=_PATIENCE_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return b""
    return ended.stdout if ended.returncode == 0 else b""


def tracked_paths(folder: Path) -> list[str]:
    """The paths under a folder that are in git's index, relative to that folder."""
    return os.fsdecode(ask_git(folder, ["ls-files", "-z"])).split("\0")[:-1]


def blob_ids(content: bytes) -> set[bytes]:
    """The ids that git may have given to a file: as it is, with its line endings converted, or through Git LFS."""
    pointer = _LFS_POINTER % (hashlib.sha256(content).hexdigest().encode(), len(content))
    ids = set()
    for stored in (content, content.replace(b"\r\n", b"\n"), pointer):
        blob = b"blob %d\0%b" % (len(stored), stored)
        ids.add(hashlib.sha1(blob, usedforsecurity=False).hexdigest().encode())
        ids.add(hashlib.sha256(blob).hexdigest().encode())
    return ids


def held_by_git(repository: Path, ids_by_path: Mapping[Path, set[bytes]]) -> set[Path]:
    """The paths for which the repository has an object, given each path's `blob_ids`."""
    asked = set().union(*ids_by_path.values())
    answers = ask_git(repository, ["cat-file", "--batch-check=%(objectname)"], b"\n".join(asked) + b"\n")
    found = set(answers.splitlines())  # The line for an unknown id goes on with " missing".
    return {path for path, ids in ids_by_path.items() if not ids.isdisjoint(found)}


def git_folder(repository: Path) -> Path:
    """The folder with a work tree's index. In a submodule or a linked worktree, `.git` is a file that names it."""
    named = _read(repository / ".git").removeprefix("gitdir:").strip()
    return repository / (named or ".git")


def head_of(folder: Path) -> Head | None:
    """What is checked out in the repository around a folder. It reads git's files, which is quicker than asking git."""
    repository = repository_of(folder)
    if repository is None:
        return None
    own = git_folder(repository)
    head = _read(own / "HEAD")
    if not head.startswith("ref: "):
        return Head("", head)
    ref = head.removeprefix("ref: ")
    shared = own / _read(own / "commondir")
    if os.path.isdir(shared / "reftable"):
        branch = ask_git(repository, ["branch", "--show-current"])
        commit = ask_git(repository, ["rev-parse", "HEAD"])
        return Head(os.fsdecode(branch).strip(), os.fsdecode(commit).strip())
    return Head(ref.removeprefix("refs/heads/"), _read(shared / ref) or _packed_ref(shared, ref))


def _packed_ref(shared: Path, ref: str) -> str:
    for line in _read(shared / "packed-refs").splitlines():
        commit, _, name = line.partition(" ")
        if name == ref:
            return commit
    return ""


def _read(path: Path) -> str:
    """The text of one of git's small files. Empty when it is missing, or a command has put something else there."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return file.read(_LARGEST_REF_FILE).decode(errors="replace").replace("\0", "").strip()
    except (OSError, ValueError):
        return ""
