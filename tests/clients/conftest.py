import socket

import pytest

from tests.clients.clients import ClaudeCode, Codex, Copilot, Gemini
from tests.clients.model import Model


@pytest.fixture
def model():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("Real clients run only where there is no network but loopback. Use `make test-clients`.", 2)
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture(params=[ClaudeCode, Codex, Copilot, Gemini], ids=lambda kind: kind.name)
def client(request, model, home, project):
    (project / "limits.py").write_text("MAX_ATTEMPTS = 3\n", encoding="utf-8")
    return request.param(model, home, project)
