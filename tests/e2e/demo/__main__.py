"""`make demo`. With a path as its argument, it also saves the session's page there."""

import json
import sys
import tempfile
import textwrap
from pathlib import Path

from seqthink_core.views.terminal import Paint
from tests.e2e.demo.story import Story
from tests.harness import run_command

paint = Paint.for_stream(sys.stdout)


def narrate(title):
    print(f"\n{paint(f'== {title}', 'bold')}")


def observe(server, tool, arguments, result):
    print(paint(f"{server} {tool}", "cyan"), json.dumps(arguments, ensure_ascii=False))
    for text, colour in ((result.text, "green"), (result.notes, "dim")):
        lines = "\n".join(filter(None, text.splitlines()))
        if lines:
            print(textwrap.indent(paint(lines, colour), "    "), flush=True)


print("The calls are scripted: no model is involved. Every reply comes from a real server process.")
with tempfile.TemporaryDirectory() as name:
    story = Story(Path(name).resolve(), narrate, observe)
    story.play()
    for path in sys.argv[1:]:
        place = ("--root", story.project, "--home", story.state)
        page = run_command("core", "export", "--format", "html", *place, check=True).stdout
        Path(path).write_text(page, encoding="utf-8")
