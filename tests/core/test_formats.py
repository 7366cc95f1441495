"""What was stored in each format version opens whole. The files in `formats/` are never rewritten, only added to."""

import gzip
import json
import shutil
import sys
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


@pytest.mark.skipif(sys.platform == "win32", reason="The sample's project has a POSIX path")
@pytest.mark.parametrize("version", range(2, len(MIGRATIONS) + 1))
def test_a_hooked_chat_opens_whole_with_its_unread_events(cli, home, version):
    data = store_of(home).parent
    shutil.copytree(FORMATS / f"hooked-{version}/hook-events", data / "hook-events")
    ledger = FORMATS.parents[1] / f"common/formats/receipts-{version}.db.gz"
    (data / "receipts.db").write_bytes(gzip.decompress(ledger.read_bytes()))
    store_of(home).write_bytes(gzip.decompress((FORMATS / f"hooked-{version}/thoughts.db.gz").read_bytes()))

    name = cli("sessions", "--all-projects").split()[0]
    activity = json.loads(cli("export", name, "--format", "json"))["activity"]
    activity = [row for row in activity if row["kind"] != "message"]  # Format 2 had none.
    command = "PGPASSWORD=[masked] pytest -q"
    assert [(row["text"], row["exit_code"], [check["verdict"] for check in row["checks"]]) for row in activity] == [
        ("Fix the total. The database is at postgres://shop:[masked]@db/shop", None, []),
        ("cart.py", None, []),
        (command, 1, ["failed"]),
        ("cart.py", None, []),
        (command, 0, ["passed"]),
    ]
    assert list((data / "hook-events").iterdir()) == []
    assert all("made-up-horse" not in cli("export", name, "--format", form) for form in ("markdown", "html"))
