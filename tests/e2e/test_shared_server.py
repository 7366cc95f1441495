"""Many clients on one HTTP server."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.e2e.jobs import write_project
from tests.harness import HANDSHAKE, STATELESS, command_of
from tests.http_harness import HttpClient, HttpServer

CLIENTS = 50
THOUGHTS = 6


@pytest.fixture
def core():
    with HttpServer(command_of("core"), env={"DISABLE_THOUGHT_LOGGING": "true"}) as server:
        yield server


def history(client, **arguments):
    return [step["thought"] for step in client.call("get_thinking_history", **arguments).data["thoughts"]]


def test_fifty_clients_at_once_lose_and_mix_nothing(core):
    in_step = threading.Barrier(CLIENTS, timeout=120)

    def think(number):
        """Half keep a connection and never name their session; half are stateless and pass its id back."""
        is_stateless = number % 2
        client = HttpClient(core.url, STATELESS if is_stateless else HANDSHAKE).greet()
        thoughts, named = [f"Client {number}, step {step}" for step in range(1, THOUGHTS + 1)], {}
        try:
            for step, thought in enumerate(thoughts, 1):
                in_step.wait()  # Everyone sends the same number at the same time.
                reply = client.call("sequentialthinking", thought=thought, thoughtNumber=step, **named).data
                named = {"sessionId": reply["sessionId"]} if is_stateless else {}
            in_step.wait()
        except BaseException:
            in_step.abort()
            raise
        assert history(client, **named) == thoughts
        return reply["sessionId"], thoughts

    with ThreadPoolExecutor(CLIENTS) as pool:
        sessions = dict(pool.map(think, range(CLIENTS)))
    assert len(sessions) == CLIENTS
    core.process.kill()
    with HttpServer(command_of("core")) as restarted:
        reader = HttpClient(restarted.url, STATELESS)
        assert {session: history(reader, sessionId=session) for session in sessions} == sessions


@pytest.mark.parametrize("generation", [HANDSHAKE, STATELESS])
def test_a_newcomer_never_falls_into_anothers_session(core, generation):
    first = HttpClient(core.url).greet()
    session = first.call("sequentialthinking", thought="Private plan", thoughtNumber=1).data["sessionId"]
    newcomer = HttpClient(core.url, generation).greet()
    for tool in ("get_thinking_history", "clear_thought_history"):
        assert "Private plan" not in newcomer.attempt(tool).text
    assert newcomer.call("resume_thinking").text.startswith("No session")  # It lists them, and takes none.
    assert newcomer.call("sequentialthinking", thought="Mine", thoughtNumber=2).data["sessionId"] != session
    assert history(first) == ["Private plan"]


def test_on_the_stateless_protocol_an_omitted_id_starts_a_session(core):
    client = HttpClient(core.url, STATELESS)
    replies = [client.call("sequentialthinking", thought=f"Step {step}", thoughtNumber=step) for step in (1, 2)]
    assert replies[0].data["sessionId"] != replies[1].data["sessionId"]


def test_each_client_has_its_own_current_project(project):
    for name in ("one", "two"):
        write_project(project / name)
        (project / name / f"only_{name}.py").write_bytes(b"import prices\n")
    with HttpServer(command_of("codegraph")) as server:
        clients = {name: HttpClient(server.url).greet() for name in ("one", "two")}
        for name, client in clients.items():
            client.call("build_project_graph", path=name)
        for name, client in clients.items():
            importers = client.call("get_file_relationships", filePath="prices.py").data["importedBy"]
            assert [path.rpartition("/")[2] for path in sorted(importers)] == ["app.py", f"only_{name}.py"]
