"""`make demo`. With a path as its argument, it also saves the review page there."""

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


def show(action, answer):
    print(paint(action, "cyan"), flush=True)
    if answer:
        print(textwrap.indent(paint(answer.rstrip()), "    "), flush=True)


print("The model is scripted. Every answer comes from a real hook, server or command.")
with tempfile.TemporaryDirectory() as name:
    story = Story(Path(name).resolve(), narrate, show)
    story.play()
    for path in sys.argv[1:]:
        page = run_command("core", "export", "--format", "html", *story.place, check=True).stdout
        Path(path).write_text(page, encoding="utf-8")
    story.rewind()
