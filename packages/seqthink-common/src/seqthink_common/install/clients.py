"""The MCP clients that we know, and where each keeps its user-wide list of servers."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    locate: Callable[[], Path]
    next_step: str
    section: str = "mcpServers"
    is_toml: bool = False
    names_transport: bool = False
    """Whether an entry says `"type": "stdio"`."""
    starts_in_project: bool = False
    """Whether servers start in the open project, which is then their default root."""
    passes_environment: bool = False
    """Whether servers can count on the variables of the user's terminal."""
    offers_roots: bool = False
    """Whether a server with no root can ask for the open folders."""
    workspace_variable: str | None = None
    """What stands for the open project in an entry's `cwd`, where servers would start elsewhere."""
    lists_command: bool = False
    """Whether an entry has OpenCode's form: one list for the command and its arguments, and `environment`."""
    entry_defaults: Mapping[str, object] = field(default_factory=dict)
    """Keys that make the client wait for the server to start. A value that the user has set stays."""
    shared_line: str | None = None
    """A top-level line of TOML that does the same. It is there for as long as any of our servers is."""
    hooks_file: Callable[[Path], Path] | None = None
    """Where it keeps the hooks that go with a list of servers."""
    groups_hooks: bool = True
    """Whether an event's hooks stand in groups, each with a pattern for its tools."""
    hooks_header: Mapping[str, object] = field(default_factory=dict)
    """The keys that a file of hooks needs beside `hooks`."""
    hooks_advice: str = ""
    """What else the user must do for hooks to run."""
    advice: str | None = None
    """What else the user must know for the server to start."""


def _path(variable: str, default: Path) -> Path:
    """The path in an environment variable, or the default where that is empty."""
    return Path(os.environ.get(variable, "").strip() or default)


def _applications(platform: str) -> Path:
    """The folder in which desktop applications keep their settings."""
    if platform == "win32":
        return _path("APPDATA", Path.home() / "AppData" / "Roaming")
    if platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return _path("XDG_CONFIG_HOME", Path.home() / ".config")


def claude_desktop_file(platform: str = sys.platform) -> Path:
    folder = _applications(platform) / "Claude"
    if platform == "win32":
        # The MSIX build reads a private copy of the folder, and ignores the usual one.
        packages = _path("LOCALAPPDATA", Path.home() / "AppData" / "Local") / "Packages"
        installed = sorted(packages.glob("Claude_*"))
        if installed:
            folder = installed[0] / "LocalCache" / "Roaming" / "Claude"
    return folder / "claude_desktop_config.json"


def vscode_file(platform: str = sys.platform) -> Path:
    return _applications(platform) / "Code" / "User" / "mcp.json"


def cline_file(platform: str = sys.platform) -> Path:
    """Cline's shared file, unless there is only the one that older releases of its extension keep."""
    tail = Path("settings", "cline_mcp_settings.json")
    cline_folder = _path("CLINE_DIR", Path.home() / ".cline")
    shared = _path("CLINE_DATA_DIR", cline_folder / "data") / tail
    older = vscode_file(platform).parent / "globalStorage" / "saoudrizwan.claude-dev" / tail
    has_only_older = older.parent.is_dir() and not shared.exists()
    return _path("CLINE_MCP_SETTINGS_PATH", older if has_only_older else shared)


def opencode_file() -> Path:
    """OpenCode uses ~/.config on every system."""
    folder = _path("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"
    commented = folder / "opencode.jsonc"
    return commented if commented.exists() else folder / "opencode.json"


def _claude_settings(servers: Path) -> Path:
    """`~/.claude.json` and a project's `.mcp.json` both have a `.claude` folder beside them."""
    is_moved = servers.parent == _path("CLAUDE_CONFIG_DIR", Path())
    folder = servers.parent if is_moved else servers.parent / ".claude"
    return folder / "settings.json"


def _copilot_hooks(servers: Path) -> Path:
    """Copilot CLI reads every file in a `hooks` folder, so ours have one to themselves."""
    folder = servers.parent / ".github" if servers.name == ".mcp.json" else servers.parent
    return folder / "hooks" / "seqthink.json"


CLIENTS = {
    client.name: client
    for client in (
        Client("claude-desktop", "Claude Desktop", claude_desktop_file, "Quit Claude Desktop fully and open it again."),
        Client(
            "claude-code",
            "Claude Code",
            lambda: _path("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json",
            "Start Claude Code again.",
            names_transport=True,
            starts_in_project=True,
            passes_environment=True,
            offers_roots=True,
            entry_defaults={"alwaysLoad": True},
            hooks_file=_claude_settings,
        ),
        Client(
            "vscode",
            "VS Code",
            vscode_file,
            "Reload the VS Code window.",
            section="servers",
            names_transport=True,
            offers_roots=True,
            workspace_variable="${workspaceFolder}",
        ),
        Client("cursor", "Cursor", lambda: Path.home() / ".cursor" / "mcp.json", "Restart Cursor."),
        Client("cline", "Cline", cline_file, "Restart Cline."),
        Client(
            "codex",
            "Codex",
            lambda: _path("CODEX_HOME", Path.home() / ".codex") / "config.toml",
            "Start Codex again.",
            section="mcp_servers",
            is_toml=True,
            hooks_file=lambda servers: servers.with_name("hooks.json"),
            hooks_advice="Codex runs them once you have trusted them in /hooks.",
            starts_in_project=True,
            # With `required = true` in the entry instead, Codex would not start at all once a server was broken.
            shared_line="mcp_optional_startup_grace_ms = 0  # Added by seqthink: wait for MCP servers to start\n",
        ),
        Client(
            "gemini",
            "Gemini CLI",
            lambda: _path("GEMINI_CLI_HOME", Path.home()) / ".gemini" / "settings.json",
            "Start Gemini CLI again.",
            starts_in_project=True,
            offers_roots=True,
            hooks_file=lambda servers: servers,
            advice="Gemini CLI starts servers only in folders that you have told it to trust.",
        ),
        Client(
            "copilot",
            "Copilot CLI",
            lambda: _path("COPILOT_HOME", Path.home() / ".copilot") / "mcp-config.json",
            "Start Copilot CLI again.",
            starts_in_project=True,
            hooks_file=_copilot_hooks,
            groups_hooks=False,
            hooks_header={"version": 1},
        ),
        Client(
            "opencode",
            "OpenCode",
            opencode_file,
            "Start OpenCode again.",
            section="mcp",
            starts_in_project=True,
            passes_environment=True,
            lists_command=True,
        ),
    )
}
