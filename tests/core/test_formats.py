"""What was stored in each format version opens whole. The files in `formats/` are never rewritten, only added to."""

import gzip
import json
from pathlib import Path

import pytest

from seqthink_core.storage.schema import MIGRATIONS
from seqthink_core.transfer.session_json import VERSION
from tests.core.chat import section, store_of

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture(autouse=True)
def no_project(project, home, monkeypatch):
    monkeypatch.chdir(home)


def assert_holds_the_story(chat, cli):
    stored = json.loads((FORMATS / "session-1.json").read_bytes())
    exported = json.loads(cli("export", "story", "--format", "json"))
    for table in ("steps", "branches", "assumptions", "options", "citations"):
        assert all(now.items() >= then.items() for then, now in zip(stored[table], exported[table], strict=True))
    assert "Add an index" in section(chat.resume(sessionId="story"), "Stale steps")
    assert [chat.search(word)[0]["thoughtNumber"] for word in ("monday", "tests")] == [1, 12]
    assert chat.think("Run it again")["current_step"]["recommended_tools"][0]["tool_name"] == "Bash"


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_store_opens(start, cli, home, version):
    store_of(home).parent.mkdir(parents=True)
    store_of(home).write_bytes(gzip.decompress((FORMATS / f"thoughts-{version}.db.gz").read_bytes()))
    assert_holds_the_story(start(), cli)
    assert ("test_limit" in cli("show", "story")) == (version > 1)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_an_export_imports(start, cli, version):
    cli("import", FORMATS / f"session-{version}.json")
    assert_holds_the_story(start(), cli)
