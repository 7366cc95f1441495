"""The thinking tool as the replaced servers' users call it."""

import json
import time

import pytest

from seqthink_common.text import compact_json
from tests.core.chat import Chat, warnings
from tests.harness import GENERATIONS

REFERENCE_KEYS = ["thoughtNumber", "totalThoughts", "nextThoughtNeeded", "branches", "thoughtHistoryLength"]


@pytest.fixture(params=GENERATIONS)
def chat(request, start):
    return start(generation=request.param)


def test_a_plain_thought_gets_the_references_reply_and_a_session(chat):
    result = chat.server.call(
        "sequentialthinking", thought="Hm", thoughtNumber=1, totalThoughts=3, nextThoughtNeeded=True
    )
    assert list(result.data) == [*REFERENCE_KEYS, "sessionId"]
    assert [result.data[key] for key in REFERENCE_KEYS] == [1, 3, True, [], 1]
    assert result.raw["structuredContent"] == result.data
    assert len(result.text.encode()) < 200


def test_arguments_are_read_leniently(chat):
    chat.think()
    reply = chat.think("two", "2", nextThoughtNeeded="False", branch_id="b", branchFromThought=1.0, options='["a","b"]')
    assert (reply["thoughtNumber"], reply["nextThoughtNeeded"], reply["branches"]) == (2, False, ["b"])
    assert chat.history()["thoughts"][1]["options"] == ["a", "b"]


@pytest.mark.parametrize(
    "filler",
    [
        dict.fromkeys(
            ("totalThoughts", "isRevision", "revisesThought", "branchId", "options", "score", "current_step")
        ),
        {"revisesThought": 0, "branchFromThought": 0, "branchId": "", "score": 0, "dependsOn": [], "evidence": ""},
        {"totalThoughts": 0, "selectedOption": "N/A", "evidence": [], "assumptions": "No assumptions."},
        {"isRevision": False, "revisesThought": 1, "branchFromThought": 1, "branchId": " ", "assumptions": ["None"]},
        {"current_step": {"step_description": "", "recommended_tools": []}, "available_tools": [], "options": [""]},
    ],
)
def test_filled_in_blanks_are_absent(chat, filler):
    chat.think()
    assert list(chat.think(**filler)) == [*REFERENCE_KEYS, "sessionId"]
    assert "status" not in chat.history()["thoughts"][0]


def test_numbers_follow_from_the_session(chat):
    assert [chat.think()["thoughtNumber"] for _ in range(2)] == [1, 2]
    assert chat.think(totalThoughts=7)["totalThoughts"] == chat.think()["totalThoughts"] == 7
    assert chat.think(number=9, totalThoughts=3)["totalThoughts"] == 9
    chat.think(number=3, branchId="b", branchFromThought=2)
    assert chat.think()["thoughtNumber"] == 10


def test_an_unknown_thought_number_is_stored_with_a_warning(chat):
    for _ in range(3):
        chat.think()
    reply = chat.think(revisesThought=99)
    assert reply["thoughtHistoryLength"] == 4
    assert "thoughts 1-3" in warnings(reply)["unknown_thought"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"thought": ""}, "thought: it is empty"),
        ({"thought": " \n"}, "thought: it is empty"),
        ({}, "thought is required"),
        ({"thought": "é" * (128 * 1024 + 1)}, "over 256 KB"),
        ({"thought": "x", "evidence": "e" * 1_100_000}, "over 1 MB"),
        ({"thought": "x", "thoughtNumber": 10**30}, "thoughtNumber: must be at most"),
        ({"thought": "x", "score": 11}, "score:"),
        ({"thought": "x", "score": 0, "thoughtType": "evaluation"}, "score:"),
        ({"thought": "x", "assumptions": "a\n" * 101}, "at most 100"),
    ],
)
def test_bad_input_is_named_and_nothing_is_stored(chat, arguments, message):
    assert message in chat.server.refusal("sequentialthinking", **arguments)
    assert chat.history()["history_length"] == 0


def test_a_misspelt_argument_warns(chat):
    assert "Did you mean branchId?" in warnings(chat.think(brnachId="b"))["unknown_argument"]


def test_every_name_takes_every_field_and_replies_in_its_own_shape(chat):
    first = chat.server.call("sequential_thinking", thought="a", assumptions="It rains", thought_type="ANALYSIS").data
    second = chat.plan("b", thoughtNumber=2, needsMoreThoughts=True, sessionId=first["sessionId"])
    assert first["openAssumptions"] == [{"id": "A1", "text": "It rains"}]
    assert second.items() >= {"history_length": 2, "thought_history_length": 2, "needs_more_thoughts": True}.items()
    assert (second["session_id"], second["previous_steps"], second["remaining_steps"]) == (first["sessionId"], [], [])


@pytest.mark.parametrize(
    ("profile", "first", "clearing"),
    [
        ("default", "sequentialthinking", "clear_thought_history"),
        ("assumptions", "sequential_thinking", "clear_thought_history"),
        ("tools", "sequentialthinking_tools", "clear_thinking_history"),
    ],
)
def test_a_profile_lists_one_name(start, profile, first, clearing):
    tools = start("--profile", profile).server.tools()
    names = [first, "get_thinking_history", "summarize_history", clearing, "resume_thinking", "search_thoughts"]
    assert [tool["name"] for tool in tools] == names
    assert ("current_step" in tools[0]["inputSchema"]["properties"]) == (profile == "tools")
    assert not any("outputSchema" in tool for tool in tools)


def test_the_minimal_profile_is_one_small_tool(start):
    server = start("--profile", "minimal").server
    (tool,) = server.tools()
    assert len(tool["inputSchema"]["properties"]) == 10
    assert len(compact_json({"tools": [tool]}).encode()) < 1600
    assert server.call("sequentialthinking_tools", thought="x").data["history_length"] == 1


def test_prompts_name_the_listed_tool_and_keep_the_problem_as_text(start):
    server = start("--profile", "assumptions").server
    names = [prompt["name"] for prompt in server.ask("list_prompts")["prompts"]]
    assert names == ["sequential-thinking-guidance", "tree-of-thoughts", "verify-assumptions"]
    for name in names:
        text = server.ask("get_prompt", name, {"problem": "Why {tool}?"})["messages"][0]["content"]["text"]
        assert "sequential_thinking" in text
        assert text.endswith("Why {tool}?")


def test_a_huge_echo_is_cut_and_says_so(chat):
    steps = [f"{index} " + "x" * 900 for index in range(100)]
    reply = chat.plan("Go", remaining_steps=steps, current_step={"step_description": "y" * 30_000})
    assert len(json.dumps(reply, separators=(",", ":"))) <= 20_000
    assert "remaining_steps" in warnings(reply)["reply_cut"]
    assert reply["remaining_steps"][0] == steps[0]


@pytest.mark.parametrize("generation", GENERATIONS)
def test_text_is_kept_exactly_and_is_inert_in_the_log(spawn, generation):
    text = "line one\r\n\tline two 😀 推理 \x00 \x1b[2J\x1b]0;title\x07 \u202e "
    server = spawn("core", generation=generation)
    chat = Chat(server)
    chat.think(text)
    chat.think("Again", revisesThought=1)
    chat.think("Aside", branchId="b\x1b[2J", branchFromThought=1)
    assert chat.texts()[0] == text
    server.stop()
    assert "\x1b[34mThought 1/1" in server.log
    assert "Revision of 1" in server.log
    assert "😀 推理" in server.log
    assert not any(escape in server.log for escape in ("\x1b[2J", "\x1b]", "\x07", "\u202e"))


def test_replies_keep_coming_when_nobody_reads_stderr(spawn):
    chat = Chat(spawn("core", stderr=-1))
    assert [chat.think(f"{n} " + "word " * 700)["thoughtNumber"] for n in range(120)][-1] == 120


def test_a_delay_holds_up_no_other_call(spawn):
    server = spawn("core", env={"THOUGHT_DELAY_MS": "1500", "DISABLE_THOUGHT_LOGGING": "TRUE"})
    started = time.monotonic()
    waiting = server.start("sequentialthinking", thought="Slow")
    assert Chat(server).history()["history_length"] == 0
    assert server.finish(waiting).data["thoughtHistoryLength"] == 1
    assert time.monotonic() - started >= 1.5
    server.stop()
    assert "Slow" not in server.log


def test_calls_sent_at_once_take_effect_in_order(spawn):
    server = spawn("core")
    requests = [server.start("sequentialthinking", thought=f"Step {n}", thoughtNumber=n) for n in range(1, 41)]
    assert [server.finish(request).data["thoughtHistoryLength"] for request in requests] == list(range(1, 41))


def test_very_many_branches_are_counted_not_listed(start):
    chat = start()
    for number in range(205):
        reply = chat.think(branchId=f"b{number}")
    assert (len(reply["branches"]), reply["branches"][-1], reply["moreBranches"]) == (200, "b204", 5)
