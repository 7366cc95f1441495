"""Tool plans, recommendations and catalogues."""

import json
import sys

import pytest

from seqthink_core.recommend.catalog import BUILT_IN, DEFAULT, Entry, catalog_text, load_catalogs, read_catalog
from seqthink_core.recommend.recommender import CACHE_SECONDS, Recommender
from tests.harness import command_of, run_command

INTENTS = {
    "Read": ["I need to examine this file", "Now to check the file that failed", "Reading main.go will show it"],
    "Write": ["Create a file named notes_api.py"],
    "Edit": ["Change that constant to 7"],
    "MultiEdit": ["That takes multiple edits to the view", "I must make several changes in the module"],
    "LS": ["List that directory"],
    "Glob": ["Find the files matching src/**/*.vue"],
    "Grep": ["Search the code for the phrase"],
    "Bash": ["Time to run the suite", "I'll execute it", "Let me commit this and push."],
    "Agent": ["Delegate this survey to a subagent"],
    "NotebookRead": ["Open plots.ipynb"],
    "NotebookEdit": ["Change the second cell in the notebook"],
    "WebFetch": ["Fetch https://example.test/spec"],
    "WebSearch": ["Search the web for known issues"],
    "TodoRead": ["Show the todo list"],
    "TodoWrite": ["Add these to the todo list"],
    "StickerRequest": ["They would like a sticker"],
    "write_note": [
        "Worth recording this finding",
        "Save the insight",
        "Let me record that the timeout is 30s.",
        "I will document what we found in the code",
    ],
    "read_note": ["Open the note on releases"],
    "search_notes": ["Search our notes for latency"],
    "build_context": ["Build context on the migration"],
    "recent_activity": ["Show me recent activity"],
    "canvas": ["Put the concepts on a canvas"],
    "delete_note": ["Delete this note"],
    "read_content": ["Get the raw content of the scan"],
    "project_info": ["Show the project statistics"],
}
CUSTOM = [
    {"name": "query_database", "description": "Runs SQL against the orders database"},
    {"name": "sendEmail"},
    "mcp__fs__read_file",
    "sequentialthinking",
]


def recommended(reply):
    return [tool["tool_name"] for tool in reply["current_step"]["recommended_tools"]]


def test_the_whole_catalogue_is_reachable(chat):
    assert [entry.name.rpartition("__")[2] for entry in load_catalogs(DEFAULT, BUILT_IN)] == list(INTENTS)
    expected = {text: tool for tool, texts in INTENTS.items() for text in texts}
    assert {text: recommended(chat.plan(text))[0].rpartition("__")[2] for text in expected} == expected


@pytest.mark.parametrize("text", ["The thread is already waiting", "So x must be 12.", "…", "Both are fair points"])
def test_nothing_is_recommended_when_nothing_fits(chat, text):
    assert recommended(chat.plan(text)) == []


def test_a_written_step_has_the_original_shape_and_moves_on(chat):
    steps = [chat.plan(f"It failed. Let me look for the cause in part {n}.")["current_step"] for n in range(6)]
    assert list(steps[0]) == ["step_description", "recommended_tools", "expected_outcome", "next_step_conditions"]
    tools = steps[0]["recommended_tools"]
    assert [tool["priority"] for tool in tools] == [1, 2, 3]
    assert list(tools[0]) == ["tool_name", "confidence", "rationale", "priority", "alternatives"]
    assert 1 > tools[0]["confidence"] >= tools[1]["confidence"] >= tools[2]["confidence"] > 0
    assert chat.plan("Done")["previous_steps"] == steps[-3:]
    assert chat.history()["thoughts"][0]["current_step"] == steps[0]


def test_the_callers_plan_is_tracked_across_calls_and_restarts(chat, start):
    first = {"step_description": "Look", "recommended_tools": [{"tool_name": "Read", "confidence": 0.9}]}
    assert chat.plan("a", current_step=first, remaining_steps=["b", "c"], session_id="s")["current_step"] == first
    reply = start().plan("b", recommended_tools=["Bash"], session_id="s")
    assert (reply["recommended_tools"], reply["previous_steps"]) == ([{"tool_name": "Bash"}], [first])
    assert (reply["remaining_steps"], "current_step" in reply) == (["b", "c"], False)
    reply = chat.think("c", currentStep="Finish", previousSteps=[first], remainingSteps=[], sessionId="s")
    assert (reply["previous_steps"], "remaining_steps" in reply) == ([first], False)


def test_an_unavailable_tool_is_an_error_and_the_step_is_not_stored(chat):
    chat.plan("Start", available_mcp_tools=["Read", "Grep"])
    plan = [{"tool_name": "Reed", "alternatives": ["Grep", "Bash"]}]
    result = chat.server.attempt(
        "sequentialthinking_tools",
        thought="x",
        recommended_tools=plan,
        current_step={"recommended_tools": ["Zed"]},
        branch_id="b",
    )
    problems = {one["field"]: one["message"] for one in result.data["invalid_recommendations"]}
    assert (result.is_error, result.data["history_length"], result.data["branches"]) == (True, 1, [])
    assert list(problems) == [
        *("recommended_tools.0.tool_name", "recommended_tools.0.alternatives.1"),
        "current_step.recommended_tools.0.tool_name",
    ]
    assert "Did you mean Read?" in problems["recommended_tools.0.tool_name"]
    assert chat.history()["branches"] == []
    assert chat.texts() == ["Start"]


def test_other_names_recommend_only_from_what_the_client_has(chat, start):
    assert "current_step" not in chat.think("Let me run the tests")
    assert recommended(chat.think("Query the orders database", availableTools=CUSTOM))[0] == "query_database"
    assert recommended(chat.think("Email the owner"))[0] == "sendEmail"
    assert recommended(chat.think("Now examine the file"))[0] == "mcp__fs__read_file"
    assert "current_step" not in chat.think("So it is settled")
    assert recommended(start("--catalog", "cline").think("Let me run the tests"))[0] == "execute_command"


@pytest.mark.parametrize(
    ("catalog", "text", "tool"),
    [
        ("codex", "Let me read main.py", "shell"),
        ("seqthink", "Undo that edit", "undo_edit"),
        ("seqthink", "What would break if I change it?", "get_impact"),
    ],
)
def test_each_clients_catalogue_works(start, catalog, text, tool):
    assert recommended(start("--catalog", catalog).think(text))[0] == tool


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_users_catalogue_is_read_however_it_was_saved(start, project, encoding):
    text = '[tools.deploy]\r\ndescription = "Déploie"\r\ncues = ["ship|release ... production"]\r\n'
    (project / "mine.toml").write_bytes(text.encode(encoding))
    assert read_catalog(project / "mine.toml")[0].description == "Déploie"
    assert recommended(start("--catalog", project / "mine.toml").think("Ship this to production")) == ["deploy"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tools", "not valid"),
        ("name = 1", "no [tools.NAME] table"),
        ("[tools]\nx = 1", "tools.x is not a table"),
        ("[tools.x]\ncue = []", "unknown key cue"),
        ('[tools.x]\ncues = "one"', "a list of strings"),
        ('[tools.x]\nkind = "odd"', "kind must be one of"),
    ],
)
def test_a_bad_catalogue_is_named(cli, project, text, message):
    (project / "bad.toml").write_text(text, encoding="utf-8")
    assert message in cli("tools", "--catalog", "bad.toml", status=2)


def test_a_missing_catalogue_is_named(cli):
    assert "Did you mean codex?" in cli("tools", "--catalog", "codx", status=2)
    assert "cannot be read" in cli("tools", "--catalog", "gone.toml", status=2)


def test_a_catalogue_is_written_from_a_real_server(home, start, cli):
    assert (
        "Wrote 6 tools"
        in run_command("core", "catalog", "add", "mine", "--", *command_of("core", "--profile", "tools")).stdout
    )
    assert "exists already" in cli("catalog", "add", "mine", "--", "anything", status=2)
    assert "mine" in cli("catalog", "list")
    (home / "seqthink" / "config" / "catalogs" / "broken.toml").write_text("[", encoding="utf-8")
    assert recommended(start("--catalog", "mine").think("Summarize the history"))[0] == "summarize_history"
    assert recommended(start().think("Archive the originals", availableTools=["summarize_history"])) == [
        "summarize_history"
    ]


def test_a_command_that_is_no_server_is_named(cli):
    assert "did not list its tools" in run_command("core", "catalog", "add", "x", "--", sys.executable, "-c", "").stderr
    assert "catalog add NAME" in cli("catalog", "add", "../x", "--", "true", status=2)


def test_any_description_survives_as_toml(project):
    tools = [Entry('a"b.c', 'Quotes " and \\ and\nlines \x7f\x00 😀\n[tools.forged]')]
    (project / "c.toml").write_text(catalog_text(tools), encoding="utf-8")
    assert read_catalog(project / "c.toml") == tools


def test_results_are_cached_until_they_expire_or_are_crowded_out(project):
    now = [0]
    recommender = Recommender([], project, clock=lambda: now[0])
    was_cached = lambda text: recommender.recommend(text, ())[1]  # noqa: E731
    assert [was_cached("Run it"), was_cached("Run it")] == [False, True]
    now[0] += CACHE_SECONDS + 1
    assert not was_cached("Run it")
    assert not any(was_cached(f"Run {n}") for n in range(600))
    assert not was_cached("Run it")


def test_cache_hits_reach_the_metrics(chat):
    chat.plan("Run it")
    chat.plan("Run it")
    metrics = json.loads(chat.server.ask("read_resource", "seqthink://metrics")["contents"][0]["text"])
    assert metrics["tools"]["sequentialthinking_tools"].items() >= {"calls": 2, "cacheHits": 1}.items()
