"""A client's chat, by default Claude Code's, whose hooks and terminal commands run in the test's own process."""

import contextlib
import io
import itertools
import re
from pathlib import Path

from seqthink_common.cli.main import execute
from seqthink_common.hooks.clients import adapter_for
from seqthink_common.hooks.events import Reply
from seqthink_common.hooks.serving import HookArguments
from seqthink_shell.hooks.handler import handle
from seqthink_shell.program import PROGRAM
from tests.shell.support import git, put

_numbers = itertools.count()


class Chat:
    def __init__(self, folder, name="chat", client="claude-code"):
        self.folder = folder
        self.name = name
        self.client = client

    def payload(self, event, **fields):
        return {"hook_event_name": event, "session_id": self.name, "cwd": str(self.folder), **fields}

    def send(self, event, **fields):
        reply = None
        for happened in adapter_for(self.client, self.payload(event, **fields), None).events():
            reply = handle(happened, HookArguments([self.client])) or reply
        return reply or Reply()

    def ask(self, prompt):
        self.send("UserPromptSubmit", prompt=prompt)

    def stop(self):
        self.send("Stop")

    def begin(self, command, **fields):
        """The hook before a command. Returns the call, for `end`."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"t{next(_numbers)}", **fields}
        self.send("PreToolUse", **call)
        return call

    def end(self, call, **response):
        return self.send("PostToolUse", tool_response={"stdout": "", **response}, **call)

    def run(self, command):
        call = self.begin(command)
        return self.end(call, stdout=git(f"cd '{self.folder}' && {command}"))

    def begin_write(self, name):
        call = {"tool_name": "Write", "tool_input": {"file_path": name}, "tool_use_id": f"t{next(_numbers)}"}
        self.send("PreToolUse", **call)
        return call

    def write(self, name, text):
        call = self.begin_write(name)
        put(Path(self.folder, name), text)
        return self.end(call)


def terminal(*words, status=0):
    """What `seqthink-shell WORDS` prints."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        assert execute(PROGRAM, list(map(str, words))) == status, printed.getvalue()
    return printed.getvalue()


def refused(*words):
    return terminal(*words, status=2)


def change_ids():
    """The latest first."""
    return re.findall(r"^ *(ch_\w+)", terminal("changes", "--limit", 1000), re.MULTILINE)


def texts(folder):
    """The content of each file, outside git's folders."""
    files = [path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts]
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8").strip() for path in files}
