"""A server as a process, over real pipes."""

import json
import os
import signal
import subprocess

import pytest

from seqthink_common.transport.stdio import LONGEST_LINE
from tests.common.sample_server import COMMAND, PROGRAM
from tests.common.terminal import posix_only
from tests.harness import GENERATIONS, HANDSHAKE, ProtocolError, Wire


@pytest.fixture(scope="module", params=GENERATIONS)
def server(request, tmp_path_factory):
    with Wire([*COMMAND, "--home", tmp_path_factory.mktemp("state")], generation=request.param) as wire:
        yield wire


def test_the_greeting_has_the_version_and_instructions(server):
    assert server.greeting["instructions"] == "Use it well."
    assert f'"name": "seqthink-common", "version": "{PROGRAM.version}"' in json.dumps(server.greeting)


def test_an_unknown_tool_is_an_error_result(server):
    assert "There is no tool ecko. Did you mean echo?" in server.refusal("ecko")


def test_each_kind_of_reply(server):
    text = server.call("echo", text="é\n")
    assert (text.text, text.notes, text.raw["_meta"]["length"]) == ("é\n", "a note", 2)
    assert "structuredContent" not in text.raw
    data = server.call("note", text="a")
    assert data.raw["structuredContent"] == data.data == {"notes": ["a"], "shared": False}
    assert server.call("picture").raw["content"][0] == {"type": "image", "data": "iVBORw==", "mimeType": "image/png"}


def test_stray_output_and_undecodable_names_miss_the_wire(server):
    assert server.call("chatter").text == "name-\ufffd"
    assert "stray child" in server.log


@pytest.mark.parametrize("line", [b"", b"not json", b"[]", b"\xff\xfe", b'{"jsonrpc": "2.0"}', b"[" * 100_000])
def test_no_line_ends_the_server(server, line):
    server.write(line)
    assert server.call("echo", text="still here").text == "still here"


def test_a_message_larger_than_a_pipe_goes_both_ways(server):
    assert server.call("echo", text="é" * 1_000_000).text == "é" * 1_000_000


def test_half_an_emoji_is_accepted(server):
    assert server.call("echo", text="\ud83d \U0001f600 \\ud83d").text == "\ufffd \U0001f600 \\ud83d"


def test_a_line_over_the_limit_is_refused_and_the_next_is_served(server):
    server.write(b'{"params": {"text": "' + b"x" * LONGEST_LINE + b'"}, "jsonrpc": "2.0", "id": "long"}')
    with pytest.raises(ProtocolError, match="the limit is 104,857,600"):
        server.receive("long")
    assert server.call("echo", text="next").text == "next"


def test_a_waiting_call_reports_progress_and_holds_up_no_other(server):
    waiting = server.send("tools/call", name="wait", _meta={"progressToken": "p"})
    while not server.notifications:
        server.call("echo")
    assert server.notifications[0]["params"] == {"progressToken": "p", "progress": 1, "total": 2, "message": "waiting"}
    server.notify("notifications/cancelled", requestId=waiting)
    assert server.call("echo", text="after").text == "after"


def test_many_blocking_calls_run_at_once(server):
    calls = [server.start("meet") for _ in range(36)]
    assert {server.finish(call).text for call in calls} == set(map(str, range(36)))


def test_prompts(server):
    [prompt] = server.request("prompts/list")["prompts"]
    assert prompt["arguments"] == [{"name": "name", "description": "Whom", "required": False}]
    [message] = server.request("prompts/get", name="greet", arguments={"name": "Ada"})["messages"]
    assert message["content"]["text"] == "Hello, Ada."
    with pytest.raises(ProtocolError, match="There is no prompt nope"):
        server.request("prompts/get", name="nope")


def test_resources(server):
    listed = [resource["uri"] for resource in server.request("resources/list")["resources"]]
    assert listed == ["seqthink://metrics", "ui://sample/view", "sample://pages/one"]
    assert server.request("resources/templates/list")["resourceTemplates"][0]["uriTemplate"] == "sample://pages/{id}"
    server.call("echo")
    metrics, view, page = (server.request("resources/read", uri=uri)["contents"][0]["text"] for uri in listed)
    assert (json.loads(metrics)["tools"]["echo"]["errors"], view, page) == (0, "<p>", "first page")
    for key, message in (("two", "no such resource"), ("broken", "The store is damaged")):
        with pytest.raises(ProtocolError, match=message):
            server.request("resources/read", uri=f"sample://pages/{key}")


def test_the_end_of_input_closes_the_service(project):
    with Wire([*COMMAND, "--farewell", "bye"]) as wire:
        wire.start("wait")
        assert wire.stop() == 0
    assert (project / "bye").exists()


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_a_signal_closes_the_service(project, name):
    with Wire([*COMMAND, "--farewell", "bye"]) as wire:
        wire.start("wait")
        wire.process.send_signal(getattr(signal, name))
        assert wire.process.wait(30) == 0
        assert wire.log == ""
    assert (project / "bye").exists()


@posix_only
def test_a_client_that_stops_reading_ends_it_quietly():
    with Wire(COMMAND) as wire:
        wire.process.stdout.close()
        wire.start("echo", text="lost")
        wire.start("wait")
        assert (wire.stop(), wire.log) == (0, "")


@posix_only
@pytest.mark.parametrize("ending", ["interrupt", "end of input"])
def test_in_a_terminal_it_says_what_it_waits_for_and_can_be_left(ending):
    keyboard, terminal = os.openpty()
    with subprocess.Popen(COMMAND, stdin=terminal, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"Waiting for an MCP client" in process.stderr.readline()
        os.write(keyboard, b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(process.stdout.readline())["id"] == 1
        if ending == "interrupt":
            process.send_signal(signal.SIGINT)
        else:
            os.write(keyboard, b"\x04")
        assert process.wait(30) == 0
    for descriptor in (keyboard, terminal):
        os.close(descriptor)


def test_requests_may_come_from_a_file(project):
    hello = {"protocolVersion": HANDSHAKE, "capabilities": {}, "clientInfo": {"name": "tests", "version": "0"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    (project / "requests").write_bytes(json.dumps(request).encode() + os.linesep.encode())
    with (project / "requests").open("rb") as requests:
        ended = subprocess.run(COMMAND, stdin=requests, capture_output=True, check=True)
    assert json.loads(ended.stdout)["result"]["protocolVersion"] == HANDSHAKE
