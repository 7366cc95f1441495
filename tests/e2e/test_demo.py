"""`make demo` prints what the walkthrough shows, and fails when a step goes wrong."""

import re
import subprocess
import sys

import pytest

from tests.e2e.demo.client import Client
from tests.e2e.demo.story import StepFailed, Story
from tests.e2e.jobs import REPOSITORY

DIFFERS_EACH_RUN = re.compile(r'\b(?:ev|ch)_\w{12}|"root":"[^"]*"|127\.0\.0\.1:\d+')
TWO_SCREENS = 2 * 40

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the demo's commands need a POSIX shell")


def steps_in(text):
    return [line for line in DIFFERS_EACH_RUN.sub("…", text).splitlines() if line and not line.startswith("== ")]


def test_the_walkthrough_shows_what_the_demo_prints(tmp_path, monkeypatch):
    # Other tests cover this code, and measuring it would double the time of each of the many hooks.
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)
    page = tmp_path / "session.html"
    demo = [sys.executable, "-m", "tests.e2e.demo", page]
    printed = subprocess.run(demo, cwd=REPOSITORY, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    walkthrough = (REPOSITORY / "docs" / "walkthrough.md").read_text(encoding="utf-8")
    shown = "".join(re.findall(r"^```text\n(.*?)^```", walkthrough, re.MULTILINE | re.DOTALL))
    assert steps_in(printed)[1:] == steps_in(shown)
    assert sum(len(line) // 100 + 1 for line in printed.splitlines()) <= TWO_SCREENS
    assert "Orders in yen" in page.read_text(encoding="utf-8")


def test_the_demo_fails_when_the_hooks_say_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(Client, "_fire", lambda *event, **fields: [])
    with pytest.raises(StepFailed, match=r"notes\.txt"):
        Story(tmp_path, narrate=print, show=print).play()
