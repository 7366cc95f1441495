"""The story of `make demo`, with its replies checked."""

import sys

import pytest

from tests.core.chat import section
from tests.e2e.demo.story import Story


@pytest.mark.skipif(sys.platform == "win32", reason="commands need a sandbox")
def test_the_whole_story(tmp_path):
    results = {}
    Story(
        tmp_path, lambda title: None, lambda server, tool, _, result: results.setdefault(tool, []).append(result)
    ).play()
    thoughts = [result.data for result in results["sequentialthinking"]]
    paused, refuted, concluded = thoughts[5], thoughts[6], thoughts[-1]

    assert results["get_file_relationships"][0].data["imports"] == ["shop/gateway.py", "shop/rates.py"]
    assert paused["status"] == "paused"
    assert '```python\ncharge = {\n    "amount": 1500,' in results["read_webpage"][0].text
    assert (refuted["evidence"][0]["status"], refuted["staleThoughts"]) == ("verified", [2, 3, 4, 5, 6])
    assert results["get_impact"][0].data["tests"] == ["tests/test_checkout.py"]
    assert (concluded["status"], concluded["confirmed"]) == ("concluded", [{"id": "A2", "status": "verified"}])
    assert "exit code 0" in concluded["evidence"][0]["summary"]

    brief = results["resume_thinking"][0].text
    assert "shop/gateway.py changed since" in section(brief, "Outdated evidence")
    assert "Correct the yen rate" in section(brief, "Stale steps")
    assert "Correct the yen rate" not in section(brief, "Decisions")
