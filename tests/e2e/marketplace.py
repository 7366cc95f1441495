"""`.claude-plugin/marketplace.json`, made from the servers' programs."""

import json

# A hook's line means the same to sh and to PowerShell, which is Claude Code's shell on Windows without Git Bash.
# uv finds the script in `bin` or in `Scripts`. It is missing until the server has started once.
_IN_PLUGINS_VENV = 'uv run --quiet --offline --no-config --no-project --python "${CLAUDE_PLUGIN_DATA}/venv"'
_SLASH_COMMANDS = {"shell": ["./.claude-plugin/rewind.md"]}


def marketplace_text(programs):
    marketplace = {
        "name": "seqthink",
        "description": "Four small MCP servers: think, look up, map code, and act.",
        "owner": {"name": "seqthink"},
        "plugins": [_plugin(program) for program in programs],
    }
    return json.dumps(marketplace, indent=2) + "\n"


def _plugin(program):
    install_and_run = ["run", "--quiet", "--frozen", "--no-dev", "--project", "${CLAUDE_PLUGIN_ROOT}"]
    server = {
        "command": "uv",
        "args": [*install_and_run, "--package", program.command, program.command],
        "env": {"UV_PROJECT_ENVIRONMENT": "${CLAUDE_PLUGIN_DATA}/venv"},
        "alwaysLoad": True,
    }
    plugin = {"name": program.command, "description": program.summary, "source": "./", "strict": False}
    plugin |= {"license": "MIT", "mcpServers": {program.name: server}}
    if program.hooks:
        plugin["hooks"] = _hooks(program)
    if program.name in _SLASH_COMMANDS:
        plugin["commands"] = _SLASH_COMMANDS[program.name]
    return plugin


def _hooks(program):
    command = f"{_IN_PLUGINS_VENV} {program.command} hook claude-code; exit 0"
    group = {"hooks": [{"type": "command", "command": command}]}
    hooks = {}
    for event, tools in program.hooks.events["claude-code"].items():
        hooks[event] = [{"matcher": tools, **group} if tools else group]
    return hooks
