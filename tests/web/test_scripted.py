"""Pages whose text comes from scripts: their sources, and a real browser against loopback servers."""

import contextlib
import select
import socket
import ssl
import sys
import time

import pytest
import trustme

from seqthink_web.browser import renderer
from seqthink_web.browser.installed import NoBrowser, find_browser
from seqthink_web.browser.process import flags
from seqthink_web.content.sources import docsify_file
from tests.harness import run_command
from tests.web.mocks import Reply, html, redirect
from tests.web.pages import PROSE

API = {"openapi": "3.0.0", "info": {"title": "Harbour"}, "paths": {"/berths": {"get": {"summary": "List the berths"}}}}
DOCSIFY = '<div id="app">Please wait</div><script>window.$docsify = {%s}</script><script src="d.js"></script>'
SCRIPT = {"Content-Type": "text/javascript"}


def has_browser():
    with contextlib.suppress(NoBrowser):
        return bool(find_browser(None))
    return False


needs_browser = pytest.mark.skipif(not has_browser(), reason="needs Chrome, Edge or Chromium")


def app(script):
    show = f"const show = text => root.innerHTML = `<main>${{text}}{PROSE}</main>`;"
    return html(f'<!doctype html><meta charset="utf-8"><div id="root"></div><script>{show}{script}</script>')


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def without_browser(mount, site, no_workers):
    return mount("web", "--allow-host", site.host, "--browser", "off")


@pytest.mark.parametrize(
    ("options", "route", "expected"),
    [
        ("", "", "/site/README.md"),
        ("", "/guide?id=x", "/site/guide.md"),
        ("", "/zh-cn/", "/site/zh-cn/README.md"),
        ("basePath: '/files/', homepage: 'start.md'", "/", "/files/start.md"),
        ("\n// basePath: '/files/',\n", "/a/b.md", "/site/a/b.md"),
    ],
)
def test_a_docsify_route_names_a_file(options, route, expected):
    assert docsify_file(DOCSIFY % options, "https://a.test/site/", route) == f"https://a.test{expected}"


def test_docsify_is_read_from_its_markdown_route_by_route(without_browser, site):
    home = site.serve("/", html(DOCSIFY % ""))
    site.serve("/README.md", Reply("# Home\n"))
    site.serve("/guide.md", Reply("# Guide\n\n## Set up\n\nMoor.\n"))
    assert without_browser.call("read_webpage", url=home).text == "# Home\n"
    reply = without_browser.call("read_webpage", url=f"{home}#/guide?id=set-up")
    assert reply.text == "## Set up\n\nMoor.\n"
    assert f"script shows: {home}guide.md" in reply.notes


@pytest.mark.parametrize(
    "viewer",
    [
        '<redoc spec-url="api.json"></redoc><script src="r.js"></script>',
        "<div id=x></div><script>Redoc.init('/api.json', {}, x)</script>",
        '<div id=x></div><script>SwaggerUIBundle({\n  dom_id: "#x",\n  url: "./api.json",\n})</script>',
        '<div id=x></div><script src="./swagger-initializer.js"></script>',
    ],
)
def test_an_api_viewer_is_read_from_its_file(without_browser, site, viewer):
    site.serve("/api.json", Reply(API))
    site.serve("/swagger-initializer.js", Reply('window.ui = SwaggerUIBundle({urls: [{url: "api.json", name: "a"}]});'))
    assert "## GET /berths" in without_browser.call("read_webpage", url=site.serve("/", html(viewer))).text


def test_without_a_browser_the_error_says_how_to_get_one(without_browser, mount, site, monkeypatch):
    url = site.serve("/", app("show('Hello')"))
    assert "needs JavaScript" in (error := without_browser.refusal("read_webpage", url=url))
    assert "--browser off" in error
    assert "--browser off" in without_browser.refusal("read_webpage", url=site.serve("/a", html(PROSE)), render=True)
    monkeypatch.setattr("seqthink_web.browser.installed._usual", list)
    assert "install Chrome, Edge or" in mount("web", "--allow-host", site.host).refusal("read_webpage", url=url)


def test_doctor_reports_a_wrong_path():
    result = run_command("web", "doctor", "--browser", "no-such-browser")
    assert (result.returncode, "no-such-browser, which is not a program" in result.stdout) == (1, True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_a_browser_that_cannot_start_says_why(mount, site, no_workers, tmp_path):
    (broken := tmp_path / "broken").write_text("#!/bin/sh\necho 'FATAL: No usable sandbox' >&2\n", encoding="utf-8")
    broken.chmod(0o755)
    web = mount("web", "--allow-host", site.host, "--browser", str(broken))
    assert "No usable sandbox" in web.refusal("read_webpage", url=site.serve("/", app("")))


def test_only_root_gives_up_the_sandbox():
    assert ["--no-sandbox" in flags("profile", 1, is_root=is_root) for is_root in (False, True)] == [False, True]


@needs_browser
def test_pages_are_rendered(monkeypatch, mount, new_site, no_workers, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    site = new_site(tls=tls)
    web = mount("web", "--allow-host", site.host)

    site.serve("/moved", Reply(status=302, headers={"Location": "/data", "Set-Cookie": "berth=7"}))
    site.serve("/data", lambda seen: Reply(f"<pre>if é:\n    {seen.headers['Cookie']}</pre>"))
    site.serve("/app/", app("alert(1); setTimeout(async () => show(await (await fetch('/moved')).text()), 300)"))
    reply = web.call("read_webpage", url=site.serve("/app", redirect("/app/")))
    assert reply.text.startswith("```\nif é:\n    berth=7\n```")
    assert "The page was rendered in a browser.\n" in reply.notes

    # It has text of its own. The cookie of the last page is gone.
    script = (
        "<script>x.attachShadow({mode: 'open'}).innerHTML = `<p>At ${location.hash} [${document.cookie}]</p>`</script>"
    )
    url = site.serve("/mixed", html(f"<main>{PROSE}<div id=x></div></main>{script}")) + "#/tides"
    assert "At" not in web.call("read_webpage", url=url).text
    assert "At #/tides []" in web.call("read_webpage", url=url, render=True).text

    site.serve("/api", Reply(API))
    viewer = app("fetch('/a' + 'pi').then(() => show('<b class=swagger-ui>Folded</b>'))")
    assert "## GET /berths" in web.call("read_webpage", url=site.serve("/viewer", viewer)).text


@needs_browser
def test_nothing_leaves_the_browser_but_through_the_guard(web, site, cleanup):
    stream, datagrams = (
        cleanup.enter_context(socket.socket(type=kind)) for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM)
    )
    for listener in (stream, datagrams):
        listener.bind(("127.0.0.1", 0))
    stream.listen()
    tcp, udp = (f"127.0.0.1:{listener.getsockname()[1]}" for listener in (stream, datagrams))
    requests = f"new WebSocket('ws://{tcp}'); fetch('http://{tcp}/'); new WebTransport('https://{udp}/');"
    for name in ("worker", "shared", "service"):
        site.serve(f"/{name}.js", Reply(f"fetch('/from-{name}'); {requests}", headers=SCRIPT))
    site.serve("/hop", redirect(f"http://{tcp}/"))
    script = f"""
        new Worker('/worker.js'); new SharedWorker('/shared.js'); navigator.serviceWorker.register('/service.js');
        fetch('/hop'); fetch('/change', {{method: 'DELETE'}}); navigator.sendBeacon('http://{tcp}/');
        document.head.innerHTML += '<link rel=preconnect href=http://{tcp}><link rel=prefetch href=http://{tcp}/>';
        const peer = new RTCPeerConnection({{iceServers: [
            {{urls: 'stun:{udp}'}}, {{urls: 'turn:{tcp}?transport=tcp', username: 'a', credential: 'b'}}]}});
        peer.createDataChannel(''); peer.setLocalDescription(); open('http://{tcp}/');
        setTimeout(() => show('<img src=http://{tcp}/><iframe src=http://{tcp}/></iframe>Done'), 1000); {requests}"""
    reply = web.call("read_webpage", url=site.serve("/", app(script)))
    assert "Done" in reply.text
    assert "of the page failed" in reply.notes
    asked = {seen.path for seen in site.seen}
    assert asked >= {"/from-worker", "/from-shared", "/hop"}
    assert "/change" not in asked
    assert "--allow-host" in web.refusal("read_webpage", url=site.serve("/leave", app(f"location = 'http://{tcp}/'")))
    assert select.select([stream, datagrams], [], [], 0)[0] == []


@pytest.fixture
def profiles(monkeypatch, tmp_path_factory):
    """Lists the browsers' profiles."""
    folder = tmp_path_factory.mktemp("b")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return lambda: list(folder.glob("seqthink-*"))


@needs_browser
def test_an_endless_script_ends_at_the_deadline_and_an_idle_browser_stops(monkeypatch, profiles, web, site):
    real = renderer.Renderer.render
    with monkeypatch.context() as patch:
        patch.setattr(renderer, "_LEFT_FOR_THE_REST", 0)
        patch.setattr(renderer.Renderer, "render", lambda *given: real(*given[:3], time.monotonic() + 4))
        assert "in time" in web.refusal("read_webpage", url=site.serve("/busy", app("for (;;);")))
    assert profiles() == []
    monkeypatch.setattr(renderer, "IDLE_SECONDS", 0.5)
    assert "Hello" in web.call("read_webpage", url=site.serve("/", app("show('Hello')"))).text
    until(lambda: not profiles())


@needs_browser
@pytest.mark.skipif(sys.platform == "win32", reason="there, a killed server leaves the profile")
def test_the_browser_dies_with_the_server(profiles, spawn, site):
    web = spawn("web", "--allow-host", site.host)
    assert "Hello" in web.call("read_webpage", url=site.serve("/", app("show('Hello')"))).text
    assert len(profiles()) == 1
    web.process.kill()
    until(lambda: not profiles())  # It is removed only after the browser has exited.
