"""Definitions, settings, receipts, metrics and doctor."""

import json
import re

import pytest

from seqthink_common.cli.main import execute, parse_command_line
from seqthink_common.errors import SettingError
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.state.home import Home
from seqthink_web.program import PROGRAM
from tests.web.mocks import Reply, html
from tests.web.providers import searxng


def findings(*flags):
    return list(PROGRAM.diagnose(parse_command_line(PROGRAM, flags)[0]))


def test_only_fetch_changes_things(web):
    tools = web.tools()
    read_only = {tool["name"]: tool["annotations"]["readOnlyHint"] for tool in tools}
    assert read_only == {"web_search": True, "search_docs": True, "read_webpage": True, "fetch": False}


def test_receipts_record_what_was_seen_and_no_credentials(mount, site, home, cleanup, no_workers):
    site.serve("/search", searxng)
    web = mount("web", "--allow-host", site.host, "--searxng-url", f"{site.url}/search/")
    url = site.serve("/", html("<p>The limit is 3.</p>"), Reply("made", 201))
    signed = url.replace("//", "//ann:hunter2@")
    results = [
        web.call("read_webpage", url=signed),
        web.call("fetch", url=f"{signed}?key=hunter2", method="POST", headers={"X-Key": "hunter2"}),
        web.call("web_search", query="otters", count=1),
    ]
    ledger = Ledger(Home.locate(home / "seqthink"))
    cleanup.callback(ledger.close)
    receipts = [ledger.find(re.search(r"ev_[a-z0-9]{12}", result.text + result.notes)[0]) for result in results]
    assert [(receipt.subject, receipt.outcome) for receipt in receipts] == [
        (url, "HTTP 200"),
        (f"POST {url}?key=[secret]", "HTTP 201"),
        ("otters", "1 result from searxng"),
    ]
    assert "The limit is 3." in receipts[0].shown
    assert "hunter2" not in repr(receipts)


def test_cache_hits_are_counted(mount, site, no_workers, capsys):
    site.serve("/search", searxng)
    url = site.serve("/", html("<p>hi"))
    with mount("web", "--allow-host", site.host, "--searxng-url", site.url) as web:
        for _ in range(2):
            web.call("fetch", url=url)
            web.call("read_webpage", url=url)
            web.call("web_search", query="otters")
    execute(PROGRAM, ["stats", "--json"])
    assert [tool["cacheHits"] for tool in json.loads(capsys.readouterr().out)["tools"].values()] == [1, 1, 1]


@pytest.mark.parametrize(
    ("variable", "value"),
    [("SEARXNG_URL", "localhost:8888"), ("SEQTHINK_BRAVE_URL", "http://a.test/?q=1"), ("EXA_API_KEY", "s3cret\nkey")],
)
def test_a_bad_setting_is_named(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(SettingError, match=variable) as raised:
        parse_command_line(PROGRAM, [])
    assert "s3cret" not in str(raised.value)


def test_doctor_finds_no_fault_in_having_no_provider():
    assert not any(finding.fix for finding in findings())
    assert "--tavily-keyless" in findings()[0].detail


def test_doctor_describes_the_setup_without_its_secrets(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://ann:s3cret@proxy.test:3128")
    flags = ("--tavily-keyless", "--google-api-key", "s3cret", "--google-cx", "e", "--allow-host", "[::1]:80")
    details = {finding.topic: finding.detail for finding in findings(*flags)}
    assert details["search"].startswith("tavily, then google. Google ends this service on 2027-01-01")
    assert (details["private hosts"], details["https proxy"]) == ("[::1]:80", "http://proxy.test:3128")


def test_doctor_names_each_fault(monkeypatch, project):
    monkeypatch.setenv("HTTP_PROXY", "ftp://proxy.test")
    monkeypatch.setenv("SSL_CERT_FILE", str(project / "missing.pem"))
    faults = [finding.topic for finding in findings("--google-cx", "e") if finding.fix]
    assert faults == ["search", "http proxy", "certificates"]
