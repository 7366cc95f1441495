"""Export and import, and the history file of THOUGHTS_STORAGE_PATH."""

import json
import time

import pytest

from tests.core.chat import tell_a_story, warnings


def entry(text, number, **fields):
    return {"thought": text, "thoughtNumber": number, "totalThoughts": 3, "nextThoughtNeeded": True, **fields}


ENTRIES = [
    entry("Café plans", 1, options=["a", "b"], thoughtType="generation"),
    entry("Aside", 2, branchId="b", branchFromThought=1, score=0.5, mood="odd"),
    entry("Another task", 1, nextThoughtNeeded=False),
]


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "thoughts_history.json").write_text(json.dumps(ENTRIES), encoding="utf-8")
    return path


@pytest.fixture
def mirrored(start, file, monkeypatch):
    monkeypatch.setenv("THOUGHTS_STORAGE_PATH", str(file))
    return start


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def texts_in(file):
    return [one["thought"] for one in json.loads(file.read_bytes())]


def test_json_comes_back_whole(chat, start, cli, tmp_path):
    tell_a_story(chat)
    chat.plan("Run it\r\n😀", available_tools=["Bash"], session_id="story")
    (file := tmp_path / "story.json").write_text(exported := cli("export", "--format", "json"), encoding="utf-8")
    elsewhere = ("--home", tmp_path / "elsewhere")
    assert cli("import", file, *elsewhere) == "Imported story (13 steps).\n"
    assert cli("export", "--format", "JSON", *elsewhere) == exported
    assert "here already" in cli("import", file, *elsewhere)
    replies = [one.think("On", dependsOn=["2"], sessionId="story") for one in (chat, start(*elsewhere))]
    assert replies[0] == replies[1]
    assert cli("import", file).startswith("Imported story-2")


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["version"], 4, "format version 4"),
        (["format"], "other", "neither an exported session"),
        (["steps", 1, "number"], "x", "steps.1.number"),
        (["steps", 1, "number"], 10**30, "out of range"),
        (["steps", 1, "id"], 7, "do not count from 1"),
        (["steps", 1, "parent"], 2, "earlier step 2"),
        (["branches", 0, "origin"], 3, "earlier branch 1"),
        (["assumptions", 0, "settled_by"], None, "refers to step"),
        (["session", "live"], 1, "counts do not fit"),
        (["session", "plan"], {"remaining_steps": [{}]}, "plan is not valid"),
        (["session", "plan"], {"remaining_steps": "one"}, "plan is not valid"),
        (["session", "tools_step"], 1, "plan is not valid"),
    ],
)
def test_a_broken_export_is_refused_whole(chat, cli, tmp_path, path, value, message):
    tell_a_story(chat)
    place = document = json.loads(cli("export", "--format", "json"))
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    (file := tmp_path / "broken.json").write_text(json.dumps(document), encoding="utf-8")
    assert message in cli("import", file, status=2)
    assert "story-2" not in cli("sessions")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_history_file_imports_however_it_was_saved(chat, cli, file, tmp_path, encoding):
    saved = json.dumps(ENTRIES, ensure_ascii=False, indent=2).replace("\n", "\r\n").encode(encoding)
    (other := tmp_path / "other.json").write_bytes(saved)
    assert cli("import", other).count("Imported import-") == 2
    assert chat.texts(sessionId=chat.search("plans")[0]["sessionId"]) == ["Café plans", "Aside"]
    assert "here already" in cli("import", file)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'[{"thought": "cut', "not valid JSON"),
        (b"[1]", "entry 1 is not an object"),
        (b'[{"thought":"a"},{}]', "entry 2: thought is required"),
        (bytes(range(256)), "not text"),
    ],
)
def test_a_file_that_cannot_be_read_is_reported_and_left_alone(mirrored, cli, file, content, message):
    file.write_bytes(content)
    assert message in cli("import", file, status=2)
    chat = mirrored()
    assert message in warnings(chat.think())["history_file"]
    assert not warnings(chat.think())
    chat.server.close()
    assert [path.read_bytes() for path in file.parent.glob("thoughts*")] == [content]


def test_a_missing_or_empty_file_is_named(cli, file, tmp_path):
    assert "cannot be read" in cli("import", "gone.json", status=2)
    assert "not a regular file" in cli("import", tmp_path, status=2)
    file.write_bytes(b"")
    assert "holds no thoughts" in cli("import", file)


def test_the_file_is_imported_once_backed_up_and_kept_current(mirrored, file):
    original = file.read_bytes()
    chat = mirrored()
    assert chat.think("Goes on", 2)["thoughtHistoryLength"] == 2
    eventually(lambda: "Goes on" in texts_in(file))
    assert json.loads(file.read_bytes())[:3] == ENTRIES

    second = mirrored()
    second.think("Third", 3)
    second.summarize(1, 2, "short")
    second.server.close()
    assert texts_in(file) == ["Café plans", "Aside", "SUMMARY [1-2]: short", "Third"]
    chat.clear(allSessions=True)
    chat.server.close()
    assert texts_in(file) == []
    assert [path.read_bytes() for path in file.parent.glob("*.bak")] == [original]


def test_what_another_program_wrote_since_is_never_lost(mirrored, file):
    chat = mirrored()
    chat.history()
    file.write_text(theirs := json.dumps([entry("Theirs", 1)]), encoding="utf-8")
    chat.think("Ours")
    eventually(lambda: "Ours" in texts_in(file))
    assert file.with_name(file.name + ".1.bak").read_text(encoding="utf-8") == theirs
    file.write_bytes(b"{ half")
    eventually(lambda: "history_file" in warnings(chat.think()))
    assert file.read_bytes() == b"{ half"


def test_a_new_file_is_created(start, tmp_path):
    chat = start("--thoughts-storage-path", file := tmp_path / "new" / "history.json")
    chat.think("First")
    chat.server.close()
    assert texts_in(file) == ["First"]


def test_the_memory_store_reads_the_file_and_leaves_it(mirrored, file):
    chat = mirrored("--store", "memory")
    assert chat.think(number=2)["thoughtHistoryLength"] == 2
    chat.server.close()
    assert [json.loads(path.read_bytes()) for path in file.parent.glob("thoughts*")] == [ENTRIES]


def test_an_empty_thought_does_not_keep_a_file_out(mirrored, file):
    file.write_text(json.dumps([entry("", 1), entry("Second", 2)]), encoding="utf-8")
    chat = mirrored()
    assert chat.think("Third", 3)["thoughtHistoryLength"] == 3
    chat.server.close()
    assert texts_in(file) == ["", "Second", "Third"]


def test_commands_keep_the_file_current_and_do_not_import_it_twice(mirrored, cli, file):
    chat = mirrored()
    chat.think("Ours", 1)
    chat.clear()
    chat.server.close()
    cli("restore")
    assert texts_in(file)[-1] == "Ours"
    assert "here already" in cli("import", file)
