import asyncio
import socket

import pytest

from seqthink_web.content.pool import ParserPool
from seqthink_web.net import retries, session
from tests.web.mocks import Site


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The only resolver that these tests have: a name maps to its addresses, or to a function that gives them."""
    known = {}

    def getaddrinfo(host, port, *options, **named_options):
        if (addresses := known.get(host)) is None:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        addresses = addresses() if callable(addresses) else addresses
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in addresses]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return known


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """However wrong the code under test is, nothing leaves for anywhere but the mocks' address."""
    connect = socket.socket.connect

    def checked(self, address):
        assert address[0] == "127.0.0.1", f"a test tried to reach {address}"
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", checked)


@pytest.fixture(autouse=True)
def brief_backoff(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_WAIT_SECONDS", 0.002)
    monkeypatch.setattr(session, "_SLOWED_SECONDS", 0.002)


@pytest.fixture
def no_workers(monkeypatch):
    """Converts in this process, which saves starting one for each test. test_workers.py has the real ones."""

    async def ask(self, parser, job, keeps_process):
        return await asyncio.to_thread(parser, job)

    monkeypatch.setattr(ParserPool, "_ask", ask)
    monkeypatch.setattr(ParserPool, "warm_up", lambda self, count=1: None)


@pytest.fixture
def new_site(cleanup):
    return lambda **options: cleanup.enter_context(Site(**options))


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def web(mount, site, no_workers):
    """The server, allowed to reach `site`."""
    return mount("web", "--allow-host", site.host)
