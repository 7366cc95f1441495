"""Requests are bounded and mended before the SDK parses them."""

import itertools
import json
import subprocess
import tracemalloc

import pydantic_core
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqthink_common.transport.requests import LineSplitter, OversizedRequest, without_lone_surrogates
from tests.harness import command_of

LIMIT = 10_000
LONG = "x" * LIMIT


@given(st.lists(st.sampled_from(["\\", "u", "d83d", '"', "é", "\ud83d", "\ude00", "\U0001f600"])).map("".join))
def test_only_lone_surrogates_change(text):
    request = json.dumps(text).encode()
    mended = without_lone_surrogates(request)
    expected = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    assert pydantic_core.from_json(mended) == expected
    assert len(mended) == len(request)


@given(st.lists(st.text("a\n", max_size=6).map(str.encode)))
def test_lines_do_not_depend_on_where_the_chunks_end(chunks):
    splitter = LineSplitter(LIMIT)
    lines = [line for chunk in chunks for line in splitter.feed(chunk)] + list(splitter.finish())
    assert lines == b"".join(chunks).splitlines()


@pytest.mark.parametrize(
    ("message", "request_id"),
    [
        ({"jsonrpc": "2.0", "id": 7, "params": {"id": 1, "text": LONG}}, 7),
        ({"params": {"text": LONG}, "jsonrpc": "2.0", "id": 0}, 0),
        ({"params": {"text": LONG}, "id": "é", "jsonrpc": "2.0"}, "é"),
        ({"params": {"text": LONG}, "id": "a", "jsonrpc": "2.0"}, "a"),
        ({"id": 7, "params": {"text": LONG, "id": 1}}, 7),
        ({"params": {"id": 1, "text": LONG + '","id":2}'}}, None),
        ({"id": True, "params": LONG}, None),
        ([LONG], None),
    ],
)
def test_a_line_over_the_limit_keeps_its_id_and_never_another(message, request_id):
    line = json.dumps(message).encode()
    assert list(LineSplitter(LIMIT).feed(line + b"\nnext\n")) == [OversizedRequest(len(line), request_id), b"next"]


def test_a_line_over_the_limit_is_never_held_whole():
    splitter = LineSplitter(LIMIT)
    tracemalloc.start()
    try:
        assert [line for chunk in itertools.repeat(b"?" * LIMIT, 1000) for line in splitter.feed(chunk)] == []
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10 * LIMIT
    assert list(splitter.finish()) == [OversizedRequest(1000 * LIMIT, None)]


def test_a_client_that_gave_up_on_its_probe_is_greeted():
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "slow", "version": "1"}}
    requests = [
        {"jsonrpc": "2.0", "id": 1, "method": "server/discover", "params": {"_meta": envelope}},
        {"jsonrpc": "2.0", "id": 2, "method": "initialize", "params": greeting},
    ]
    with subprocess.Popen(command_of("core"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
        server.stdin.flush()
        answer = json.loads(server.stdout.readline())
    assert (answer["id"], answer["result"]["protocolVersion"]) == (2, "2025-11-25")
