"""search_docs on two manuals, through the server and at its real pace."""

import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import lxml.html

from tests.bench import measure
from tests.bench.web import corpora
from tests.harness import Wire, command_of
from tests.web.static_site import serving

SITES = {"python": ("python3.11-doc", "python3.11/html"), "postgresql": ("postgresql-doc-15", "postgresql-doc-15/html")}
AT_ONCE = 2
"""A first answer is mostly a wait for the site, so several are asked for side by side."""


def rank_of(web, site, question):
    """The place of the first right page from 1, or 99; and the reply."""
    reply = web.call("search_docs", url=f"{site.url}/index.html", query=question["query"]).data
    paths = [urlsplit(result["url"]).path.lstrip("/") for result in reply["results"]]
    return next((place for place, path in enumerate(paths, 1) if path in question["pages"]), 99), reply


def server(site, home):
    return Wire(command_of("web", "--allow-host", site.host, "--home", str(home)))


def first_answer(folder, home, question):
    with serving(folder) as site, server(site, home) as web:
        started = time.perf_counter()
        return rank_of(web, site, question)[0], time.perf_counter() - started


def once_indexed(folder, home, questions):
    with serving(folder) as site, server(site, home) as web:
        while "indexing" in rank_of(web, site, questions[0])[1]:
            time.sleep(5)
        return [rank_of(web, site, question)[0] for question in questions]


def share(ranks, places):
    return 100 * sum(rank <= places for rank in ranks) / len(ranks)


def site_search(report):
    indexed, first = [], []
    for name, (package, inner) in SITES.items():
        if not (path := report.dataset(f"questions/{name}.jsonl")):
            return
        questions = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        folder = corpora.debian_docs(package) / inner
        with measure.scratch() as scratch, ThreadPoolExecutor(AT_ONCE) as pool:
            indexed += once_indexed(folder, scratch / "indexed", questions)
            jobs = [pool.submit(first_answer, folder, scratch / str(n), asked) for n, asked in enumerate(questions)]
            first += [job.result() for job in jobs]
    report.figure(f"{len(indexed)} questions, once indexed: right page first, %", share(indexed, 1), at_least=60)
    report.figure("once indexed: in five, %", share(indexed, 5), at_least=80)
    report.figure("first answer: in five, %", share([rank for rank, _ in first], 5), at_least=65)
    report.figure("first answer: the slowest, s", max(seconds for _, seconds in first), at_most=10)


def generators(report):
    """Real builds, asked for a sample of their own headings from a page deep in the site."""
    for corpus, depth in ((corpora.mkdocs_material(), 1), (corpora.docusaurus(), 2)):
        folder = corpus.pages[0].parents[depth]
        headings = [
            (
                heading.text_content().strip("¶\u200b"),
                f"/{page.parent.relative_to(folder).as_posix()}",
                heading.get("id"),
            )
            for page in corpus.pages
            for heading in lxml.html.fromstring(page.read_text(encoding="utf-8")).xpath("//h2[@id] | //h3[@id]")
        ]
        counts = Counter(words for words, _, _ in headings)
        sample = random.Random(0).sample([heading for heading in headings if counts[heading[0]] == 1], 50)
        with measure.scratch() as scratch, serving(folder) as site, server(site, scratch) as web:
            found = 0
            for words, path, fragment in sample:
                reply = web.call("search_docs", url=f"{site.url}{sample[0][1]}/", query=words).data
                places = [urlsplit(result["url"]) for result in reply["results"]]
                found += (path, fragment) in [(place.path.rstrip("/"), place.fragment) for place in places]
        report.figure(
            f"{corpus.name}: a heading's own section in five, %", 2 * found, f"{len(site.log)} requests", at_least=90
        )
