"""search_docs against sites on loopback."""

import gzip
import itertools
import json
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqthink_web.sites import searcher
from seqthink_web.sites.addresses.boundary import scope_of
from seqthink_web.sites.addresses.scope import Scope
from seqthink_web.sites.crawling import host
from tests.web.mocks import Reply, html, redirect
from tests.web.static_site import serving

ORIGIN = "https://example.org"


@pytest.fixture(autouse=True)
def brisk(monkeypatch, no_workers):
    """Parses in this process and hardly pauses. The test that spawns a server has the real workers and pace."""
    monkeypatch.setattr(host, "INTERVAL_SECONDS", 0.001)


def page(title, text="", links=(), **headers):
    anchors = "".join(f'<li><a href="{address}">{words}</a>' for address, words in dict(links).items())
    body = f'<h1 id="top">{title}</h1><p>About {title}.</p><h2 id="use">Use</h2><p>{text}</p><ul>{anchors}</ul>'
    return html(f"<!doctype html><title>{title}</title><main>{body}</main>", **headers)


def search(web, url, query, **more):
    return web.call("search_docs", url=url, query=query, **more).data


def urls(data):
    return [result["url"] for result in data["results"]]


def warnings(data):
    return {warning["kind"]: warning["message"] for warning in data.get("warnings", [])}


def paths(site):
    return [seen.path for seen in site.seen]


@pytest.fixture
def manual(site):
    site.serve("/docs/2.0/locks.html", page("Locks", "Call acquireSluice() to raise the water."))
    site.serve("/docs/2.0/ropes.html", page("Ropes", "A bowline never slips."))
    links = {"locks.html": "Canal gates", "ropes.html": "Ropes", "/docs/1.0/": "Old", "fr/": "French", "/shop": "Shop"}
    return site.serve("/docs/2.0/", page("Harbour", links=links))


def test_a_result_is_a_section_that_read_webpage_opens(web, site, manual):
    data = search(web, manual, "how do I raise the water")
    assert data["results"][0] == {
        "url": f"{manual}locks.html#use",
        "title": "Locks › Use",
        "snippet": "Call acquireSluice() to raise the water.",
    }
    assert data.keys() == {"results", "site", "receipt"}
    assert web.call("read_webpage", url=urls(data)[0]).text.startswith("## Use")
    assert not {"/docs/1.0/", "/docs/2.0/fr/", "/shop"} & set(paths(site))


@pytest.mark.parametrize("query", ["acquireSluice", "sluice", 'water" OR NEAR(* -', "canal use"])
def test_names_their_parts_and_the_words_of_links_all_count(web, manual, query):
    assert urls(search(web, manual, query))[0] == f"{manual}locks.html#use"


CODE = ["open(*args, **kw)", "2**10 + 3**2", r"re.split(r'\.\*')", "table[key](value)", "a *b* c", r"x | y\|z"]
HOLDERS = {
    "span": "<p><b>Sluice <code>{}</code></b></p>",
    "link": '<p><a href="/shop">Sluice <code>{}</code></a></p>',
    "block": "<p><i>Sluice</i></p><pre>{}</pre>",
    "prose": "<p>Sluice {}</p>",
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_titles_and_snippets_keep_code_as_it_is(web, site, holder):
    parts = [f"<h2>Part{n} <code>{code}</code></h2>{HOLDERS[holder].format(code)}" for n, code in enumerate(CODE)]
    url = site.serve("/docs/", html(f"<main><h1>Locks</h1>{''.join(parts)}</main>"))
    found = {(hit["title"], hit["snippet"]) for hit in search(web, url, "sluice", count=10)["results"]}
    assert found == {(f"Locks › Part{n} {code}", f"Sluice {code}") for n, code in enumerate(CODE)}


def test_a_snippet_has_no_emphasis(web, site):
    url = site.serve("/docs/", page("Locks", "The <i>_sluice</i> is <b>never</b> <i>shut</i>."))
    assert search(web, url, "never")["results"][0]["snippet"] == "The _sluice is never shut."


def test_a_snippet_from_the_middle_of_a_long_code_block_is_code(web, site):
    code = "filler = 1\n" * 600 + "# sluice\n>>> f(**a, **b)\n" + "filler = 1\n" * 600
    url = site.serve("/docs/", html(f"<main><h1>Locks</h1><pre>{code}</pre></main>"))
    assert "# sluice >>> f(**a, **b)" in search(web, url, "sluice")["results"][0]["snippet"]


def test_the_words_of_a_link_alone_find_its_page(web, manual):
    assert urls(search(web, manual, "canal gates")) == [f"{manual}locks.html#top"]


@pytest.mark.parametrize(("prose", "is_searched"), [("", False), ("The bollard holds the rope. " * 50, True)])
def test_a_long_index_is_read_for_its_links_unless_it_has_prose(web, site, prose, is_searched):
    entries = {f"locks.html#{number}": f"term{number}" for number in range(1100)}
    site.serve("/docs/locks.html", page("Locks"))
    site.serve("/docs/contents.html", page("Bollard", prose, entries))
    start = site.serve("/docs/", page("Manual", links={"contents.html": "All"}))
    assert "/docs/locks.html" in urls(search(web, start, "term77"))[0]
    assert any("contents" in url for url in urls(search(web, start, "bollard"))) == is_searched


ENTRY_LISTS = {
    "terms with ids": ("<dl>{}</dl>", '<dt id="term-{0}">{0}</dt><dd>{1}</dd>'),
    "terms without ids": ("<dl>{}</dl>", "<dt>{0}</dt><dd>{1}</dd>"),
    "options without ids": ("<dl>{}</dl>", "<dt>--{0}=&lt;n&gt;</dt><dd>{1}</dd>"),
    "items": ("<ul>{}</ul>", '<li id="{0}"><code>{0}</code> {1}</li>'),
    "rows": ("<table><tr><th>Name<th>Use{}</table>", '<tr id="{0}"><td><code>{0}</code><td>{1}'),
}


@pytest.mark.parametrize("kind", ENTRY_LISTS)
def test_a_hit_in_a_glossary_or_a_list_of_options_opens_its_own_entry(web, site, kind):
    holder, entry = ENTRY_LISTS[kind]
    entries = [entry.format(f"word{n}", "Plain matters.") for n in range(20)]
    entries.insert(10, entry.format("zephyr", "A gentle breeze."))
    url = site.serve("/docs/", html(f'<main><h1 id="all">Terms</h1>{holder.format("".join(entries))}</main>'))
    opened = web.call("read_webpage", url=urls(search(web, url, "breeze"))[0]).text
    assert "A gentle breeze." in opened
    assert "Plain matters" not in opened


def test_a_hit_under_a_repeated_heading_opens_text_that_holds_it(web, site):
    parts = "".join(f"<h2>{name}</h2><h3>Example</h3><p>Tie a {name}knot.</p>" for name in ("reef", "loop"))
    url = site.serve("/docs/", html(f"<main><h1>Knots</h1>{parts}</main>"))
    assert urls(search(web, url, "loopknot")) == [f"{url}#loop"]


def test_pages_that_could_not_be_read_or_need_scripts_are_named(web, site):
    site.serve("/docs/locked", Reply(status=403))
    for name in ("api", "cli"):
        site.serve(f"/docs/{name}", html('<div id="app"></div><script src="app.js"></script>'))
    url = site.serve("/docs/", page("Home", links={"locked": "A", "api": "B", "cli": "C"}))
    found = warnings(search(web, url, "home"))
    assert f"1 page that could not be read: {url}locked (The site answered HTTP 403 Forbidden)" in found["skipped"]
    assert found["partial"].startswith(f"2 pages ({url}api, {url}cli) had no text without JavaScript")


@pytest.mark.parametrize("is_silent", [False, True])
def test_a_result_that_could_not_be_refreshed_says_so_until_it_is(monkeypatch, mount, site, manual, is_silent):
    web = mount("web", "--allow-host", site.host, "--cache-seconds", "0")
    ropes, released = page("Ropes", "A bowline never slips."), threading.Event()
    assert warnings(search(web, manual, "bowline")) == {}
    with monkeypatch.context() as patch:
        if is_silent:
            patch.setattr(searcher, "_CHECKING_SECONDS", 0.05)
        site.serve("/docs/2.0/ropes.html", lambda seen: released.wait(30) and ropes if is_silent else Reply(status=403))
        data = search(web, manual, "bowline")
    assert urls(data) == [f"{manual}ropes.html#use"]
    assert ("not answered yet" if is_silent else "403") in warnings(data)["stale"]
    released.set()
    site.serve("/docs/2.0/ropes.html", ropes)
    assert warnings(search(web, manual, "bowline")) == {}


@pytest.mark.parametrize(
    ("name", "is_ours"), [("seq", False), ("seqthink", False), ("seqthink-webcam", False), ("SeqThink-Web/1", True)]
)
def test_only_the_group_with_our_whole_name_is_ours(web, site, manual, name, is_ours):
    site.serve("/robots.txt", Reply(f"User-agent: {name}\nDisallow: /docs/2.0/ropes\n\nUser-agent: *\nAllow: /\n"))
    assert (search(web, manual, "bowline")["results"] == []) == is_ours


def test_with_no_hit_yet_a_search_waits_on_for_one(monkeypatch, web, site, manual):
    monkeypatch.setattr(searcher, "FIRST_SECONDS", 0)
    monkeypatch.setattr(searcher, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(searcher, "_CHOOSING_SECONDS", 0)
    site.serve("/docs/2.0/ropes.html", lambda seen: time.sleep(0.5) or page("Ropes", "A bowline never slips."))
    assert urls(search(web, manual, "bowline")) == [f"{manual}ropes.html#use"]


def test_with_no_hit_a_search_still_answers_before_the_deadline(monkeypatch, web, site, manual):
    monkeypatch.setattr(searcher, "SECONDS_TO_SPARE", 1000)
    site.serve("/docs/2.0/ropes.html", lambda seen: site.closing.wait() and Reply())
    data = search(web, manual, "bowline")
    assert data["results"] == []
    assert "indexing" in data


def test_a_guessed_address_still_names_the_site(web, manual):
    assert urls(search(web, f"{manual}no/such.html", "bowline")) == [f"{manual}ropes.html#use"]


def test_bad_input_is_refused(web, site, new_site, manual):
    assert "no words" in web.refusal("search_docs", url=manual, query="?!")
    assert "password" in web.refusal("search_docs", url=f"http://a:b@{site.host}/", query="x")
    assert "404" in web.refusal("search_docs", url=f"{site.url}/docs/9.9/", query="x")
    other = new_site()
    assert "--allow-host" in web.refusal("search_docs", url=other.url, query="x")
    assert "--allow-host" in web.refusal("search_docs", url=site.serve("/away", redirect(other.url)), query="x")
    assert other.seen == []


def test_the_index_outlives_the_server_but_not_the_guard(mount, web, site, manual):
    found = urls(search(web, manual, "bowline"))
    site.seen.clear()
    assert urls(search(mount("web", "--allow-host", site.host), manual, "bowline")) == found
    assert site.seen == []
    assert "--allow-host" in mount("web").refusal("search_docs", url=manual, query="bowline")


def test_a_stale_page_is_asked_for_conditionally_and_a_change_is_seen(mount, site, manual):
    web = mount("web", "--allow-host", site.host, "--cache-seconds", "0")
    site.serve("/docs/2.0/ropes.html", page("Ropes", "A bowline never slips.", ETag='"1"'), Reply(status=304))
    search(web, manual, "bowline")
    assert search(web, manual, "bowline")["results"][0]["snippet"] == "A bowline never slips."
    assert [seen.headers["If-None-Match"] for seen in site.seen if "ropes" in seen.path][:2] == [None, '"1"']
    site.serve("/docs/2.0/ropes.html", page("Ropes", "A bowline may slip."))
    assert search(web, manual, "bowline")["results"][0]["snippet"] == "A bowline may slip."


def test_robots_txt_is_obeyed_and_the_gap_is_named(web, site, manual):
    site.serve("/robots.txt", Reply("\ufeffUser-agent: seqthink-web\r\nDisallow: /docs/2.0/ropes\r\n"))
    data = search(web, manual, "bowline")
    assert (data["results"], warnings(data)) == ([], {"skipped": "Not searched: 1 page that robots.txt forbids."})
    assert "/docs/2.0/ropes.html" not in paths(site)


def test_a_page_that_has_moved_is_found_by_the_words_of_its_old_links(web, site, manual):
    site.serve("/docs/2.0/locks.html", redirect("/docs/2.0/water/gates.html"))
    moved = site.serve("/docs/2.0/water/gates.html", page("Sluices"))
    assert urls(search(web, manual, "canal")) == [f"{moved}#top"]


def test_a_packed_sitemap_is_found_through_an_index_of_sitemaps(web, site):
    site.serve("/sitemap.xml", redirect("/maps/all.xml"))
    site.serve("/maps/all.xml", Reply(f"<sitemapindex><loc>{site.url}/maps/1.gz</loc></sitemapindex>"))
    site.serve("/maps/1.gz", Reply(gzip.compress(f"<urlset><loc>{site.url}/lone.html</loc></urlset>".encode())))
    site.serve("/searchindex.js", Reply("Search.setIndex({damaged"))
    lone = site.serve("/lone.html", page("Lone", "A bowline never slips."))
    assert urls(search(web, site.serve("/", page("Home")), "bowline")) == [f"{lone}#use"]


def test_reading_stops_when_the_site_refuses_page_after_page(web, site):
    data = search(web, many_pages(site, 30, lambda _: Reply(status=403)), "bowline")
    assert "requests in a row failed" in warnings(data)["stopped"]
    assert "indexing" in data


def test_a_site_that_forbids_all_crawling_or_cannot_say_is_refused(web, site, manual):
    site.serve("/robots.txt", Reply(status=501))
    assert "may not be crawled now" in web.refusal("search_docs", url=manual, query="bowline")
    site.serve("/robots.txt", Reply("User-agent: *\nDisallow: /"))
    assert "read_webpage can still" in web.refusal("search_docs", url=manual, query="bowline")


def test_a_refusal_for_speed_is_waited_out(web, site, manual):
    site.serve("/docs/2.0/ropes.html", Reply(status=429), page("Ropes", "A bowline never slips."))
    assert urls(search(web, manual, "bowline")) == [f"{manual}ropes.html#use"]


def many_pages(site, count, reply=lambda page: page):
    names = ["".join(letters) for letters in itertools.islice(itertools.product("bcdfg", repeat=3), count)]
    for name in names:
        site.serve(f"/{name}.html", reply(page(name, f"Of {name}.")))
    return site.serve("/", page("Home", links={f"{name}.html": name for name in names}))


def test_at_most_four_requests_are_in_flight(web, site):
    room, crowded = threading.Semaphore(4), []

    def slowly(reply):
        def respond(seen):
            crowded.append(not room.acquire(blocking=False))
            time.sleep(0.02)
            room.release()
            return reply

        return respond

    search(web, many_pages(site, 20, slowly), "home")
    assert crowded == [False] * 20


def test_reading_stops_at_the_limit_and_says_so(mount, site):
    data = search(mount("web", "--allow-host", site.host, "--site-pages", "5"), many_pages(site, 20), "home")
    assert "limit of 5 pages" in warnings(data)["limit"]
    assert "indexing" not in data
    assert sum(path.endswith(".html") for path in paths(site)) == 4


def test_an_answer_does_not_wait_for_a_slow_page(monkeypatch, web, site, manual):
    monkeypatch.setattr(searcher, "FIRST_SECONDS", 0)
    released = threading.Event()
    site.serve("/docs/2.0/ropes.html", lambda seen: released.wait(30) and page("Ropes", "A bowline never slips."))
    assert search(web, manual, "sluice")["indexing"]["known"] == 3
    assert "Call acquireSluice" in web.call("read_webpage", url=f"{manual}locks.html").text
    released.set()
    assert urls(search(web, manual, "bowline")) == [f"{manual}ropes.html#use"]


def test_calendars_and_endless_queries_are_no_trap(web, site):
    for year, month in itertools.product(range(2020, 2030), range(1, 13)):
        following = f"/events/{year + month // 12}/{month % 12 + 1}/"
        site.serve(f"/events/{year}/{month}/", page(f"Month {year} {month}", links={following: "Next"}))
    site.serve("/list", lambda seen: page("List", links={f"/list?sort={len(site.seen)}": "Sort"}))
    home = site.serve("/", page("Home", links={"/events/2020/1/": "Events", "/list?sort=0": "List"}))
    assert "indexing" not in search(web, home, "list")
    assert len(site.seen) < 25


SPHINX = {"docnames": ["lone"], "titles": ["Lone"], "terms": {"bowlin": 0}}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("llms.txt", "# Site\n\n- [Knots](/lone.html): all of them"),
        ("llms-full.txt", "# Lone\nSource: {url}/lone.html\n\nA bowline."),
        ("llms-full.txt", "# [Lone]({url}/lone.html)\n\nA bowline."),
        ("llms-full.txt", "---\nurl: /lone.html\n---\n\n# Lone\n\nText."),
        ("sitemap.xml", "<urlset><url><loc>https://built-for.example/lone.html</loc></url></urlset>"),
        ("searchindex.js", f"Search.setIndex({json.dumps(SPHINX)})"),
        ("searchindex.js", 'Search.setIndex({docnames:["lone"],titles:["Lone"],terms:{bowlin:[0]}})'),
        ("search/search_index.json", json.dumps({"docs": [{"location": "lone.html", "title": "Lone", "text": "x"}]})),
    ],
)
def test_a_page_that_only_a_listing_names_is_found(web, site, name, text):
    site.serve(f"/{name}", Reply(text.replace("{url}", site.url)))
    lone = site.serve("/lone.html", page("Lone", "A bowline never slips."))
    assert urls(search(web, site.serve("/", page("Home")), "bowline")) == [f"{lone}#use"]


def test_docsify_is_searched_in_its_markdown(web, site):
    home = site.serve("/", html('<div id="app"></div><script>window.$docsify = {}</script>'))
    site.serve("/README.md", Reply("# Home\n\nWelcome."))
    site.serve("/_sidebar.md", Reply("- [Ropes](ropes.md)"))
    ropes = site.serve("/ropes.md", Reply("# Ropes\n\n## Good knots\n\nA bowline never slips."))
    assert urls(search(web, f"{home}#/ropes", "bowline")) == [f"{ropes}#good-knots"]


def test_a_site_without_text_says_why_nothing_is_found(web, site):
    home = site.serve("/", html('<div id="root"></div><script src="app.js"></script>'))
    assert "JavaScript" in warnings(search(web, home, "bowline"))["partial"]


def test_two_real_servers_share_one_crawl(spawn, tmp_path):
    (folder := tmp_path / "site").mkdir()
    (folder / "index.html").write_text(page("Home", links={"ropes.html": "Ropes"}).body, encoding="utf-8")
    (folder / "ropes.html").write_text(page("Ropes", "A bowline never slips.").body, encoding="utf-8")
    with serving(folder) as site:
        servers = [spawn("web", "--allow-host", site.host) for _ in range(2)]
        calls = [web.start("search_docs", url=site.url, query="bowline") for web in servers]
        for web, call in zip(servers, calls, strict=True):
            data = web.finish(call).data
            while "indexing" in data:
                data = search(web, site.url, "bowline")
            assert urls(data) == [f"{site.url}/ropes.html#use"]
        assert site.log.count(("/ropes.html", 200)) == 1


def test_web_search_without_a_provider_points_here(web):
    assert 'search_docs needs none: call it with url="https://a.test"' in web.refusal(
        "web_search", query="x", site="a.test"
    )


@pytest.mark.parametrize(
    ("path", "links", "prefix"),
    [
        ("/3.11/library/os.html", ["/3.11/index.html", "/3.12/"], "/3.11/"),
        ("/en/stable/api/x.html", ["/en/latest/"], "/en/stable/"),
        ("/docs/next/intro", ["/docs/intro", "/blog"], "/docs/next/"),
        ("/docs/guide/intro", ["/pricing", "/docs/api"], "/docs/"),
        ("/project/guide/a.html", ["/project/b.html", "/project/guide/c.html"], "/project/"),
        ("/", ["/en/a", "/en/b", "/fr/a"], "/en/"),
    ],
)
def test_the_scope_keeps_to_a_version_and_a_language(path, links, prefix):
    assert scope_of(ORIGIN + path, "", [ORIGIN + link for link in links], [], "").prefix == prefix


def test_a_page_may_state_its_sites_root_and_name_its_version_in_the_query():
    links = [f"{ORIGIN}/kb/a/view?topic=2&utm_source=b"]
    scope = scope_of(f"{ORIGIN}/kb/a/view?topic=1&v=3&utm_source=a", '<html data-content_root="../">', links, [], "")
    assert scope.root == f"{ORIGIN}/kb/?v=3"
    assert scope.page_address(links[0]) == f"{ORIGIN}/kb/a/view?topic=2&v=3"


@given(st.sampled_from(["", ORIGIN, f"{ORIGIN}/docs/", f"{ORIGIN}/docs"]), st.text(st.characters(codec="utf-8")))
def test_an_address_to_crawl_is_always_inside_the_scope(start, rest):
    address = Scope(ORIGIN, "/docs/").page_address(start + rest)
    assert address is None or f"{address}/".startswith(f"{ORIGIN}/docs/")
