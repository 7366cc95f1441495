"""The lists of what is hidden from tools and commands, and of what they may only read."""

CREDENTIALS = (
    # Keys, and the logins of clouds and services.
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".oci", ".docker", ".config/gcloud", ".config/gh", ".config/op"),
    *(".netrc", "_netrc", ".git-credentials", ".config/git/credentials", ".pgpass", ".my.cnf", ".vault-token"),
    # Package registries.
    *(".npmrc", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials"),
    *(".terraform.d/credentials.tfrc.json", ".cache/huggingface/token", ".cache/huggingface/stored_tokens"),
    # Keyrings, and what was typed into a shell.
    *(".password-store", ".local/share/keyrings", "Library/Keychains", ".bash_history", ".zsh_history"),
    # Browser profiles.
    *(".mozilla", ".config/google-chrome", ".config/chromium", "Library/Cookies"),
    *("Library/Application Support/Firefox", "Library/Application Support/Google/Chrome"),
)
"""Hidden, in the home folder."""

CLIENT_SETTINGS = (
    *(".claude", ".config/Claude", "Library/Application Support/Claude", "AppData/Roaming/Claude"),
    *(".config/Code/User", "Library/Application Support/Code/User"),
    *(".cline", "Documents/Cline/Hooks"),
    *(".codeium", ".codex", ".copilot", ".cursor/hooks.json", ".gemini", ".kiro", ".config/opencode", ".qwen"),
)
"""Hidden, in the home folder, as are the files that `install` knows."""

MOVED_BY_VARIABLE = {
    ".config": "XDG_CONFIG_HOME",
    ".local/share": "XDG_DATA_HOME",
    ".cache": "XDG_CACHE_HOME",
    ".cache/huggingface": "HF_HOME",
    ".cargo": "CARGO_HOME",
    ".gnupg": "GNUPGHOME",
    ".docker": "DOCKER_CONFIG",
}
"""Folders of the home folder that can lie elsewhere, and the variable that says where."""

PROJECT_CONFIGS = (
    *(".mcp.json", ".claude/settings.json", ".claude/settings.local.json", ".claude/hooks"),
    *(".cline/hooks", ".clinerules/hooks"),
    *(".codex/config.toml", ".codex/hooks.json", ".codex/hooks"),
    *(".cursor/mcp.json", ".cursor/hooks.json", ".cursor/hooks"),
    *(".gemini/settings.json", ".gemini/hooks"),
    *(".github/mcp.json", ".github/hooks", ".github/copilot/settings.json", ".github/copilot/settings.local.json"),
    *(".kiro/settings/mcp.json", ".kiro/hooks", ".kiro/agents"),
    *("opencode.json", "opencode.jsonc", ".opencode/plugin", ".opencode/plugins"),
    *(".qwen/settings.json", ".qwen/hooks"),
    *(".roo/mcp.json", ".vscode/mcp.json", ".windsurf/hooks.json"),
)
"""Read-only: the files and folders in a project that tell a client which servers and hooks to run."""

GIT_CONTROLS = ("config", "hooks", "config.worktree", "commondir")
"""Read-only: the entries of a git folder that decide which programs git starts."""
