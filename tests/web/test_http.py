import gzip
import socket
import ssl
import sys
import time
import tracemalloc
import zlib

import pytest
import trustme

from seqthink_common.server import service
from seqthink_web.net import retries
from seqthink_web.net.bodies import LARGEST_BODY
from tests.web.mocks import HANG_UP, Reply, SocksProxy, html, redirect


def test_requests_look_like_a_browsers_unless_told_otherwise(web, mount, site):
    url = site.serve("/", Reply("hi"))
    web.call("fetch", url=url)
    mount("web", "--allow-host", site.host, "--user-agent", "robot/1").call("fetch", url=url)
    web.call("fetch", url=url, headers={"user-agent": "mine"})
    assert [seen.headers.get_all("User-Agent")[0][:11] for seen in site.seen] == ["Mozilla/5.0", "robot/1", "mine"]
    assert site.seen[0].headers["Accept-Language"]


@pytest.mark.parametrize("fault", [Reply(status=429), Reply(status=500), html("<h1>Origin error</h1>", 520), HANG_UP])
def test_passing_faults_are_retried(web, site, fault):
    assert web.call("fetch", url=site.serve("/", fault, fault, Reply("at last"))).text == "at last"


def test_retries_end_and_the_last_reply_is_the_answer(web, site):
    result = web.call("fetch", url=site.serve("/", Reply("down", 503)))
    assert (result.text, len(site.seen)) == ("down", retries.ATTEMPTS)
    assert "HTTP 503" in result.notes


@pytest.mark.parametrize("status", [400, 401, 404, 501])
def test_final_statuses_are_not_retried(web, site, status):
    web.call("fetch", url=site.serve("/", Reply(status=status)))
    assert len(site.seen) == 1


def test_waits_double_with_jitter_and_honour_retry_after(web, site, monkeypatch):
    waits = []

    async def note(seconds):
        waits.append(seconds)

    monkeypatch.setattr(retries, "FIRST_WAIT_SECONDS", 1)
    monkeypatch.setattr(retries, "sleep", note)
    web.call("fetch", url=site.serve("/a", Reply(status=503)))
    web.call("fetch", url=site.serve("/b", Reply(status=429, headers={"Retry-After": "7"}), Reply()))
    assert 0.5 < waits[0] < 1 < waits[1] < 2 < waits[2] < 4
    assert 7 < waits[3] < 7.5


def test_a_wait_past_the_deadline_is_not_begun(web, site):
    url = site.serve("/", Reply(status=429, headers={"Retry-After": "3600"}))
    assert "retry-after: 3600" in web.call("fetch", url=url).notes
    assert "Retry-After is 3600" in web.refusal("read_webpage", url=url)
    assert len(site.seen) == 2


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("2", 2),
        ("0.5", 0.5),
        ("Thu, 01 Jan 1970 00:01:50 GMT", 10),
        ("Thu Jan  1 00:00:00 1970", 0),
        ("soon", 0),
        ("-1", 0),
    ],
)
def test_retry_after_is_a_number_or_a_date(header, seconds):
    assert retries.retry_after(header, now=100) == seconds


@pytest.mark.parametrize(
    ("method", "fault", "requests"),
    [
        ("POST", Reply(status=503), 1),
        ("PATCH", Reply(status=500), 1),
        ("POST", Reply(status=429), 2),
        ("PUT", Reply(status=503), 2),
        ("DELETE", HANG_UP, 2),
    ],
)
def test_post_and_patch_are_repeated_only_when_turned_away(web, site, method, fault, requests):
    web.call("fetch", url=site.serve("/", fault, Reply("done")), method=method, body="x")
    assert [seen.body for seen in site.seen] == [b"x"] * requests


def test_a_post_whose_reply_is_lost_is_not_repeated_and_says_so(web, site):
    assert "may have taken effect" in web.refusal("fetch", url=site.serve("/", HANG_UP), method="POST")
    assert len(site.seen) == 1


def test_a_fault_after_a_redirect_does_not_repeat_the_post(web, site):
    site.serve("/result", Reply(status=503), Reply("made"))
    assert web.call("fetch", url=site.serve("/", redirect("/result", 303)), method="POST", body="x").text == "made"
    assert [seen.method for seen in site.seen] == ["POST", "GET", "GET"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems are slow to refuse a connection")
def test_a_post_that_never_connected_is_retried(mount, names, cleanup):
    closed = cleanup.enter_context(socket.socket())
    closed.bind(("127.0.0.1", 0))  # Ours, and not listening.
    lookups = []
    names["closed.test"] = lambda: lookups.append(1) or ["127.0.0.1"]
    url = f"http://closed.test:{closed.getsockname()[1]}/"
    refusal = mount("web", "--allow-host", "closed.test").refusal("fetch", url=url, method="POST")
    assert "Could not connect to closed.test" in refusal
    assert "taken effect" not in refusal
    assert len(lookups) == retries.ATTEMPTS


@pytest.mark.skipif(sys.platform == "win32", reason="its event loop does not call socket.connect")
def test_the_next_address_is_tried_when_one_is_unreachable(mount, site, names, monkeypatch):
    connect, tried = socket.socket.connect, []

    def without_route(self, address):
        tried.append(address[0])
        if address[0] != "127.0.0.1":
            raise OSError("Network is unreachable")
        return connect(self, address)

    web = mount("web", "--allow-host", "two.test")
    monkeypatch.setattr(socket.socket, "connect", without_route)
    names["two.test"] = ["203.0.113.1", "127.0.0.1"]
    site.serve("/", Reply("second"))
    assert web.call("fetch", url=f"http://two.test:{site.port}/").text == "second"
    assert tried == ["203.0.113.1", "127.0.0.1"]


def test_a_reply_that_drips_for_ever_ends_at_the_deadline(web, site, monkeypatch):
    def drip():
        while not site.closing.wait(0.02):
            yield b"."

    monkeypatch.setattr(service, "_REPLY_SECONDS", service.CALL_SECONDS - 0.3)
    assert "did not finish answering" in web.refusal("fetch", url=site.serve("/", Reply(drip())))


def test_a_reply_that_takes_six_seconds_is_awaited(web, site):
    url = site.serve("/", lambda seen: time.sleep(6) or Reply("slow"))  # httpx alone would give up after five.
    assert web.call("fetch", url=url).text == "slow"
    assert len(site.seen) == 1


def test_headers_stay_with_their_origin(mount, site, new_site):
    other = new_site()
    web = mount("web", "--allow-host", site.host, "--allow-host", other.host)
    site.serve("/same", redirect(other.serve("/away", redirect(site.serve("/back", Reply("end"))))))
    url = site.serve("/", redirect("/same")).replace("//", "//ann:hunter2@")
    result = web.call("fetch", url=url, headers={"X-Api-Key": "k", "Cookie": "a=b"})
    sent = [
        [seen.headers[name] for name in ("X-Api-Key", "Cookie", "Authorization")] for seen in site.seen + other.seen
    ]
    assert sent == [["k", "a=b", "Basic YW5uOmh1bnRlcjI="]] * 2 + [[None] * 3] * 2
    assert "headers were not sent there" in result.notes
    assert f"url: {site.url}/back" in result.notes


@pytest.mark.parametrize(
    ("method", "status", "then"),
    [("POST", 302, "GET"), ("POST", 307, "POST"), ("PUT", 301, "PUT"), ("PUT", 303, "GET")],
)
def test_redirects_change_the_method_as_browsers_do(web, site, method, status, then):
    url = site.serve("/", redirect(site.serve("/next", Reply()), status))
    result = web.call("fetch", url=url, method=method, body="x", headers={"Content-Type": "text/x"})
    last = site.seen[-1]
    expected = (b"", None) if then == "GET" else (b"x", "text/x")
    assert (last.method, last.body, last.headers["Content-Type"]) == (then, *expected)
    assert "another origin" not in result.notes


def test_a_cookie_lasts_for_one_call(web, site):
    def gate(seen):
        return (
            Reply("in") if seen.headers["Cookie"] else Reply(status=302, headers={"Location": "/", "Set-Cookie": "a=1"})
        )

    assert web.call("fetch", url=site.serve("/", gate)).text == "in"
    web.call("fetch", url=site.serve("/other", Reply()))
    assert site.seen[-1].headers["Cookie"] is None


def test_redirects_that_lead_nowhere_useful_end(web, site):
    assert "more than 10 times" in web.refusal("fetch", url=site.serve("/", redirect("/")))
    assert "Only http and https" in web.refusal("fetch", url=site.serve("/file", redirect("file:///no/such/file")))


def test_a_redirect_to_a_path_in_raw_utf8_is_followed(web, site):
    site.serve("/caf%C3%A9", Reply("found"))
    assert web.call("fetch", url=site.serve("/", redirect("/café".encode().decode("latin-1")))).text == "found"


TEXT = b"abc " * 5000


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gzip", gzip.compress(TEXT)),
        ("gzip", gzip.compress(TEXT[:7]) + gzip.compress(TEXT[7:]) + b"\0\0"),
        ("deflate", zlib.compress(TEXT)),
        ("Deflate", zlib.compress(TEXT, wbits=-15)),
        ("deflate, gzip", gzip.compress(zlib.compress(TEXT))),
        ("utf-8", TEXT),
    ],
    ids=["gzip", "members", "zlib", "raw", "twice", "mislabelled"],
)
def test_compressed_bodies_are_inflated(web, site, encoding, body):
    url = site.serve("/", Reply(body, headers={"Content-Encoding": encoding}))
    assert web.call("fetch", url=url).text == TEXT.decode()


def test_bodies_that_cannot_be_read_whole_are_errors(web, site):
    cut = Reply(gzip.compress(TEXT)[:-12], headers={"Content-Encoding": "gzip"})
    assert "not valid gzip" in web.refusal("fetch", url=site.serve("/cut", cut))
    assert "with br" in web.refusal("fetch", url=site.serve("/br", Reply(b"x", headers={"Content-Encoding": "br"})))
    assert "broke" in web.refusal("fetch", url=site.serve("/short", Reply(b"x", headers={"Content-Length": 9})))


def test_a_small_gzip_of_a_huge_body_ends_at_the_cap(web, site):
    url = site.serve("/", Reply(gzip.compress(bytes(10_000_000)) * 100, headers={"Content-Encoding": "gzip"}))
    tracemalloc.start()
    try:
        assert "limit of 20 MB" in web.refusal("fetch", url=url)
        assert tracemalloc.get_traced_memory()[1] < 3 * LARGEST_BODY
    finally:
        tracemalloc.stop()


def test_an_endless_body_ends_at_the_cap(web, site):
    assert "limit of 20 MB" in web.refusal("fetch", url=site.serve("/", Reply(iter(lambda: bytes(1 << 20), None))))


@pytest.fixture
def tls_site(new_site, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("secure.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = new_site(tls=context)
    site.serve("/", Reply("secure"))
    return site


def test_certificates_are_checked_against_the_name(mount, tls_site, names, monkeypatch, tmp_path):
    names["secure.test"] = names["impostor.test"] = ["127.0.0.1"]
    flags = ("--allow-host", "secure.test", "--allow-host", "impostor.test")
    url = f"https://secure.test:{tls_site.port}/"
    assert "SSL_CERT_FILE" in mount("web", *flags).refusal("fetch", url=url)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    web = mount("web", *flags)
    assert web.call("fetch", url=url).text == "secure"
    assert "certificate of impostor.test" in web.refusal("fetch", url=url.replace("secure", "impostor"))
    assert len(tls_site.seen) == 1


def test_an_http_proxy_is_used_with_its_credentials(mount, site, monkeypatch):
    monkeypatch.setenv("http_proxy", f"ann:pw@{site.host}")
    site.serve("/page", Reply("through"))
    assert mount("web").call("fetch", url="http://far.test/page").text == "through"
    assert site.seen[0].target == "http://far.test/page"
    assert site.seen[0].headers["Proxy-Authorization"] == "Basic YW5uOnB3"


def test_https_goes_through_a_tunnel(mount, site, tls_site, monkeypatch, tmp_path):
    monkeypatch.setenv("HTTPS_PROXY", f"http://ann:hunter2@{site.host}")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    web = mount("web")
    refusal = web.refusal("fetch", url="https://secure.test/")
    assert f"through the proxy {site.host}: 403" in refusal
    assert "hunter2" not in refusal
    site.tunnel_to = tls_site
    assert web.call("fetch", url="https://secure.test/").text == "secure"
    assert site.seen[-1].target == "secure.test:443"


def test_a_socks_proxy_is_used(mount, site, cleanup, monkeypatch):
    proxy = cleanup.enter_context(SocksProxy(site))
    monkeypatch.setenv("ALL_PROXY", f"socks://{proxy.host}/")
    site.serve("/", Reply("through"))
    assert mount("web").call("fetch", url="http://far.test/").text == "through"
    assert proxy.seen == [("far.test", 80)]


def test_no_proxy_goes_direct(mount, site, new_site, monkeypatch):
    proxy = new_site()
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("NO_PROXY", "example.org, 127.0.0.1")
    assert mount("web", "--allow-host", site.host).call("fetch", url=site.serve("/", Reply("direct"))).text == "direct"
    assert not proxy.seen


def test_an_unusable_proxy_is_named_and_never_bypassed(mount, site, new_site, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks4://ann:hunter2@{new_site().host}")
    refusal = mount("web", "--allow-host", site.host).refusal("fetch", url=site.url)
    assert "ALL_PROXY is not a usable" in refusal
    assert "hunter2" not in refusal
    assert not site.seen
