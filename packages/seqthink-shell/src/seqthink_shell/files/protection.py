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

_CREDENTIALS = (
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".oci", ".docker", ".config/gcloud", ".config/gh", ".config/op"),
    *(".netrc", "_netrc", ".git-credentials", ".config/git/credentials", ".pgpass", ".my.cnf", ".vault-token"),
    *(".npmrc", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials"),
    *(".terraform.d/credentials.tfrc.json", ".cache/huggingface/token", ".cache/huggingface/stored_tokens"),
    *(".password-store", ".local/share/keyrings", "Library/Keychains", ".bash_history", ".zsh_history"),
    *(".mozilla", ".config/google-chrome", ".config/chromium", "Library/Cookies"),
    *("Library/Application Support/Firefox", "Library/Application Support/Google/Chrome"),
)
_MOVED_BY = {
    ".config": "XDG_CONFIG_HOME",
    ".local/share": "XDG_DATA_HOME",
    ".cache": "XDG_CACHE_HOME",
    ".cache/huggingface": "HF_HOME",
    ".cargo": "CARGO_HOME",
    ".gnupg": "GNUPGHOME",
    ".docker": "DOCKER_CONFIG",
}
# Beyond the files that `install` knows.
_CLIENT_SETTINGS = (
    *(
        ".claude",
        ".codex",
        ".cline",
        ".gemini",
        ".codeium",
        ".copilot",
        ".config/Claude",
        ".config/opencode",
        ".cursor/hooks.json",
        ".config/Code/User",
    ),
    *("Library/Application Support/Claude", "Library/Application Support/Code/User", "AppData/Roaming/Claude"),
)
PROJECT_CONFIGS = (
    *(".mcp.json", ".vscode/mcp.json", ".cursor/mcp.json", ".roo/mcp.json", ".codex/config.toml"),
    *(".gemini/settings.json", ".claude/settings.json", ".claude/settings.local.json"),
    *(".github/hooks", ".cursor/hooks.json", ".codex/hooks.json", ".windsurf/hooks.json", ".clinerules/hooks"),
    *(".claude/hooks", ".cursor/hooks", ".codex/hooks", ".gemini/hooks", ".kiro/hooks", ".kiro/settings/mcp.json"),
    *("opencode.json", "opencode.jsonc", ".opencode/plugin", ".opencode/plugins"),
)
"""Files and folders in a project that tell a client which servers and hooks to run."""
GIT_CONTROLS = ("config", "hooks", "config.worktree", "commondir")
"""Entries of a git folder that decide which programs git starts."""

_PROJECT_CONFIG = re.compile(f"/(?:{'|'.join(map(re.escape, PROJECT_CONFIGS))})/")
_GIT_CONTROL = re.compile(
    rf"/\.git/(?:$|(?:(?:modules|worktrees)/.+/)?(?:{'|'.join(map(re.escape, GIT_CONTROLS))})/)", re.DOTALL
)


class Protection:
    def __init__(self, roots: Roots, home: Home) -> None:
        self.roots = roots
        self.state = _folders_of(home)

    @cached_property
    def outer_roots(self) -> tuple[Path, ...]:
        """The roots that no other root holds. A command can replace an inner one with a link, but not these."""
        folders = self.roots.folders
        return tuple(root for root in folders if not any(other in root.parents for other in folders))

    @cached_property
    def hidden(self) -> tuple[Path, ...]:
        """Real paths, which need not exist. A root that lies below one of them is exempt."""
        named = [place for name in (*_CREDENTIALS, *_CLIENT_SETTINGS) for place in _places_of(name)]
        # A root that holds the target of a link is where the user edits it.
        named += (file for file in _linked_credentials() if not self.roots.holding(file))
        return tuple(dict.fromkeys([*self._all_state, *(real_path(str(path)) for path in (*named, *_client_files()))]))

    @cached_property
    def _all_state(self) -> tuple[Path, ...]:
        """Other servers may keep theirs in the usual place, when this one does not."""
        return (*self.state, *_folders_of(Home.locate(None)))

    @cached_property
    def _hidden_in_roots(self) -> list[tuple[str, Path]]:
        roots = tuple(map(_comparable, self.roots.folders))
        return [(key, path) for path in self.hidden if (key := _comparable(path)).startswith(roots)]

    @property
    def hides_anything(self) -> bool:
        """Whether anything inside the roots is hidden."""
        return bool(self._hidden_in_roots)

    def why_hidden(self, path: Path) -> str | None:
        """For a real path inside a root."""
        key = _comparable(path)
        for hidden_key, hidden in self._hidden_in_roots:
            if key.startswith(hidden_key) and not any(hidden in root.parents for root in self._roots_of(path)):
                return "is part of seqthink's own state" if hidden in self._all_state else "may hold credentials"
        return None

    def _roots_of(self, path: Path) -> Iterable[Path]:
        return (root for root in self.roots.folders if path.is_relative_to(root))


def why_read_only(path: Path) -> str | None:
    key = _comparable(path)
    if _GIT_CONTROL.search(key):
        return "decides which programs git runs"
    return "decides which programs an MCP client runs" if _PROJECT_CONFIG.search(key) else None


def _folders_of(home: Home) -> tuple[Path, ...]:
    return tuple(real_path(str(folder)) for folder in (home.data, home.cache, home.config))


def _comparable(path: Path) -> str:
    """One spelling for all that a file system may take for this path. It ends in a slash, to compare as a prefix."""
    text = unicodedata.normalize("NFC", path.as_posix()).casefold().rstrip("/") + "/"
    if sys.platform == "win32":
        text = re.sub(r"[. ]*(?:(?<=[^/]{2}):[^/]*)?/", "/", text)  # Trailing dots, and the names of streams.
    return text


def _places_of(name: str) -> Iterator[Path]:
    """In the home folder, and where a variable has moved it."""
    yield Path.home() / name
    for folder, variable in _MOVED_BY.items():
        if Path(name).is_relative_to(folder) and os.path.isabs(moved := os.environ.get(variable, "")):
            yield moved / Path(name).relative_to(folder)


def _linked_credentials() -> Iterator[Path]:
    """Dotfile managers keep the files elsewhere in the home folder, and leave links in their place."""
    home = real_path("~")
    for folder in (place for name in _CREDENTIALS for place in _places_of(name)):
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
