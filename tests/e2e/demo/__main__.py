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
    print(f"\n{paint(f'-> {server} {tool}', 'cyan')} {json.dumps(arguments, ensure_ascii=False)}")
    print(textwrap.indent(paint(result.text.strip(), "green"), "   "), flush=True)
    if result.notes:
        print(textwrap.indent(paint(result.notes, "dim"), "   "))


print("The calls below are scripted: no model is involved. Every reply comes from a real server process, over stdio.")
with tempfile.TemporaryDirectory() as name:
    story = Story(Path(name).resolve(), narrate, observe)
    story.play()
    place = ("--root", story.project, "--home", story.state)
    narrate("seqthink-core show")
    print(run_command("core", "show", *place, env={"FORCE_COLOR": "1" * paint.enabled}, check=True).stdout)
    for path in sys.argv[1:]:
        Path(path).write_text(
            run_command("core", "export", "--format", "html", *place, check=True).stdout, encoding="utf-8"
        )
