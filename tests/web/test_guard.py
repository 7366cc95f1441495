"""Private addresses appear only in pure functions and the stub resolver. Tools are aimed at our own mocks alone."""

import asyncio
import ipaddress
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqthink_common.errors import ToolError
from seqthink_web.net.guard import Guard
from seqthink_web.net.hosts import AllowedHost, is_public, literal_address
from seqthink_web.net.urls import parse_url, without_credentials
from tests.web.mocks import Reply, html, redirect


def decide(url, *allowed, proxied=False):
    """What the guard would connect to. It connects to nothing itself."""
    guard = Guard([AllowedHost.parse(entry) for entry in allowed])
    return [str(address) for address in asyncio.run(guard.addresses_for(parse_url(url), proxied=proxied))]


@pytest.mark.parametrize("proxied", [False, True])
def test_private_addresses_are_refused_in_any_spelling(proxied):
    spellings = """
        127.0.0.1 127.1 127.0.1 2130706433 0x7f000001 0X7F.1 017700000001 127.0.0.1. 0 0.0.0.0 0x
        localhost LOCALHOST. app.localhost 10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 169.254.169.254 2852039166
        192.0.0.192 168.63.129.16 224.0.0.1 255.255.255.255 [::1] [::] [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1]
        [::ffff:a9fe:a9fe] [::127.0.0.1] [fe80::1] [fd00:ec2::254] [fec0::1] [ff02::1] [64:ff9b::a00:1] [2002:7f00:1::]
        example.org@127.0.0.1
    """
    for host in spellings.split():
        with pytest.raises(ToolError, match=r"Refused: .* --allow-host "):
            decide(f"http://{host}/", proxied=proxied)


@pytest.mark.parametrize("host", ["0177.0.0.1", "①②⑦.0.0.1", "127。0。0。1", "%31%32%37.0.0.1", "[fe80::1%25eth0]"])
def test_stranger_spellings_are_refused_or_invalid(host):
    with pytest.raises(ToolError, match=r"Refused|valid"):
        decide(f"http://{host}/", proxied=True)


@given(st.ip_addresses(v=4), st.sampled_from(["{:d}", "0x{:x}", "0{:o}"]), st.integers(0, 3))
def test_every_numeric_form_names_the_same_address(address, form, leading):
    parts = [*address.packed[:leading], int.from_bytes(address.packed[leading:])]
    assert literal_address(".".join(map(form.format, parts))) == address


@pytest.mark.parametrize("host", ["example.org", "1.2.3.4.5", "256.1.1.1", "1.2.3.256", "09", "1:2", ""])
def test_names_are_not_addresses(host):
    assert literal_address(host) is None


@pytest.mark.parametrize("text", ["93.184.215.14", "2606:4700::1111", "::ffff:93.184.215.14", "64:ff9b::5db8:d70e"])
def test_public_addresses_pass(text):
    assert is_public(ipaddress.ip_address(text))


def test_one_private_answer_among_public_ones_refuses_the_name(names):
    names["mixed.test"] = ["93.184.215.14", "10.0.0.5"]
    for proxied in (False, True):
        with pytest.raises(ToolError, match=r"--allow-host mixed\.test:443"):
            decide("https://mixed.test/", proxied=proxied)


def test_address_families_take_turns(names):
    names["dual.test"] = ["2606:4700::1", "2606:4700::2", "2606:4700::3", "93.184.215.14"]
    assert decide("https://dual.test/") == ["2606:4700::1", "93.184.215.14", "2606:4700::2", "2606:4700::3"]


def test_behind_a_proxy_only_dotted_names_may_be_unknown_here():
    assert decide("https://elsewhere.test/", proxied=True) == []
    assert decide("http://intranet/", "intranet", proxied=True) == []
    with pytest.raises(ToolError, match="Refused"):
        decide("http://intranet/", proxied=True)


def test_an_allowed_host_covers_its_own_name_and_port(names):
    names["wiki.test"] = names["other.test"] = ["10.0.0.5"]
    assert decide("http://WIKI.test:81/", "wiki.test") == ["10.0.0.5"]
    assert decide("https://wiki.test/", "Wiki.Test.:443") == ["10.0.0.5"]
    assert decide("http://[::1]:81/", "[::1]:81") == decide("http://[0::1]/", "::1") == ["::1"]
    for url, entry in [("wiki.test:81", "wiki.test:80"), ("other.test", "wiki.test"), ("other.test", "10.0.0.5")]:
        with pytest.raises(ToolError, match="Refused"):
            decide(f"http://{url}/", entry)


@pytest.mark.parametrize("text", ["http://localhost", "*", "host:0", "host:70000", "a b", "10.0.0.0/8"])
def test_a_malformed_allowed_host_is_named(text):
    with pytest.raises(ValueError, match="expected HOST or HOST:PORT"):
        AllowedHost.parse(text)


@pytest.mark.parametrize(
    ("text", "url"),
    [
        (" example.org/a b ", "https://example.org/a%20b"),
        ("example.org:8080/x", "https://example.org:8080/x"),
        (
            "a.test/?monkey=1&API_KEY=s3&access_token=s3#key",
            "https://a.test/?monkey=1&API_KEY=[secret]&access_token=[secret]#key",
        ),
        ("//example.org", "https://example.org"),
        ("HTTP://ann:pw@Bücher.example/", "http://xn--bcher-kva.example/"),
    ],
)
def test_addresses_are_read_as_people_type_them(text, url):
    assert without_credentials(parse_url(text)) == url


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file:///notes.txt", "Only http and https"),
        ("data:text/plain,hi", "Only http and https"),
        ("ftp://example.org/", "Only http and https"),
        ("", "no valid host"),
        ("what is this", "no valid host"),
        ("http://example.org:0/", "no valid host"),
        ("http://example.org:99999/", "no valid host"),
        ("http://example.org/\r\nX: y", "not valid"),
        ("http://xn--a.example/", "not valid"),
        pytest.param("http://example.org/" + "a" * 9000, "the limit is 8,192", id="long"),
    ],
)
def test_unusable_addresses_name_the_cause(text, cause):
    with pytest.raises(ToolError, match=cause):
        parse_url(text)


@given(st.text("ht:/@[].%#?\\0a1x-é\ud800 ", max_size=20), st.sampled_from(["", "http://"]))
def test_any_text_is_an_address_or_a_tool_error(text, scheme):
    try:
        assert parse_url(scheme + text).scheme in ("http", "https")
    except ToolError as error:
        assert "address" in str(error)


@pytest.mark.parametrize("tool", ["fetch", "read_webpage"])
def test_a_mock_that_is_not_allowed_gets_no_request(mount, site, no_workers, tool):
    refusal = mount("web").refusal(tool, url=site.serve("/", Reply("hello")))
    assert f"--allow-host {site.host}" in refusal
    assert "SEQTHINK_ALLOW_HOSTS" in refusal
    assert not site.seen


def test_the_variable_allows_several_hosts(mount, site, new_site, monkeypatch):
    other = new_site()
    monkeypatch.setenv("SEQTHINK_ALLOW_HOSTS", f"{site.host}, {other.host}")
    url = site.serve("/", redirect(other.serve("/", Reply("there"))))
    assert mount("web").call("fetch", url=url).text == "there"


def test_a_redirect_is_refused_before_the_second_request(web, site, new_site):
    other = new_site()
    target = other.serve("/", Reply("private"))
    assert "Refused" in web.refusal("fetch", url=site.serve("/status", redirect(target)))
    refresh = html(f'<meta http-equiv="refresh" content="0; url={target}">')
    assert "Refused" in web.refusal("read_webpage", url=site.serve("/meta", refresh))
    assert not other.seen


def test_the_connection_goes_to_the_address_that_was_checked(mount, site, names):
    answers = [["127.0.0.1"], []]
    names["changing.test"] = lambda: answers.pop(0)
    site.serve("/", Reply("checked"))
    web = mount("web", "--allow-host", "changing.test")
    assert web.call("fetch", url=f"http://changing.test:{site.port}/").text == "checked"
    assert answers == [[]]
    assert site.seen[0].headers["Host"] == f"changing.test:{site.port}"


def test_an_unknown_name_is_not_retried_but_a_busy_resolver_is(mount, site, names):
    faults = [socket.EAI_AGAIN, socket.EAI_NONAME, socket.EAI_AGAIN]

    def resolve():
        raise socket.gaierror(faults.pop(0), "no answer")

    names["flaky.test"] = resolve
    assert "flaky.test could not be resolved" in mount("web").refusal("fetch", url="http://flaky.test/")
    assert len(faults) == 1
