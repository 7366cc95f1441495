"""Drives the real Claude Code, Codex, Gemini CLI and Copilot CLI, with a scratch home and a dummy key."""

import json
import os
import platform
import shutil
import subprocess
import sysconfig
from pathlib import Path

from tests.clients.model import Use
from tests.clients.terminal import text_on_screen

MODULES = Path(__file__).parent / "node_modules"
PROCESSOR = "x64" if platform.machine() == "x86_64" else "arm64"
SCRIPTS = Path(sysconfig.get_path("scripts"))


class Client:
    def __init__(self, model, home, project):
        self.model, self.home, self.project = model, home, project
        temporary = project.parent / "tmp"
        temporary.mkdir()
        folders = [os.path.dirname(shutil.which(program)) for program in ("node", "git", "sh")]
        self.environment = {
            "HOME": str(home),
            "PATH": os.pathsep.join(folders),
            "TMPDIR": str(temporary),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "DO_NOT_TRACK": "1",
        }
        self.run("git", "init", "--quiet")
        self.configure()

    def run(self, *command):
        ended = subprocess.run(
            list(map(str, command)),
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=150,
        )
        self.printed = ended.stdout + ended.stderr
        assert ended.returncode == 0, self.printed
        return ended.stdout

    def seqthink(self, server, *words):
        return self.run(SCRIPTS / f"seqthink-{server}", *words)

    def chat(self, prompt, *turns, resume=False):
        """Returns what the model was asked at each turn."""
        self.model.script, self.model.requests = list(turns), []
        self.run(*self.command(prompt, resume))
        self.chat_output = self.printed
        return self.model.requests

    def fork(self, prompt, *turns):
        """As `chat`, in a copy of the last chat."""
        self.model.script, self.model.requests = list(turns), []
        self.run(*self.fork_command(prompt))
        return self.model.requests

    def watch(self, prompt, *turns, until):
        """What the user is shown during a chat. Some clients show a hook's message only in a terminal."""
        command = self.terminal_command(prompt)
        if command is None:
            self.chat(prompt, *turns)
            return self.chat_output
        self.model.script, self.model.requests = list(turns), []
        return text_on_screen(command, self.project, self.environment, until=until)

    def terminal_command(self, prompt):
        return None

    def write(self, path, content):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


class ClaudeCode(Client):
    name = "claude-code"
    output_flags = ("--output-format", "stream-json", "--verbose")
    program = MODULES / f"@anthropic-ai/claude-code-linux-{PROCESSOR}/claude"

    def configure(self):
        switches = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        switches += ("DISABLE_ERROR_REPORTING", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL")
        self.environment |= dict.fromkeys(switches, "1")
        self.environment |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "dummy"}
        self.environment["CLAUDE_CODE_TMPDIR"] = self.environment["TMPDIR"]

    def command(self, prompt, resume):
        allowed = ["Bash", "Read", "Edit", "Write", "EnterWorktree"]
        for server in ("core", "web", "codegraph", "shell"):
            allowed += [f"mcp__seqthink-{server}", f"mcp__plugin_seqthink-{server}_{server}"]
        permissions = ["--permission-mode", "default", "--allowedTools", ",".join(allowed)]
        return [self.program, "-p", prompt, *["--continue"] * resume, *permissions, *self.output_flags]

    def ours(self, server, tool, **arguments):
        return Use(f"mcp__seqthink-{server}__{tool}", arguments)

    def shell(self, command):
        return Use("Bash", {"command": command})

    def create(self, name, line):
        return Use("Write", {"file_path": str(self.project / name), "content": line + "\n"})

    def fork_command(self, prompt):
        return [*self.command(prompt, resume=True), "--fork-session"]

    def in_background(self, command):
        return Use("Bash", {"command": command, "run_in_background": True}), self.shell("sleep 3")

    def compact(self):
        self.chat("/compact", "<summary>Some work was done.</summary>", resume=True)
        return self.chat("Go on", "Done.", resume=True)[-1]


class Codex(Client):
    name = "codex"
    _CONFIG = """
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
sandbox_mode = "workspace-write"
chatgpt_base_url = "{url}/chatgpt/"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""

    def configure(self):
        self.environment["MOCK_KEY"] = "dummy"
        self.write(".codex/config.toml", self._CONFIG.format(url=self.model.url))

    def command(self, prompt, resume):
        # A person would trust the hooks once, in /hooks. This is Codex's flag for scripts that bring their own.
        words = [MODULES / ".bin/codex", "exec", "--json", "--dangerously-bypass-hook-trust"]
        if "seqthink-shell" in (self.home / ".codex/config.toml").read_text(encoding="utf-8"):
            words += ["-c", 'mcp_servers.seqthink-shell.default_tools_approval_mode="approve"']
        return [*words, *["resume", "--last"] * resume, prompt]

    def ours(self, server, tool, **arguments):
        return Use(f"mcp__seqthink_{server}__{tool}", arguments)

    def shell(self, command):
        return Use("exec_command", {"cmd": command})

    def create(self, name, line):
        return Use("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{line}\n*** End Patch")

    def terminal_command(self, prompt):
        trust = f'projects={{{json.dumps(str(self.project))}={{trust_level="trusted"}}}}'
        return [MODULES / ".bin/codex", "--dangerously-bypass-hook-trust", "-c", trust, prompt]

    def fork_command(self, prompt):
        thread = json.loads(self.chat_output.partition("\n")[0])["thread_id"]
        return [*self.command(prompt, resume=False)[:-1], "fork", thread, prompt]

    def compact(self):
        def summary():
            self.model.input_tokens = 10
            return "Some work was done."

        self.model.input_tokens = 900_000
        return self.chat("Go on", self.shell("true"), summary, "Done.", resume=True)[-1]


class Gemini(Client):
    name = "gemini"

    def configure(self):
        self.environment |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.model.url}
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "tools": {"useRipgrep": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self.write(".gemini/settings.json", settings)
        self.write(".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})

    def command(self, prompt, resume):
        words = [MODULES / ".bin/gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo"]
        return [*words, *["--resume", "latest"] * resume, "-p", prompt]

    def ours(self, server, tool, **arguments):
        return Use(f"mcp_seqthink-{server}_{tool}", arguments | {"wait_for_previous": True})

    def shell(self, command):
        return Use("run_shell_command", {"command": command})

    def create(self, name, line):
        return Use("write_file", {"file_path": name, "content": line + "\n"})


class Copilot(Client):
    name = "copilot"
    program = MODULES / f"@github/copilot-linux-{PROCESSOR}/copilot"

    def configure(self):
        self.environment |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "gpt-4.1"}
        self.environment["COPILOT_PROVIDER_BASE_URL"] = self.model.url + "/v1"

    def command(self, prompt, resume):
        permissions = ["--allow-all-tools", "--allow-all-paths", "--allow-all-mcp-server-instructions"]
        return [self.program, *permissions, *["--continue"] * resume, "-p", prompt]

    def terminal_command(self, prompt):
        self.write(".copilot/config.json", {"trustedFolders": [str(self.project)]})
        return [self.program, "--allow-all-tools", "--allow-all-paths", "-i", prompt]

    def ours(self, server, tool, **arguments):
        return Use(f"seqthink-{server}-{tool}", arguments)

    def shell(self, command):
        return Use("bash", {"command": command, "description": "Run it"})

    def create(self, name, line):
        return Use("create", {"path": str(self.project / name), "file_text": line + "\n"})

    def in_background(self, command):
        start = Use("bash", {"command": command, "description": "Run it", "mode": "async", "shellId": "tests"})
        return start, Use("read_bash", {"shellId": "tests", "delay": 10})
