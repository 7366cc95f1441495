"""Reading, summarizing, clearing, restoring and purging."""

from datetime import datetime

import pytest

from tests.core.chat import execute_sql, store_of, warnings


def fill(chat, count, **fields):
    for number in range(1, count + 1):
        chat.think(f"t{number}", **fields)


def test_history_has_its_original_shape(chat):
    chat.think("One", 1, totalThoughts=2, sessionId="s", isRevision=False)
    reply = chat.history(session_id="s")
    assert datetime.fromisoformat(reply["thoughts"][0].pop("created_at")).tzinfo
    step = {"thought": "One", "thought_number": 1, "total_thoughts": 2, "next_thought_needed": True}
    thoughts = [step | {"is_revision": False, "session_id": "s"}]
    assert reply == {"session_id": "s", "branches": [], "history_length": 1, "thoughts": thoughts}
    assert chat.history(sessionId="x") == {"session_id": "x", "branches": [], "history_length": 0, "thoughts": []}


def test_history_pages_back_through_everything(chat):
    fill(chat, 60)
    assert chat.texts() == [f"t{number}" for number in range(11, 61)]
    seen = []
    while True:
        result = chat.server.call("get_thinking_history", maxLength=1500, offset=len(seen))
        assert len(result.text) <= 1500
        seen = [step["thought"] for step in result.data["thoughts"]] + seen
        if "more" not in result.data:
            break
        assert f"offset={len(seen)}" in result.data["more"]
    assert seen == [f"t{number}" for number in range(1, 61)]


@pytest.mark.parametrize("text", ["x" * 50_000, '"\x01' * 25_000])
def test_one_long_thought_is_cut_and_says_how_to_get_it(chat, text):
    chat.think(text, evidence="e" * 30_000)
    result = chat.server.call("get_thinking_history")
    assert 15_000 < len(result.text) <= 20_000
    assert text.startswith(result.data["thoughts"][0]["thought"][:-1])
    assert "maxLength" in result.data["more"]


def test_a_summary_takes_the_place_of_live_steps(chat):
    fill(chat, 5)
    assert chat.summarize(2, 4, "middle")["thoughtHistoryLength"] == 3
    assert chat.texts() == ["t1", "SUMMARY [2-4]: middle", "t5"]
    reply = chat.think("t6", revisesThought=3)
    assert (reply["thoughtNumber"], reply["thoughtHistoryLength"], warnings(reply)) == (6, 4, {})
    chat.summarize(1, 2, "start")
    assert chat.texts() == ["SUMMARY [1-2]: start", "t5", "t6"]
    everything = {step["thought"]: step for step in chat.history(includeArchived=True)["thoughts"]}
    assert len(everything) == 8
    assert (everything["t3"]["archived"], everything["t3"]["status"]) == (True, "superseded")


@pytest.mark.parametrize(("first", "last"), [(3, 2), (1, 4), (10**30, 10**31)])
def test_a_range_outside_the_live_steps_is_refused(chat, first, last):
    fill(chat, 3)
    assert "3 live steps" in chat.server.refusal("summarize_history", startIndex=first, endIndex=last, summary="s")


def test_without_a_current_session_nothing_is_changed(start):
    fill(start(), 2)
    fresh = start()
    assert "no current session" in warnings(fresh.clear())["nothing_cleared"]
    assert "no current session" in fresh.server.refusal("summarize_history", startIndex=1, endIndex=2, summary="s")
    assert "no session x" in warnings(fresh.clear(sessionId="x"))["nothing_cleared"]
    assert fresh.texts() == ["t1", "t2"]


def test_a_misspelt_id_does_not_clear_the_current_session(chat):
    fill(chat, 1)
    assert "Did you mean sessionId?" in chat.server.refusal("clear_thought_history", sesion="other")
    assert chat.texts() == ["t1"]


@pytest.mark.parametrize(("value", "live"), [("3", 3), ("0", 5), ("many", 5), ("-2", 5)])
def test_max_history_size_archives_the_oldest(start, monkeypatch, value, live):
    monkeypatch.setenv("MAX_HISTORY_SIZE", value)
    chat = start()
    fill(chat, 5)
    assert chat.texts() == [f"t{number}" for number in range(6 - live, 6)]
    assert len(chat.texts(includeArchived=True)) == 5


def test_what_is_cleared_can_be_restored(chat, cli):
    fill(chat, 2, sessionId="a")
    fill(chat, 1, sessionId="b")
    assert chat.clear().items() >= {"cleared_sessions": 1, "cleared_thoughts": 1, "session_id": "b"}.items()
    assert chat.think(sessionId="b")["thoughtHistoryLength"] == 1
    reply = chat.server.call("clear_thinking_history", all_sessions=True).data
    assert (sorted(reply["sessions"]), reply["cleared_thoughts"], chat.search("t1")) == (["a", "b"], 3, [])
    assert "no sessions" in warnings(chat.clear(allSessions=True))["nothing_cleared"]

    assert cli("sessions", "--cleared").count("thinking") == 3
    assert cli("restore") == "Restored a (2 steps).\nRestored b (1 step).\n"
    assert cli("restore", "b") == "Restored b-2 (1 step).\n"
    assert chat.texts(sessionId="b-2") == ["t1"]
    assert "cleared nothing" in cli("restore", status=2)
    assert "no cleared session a" in cli("purge", "a", status=2)


def test_purge_leaves_no_trace_on_the_disk(chat, start, cli, home, tmp_path):
    chat.think("zebracrossing secret", assumptions=["zebracrossing too"], options=["zebracrossing"], sessionId="a")
    chat.think("kept", sessionId="b")
    assert chat.search("zebracrossing")
    chat.clear(sessionId="a")
    elsewhere = start("--root", tmp_path)
    elsewhere.think()
    elsewhere.clear()

    assert cli("purge").startswith("Erased a (1 step).\nOther projects have 1 cleared session")
    assert not any(b"zebracross" in path.read_bytes() for path in store_of(home).parent.rglob("*.db*"))
    assert len(chat.search("kept")) == 1
    assert "Erased s_" in cli("purge", "--all-projects")
    assert "Erased nothing" in cli("purge")


def test_cleared_sessions_are_erased_after_thirty_days(chat, start, home):
    for name, days in (("old", 31), ("young", 29)):
        chat.think(sessionId=name)
        chat.clear()
        execute_sql(store_of(home), f"UPDATE sessions SET cleared = cleared - {days} * 86400 WHERE name = '{name}'")
    start().think(sessionId="new")
    assert execute_sql(store_of(home), "SELECT name FROM sessions ORDER BY id") == [("young",), ("new",)]
