"""search_docs."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from pydantic import Field

from seqthink_common.errors import ToolError
from seqthink_common.receipts.observation import Observation
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import DataReply, without_empty
from seqthink_common.server.service import Call, Effects, Tool
from seqthink_common.text import fold_space, plural, valid_unicode
from seqthink_web.documents.injection import warning_about
from seqthink_web.net.urls import parse_url
from seqthink_web.sites.frontier import MOST_BYTES
from seqthink_web.sites.searcher import Answer, SiteSearcher
from seqthink_web.sites.words import query_words

DESCRIPTION = (
    "Search one documentation site, in the version and language of url. Needs no key. Returns the best sections; "
    "open one with read_webpage. While the reply has indexing, asking again may find more."
)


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
        url = url.copy_with(raw_path=url.raw_path, fragment=None)
        answer = await searcher.search(url, query, arguments.count, call.deadline)
        outcome = f"{plural(len(answer.results), 'result')} from {answer.root}"
        return DataReply(_data(answer, searcher.limits.pages), observed=Observation(query, outcome))

    effects = Effects(read_only=True, destructive=False, idempotent=True, open_world=True)
    return Tool("search_docs", DESCRIPTION, DocsArguments, run, effects)


def _data(answer: Answer, most_pages: int) -> dict[str, Any]:
    progress = answer.progress
    results = [{"url": result.url, "title": result.title, "snippet": result.snippet} for result in answer.results]
    indexing = None if progress.is_finished else {"read": progress.read, "known": progress.read + progress.unread}
    warnings = [{"kind": kind, "message": message} for kind, message in _warnings(answer, most_pages)]
    return {"results": results, **without_empty(site=answer.root, indexing=indexing, warnings=warnings)}


def _warnings(answer: Answer, most_pages: int) -> Iterator[tuple[str, str]]:
    progress = answer.progress
    if progress.is_at_limit:
        limit = f"{plural(most_pages, 'page')} (--site-pages) or {MOST_BYTES // 2**20} MB"
        yield (
            "limit",
            f"Reading stopped at the limit of {limit}, with at least {plural(progress.unread, 'page')} unread.",
        )
    if progress.is_finished and progress.read <= 1 and not answer.results:
        yield "partial", "No further pages were found: the site may need JavaScript. Try read_webpage with query."
    if answer.trouble:
        yield "stopped", f"Reading has stopped, and a later search takes it up again. {answer.trouble}"
    causes = {"that robots.txt forbids": progress.forbidden, "that could not be read": progress.failed}
    if skipped := [f"{plural(count, 'page')} {cause}" for cause, count in causes.items() if count]:
        yield "skipped", f"Not searched: {', and '.join(skipped)}."
    for number, result in enumerate(answer.results, 1):
        for message in warning_about(f"{result.title}\n{result.snippet}", f"Result {number}"):
            yield "prompt_injection", message
