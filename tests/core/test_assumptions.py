"""Assumptions, and what goes stale when one is refuted."""

import pytest

from tests.core.chat import section, warnings


@pytest.mark.parametrize(
    "given",
    [
        ["It is DNS", "Port 53 is open"],
        "It is DNS\nPort 53 is open",
        "Assumptions:\n" + "\n" * 50_000 + "* It is DNS\n* Port 53 is open",
        ["It is DNS", None, "None so far", "Port 53 is open"],
        "- It is DNS\r\n2. Port 53 is open\n",
        "• It is DNS • Port 53 is open",
    ],
    ids=range(6),
)
def test_assumptions_open_from_a_list_or_from_text(chat, given):
    expected = [{"id": "A1", "text": "It is DNS"}, {"id": "A2", "text": "Port 53 is open"}]
    assert chat.think(assumptions=given)["openAssumptions"] == expected


def test_restating_changes_nothing(chat):
    chat.think(assumptions=["It is DNS"])
    assert "openAssumptions" not in chat.think(assumptions=["it is  dns.", "A1", "A1: It is DNS"])


def test_a_stop_is_a_pause_while_anything_is_open(chat):
    chat.think(assumptions=["x", "y"])
    paused = chat.stop(confirms=["a1"])
    assert (paused["status"], paused["openAssumptions"]) == ("paused", [{"id": "A2", "text": "y"}])
    assert paused["confirmed"] == [{"id": "A1", "status": "unchecked"}]
    assert "state it as an assumption" in warnings(paused)["open_assumptions"]
    concluded = chat.stop(confirms=2)
    assert (concluded["status"], concluded["openAssumptions"], warnings(concluded)) == ("concluded", [], {})


def test_evidence_alone_settles_nothing(chat):
    assert not warnings(chat.think(evidence="Nothing is open yet"))
    chat.think(assumptions=["x"])
    assert "confirms or refutes" in warnings(chat.think(evidence="x is plainly false"))["unsettled_evidence"]
    assert chat.stop()["status"] == "paused"


def test_unknown_and_conflicting_ids_warn(chat):
    assert "no assumptions" in warnings(chat.think(confirms=["A1"]))["unknown_assumption"]
    chat.think(assumptions=["x", "y"])
    assert "A1 to A2" in warnings(chat.think(dependsOn=["A7"]))["unknown_assumption"]
    assert "conflicting_verdict" in warnings(chat.think(confirms=["A1"], refutes=["A1"]))
    assert chat.stop(confirms="A1,  " * 40 + "A2.")["status"] == "concluded"


def test_staleness_follows_refutation_revision_and_confirmation(chat):
    chat.think()
    chat.think(assumptions=["x"])
    chat.think(dependsOn=["1"])
    chat.think()
    chat.think(branchId="early", branchFromThought=1)
    assert chat.think(refutes=["A1"])["staleThoughts"] == [2, 4]
    assert "staleThoughts" not in chat.think()
    assert chat.think(dependsOn=[4])["staleThoughts"] == [2, 4, 8]
    assert chat.think(revisesThought=4)["staleThoughts"] == [2, 8]
    assert chat.think(confirms=["A1"])["staleThoughts"] == []


def test_a_stop_spells_out_only_decisions_and_explicit_dependants(chat):
    chat.think("Guess", assumptions=["x"])
    chat.think("Musing")
    chat.think("Pick", selectedOption="Plan B")
    chat.think("I'll go with the small fix.")
    chat.think("Leans on it", dependsOn=["A1"])
    chat.think(refutes=["A1"])
    messages = [warning["message"] for warning in chat.stop()["warnings"]]
    assert messages == [
        'The decision in thought 3 ("Plan B") rests on refuted A1.',
        'The decision in thought 4 ("I\'ll go with the small fix.") rests on refuted A1.',
        'Thought 5 ("Leans on it") rests on refuted A1.',
    ]
    stale = section(chat.resume(), "Stale steps")
    assert "Plan B" in stale
    assert "Musing" not in stale


def test_summaries_archives_and_restarts_keep_it_all(start):
    chat = start("--max-history-size", 3)
    chat.think(assumptions=["x"], sessionId="s")
    chat.think()
    chat.summarize(1, 2, "Assumed things")
    assert chat.think(refutes=["A1"])["staleThoughts"] == [1, 2]
    assert chat.search("assumed")[0]["status"] == "stale"
    chat.think()
    chat.think()
    assert start().think(dependsOn=["2"], sessionId="s")["staleThoughts"] == [1, 2, 6]


def test_two_servers_see_each_others_verdicts(start):
    one, two = start(), start()
    one.think(assumptions=["x"], sessionId="s")
    two.think(refutes=["A1"], sessionId="s")
    assert one.think(dependsOn=["1"], sessionId="s")["staleThoughts"] == [1, 3]


def test_very_many_open_assumptions_are_counted_not_listed(chat):
    reply = chat.think(assumptions=[f"{number} " + "x" * 400 for number in range(100)])
    assert len(reply["openAssumptions"]) + reply["moreOpenAssumptions"] == 100
    assert reply["openAssumptions"][-1]["id"] == "A100"


def test_a_conclusion_that_lists_a_refuted_assumption_is_stale(chat):
    chat.think(assumptions=["The clock drifts"])
    chat.think(refutes=["A1"])
    assert "staleThoughts" not in chat.think(assumptions=["The clock drifts"])
    reply = chat.stop("So install chrony", assumptions=["The clock drifts"])
    assert (reply["staleThoughts"], "chrony" in warnings(reply)["stale"]) == ([1, 4], True)
    assert section(chat.resume(), "Decisions") == ""


def test_indented_text_stays_one_assumption(chat):
    reply = chat.think(assumptions=["the config is:\n  retries: 3\n  depth: 1"])
    assert len(reply["openAssumptions"]) == 1
    assert len(chat.think(assumptions=["I assume:\n  - it is cold\n  - it is late"])["openAssumptions"]) == 3


def test_evidence_for_new_assumptions_is_not_unsettled(chat):
    assert "warnings" not in chat.think(assumptions=["One place adds"], evidence="I saw a single sum")


def test_restating_the_choice_is_not_going_back(chat):
    chat.think(options=["guard in find_route", "guard in Mux.find"], selectedOption="guard in find_route")
    assert "warnings" not in chat.think("The guard in find_route covers Mux.find and Mux.match.")
    assert "warnings" in chat.think("I will put the guard in Mux.find.")
