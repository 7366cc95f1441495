"""`make demo` prints the calls and replies that the walkthrough shows."""

import re
import subprocess
import sys

import pytest

from tests.e2e.jobs import REPOSITORY

CALL = re.compile(r"^(?:core|web|codegraph|shell) \w+ \{.*\n(?:    .*\n)*", re.MULTILINE)
DIFFERS_EACH_RUN = re.compile(
    r'\b(?:ev|ch)_\w{12}|"root":"[^"]*"|127\.0\.0\.1:\d+|\d{4}-\d\d-\d\d \d\d:\d\d|\d\.\d{3}s'
)


def calls_in(text):
    return CALL.findall(DIFFERS_EACH_RUN.sub("…", text))


@pytest.mark.skipif(sys.platform == "win32", reason="commands need a sandbox")
def test_the_walkthrough_shows_what_the_demo_prints(tmp_path, monkeypatch):
    # The demo runs Python in the sandbox, where coverage could not save its data.
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)
    page = tmp_path / "session.html"
    demo = [sys.executable, "-m", "tests.e2e.demo", page]
    printed = subprocess.run(demo, cwd=REPOSITORY, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    shown = calls_in((REPOSITORY / "docs" / "walkthrough.md").read_text(encoding="utf-8"))
    assert len(shown) == 14 and calls_in(printed) == shown
    assert "Orders in yen" in page.read_text(encoding="utf-8")
