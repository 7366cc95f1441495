"""What neither the file tools nor commands may read, and what they may read but not change."""

import contextlib
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from seqthink_common.files.roots import Roots, real_path
from seqthink_common.state.home import Home
from seqthink_shell.files.protected_paths import (
    CLIENT_SETTINGS,
    CREDENTIALS,
    GIT_CONTROLS,
    MOVED_BY_VARIABLE,
    PROJECT_CONFIGS,
)


def _any_of(names: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, names))})"


# Both match paths as `_comparable` spells them.
_PROJECT_CONFIG = re.compile(f"/{_any_of(PROJECT_CONFIGS)}/")
_INNER_GIT_FOLDER = "(?:modules|worktrees)/.+/"
_GIT_CONTROL = re.compile(rf"/\.git/(?:$|(?:{_INNER_GIT_FOLDER})?{_any_of(GIT_CONTROLS)}/)", re.DOTALL)


class Protection:
    """The roots, and what is hidden inside and outside them."""

    def __init__(self, roots: Roots, home: Home) -> None:
        self.roots = roots
        self.state = _state_folders(home)

    @cached_property
    def outer_roots(self) -> tuple[Path, ...]:
        """The roots that no other root holds. A command can replace an inner one with a link, but not these."""
        folders = self.roots.folders
        return tuple(root for root in folders if set(folders).isdisjoint(root.parents))

    @cached_property
    def hidden(self) -> tuple[Path, ...]:
        """Real paths, which need not exist. A root that lies below one of them is exempt."""
        paths: list[Path] = []
        for name in (*CREDENTIALS, *CLIENT_SETTINGS):
            paths += _places_of(name)
        # A root that holds the target of a link is where the user edits it.
        paths += (file for file in _linked_credentials() if not self.roots.holding(file))
        paths += _client_files()
        real_paths = [real_path(str(path)) for path in paths]
        return tuple(dict.fromkeys([*self._all_state, *real_paths]))

    @property
    def hides_anything(self) -> bool:
        """Whether anything inside the roots is hidden."""
        return bool(self._hidden_in_roots)

    def why_hidden(self, path: Path) -> str | None:
        """The end of a sentence about a real path inside a root. None when it is not hidden."""
        key = _comparable(path)
        for hidden_key, hidden in self._hidden_in_roots.items():
            if not key.startswith(hidden_key) or self._is_exempt(path, hidden):
                continue
            return "is part of seqthink's own state" if hidden in self._all_state else "may hold credentials"
        return None

    def _is_exempt(self, path: Path, hidden: Path) -> bool:
        """Whether the user chose a root below the hidden folder, and the path lies in that root."""
        return any(path.is_relative_to(root) and hidden in root.parents for root in self.roots.folders)

    @cached_property
    def _all_state(self) -> tuple[Path, ...]:
        """This server's state folders, and the usual ones, where other servers may keep theirs."""
        return (*self.state, *_state_folders(Home.locate(None)))

    @cached_property
    def _hidden_in_roots(self) -> dict[str, Path]:
        """Each hidden path inside a root, by its comparable spelling."""
        roots = tuple(map(_comparable, self.roots.folders))
        by_spelling = {_comparable(path): path for path in self.hidden}
        return {key: path for key, path in by_spelling.items() if key.startswith(roots)}


def why_read_only(path: Path) -> str | None:
    """The end of a sentence about a path that may not be changed. None for any other."""
    key = _comparable(path)
    if _GIT_CONTROL.search(key):
        return "decides which programs git runs"
    if _PROJECT_CONFIG.search(key):
        return "decides which programs an MCP client runs"
    return None


def _state_folders(home: Home) -> tuple[Path, ...]:
    return tuple(real_path(str(folder)) for folder in (home.data, home.cache, home.config))


def _comparable(path: Path) -> str:
    """One spelling for all that a file system may take for this path. It ends in a slash, to compare as a prefix."""
    text = unicodedata.normalize("NFC", path.as_posix()).casefold().rstrip("/") + "/"
    if sys.platform == "win32":
        trailing_dots = "[. ]*"
        stream_name = "(?<=[^/]{2}):[^/]*"  # Not the colon of a drive.
        text = re.sub(f"{trailing_dots}(?:{stream_name})?/", "/", text)
    return text


def _places_of(name: str) -> Iterator[Path]:
    """Where an entry of the home folder may be: in the home folder, and wherever a variable has moved it."""
    yield Path.home() / name
    for folder, variable in MOVED_BY_VARIABLE.items():
        moved = os.environ.get(variable, "")
        if os.path.isabs(moved) and Path(name).is_relative_to(folder):
            yield moved / Path(name).relative_to(folder)


def _linked_credentials() -> Iterator[Path]:
    """The files behind links in folders of credentials. Dotfile managers keep them elsewhere in the home folder."""
    home = real_path("~")
    for name in CREDENTIALS:
        for folder in _places_of(name):
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                targets = [real_path(entry.path) for entry in entries if entry.is_symlink() and entry.is_file()]
                yield from (target for target in targets if home in target.parents)


def _client_files() -> Iterator[Path]:
    """Each client's list of servers, with the backups beside it."""
    from seqthink_common.install.clients import CLIENTS

    for client in CLIENTS.values():
        file = client.locate()
        yield file
        if os.access(file.parent, os.R_OK):
            yield from file.parent.glob(f"{file.name}.*")
