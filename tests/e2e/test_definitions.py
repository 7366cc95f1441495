"""What the servers list: it is sent in every chat, and some clients drop a tool over one keyword."""

import re
import sys

import pytest

from seqthink_common.text import compact_json
from tests.e2e.generated import FILES, VARIANTS, expected_text, service_of
from tests.e2e.jobs import REPOSITORY, SERVERS, job_of

# Bytes of the compact `tools/list` result. The `tools` profile lists nested plans, and has no budget.
BUDGETS = {"core": 6200, "core-assumptions": 6200, "core-minimal": 1599, "web": 4000, "codegraph": 7_200, "shell": 5600}
KEYWORDS = {
    "string": {"enum"},
    "integer": {"minimum", "maximum"},
    "number": {"minimum", "maximum"},
    "boolean": set(),
    "array": {"items"},
    "object": {"properties", "required"},
}
HINTS = {"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"}
DESTRUCTIVE = {
    "apply_patch",
    *("clear_thought_history", "clear_thinking_history", "fetch"),
    *("write_file", "edit_file", "undo_edit", "shell_execute", "shell_job"),
}
OPEN_WORLD = {"search_docs", "web_search", "read_webpage", "fetch", "shell_execute", "shell_job"}


@pytest.mark.parametrize("name", FILES)
def test_snapshots_and_reference_pages_are_current(name):
    if sys.platform != "linux" and name.endswith(("shell.json", "tools.md")):
        pytest.skip("shell_execute's description names this system's shell")
    found = (REPOSITORY / name).read_text(encoding="utf-8")
    assert found == expected_text(name), "If the change is meant, run `make generate`."


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_client_receives_the_definitions_within_the_budget(variant, mount):
    server, settings = VARIANTS[variant]
    flags = [f"--{name}" if value == "1" else f"--{name}={value}" for name, value in settings.items()]
    tools = mount(server, *flags).tools()
    assert tools == service_of(variant).definitions()
    if variant in BUDGETS:
        assert len(compact_json({"tools": tools}).encode()) <= BUDGETS[variant]


def check_portable(schema, place):
    assert schema.keys() <= {"type", "description", *KEYWORDS[schema["type"]]}, place
    assert all(isinstance(option, str) for option in schema.get("enum", ())), place
    assert set(schema.get("required", ())) <= schema.get("properties", {}).keys(), place
    if schema["type"] == "array":
        check_portable(schema["items"], f"{place}[]")
    for name, inner in schema.get("properties", {}).items():
        check_portable(inner, f"{place}.{name}")


@pytest.mark.parametrize("variant", VARIANTS)
def test_definitions_are_portable(variant):
    server, _ = VARIANTS[variant]
    service = service_of(variant)
    assert len(service.instructions or "") <= 2048
    for tool in service.definitions():
        assert re.fullmatch("[a-z_]+", tool["name"]) and len(f"mcp__seqthink-{server}__{tool['name']}") < 60
        assert 0 < len(tool["description"]) <= 1024, tool["name"]
        assert "outputSchema" not in tool
        check_portable(tool["inputSchema"], tool["name"])
        spelling = "[a-z_]+" if variant == "core-tools" else "[a-z][A-Za-z]*"
        assert all(re.fullmatch(spelling, name) for name in tool["inputSchema"]["properties"]), tool["name"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_annotations_warn_of_what_a_tool_can_do(variant):
    for tool in service_of(variant).definitions():
        name, hints = tool["name"], tool["annotations"]
        assert hints.keys() == HINTS, name
        assert hints["destructiveHint"] == (name in DESTRUCTIVE), name
        assert hints["openWorldHint"] == (name in OPEN_WORLD), name
        assert not (hints["readOnlyHint"] and (hints["destructiveHint"] or name.startswith("sequential"))), name


def test_no_two_servers_share_a_tool_name():
    names = [tool.name for server in SERVERS for tool in service_of(server).tools]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("server", SERVERS)
def test_the_job_that_checks_an_installation_calls_every_listed_tool(server, mount, project):
    with job_of(server, project) as job:
        mounted = mount(server, *job.flags)
        assert {tool["name"] for tool in mounted.tools()} == {tool for tool, _, _ in job.calls}
        job.do(mounted)
