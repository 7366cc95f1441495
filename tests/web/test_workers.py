"""The processes that convert pages."""

import asyncio
import time

import psutil
import pytest

from seqthink_common.errors import ToolError
from seqthink_web.content import pool
from seqthink_web.documents.document import Download
from tests.web.mocks import Reply, html
from tests.web.pages import manual

PAGE = Download("https://example.org/", b"<html><h1>Hi</h1>")
# The real worker, but for pages that make it stall, crash or meet a bug.
FRAGILE = """
import os, threading
from seqthink_web.content import conversion

def convert(download, convert=conversion.convert):
    faults = {b"stall": threading.Event().wait, b"crash": lambda: os._exit(1), b"bug": lambda: 1 / 0}
    return faults.get(download.body, lambda: convert(download))()

conversion.convert = convert
"""


def children():
    return {child for child in psutil.Process().children() if "conversion" in " ".join(child.cmdline())}


@pytest.fixture
def with_workers(monkeypatch):
    monkeypatch.setattr(pool, "PREPARATION", FRAGILE)

    async def run(scenario):
        workers = pool.ParserPool(4)
        try:
            await scenario(lambda download, seconds=60: workers.convert(download, time.monotonic() + seconds))
        finally:
            workers.close()

    yield lambda scenario: asyncio.run(run(scenario))
    assert not children()


def test_a_stalled_conversion_holds_nothing_up_and_ends_at_the_deadline(with_workers):
    async def scenario(convert):
        stalled = asyncio.create_task(convert(Download("", b"stall")))
        assert (await convert(PAGE)).text == "# Hi\n"
        with pytest.raises(ToolError, match="could not be converted in time"):
            await convert(Download("", b"stall"), seconds=0.2)
        assert not stalled.done()
        stalled.cancel()
        await asyncio.wait([stalled])
        assert not children()

    with_workers(scenario)


def test_a_worker_is_reused_after_errors_and_replaced_after_a_crash(with_workers):
    async def scenario(convert):
        with pytest.raises(ToolError, match="PNG image"):
            await convert(Download("", b"\x89PNG"))
        first = children()
        with pytest.raises(ZeroDivisionError, match="Traceback"):
            await convert(Download("", b"bug"))
        assert children() == first
        with pytest.raises(ToolError, match="crashed"):
            await convert(Download("", b"crash"))
        assert len((await convert(Download("", b"x" * 3_000_000))).text) == 3_000_000
        assert not children()

    with_workers(scenario)


def test_a_worker_that_died_while_idle_is_passed_over(with_workers):
    async def scenario(convert):
        await convert(PAGE)
        [idle] = children()
        idle.kill()
        assert (await convert(PAGE)).text == "# Hi\n"

    with_workers(scenario)


def test_a_worker_never_imports_from_the_working_directory(mount, site, project):
    (project / "lxml.py").write_text("raise SystemExit", encoding="utf-8")
    web = mount("web", "--allow-host", site.host)
    assert web.call("read_webpage", url=site.serve("/", html("<h1>Hi</h1>"))).text == "# Hi\n"


def test_a_real_server_answers_calls_at_once_and_leaves_no_process_behind(spawn, site):
    web = spawn("web", "--allow-host", site.host)
    stuck = site.serve("/stuck", lambda seen: site.closing.wait() and Reply())
    web.start("read_webpage", url=stuck)
    calls = [web.start("read_webpage", url=site.serve(f"/{n}", html(manual(n + 1)))) for n in range(3)]
    assert [web.finish(call).text.count("## Topic") for call in calls] == [1, 2, 3]
    started = psutil.Process(web.process.pid).children(recursive=True)
    assert started
    assert web.stop() == 0
    assert not any(process.is_running() for process in started)
    assert web.log == ""
