"""Options, scores, selections and merges."""

import pytest

from seqthink_core.reasoning.matching import best_match
from tests.core.chat import section, warnings

OPTIONS = ["Conservative: patch it", "Balanced: refactor it", "Aggressive: rewrite it"]


@pytest.fixture
def weighed(chat):
    chat.think("Fix the parser", thoughtType="generation", options=OPTIONS)
    for name, score in (("conservative", 6), ("balanced", 8.5), ("aggressive", 4)):
        reply = chat.think(branchId=name, branchFromThought=1, thoughtType="evaluation", score=score)
    assert [tuple(one.values()) for one in reply["ranking"]] == [
        ("balanced", 8.5),
        ("conservative", 6),
        ("aggressive", 4),
    ]
    return chat


def test_a_reflexion_supersedes_a_score(weighed):
    weighed.think(thoughtType="reflexion", revisesThought=3)
    reply = weighed.think(thoughtType="evaluation")
    assert [one["branchId"] for one in reply["ranking"]] == ["conservative", "aggressive"]
    assert "no_score" in warnings(reply)


@pytest.mark.parametrize("choice", [OPTIONS[1], "balanced", "B", "option 2", "Refactor it"])
def test_a_selection_rules_out_the_rest(weighed, choice):
    reply = weighed.think(thoughtType="selection", selectedOption=choice)
    assert (reply["decision"], reply["ruledOut"]) == (OPTIONS[1], [OPTIONS[0], OPTIONS[2]])
    assert not weighed.stop().keys() & {"openBranches", "unweighedOptions", "warnings"}
    assert section(weighed.resume(), "Ruled out").count("ruled out") == 2


def test_a_stop_names_what_was_left(chat):
    chat.think(options=["tea", "coffee"])
    chat.think(branchId="tea", branchFromThought=1, score=7)
    chat.think(branchId="side", branchFromThought=1, options=["coffee", "tea"])
    reply = chat.stop(branchId="side")
    assert (reply["status"], reply["unweighedOptions"], reply["openBranches"]) == ("concluded", ["coffee"], ["tea"])


def test_a_merge_rests_on_its_branches_and_closes_them(weighed):
    weighed.think(branchId="balanced", assumptions=["Tests exist"])
    merged = weighed.think(thoughtType="selection", mergeBranches=["balanced", "conservative", "agressive"])
    assert (merged["mergedBranches"], merged["ruledOut"]) == (["balanced", "conservative"], ["aggressive"])
    assert "Did you mean aggressive?" in warnings(merged)["unknown_branch"]
    weighed.think()
    reply = weighed.stop(refutes=["A1"])
    assert reply["staleThoughts"] == [5, 6, 7]
    assert "openBranches" not in reply


def test_a_selection_on_a_branch_chooses_that_branch(chat):
    chat.think()
    chat.think(branchId="left", branchFromThought=1)
    reply = chat.think(branchId="right", branchFromThought=1, thoughtType="selection")
    assert (reply["decision"], reply["ruledOut"]) == ("right", ["left"])
    assert "branch left" in section(chat.resume(), "Ruled out")


def test_a_choice_outside_the_options_rules_nothing_out(chat):
    chat.think(options=["tea", "coffee"])
    reply = chat.think(selectedOption="water")
    assert (reply["decision"], "ruledOut" in reply) == ("water", False)
    assert "tea; coffee" in warnings(reply)["unknown_option"]


def test_a_new_choice_replaces_the_old_one(chat):
    chat.think(options=["tea", "coffee"], selectedOption="tea")
    assert "ruled_out" in warnings(chat.think(selectedOption="coffee"))
    decisions = section(chat.resume(), "Decisions")
    assert "coffee" in decisions
    assert "tea" not in decisions


def test_a_score_on_the_main_line_is_ranked_as_main(chat):
    assert chat.think(thoughtType="evaluation", score=3)["ranking"] == [{"branchId": "main", "score": 3}]


@pytest.mark.parametrize(
    ("wanted", "texts", "index"),
    [
        ("A", ["B: use a map", "A: use a list"], 1),
        ("cache", ["no cache", "cache"], 1),
        ("use", ["use x", "use y"], None),
    ],
)
def test_an_option_is_matched_only_when_one_fits(wanted, texts, index):
    assert best_match(wanted, texts) == index


@pytest.mark.parametrize(
    ("options", "choice", "decision", "ruled_out"),
    [
        (["Add an index", "Use a cache"], "A", "Add an index", ["Use a cache"]),
        (["Fail", "Queue it", "Retry 2 times"], "2", "Queue it", ["Fail", "Retry 2 times"]),
        (["Redis", "In-process LRU"], "LRU instead of Redis", "LRU instead of Redis", ["Redis"]),
        (["Use Redis", "Use Postgres"], "Do not use Redis", "Do not use Redis", None),
        (["Upgrade to 3.12", "Pin numpy"], "Upgrade to 3.13", "Upgrade to 3.13", None),
        (["Add an index", "Use a cache", "Shard"], "Add an index and a cache", "Add an index and a cache", None),
        (["None", "Some"], "None", "None", ["Some"]),
    ],
)
def test_the_decision_is_never_something_else_than_was_said(chat, options, choice, decision, ruled_out):
    reply = chat.think(options=options, selectedOption=choice)
    assert (reply["decision"], reply.get("ruledOut")) == (decision, ruled_out)


def test_a_new_question_leaves_an_old_decision_standing(chat):
    chat.think(options=["Use Redis", "Use Postgres"], selectedOption="Use Postgres")
    chat.think(selectedOption="Use Redis for rate limiting")
    chat.think("Ship today?", options=["yes", "no"], selectedOption="yes")
    chat.think("Tell everyone?", options=["yes", "no"])
    assert not warnings(chat.think(selectedOption="no"))
    assert section(chat.resume(), "Decisions").count("\n- ") == 4


def test_options_can_be_added_to_and_scored_without_branches(chat):
    chat.think(options=["tea", "coffee"])
    chat.think(options=["tea", "coffee", "water"], thoughtType="evaluation", selectedOption="tea", score=3)
    reply = chat.stop(thoughtType="evaluation", selectedOption="coffee", score=8)
    assert ([one["branchId"] for one in reply["ranking"]], reply["unweighedOptions"]) == (["coffee", "tea"], ["water"])
    reply = chat.stop(selectedOption="water", sessionId=reply["sessionId"])
    assert (reply["ruledOut"], "unweighedOptions" in reply) == (["tea", "coffee"], False)


def test_siblings_start_from_the_main_line_though_one_reuses_the_number(chat):
    chat.think()
    chat.think()
    chat.think(number=2, branchId="a", branchFromThought=2, assumptions=["x"])
    chat.think(number=3, branchId="b", branchFromThought=2)
    assert chat.think(refutes=["A1"])["staleThoughts"] == [2]
    assert chat.think(mergeBranches="a, b")["mergedBranches"] == ["a", "b"]
