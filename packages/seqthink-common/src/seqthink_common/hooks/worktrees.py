"""Follows a chat into a git worktree of its project, without running git."""

import os


def working_root(project: str, place: str) -> str:
    """The project's counterpart in the worktree that holds `place`, or else the project itself.

    For the project `/repo/web` and the place `/repo/.claude/worktrees/fix/web/src`, that is
    `/repo/.claude/worktrees/fix/web`. A submodule or an unrelated repository is no worktree of the project.
    """
    project_top = checkout_top(project)
    place_top = checkout_top(place)
    if project_top is None or place_top is None or place_top == project_top:
        return project
    if _shared_git_folder(place_top) != _shared_git_folder(project_top):
        return project
    return os.path.normpath(os.path.join(place_top, os.path.relpath(project, project_top)))


def checkout_top(place: str) -> str | None:
    """The nearest folder at or above `place` that has a `.git`."""
    while not os.path.lexists(os.path.join(place, ".git")):
        parent = os.path.dirname(place)
        if parent == place:
            return None
        place = parent
    return place


def _shared_git_folder(top: str) -> str:
    """The folder with the commits, which is the same for all the worktrees of one repository."""
    git_folder = os.path.join(top, ".git")
    if os.path.isfile(git_folder):
        git_folder = os.path.join(top, _first_line(git_folder).removeprefix("gitdir: "))
    return os.path.realpath(os.path.join(git_folder, _first_line(os.path.join(git_folder, "commondir"))))


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline().strip())
    except OSError:
        return ""
