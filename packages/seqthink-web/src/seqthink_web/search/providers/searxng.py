"""A SearXNG instance, which asks other engines in its turn."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from seqthink_common.state.settings import Settings
from seqthink_common.text import one_line
from seqthink_web.net.messages import Request, Response
from seqthink_web.search.provider import Provider, Results
from seqthink_web.search.queries import Hit, Query, hit_from
from seqthink_web.search.replies import dig, objects_at
from seqthink_web.settings import SEARXNG_URL

# To SearXNG, a word that starts with ! : or < picks an engine, a language or a timeout.
_SPECIAL_WORD = re.compile(r'(?<!\S)[!:<][^\s"]*')
_FULL_PAGE = 5
_REMEDIES = {
    403: "The instance does not serve JSON: add json to search.formats in its settings.yml.",
    429: "The instance's limiter turned the search away: set server.limiter to false in its settings.yml.",
}


@dataclass(frozen=True)
class Searxng(Provider):
    name = "searxng"
    setup = "set SEARXNG_URL to an instance that has the json format switched on"
    path = "/search"

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        url = settings[SEARXNG_URL]
        return cls(url) if url else None

    def request(self, query: Query, page: int) -> Request:
        text = _SPECIAL_WORD.sub(r'"\g<0>"', query.with_site_operator)
        return self._get({"q": text, "format": "json", "pageno": page + 1, "time_range": query.freshness}, {})

    def results(self, reply: Mapping[str, Any], query: Query) -> Results:
        items = objects_at(reply, "results")
        hits: list[Hit | None] = []
        for item in items:
            hit = hit_from(item.get("title"), item.get("url"), item.get("content"), item.get("publishedDate"))
            if hit and _is_on_site(hit, query.site):
                hits.append(hit)
        # It never says that a page is the last. After a short one, another request would only feed its rate limiter.
        return Results(hits, has_more=len(items) >= _FULL_PAGE, caveat=_about_silent_engines(reply))

    def remedy(self, response: Response) -> str | None:
        return _REMEDIES.get(response.head.status)


def _is_on_site(hit: Hit, site: str | None) -> bool:
    """Not every engine behind the instance obeys `site:`."""
    if site is None:
        return True
    subdomains = r"(?:[\w-]+\.)*"
    end_of_name = r"(?![\w.@-])"
    return bool(re.match(f"https?://{subdomains}{re.escape(site)}{end_of_name}", hit.url, re.IGNORECASE))


def _about_silent_engines(reply: Mapping[str, Any]) -> str | None:
    failures = reply.get("unresponsive_engines")  # Each is an engine and a reason.
    if not failures or not isinstance(failures, list):
        return None
    engines = ", ".join(f"{dig(failure, 0)} ({dig(failure, 1)})" for failure in failures)
    return f"These engines did not answer: {one_line(engines, 300)}."
