"""A small server on the library, with one of everything. Run this file to serve it."""

import asyncio
import os
import subprocess
import sys
import threading
import weakref
from pathlib import Path

from seqthink_common.cli.main import run
from seqthink_common.errors import SettingError, ToolError
from seqthink_common.server.program import Finding, Program
from seqthink_common.state.settings import Setting, choice, real_path, switch, whole_number

COMMAND = [sys.executable, __file__]

KEY = Setting("key", "a secret", str, None, metavar="KEY", aliases=("SAMPLE_KEY",), secret=True)
LOUD = Setting("loud", "a switch, 100% of the time", switch, False)
SIZE = Setting("size", "a number", whole_number, 3, metavar="N")
MOOD = choice("mood", "a choice", ("calm", "broken"), "calm")
TAGS = Setting("tag", "a list", str, (), metavar="TAG", separator=",", variable_name="SEQTHINK_TAGS")
FAREWELL = Setting("farewell", "a file to write when the service closes", real_path, None, metavar="FILE")


class Notes(list):
    """One client's state."""

    def __bool__(self):
        return True


def _build(settings):
    import gc

    from seqthink_common.errors import StoreError
    from seqthink_common.server.arguments import Arguments
    from seqthink_common.server.replies import DataReply, TextReply
    from seqthink_common.server.service import READS_LOCALLY, Prompt, Resource, ResourceFamily, Service, Tool

    class Text(Arguments):
        text: str = ""

    class Place(Arguments):
        path: str

    connections = weakref.WeakSet()
    meeting = threading.Barrier(36, timeout=20)

    def echo(arguments, call):
        return TextReply(arguments.text, ["a note"], meta={"length": len(arguments.text)})

    def note(arguments, call):
        connections.add(call.connection)
        notes = call.connection.state(Notes)
        notes.append(arguments.text)
        return DataReply({"notes": list(notes), "shared": call.connection.shares_server}, structured=True)

    def count_connections(arguments, call):
        gc.collect()
        return DataReply({"count": len(connections)})

    def refuse(arguments, call):
        raise ToolError(f"No, {settings[KEY]}.")

    def chatter(arguments, call):
        print("stray print")
        subprocess.run([sys.executable, "-c", "import sys; print('stray child', sys.stdin.read())"], check=True)
        return TextReply("name-\udcff")

    async def wait(arguments, call):
        await call.progress(1, 2, "waiting")
        await asyncio.Event().wait()

    def meet(arguments, call):
        return TextReply(str(meeting.wait()))

    def locate(arguments, call):
        return TextReply(str(settings.roots.resolve(arguments.path)))

    def picture(arguments, call):
        return TextReply("", ["1x1"], image=(b"\x89PNG", "image/png"))

    def read_page(key):
        if key == "broken":
            raise StoreError("The store is damaged.")
        return "first page" if key == "one" else None

    async def close():
        if settings[FAREWELL]:
            Path(settings[FAREWELL]).write_text("closed", encoding="utf-8")

    runs = (echo, note, count_connections, refuse, chatter, wait, meet, picture)
    tools = [Tool(one.__name__, f"The {one.__name__} tool.", Text, one, READS_LOCALLY) for one in runs]
    return Service(
        [*tools, Tool("locate", "Resolves a path.", Place, locate, READS_LOCALLY)],
        instructions="Use it well.",
        prompts=[Prompt("greet", "A greeting.", {"name": "Whom"}, lambda given: f"Hello, {given.get('name', 'you')}.")],
        resources=[Resource("ui://sample/view", "view", "A page.", "text/html;profile=mcp-app", lambda: "<p>")],
        resource_families=[
            ResourceFamily("sample://pages/", "pages", "Pages.", "text/plain", lambda: {"one": "The first"}, read_page)
        ],
        close=close,
    )


def _diagnose(settings):
    yield Finding("key", f"is {settings[KEY]}") if settings[KEY] else Finding("key", "none", "Set SAMPLE_KEY.")
    yield Finding("terminal", os.environ.get("FROM_TERMINAL", "unseen"))
    if settings[MOOD] == "broken":
        raise SettingError("Calm it down.")


# The name is the library's own, so that it has an installed version.
PROGRAM = Program("common", "A sample.", _build, (KEY, LOUD, SIZE, MOOD, TAGS, FAREWELL), diagnose=_diagnose)

if __name__ == "__main__":
    run(PROGRAM)
