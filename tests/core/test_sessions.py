"""Which session a call means, and how revisions and branches bind in it."""

import time
from functools import partial

import pytest

from seqthink_core.operations.routing import DAY, HOUR, MINUTE
from seqthink_core.operations.think import Thinker
from tests.core.chat import warnings
from tests.harness import GENERATIONS


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock of every server that is started after this fixture."""
    passed = []
    clocked = partial(Thinker, clock=lambda: time.time() + sum(passed))
    monkeypatch.setattr("seqthink_core.tools.thinking.Thinker", clocked)
    return passed.append


def sessions_of(chat, *numbers):
    return [chat.think(number=number)["sessionId"] for number in numbers]


@pytest.mark.parametrize("generation", GENERATIONS)
class TestWithoutAnId:
    def test_thought_one_starts_afresh(self, start, generation):
        chat = start(generation=generation)
        old = chat.think(number=1)["sessionId"]
        chat.think(number=2, branchId="b", branchFromThought=1)
        reply = chat.think(number=1, sessionId="default")
        assert (reply["branches"], reply["thoughtHistoryLength"]) == ([], 1)
        assert reply["sessionId"] != old

    def test_interleaved_chats_stay_whole(self, start, generation):
        a1, a2, b1, a3, b2 = sessions_of(start(generation=generation), 1, 2, 1, 3, 2)
        assert a1 == a2 == a3 != b1 == b2

    def test_chats_in_step_are_asked_for_the_id(self, start, generation):
        chat = start(generation=generation)
        first, second = sessions_of(chat, 1, 1)
        reply = chat.think(number=2)
        assert reply["sessionId"] == second
        assert all(word in warnings(reply)["ambiguous_session"] for word in (first, "sessionId"))

    def test_a_branch_stays_in_its_own_session(self, start, generation):
        chat = start(generation=generation)
        *_, own = sessions_of(chat, 1, 2, 1)
        for number in range(2, 6):
            chat.think(number=number, sessionId=own)
        assert chat.think(number=3, branchFromThought=2, branchId="b")["sessionId"] == own
        assert chat.think(number=3, branchId="b")["sessionId"] == own
        assert chat.think(number=1, revisesThought=1)["sessionId"] == own


def test_a_concluded_or_quiet_session_is_no_rival(wait, start):
    chat = start()
    chat.stop(number=1)
    chat.think(number=1)
    wait(10 * MINUTE)
    chat.think(number=1)
    assert not warnings(chat.think(number=2))


def test_only_the_past_hour_is_continued(wait, start):
    chat = start()
    old, _ = sessions_of(chat, 1, 2)
    wait(HOUR + 1)
    current, joined = sessions_of(chat, 1, 3)
    assert joined == current != old


def test_a_new_process_continues_a_session_of_the_past_day(wait, start):
    old, _ = sessions_of(start(), 1, 2)
    assert sessions_of(start(), 3) == [old]
    assert sessions_of(start(), 9) != [old]
    assert start().think()["sessionId"] != old
    wait(DAY + 1)
    assert sessions_of(start(), 4) != [old]


def test_an_unnumbered_thought_leaves_a_concluded_or_idle_session(wait, start):
    chat = start()
    first = chat.stop(assumptions=["x"])["sessionId"]
    assert chat.stop(confirms=["A1"])["sessionId"] == first
    second = chat.think()["sessionId"]
    wait(31 * MINUTE)
    third = chat.stop()["sessionId"]
    assert len({first, second, third}) == 3
    assert chat.think(number=7)["sessionId"] == third


def test_a_named_session_never_resets(chat):
    chat.stop(number=1, sessionId=" task ")
    assert chat.think(number=1, sessionId="task").items() >= {"sessionId": "task", "thoughtHistoryLength": 2}.items()


def test_sessions_belong_to_the_project(start, tmp_path):
    (other := tmp_path / "other").mkdir()
    start().think("Here", sessionId="same")
    elsewhere = start("--root", other)
    assert elsewhere.texts() == []
    assert elsewhere.think("There", sessionId="same")["thoughtHistoryLength"] == 1
    elsewhere.clear(allSessions=True)
    assert start().texts() == ["Here"]


def test_having_no_root_is_one_project(start, home, monkeypatch):
    monkeypatch.chdir(home)
    start().think("Rootless")
    monkeypatch.chdir(home.anchor)
    assert start().texts() == ["Rootless"]


def test_many_sessions_do_not_grow_a_connection_for_ever(chat):
    names = sessions_of(chat, *[1] * 130)
    assert chat.think(number=2)["sessionId"] == names[-1]


def statuses(chat):
    return {step["thought"]: step.get("status") for step in chat.history()["thoughts"]}


def test_a_reference_binds_on_the_callers_line_first(chat):
    chat.think("root", 1)
    chat.think("main two", 2)
    chat.think("side two", 2, branchId="side", branchFromThought=1)
    chat.think("side three", 3, branchId="side")
    chat.think(number=4, revisesThought=2)
    assert [text for text, status in statuses(chat).items() if status] == ["main two"]
    chat.think(number=5, revisesThought=3)
    chat.think(number=6, revisesThought=1, branchId="side")
    assert [text for text, status in statuses(chat).items() if status] == ["root", "main two", "side three"]


def test_an_id_reused_from_another_origin_is_a_second_branch(chat):
    sessions_of(chat, 1, 2)
    chat.think("first", 3, branchId="b", branchFromThought=1)
    chat.think("same origin", 4, branchId="b", branchFromThought=1)
    assert chat.think("from within", 5, branchId="b", branchFromThought=4)["branches"] == ["b"]
    assert chat.think("second", 6, branchId="b", branchFromThought=2)["branches"] == ["b", "2-b"]
    chat.think("goes on", 7, branchId="b")
    chat.think("by label", 8, branchId="2-b")
    assert chat.texts(branchId="b") == ["first", "same origin", "from within"]
    assert chat.texts(branchId="2-b") == ["second", "goes on", "by label"]
    assert len(chat.texts(branchId="main")) == 2
    assert chat.texts(branchId="nope") == []


def test_half_given_links_are_stored_with_a_hint(chat):
    chat.think()
    assert chat.think(branchId="new")["branches"] == ["new"]
    assert "no_branch_id" in warnings(chat.think(branchFromThought=1))
    assert "nothing_revised" in warnings(chat.think(isRevision=True))
    assert "unknown_thought" in warnings(chat.think(branchId="lost", branchFromThought=50))


def test_a_model_that_fills_every_field_still_starts_new_tasks(chat):
    filler = {"isRevision": False, "revisesThought": 1, "branchFromThought": 1, "branchId": "main"}
    first, same, second = (chat.think(number=number, **filler)["sessionId"] for number in (1, 2, 1))
    assert first == same != second


def test_a_session_that_another_process_moved_on_is_still_continued(start):
    one, two = start(), start()
    shared, _ = sessions_of(one, 1, 1)
    two.think(sessionId=shared)
    assert sessions_of(one, 3) == [shared]
