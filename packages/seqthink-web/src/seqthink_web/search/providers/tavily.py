"""Tavily, with a key or without one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from seqthink_common.errors import ToolError
from seqthink_common.state.settings import Settings
from seqthink_web.net.messages import Request, Response
from seqthink_web.search.provider import QUOTA_SPENT, Provider, Results
from seqthink_web.search.queries import Query, hit_from
from seqthink_web.search.replies import dig, json_of, objects_at
from seqthink_web.settings import TAVILY_KEY, TAVILY_KEYLESS, TAVILY_URL

_LONGEST_QUERY = 400
_LONGEST_WAIT_SECONDS = 10
_QUOTA_STATUSES = (432, 433)


@dataclass(frozen=True)
class Tavily(Provider):
    name = "tavily"
    setup = "set TAVILY_API_KEY, or start seqthink-web with --tavily-keyless"
    path = "/search"

    key: str | None = field(repr=False)

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        key = settings[TAVILY_KEY]
        return cls(settings[TAVILY_URL], key) if key or settings[TAVILY_KEYLESS] else None

    def request(self, query: Query, page: int) -> Request:
        if len(query.text) > _LONGEST_QUERY:
            raise ToolError(f"A query may have at most {_LONGEST_QUERY} characters. Shorten it.")
        fields = {
            "query": query.text,
            "max_results": query.count,
            "time_range": query.freshness,
            "include_domains": [query.site] if query.site else None,
            "include_published_date": True,
        }
        if self.key:
            return self._post(fields, {"Authorization": f"Bearer {self.key}"})
        return self._post(fields, {"X-Tavily-Access-Mode": "keyless"})

    def results(self, reply: Mapping[str, Any], query: Query) -> Results:
        hits = []
        for item in objects_at(reply, "results"):
            hits.append(hit_from(item.get("title"), item.get("url"), item.get("content"), item.get("published_date")))
        return Results(hits)

    def remedy(self, response: Response) -> str | None:
        wait = _asked_wait(response)
        if wait > _LONGEST_WAIT_SECONDS:
            return f"The keyless limit is reached for the next {wait:.0f} seconds. A key in TAVILY_API_KEY lifts it."
        if response.head.status == 401:
            return "The key was refused: check TAVILY_API_KEY." if self.key else "Set a key in TAVILY_API_KEY."
        if response.head.status in _QUOTA_STATUSES:
            return QUOTA_SPENT
        return None

    def retry_advice(self, response: Response) -> float | None:
        wait = super().retry_advice(response)
        return None if wait is None else max(wait, _asked_wait(response))


def _asked_wait(response: Response) -> float:
    """The seconds that the body of a refusal asks us to wait, or 0."""
    seconds = dig(json_of(response), "error", "retry_after_seconds")
    return seconds if isinstance(seconds, int | float) else 0
