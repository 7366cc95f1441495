"""The MCP clients that we know, and where each keeps its user-wide list of servers."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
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


def _path(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable, "").strip() or default)


def _applications(platform: str) -> Path:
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
        for package in sorted(packages.glob("Claude_*"))[:1]:
            folder = package / "LocalCache" / "Roaming" / "Claude"
    return folder / "claude_desktop_config.json"


def vscode_file(platform: str = sys.platform) -> Path:
    return _applications(platform) / "Code" / "User" / "mcp.json"


def cline_file(platform: str = sys.platform) -> Path:
    """Cline's shared file, unless there is only the one that older releases of its extension keep."""
    tail = Path("settings", "cline_mcp_settings.json")
    shared = _path("CLINE_DATA_DIR", _path("CLINE_DIR", Path.home() / ".cline") / "data") / tail
    older = vscode_file(platform).parent / "globalStorage" / "saoudrizwan.claude-dev" / tail
    return _path("CLINE_MCP_SETTINGS_PATH", older if older.parent.is_dir() and not shared.exists() else shared)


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
        ),
        Client(
            "vscode",
            "VS Code",
            vscode_file,
            "Reload the VS Code window.",
            section="servers",
            names_transport=True,
            starts_in_project=True,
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
            starts_in_project=True,
        ),
    )
}
