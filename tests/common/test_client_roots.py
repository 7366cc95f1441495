"""A server with no root of its own uses the folders that its client has open."""

import json

import pytest

from tests.harness import HANDSHAKE, STATELESS, Result

OFFERS_ROOTS = {"roots": {}}


@pytest.fixture
def opened(project):
    folder = project / "my café"
    folder.mkdir()
    (folder / "a.py").write_bytes(b"MAX = 3\n")
    return folder


def call_with_roots(server, folders, tool, **arguments):
    """Answers the question about roots in the way of either protocol."""
    roots = {"roots": [{"uri": folder.as_uri()} for folder in folders]}
    request_id = server.send("tools/call", name=tool, arguments=arguments)
    message = json.loads(server.process.stdout.readline())
    if message.get("method") == "roots/list":
        server.write(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": roots}).encode())
        return server.finish(request_id)
    (key,) = message["result"]["inputRequests"]
    return Result(server.request("tools/call", name=tool, arguments=arguments, inputResponses={key: roots}))


@pytest.mark.parametrize("generation", [HANDSHAKE, STATELESS])
def test_the_open_folder_becomes_the_root(spawn, home, opened, generation):
    shell = spawn("shell", cwd=home, generation=generation, capabilities=OFFERS_ROOTS)
    assert "has no root folder" in call_with_roots(shell, [home, home / "gone"], "read_file", path="a.py").text
    assert call_with_roots(shell, [home, opened], "read_file", path="a.py").text == "MAX = 3\n"
    assert shell.call("read_file", path="a.py").text == "MAX = 3\n"
    assert "outside the roots" in shell.refusal("read_file", path="..")


def test_codegraph_keeps_its_workers(spawn, home, opened):
    codegraph = spawn("codegraph", cwd=home, capabilities=OFFERS_ROOTS)
    assert call_with_roots(codegraph, [opened], "search_code", pattern="MAX").data["matchCount"] == 1


def test_a_root_flag_wins(spawn, home, opened):
    shell = spawn("shell", "--root", opened, cwd=home, generation=STATELESS, capabilities=OFFERS_ROOTS)
    assert shell.call("read_file", path="a.py").text == "MAX = 3\n"


def test_a_client_that_refuses_is_asked_once(spawn, home):
    shell = spawn("shell", cwd=home, capabilities=OFFERS_ROOTS)
    request_id = shell.start("read_file", path="a.py")
    question = json.loads(shell.process.stdout.readline())
    refusal = {"jsonrpc": "2.0", "id": question["id"], "error": {"code": -32601, "message": "no"}}
    shell.write(json.dumps(refusal).encode())
    assert "has no root folder" in shell.finish(request_id).text
    assert "has no root folder" in shell.refusal("read_file", path="a.py")
