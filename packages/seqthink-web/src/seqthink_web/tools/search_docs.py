"""The tool that searches one documentation site."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from pydantic import Field

from seqthink_common.errors import ToolError
from seqthink_common.receipts.observation import Observation
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import DataReply, without_empty
from seqthink_common.server.service import Call, Effects, Tool
from seqthink_common.text import fold_space, plural, some_of, valid_unicode
from seqthink_web.documents.injection import warning_about
from seqthink_web.net.urls import parse_url
from seqthink_web.sites.searcher import Answer, SiteSearcher
from seqthink_web.sites.store.frontier import MOST_BYTES
from seqthink_web.sites.store.words import query_words

DESCRIPTION = (
    "Search one documentation site, in the version and language of url. Needs no key. Returns the best sections; "
    "open one with read_webpage. While the reply has indexing, asking again may find more."
)

_MOST_NAMED = 3

_Warning = tuple[str, str]
"""A kind and a message."""


class DocsArguments(Arguments):
    other_names: ClassVar[Mapping[str, str]] = {"site": "url", "max_results": "count", "limit": "count"}

    url: str = Field(description="Any page of the site")
    query: str = Field(max_length=1000, description="A name, or keywords")
    count: int = Field(5, ge=1, le=20, description="Default 5")


def search_docs(searcher: SiteSearcher) -> Tool[Any]:
    async def run(arguments: DocsArguments, call: Call) -> DataReply:
        url = parse_url(arguments.url)
        if url.userinfo:
            raise ToolError("search_docs keeps what it reads on the disk, so it takes no user or password in url.")
        query = valid_unicode(fold_space(arguments.query))
        if not query_words(query):
            raise ToolError("The query has no words. Give a name or keywords; for an operator, give what it is called.")
        url = url.copy_with(raw_path=url.raw_path, fragment=None)  # An empty path becomes a slash.
        answer = await searcher.search(url, query, arguments.count, call.deadline)
        outcome = f"{plural(len(answer.results), 'result')} from {answer.root}"
        return DataReply(_data(answer, searcher.limits.pages), observed=Observation(query, outcome))

    effects = Effects(read_only=True, destructive=False, idempotent=True, open_world=True)
    return Tool("search_docs", DESCRIPTION, DocsArguments, run, effects)


def _data(answer: Answer, most_pages: int) -> dict[str, Any]:
    progress = answer.progress
    results = [{"url": result.url, "title": result.title, "snippet": result.snippet} for result in answer.results]
    indexing = None
    if not progress.is_finished:
        indexing = {"read": progress.read, "known": progress.read + progress.unread}
    found = (*_about_the_crawl(answer, most_pages), *_about_the_gaps(answer), *_about_the_results(answer))
    warnings = [{"kind": kind, "message": message} for kind, message in found]
    return {"results": results, **without_empty(site=answer.root, indexing=indexing, warnings=warnings)}


def _about_the_crawl(answer: Answer, most_pages: int) -> Iterator[_Warning]:
    progress = answer.progress
    if progress.is_at_limit:
        limit = f"{plural(most_pages, 'page')} (--site-pages) or {MOST_BYTES // 2**20} MB"
        unread = plural(progress.unread, "page")
        yield "limit", f"Reading stopped at the limit of {limit}, with at least {unread} unread."
    if answer.trouble:
        yield "stopped", f"Reading has stopped, and a later search takes it up again. {answer.trouble}"


def _about_the_gaps(answer: Answer) -> Iterator[_Warning]:
    progress = answer.progress
    gaps = answer.gaps
    if gaps.scripted:
        pages = f"{plural(len(gaps.scripted), 'page')} ({some_of(gaps.scripted, _MOST_NAMED)})"
        yield "partial", f"{pages} had no text without JavaScript, which a search does not run. read_webpage does."
    elif progress.is_finished and progress.read <= 1 and not answer.results:
        yield "partial", "No further pages were found: the site may need JavaScript. Try read_webpage with query."
    skipped = []
    if progress.forbidden:
        skipped.append(f"{plural(progress.forbidden, 'page')} that robots.txt forbids")
    if gaps.failed:
        failures = [f"{address} ({problem.rstrip('.')})" for address, problem in gaps.failed.items()]
        skipped.append(f"{plural(len(failures), 'page')} that could not be read: {some_of(failures, _MOST_NAMED)}")
    if skipped:
        yield "skipped", f"Not searched: {', and '.join(skipped)}."


def _about_the_results(answer: Answer) -> Iterator[_Warning]:
    stale = {}
    for number, result in enumerate(answer.results, 1):
        if result.page in answer.not_refreshed:
            stale[str(number)] = answer.not_refreshed[result.page]
        for message in warning_about(f"{result.title}\n{result.snippet}", f"Result {number}"):
            yield "prompt_injection", message
    if stale:
        first_problem = next(iter(stale.values()))
        yield "stale", f"Result {', '.join(stale)} could not be refreshed, and may be out of date. {first_problem}"
