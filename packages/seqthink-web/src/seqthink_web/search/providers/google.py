"""Google's Custom Search."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from seqthink_common.state.settings import Settings
from seqthink_web.net.messages import Request, Response
from seqthink_web.search.provider import Provider, Results
from seqthink_web.search.queries import Query, hit_from
from seqthink_web.search.replies import complaint_in, dig, json_of, objects_at
from seqthink_web.settings import GOOGLE_ENGINE, GOOGLE_KEY, GOOGLE_URL

_PAGE_SIZE = 10
_FRESHNESS = {"day": "d1", "week": "w1", "month": "m1", "year": "y1"}


@dataclass(frozen=True)
class Google(Provider):
    name = "google"
    setup = "set GOOGLE_SEARCH_API_KEY and GOOGLE_SEARCH_CX (closed to new users, and ends on 2027-01-01)"
    path = "/customsearch/v1"
    notice = "Google ends this service on 2027-01-01 and takes no new users: move to Brave, Exa, Tavily or SearXNG."

    key: str = field(repr=False)
    engine: str

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        key, engine = settings[GOOGLE_KEY], settings[GOOGLE_ENGINE]
        return cls(settings[GOOGLE_URL], key, engine) if key and engine else None

    def request(self, query: Query, page: int) -> Request:
        parameters: dict[str, str | int | None] = {
            "key": self.key,
            "cx": self.engine,
            "q": query.text,
            "num": min(query.count, _PAGE_SIZE),
        }
        if page > 0:
            parameters["start"] = _PAGE_SIZE * page + 1
        if query.freshness:
            parameters["dateRestrict"] = _FRESHNESS[query.freshness]
        if query.site:
            parameters["siteSearch"] = query.site
            parameters["siteSearchFilter"] = "i"  # Include the site, rather than exclude it.
        return self._get(parameters, {})

    def results(self, reply: Mapping[str, Any], query: Query) -> Results:
        hits = []
        for item in objects_at(reply, "items"):
            date = dig(item, "pagemap", "metatags", 0, "article:published_time")
            hits.append(hit_from(item.get("title"), item.get("link"), item.get("snippet"), date))
        has_next_page = bool(dig(reply, "queries", "nextPage"))
        return Results(hits, has_more=has_next_page and query.count > _PAGE_SIZE)

    def remedy(self, response: Response) -> str | None:
        reason = dig(json_of(response), "error", "errors", 0, "reason")
        if reason == "dailyLimitExceeded" or "per day" in complaint_in(response).lower():
            return "The day's quota is spent."
        if response.head.status in (400, 401, 403):
            return "Check GOOGLE_SEARCH_API_KEY and GOOGLE_SEARCH_CX."
        return None
