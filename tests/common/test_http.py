"""Streamable HTTP. Servers here listen on loopback only; the rules for other addresses are tested as decisions."""

import asyncio
import dataclasses
import socket
import subprocess

import mcp
import pytest

from seqthink_common.state.addresses import Address
from seqthink_common.transport.endpoint import Endpoint
from tests.common.sample_server import COMMAND, PROGRAM
from tests.common.terminal import enter, posix_only
from tests.harness import GENERATIONS, HANDSHAKE, STATELESS, ProtocolError
from tests.http_harness import HttpClient, HttpServer

AUTHORIZED = {"Authorization": "Bearer t-123"}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    command = [*COMMAND, "--home", tmp_path_factory.mktemp("state"), "--http-name", "Box.test"]
    with HttpServer(command, env={"SEQTHINK_TOKEN": "t-123"}) as server:
        yield server.url


def connect(url, generation=HANDSHAKE):
    return HttpClient(url, generation, AUTHORIZED).greet()


def test_it_listens_on_loopback_by_default(url):
    assert url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("generation", GENERATIONS)
def test_half_an_emoji_is_accepted_anywhere_in_a_long_body(url, generation):
    assert connect(url, generation).call("echo", text="\ud83d\U0001f600" * 20_000).text == "\ufffd\U0001f600" * 20_000


def test_each_session_has_its_own_state_until_it_ends(url):
    observer, one, other = connect(url, STATELESS), connect(url), connect(url)
    before = observer.call("count_connections").data["count"]
    one.call("note", text="a")
    assert other.call("note", text="b").data == {"notes": ["b"], "shared": True}
    assert one.call("note", text="c").data["notes"] == ["a", "c"]
    assert observer.call("count_connections").data["count"] == before + 2
    for client in (one, other):
        assert client.exchange("DELETE")[0] == 200
    assert any(observer.call("count_connections").data["count"] == before for _ in range(20))
    with pytest.raises(ProtocolError, match="Session not found"):
        one.call("note")


def test_a_stateless_request_has_no_state_even_with_a_session_id(url):
    session, stateless = connect(url), connect(url, STATELESS)
    session.call("note", text="a")
    stateless.headers["Mcp-Session-Id"] = session.headers["Mcp-Session-Id"]
    for text in "bc":
        assert stateless.call("note", text=text).data == {"notes": [text], "shared": True}


def test_a_stateless_client_need_not_say_who_it_is(url):
    client = connect(url, STATELESS)
    for text in "ab":
        message, headers = client.message("tools/call", name="note", arguments={"text": text})
        del message["params"]["_meta"]["io.modelcontextprotocol/clientInfo"]
        assert f'"notes":["{text}"]' in client.exchange("POST", message, headers)[1]


@pytest.mark.parametrize("generation", GENERATIONS)
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        ({"Authorization": "Bearer t-12"}, 401),
        ({"Authorization": "Basic t-123"}, 401),
        ({"Authorization": "Bearer té"}, 401),
        (AUTHORIZED | {"Host": "other.test"}, 421),
        (AUTHORIZED | {"Origin": "https://other.test"}, 403),
        (AUTHORIZED | {"Content-Length": str(65 * 1024 * 1024)}, 413),
    ],
)
def test_refusals(url, generation, headers, status):
    with pytest.raises(ProtocolError) as caught:
        HttpClient(url, generation, headers).greet()
    assert caught.value.code == status


def test_a_named_host_is_served(url):
    client = HttpClient(url, headers=AUTHORIZED | {"Host": "box.test", "Origin": "https://box.test"}).greet()
    assert client.call("echo", text="x" * 5_000_000).text == "x" * 5_000_000


def test_other_paths_say_where_to_go(url):
    status, body = HttpClient(url.removesuffix("mcp"), headers=AUTHORIZED).exchange("GET")
    assert (status, body) == (404, '{"error":"MCP is served at /mcp."}')


@posix_only
def test_the_sdk_client_is_served_and_a_signal_ends_open_streams(project):
    async def use(url, **options):
        async with mcp.Client(url, **options) as client:
            return (await client.call_tool("echo", {"text": "é"})).content[0].text

    with HttpServer([*COMMAND, "--farewell", "bye"]) as server:
        assert asyncio.run(use(server.url)) == asyncio.run(use(server.url, mode="legacy")) == "é"
        client = connect(server.url)
        with client.open("GET") as stream, client.open("POST", *client.message("tools/call", name="wait")) as call:
            assert (stream.status, call.status) == (200, 200)
            assert server.stop() == 0
    assert [line for line in server.log if "shutdown error response for request 2" not in line] == []
    assert (project / "bye").exists()


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ended = subprocess.run([*COMMAND, "--http", str(port)], capture_output=True, encoding="utf-8")
    assert ended.returncode == 2
    assert ended.stderr.startswith(f"seqthink-common: Cannot listen on 127.0.0.1:{port}: ")


@pytest.mark.parametrize(("address", "always"), [("0.0.0.0:0", False), ("box.test:0", False), ("0", True)])
def test_a_needed_token_is_asked_for_before_listening(monkeypatch, address, always):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It began to listen."))
    ended = enter("--http", address, program=dataclasses.replace(PROGRAM, always_needs_token=always))
    assert ended.status == 2
    assert "needs a bearer token. Set SEQTHINK_TOKEN" in ended.err


@pytest.mark.parametrize(
    ("text", "spelled", "is_loopback"),
    [
        ("80", "127.0.0.1:80", True),
        (":80", "127.0.0.1:80", True),
        ("LocalHost:80", "127.0.0.1:80", True),
        ("[::1]:80", "[::1]:80", True),
        ("[::]:80", "[::]:80", False),
        ("127.0.0.1.test:80", "127.0.0.1.test:80", False),
    ],
)
def test_addresses(text, spelled, is_loopback):
    assert (str(Address.parse(text)), Address.parse(text).is_loopback) == (spelled, is_loopback)


@pytest.mark.parametrize("text", ["localhost", "65536", "http://localhost:80", "::1:80", "80/mcp"])
def test_malformed_addresses(text):
    with pytest.raises(ValueError, match="expected PORT or HOST:PORT"):
        Address.parse(text)


@pytest.mark.parametrize(
    ("hosts", "origins", "status"),
    [
        (["192.0.2.7:80"], [], None),
        (["BOX.test"], ["https://box.test:8443"], None),
        (["[::1]:80"], ["http://localhost:6274"], None),
        ([], [], 421),
        (["192.0.2.8:80"], [], 421),
        (["localhost", "other.test"], [], 421),
        (["localhost.other.test"], [], 421),
        (["localhost:80@other.test"], [], 421),
        (["box.test"], ["null"], 403),
        (["box.test"], ["http://box.test.other.test"], 403),
        (["box.test"], ["http://box.test", "http://other.test"], 403),
    ],
)
def test_host_and_origin_are_checked_on_every_address(hosts, origins, status):
    headers = [(b"host", host.encode()) for host in hosts] + [(b"origin", origin.encode()) for origin in origins]
    endpoint = Endpoint(Address("0.0.0.0", 80), "t", ["box.test"])
    refusal = endpoint.refusal([*headers, (b"authorization", b"bearer t")], arrived_at="192.0.2.7")
    assert (refusal and refusal.status) == status
