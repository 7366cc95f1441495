"""The `hook CLIENT` command of a server: one payload on stdin, and at most one reply on stdout."""

import json
import os
import sys
from collections.abc import Callable, Sequence

from seqthink_common.hooks.clients import adapter_for
from seqthink_common.hooks.events import Event, Reply


class HookArguments:
    """The words after `hook`. The library's full parser would take longer to import than a hook takes to run."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)

    def setting(self, name: str, variable: str | None = None) -> str:
        """The first value of `--name`, else that of its variable, which is `SEQTHINK_NAME` by default, else ""."""
        for position, word in enumerate(self.words):
            if word.startswith(f"--{name}="):
                return word.partition("=")[2]
            if word == f"--{name}" and position + 1 < len(self.words):
                return self.words[position + 1]
        variable = variable or "SEQTHINK_" + name.upper().replace("-", "_")
        return os.environ.get(variable, "").strip()

    def root(self) -> str | None:
        """The server's first root, if it was given one."""
        first_root = self.setting("root", "SEQTHINK_ROOTS").split(os.pathsep)[0]
        return os.path.expanduser(first_root) or None

    def home(self) -> str | None:
        """The real path of the folder that holds all our state, if one was given."""
        home = self.setting("home")
        return os.path.realpath(os.path.expanduser(home)) if home else None

    def data_folder(self) -> str:
        """The same folder as `Home.data`."""
        home = self.home()
        if home:
            return os.path.join(home, "data")
        import platformdirs

        return platformdirs.user_data_dir("seqthink", appauthor=False)


Handler = Callable[[Event, HookArguments], Reply | None]


def serve_hook(words: Sequence[str], handle: Handler) -> int:
    """Hands each event of the payload on stdin to `handle`, and prints the last reply. `words` begin with the client.

    It always returns 0, and is silent on any fault, because a client takes another status or stray output as an
    order. With SEQTHINK_HOOK_DEBUG set, a fault is raised.
    """
    try:
        _serve(HookArguments(words), handle)
    except BaseException:
        if os.environ.get("SEQTHINK_HOOK_DEBUG"):
            raise
    return 0


def _serve(arguments: HookArguments, handle: Handler) -> None:
    payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", errors="replace"))
    adapter = adapter_for(arguments.words[0], payload, arguments.root())
    if adapter is None:
        return
    last_reply = None
    for event in adapter.events():
        last_reply = handle(event, arguments) or last_reply
    if last_reply is not None and any(last_reply):
        print(adapter.write_reply(last_reply), flush=True)
