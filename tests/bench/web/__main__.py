"""Pages as Markdown, beside plain trafilatura: fidelity on documentation, F1 on articles, and cost."""

import gzip
import hashlib
import json
import lzma
import shutil
import statistics
import time
import warnings
from collections import Counter
from functools import partial

from seqthink_web.markup.page import read_html
from tests.bench import measure
from tests.bench.web import corpora
from tests.bench.web.applications import applications
from tests.bench.web.score_articles import f1, word_overlap
from tests.bench.web.score_docs import score
from tests.bench.web.site_search import generators, site_search
from tests.harness import Wire, command_of
from tests.web.mocks import Reply, Site, html

with warnings.catch_warnings(action="ignore"):
    import trafilatura

PAGES_PER_SET = 40
# Nothing in this address says "documentation", so each page has to be recognised by its markup.
URL = "https://example.org/a/b/c/d/e/page.html"
TARGETS = {
    "code": {"at_least": 98},
    "headings": {"at_least": 97},
    "tables": {"at_least": 95},
    "nav_leak": {"at_most": 2},
    "signatures": {},
    "links": {},
}
KIND_TARGETS = {"forum": 0.82, "documentation": 0.94, "article": 0.935, "all": 0.86}
KIND_TARGETS_SET_ASIDE = {
    "article": 0.924,
    "service": 0.756,
    "collection": 0.685,
    "listing": 0.650,
    "product": 0.455,
    "all": 0.850,
}
LEAST_ARTICLE_F1 = 0.96
ARTICLE_OPTIONS = [{}, {"favor_precision": True}, {"favor_recall": True}, {"favor_precision": True, "fast": True}]


def ours(page, url=URL):
    return read_html(page, url).text


def plain_trafilatura(page):
    return (
        trafilatura.extract(page, url=URL, output_format="markdown", include_links=True, include_comments=False) or ""
    )


def tally(corpus, convert):
    counts = Counter()
    for path in corpus.pages:
        page = path.read_text(encoding="utf-8", errors="replace")
        scores = score(page, convert(page), URL, corpus.content_xpath)
        counts.update({(name, part): scores[name][part] for name in TARGETS for part in ("hit", "total")})
    return counts


def percent(counts, name):
    return 100 * counts[name, "hit"] / counts[name, "total"]


def compare(report, label, sets):
    tallies = {corpus.name: tally(corpus, ours) for corpus in sets}
    mine = sum(tallies.values(), Counter())
    theirs = sum((tally(corpus, plain_trafilatura) for corpus in sets), Counter())
    for name, target in TARGETS.items():
        if mine[name, "total"]:
            detail = f"of {mine[name, 'total']:,}; trafilatura {percent(theirs, name):.1f}"
            shares = [(percent(counts, name), title) for title, counts in tallies.items() if counts[name, "total"]]
            share, title = (max if "at_most" in target else min)(shares)
            detail += f"; worst set {share:.1f}, {title}" if len(sets) > 1 else ""
            report.figure(f"{label}: {name}, %", percent(mine, name), detail, **target)


def documentation(report):
    if not shutil.which("apt-get"):
        print("skipped: the documentation comes from Debian's packages, and needs apt-get", flush=True)
        return
    sets = [corpora.debian_sample(package, PAGES_PER_SET) for package in corpora.DEBIAN_SETS]
    compare(report, f"Debian, {sum(len(corpus.pages) for corpus in sets)} pages", sets)
    for site in (corpora.docusaurus(), corpora.mkdocs_material()):
        compare(report, f"{site.name}, {len(site.pages)} pages", [site])


def rows_in(path):
    opener = gzip.open if path.suffix == ".gz" else lzma.open
    with opener(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def set_aside(rows):
    """The half of a set that no rule may be written for. Score it last, and never look at its pages."""
    return [row for row in rows if hashlib.sha256(row["id"].encode()).digest()[0] % 2]


def articles(report):
    if path := report.dataset("articles.jsonl.gz"):
        score_articles(report, "articles", rows_in(path))
    if path := report.dataset("articles-more.jsonl.xz"):
        score_articles(report, "articles set aside", set_aside(rows_in(path)))


def score_articles(report, label, rows):
    def by_us(row):
        return ours(row["html"], row["url"])

    def by_trafilatura(row, options):
        return trafilatura.extract(row["html"], url=row["url"], include_comments=False, **options) or ""

    scores = [f1((row["text"], by_trafilatura(row, options)) for row in rows) for options in ARTICLE_OPTIONS]
    best = ARTICLE_OPTIONS[scores.index(max(scores))]
    quality = f1((row["text"], by_us(row)) for row in rows)
    target = max(round(max(scores), 4), LEAST_ARTICLE_F1)
    report.figure(f"{len(rows)} {label}: F1", quality, f"trafilatura with {best}: {max(scores):.3f}", at_least=target)
    times = [measure.alternating(5, partial(by_us, row), partial(by_trafilatura, row, best)) for row in rows]
    mine, theirs = map(sum, zip(*times, strict=True))
    detail = f"{1000 * mine / len(rows):.0f} ms a page"
    report.figure(f"{label}: time / trafilatura's", mine / theirs, detail, at_most=1.5)


def kinds(report):
    if path := report.dataset("pages.jsonl.xz"):
        score_kinds(report, "pages", rows_in(path), KIND_TARGETS)
    if path := report.dataset("pages-more.jsonl.xz"):
        score_kinds(report, "pages set aside", set_aside(rows_in(path)), KIND_TARGETS_SET_ASIDE)


def score_kinds(report, label, rows, targets):
    scores = {"all": []}
    silent = 0
    for row in rows:
        document = read_html(row["html"], row["url"])
        recall, quality = word_overlap(row["text"], document.text)
        silent += recall < 0.5 and not document.remarks
        for kind in (row["kind"], "all"):
            scores.setdefault(kind, []).append(quality)
    for kind, found in sorted(scores.items()):
        report.figure(f"{len(found)} {label}, {kind}: word F1", statistics.mean(found), at_least=targets.get(kind))
    report.figure(f"{label} that lose half their text without a note", silent / len(scores["all"]), at_most=0.02)


def reference_page(sections):
    section = """<section id="s{0}"><h2>Part {0}<a class="headerlink" href="#s{0}">¶</a></h2>
        <p>Call <a href="f{0}.html"><code>open_{0}()</code></a> <em>before</em> the rest. {1}</p>
        <div class="highlight-python"><pre>{2}</pre></div>
        <table><tr><th>Name<th>Meaning<tr><td><code>n{0}</code><td>A count</table><ul><li>One<li>Two</ul></section>"""
    code = '<span class="k">for</span> <span class="n">x</span> <span class="k">in</span> y:\n    go(x)\n' * 4
    return "<html><body><main>" + "".join(section.format(n, "More words follow. " * 15, code) for n in range(sections))


def news_page(paragraphs):
    paragraph = "<p>On day {0} the crew laid <a href='/{0}'>course {0}</a> of the wall, before tide {0}. {1}</p>"
    body = "".join(paragraph.format(n, f"It took {n} hours, as the mason had said. " * 6) for n in range(paragraphs))
    return f'<html><head><meta property="og:type" content="article"></head><body><article>{body}</article>'


def scaling(report):
    for kind, usual, large in (
        ("documentation", reference_page(100), reference_page(1000)),
        ("article", news_page(100), news_page(1000)),
    ):
        small, big = measure.alternating(7, partial(ours, usual), partial(ours, large))
        detail = f"{len(usual) // 1000} kB in {1000 * small:.0f} ms, {len(large) // 1000} kB in {1000 * big:.0f} ms"
        report.figure(f"{kind} ten times the size: time ratio", big / small, detail, at_most=13)


def responsiveness(report):
    """Small calls, made one after another for as long as a huge page is being converted."""
    with measure.scratch(), Site() as site:
        small = site.serve("/small", html(reference_page(3), Cache_Control="no-store"))
        huge = site.serve("/huge", Reply(reference_page(8000).encode()))
        with Wire(command_of("web", "--allow-host", site.host)) as web:
            for call in [web.start("read_webpage", url=small) for _ in range(4)]:  # Starts the workers.
                web.finish(call)
            alone = [measure.seconds(lambda: web.call("read_webpage", url=small)) for _ in range(50)]
            started, call, beside = time.perf_counter(), web.start("read_webpage", url=huge), []
            while call not in web._replies:
                beside.append(measure.seconds(lambda: web.call("read_webpage", url=small)))
            whole = time.perf_counter() - started
            assert not web.finish(call).is_error
    detail = f"{len(beside)} calls in {whole:.1f} s; median {1000 * statistics.median(beside):.0f} ms"
    detail += f", and {1000 * statistics.median(alone):.0f} ms alone"
    report.figure("slowest small call / the 8 MB page beside it", max(beside) / whole, detail, at_most=0.2)


if __name__ == "__main__":
    measure.run(documentation, articles, kinds, scaling, responsiveness, site_search, generators, applications)
