"""Brave Search."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from seqthink_common.errors import ToolError
from seqthink_common.state.settings import Settings
from seqthink_common.text import one_line
from seqthink_web.net.messages import Request, Response
from seqthink_web.net.retries import retry_after
from seqthink_web.search.provider import QUOTA_SPENT, Provider, Results
from seqthink_web.search.queries import Query, hit_from, without_markup
from seqthink_web.search.replies import dig, json_of, objects_at
from seqthink_web.settings import BRAVE_KEY, BRAVE_URL

_LONGEST_QUERY = 400
_MOST_WORDS = 50
_FRESHNESS = {"day": "pd", "week": "pw", "month": "pm", "year": "py"}
_QUOTA_CODES = ("QUOTA_LIMITED", "USAGE_LIMIT_EXCEEDED", "CREDIT_EXHAUSTED")


@dataclass(frozen=True)
class Brave(Provider):
    name = "brave"
    setup = "set BRAVE_API_KEY"
    path = "/res/v1/web/search"

    key: str = field(repr=False)

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        key = settings[BRAVE_KEY]
        return cls(settings[BRAVE_URL], key) if key else None

    def request(self, query: Query, page: int) -> Request:
        text = query.with_site_operator
        if len(text) > _LONGEST_QUERY or len(text.split()) > _MOST_WORDS:
            raise ToolError(
                f"A query may have at most {_LONGEST_QUERY} characters and {_MOST_WORDS} words. Shorten it."
            )
        parameters: dict[str, str | int | None] = {
            "q": text,
            "count": query.count,
            "freshness": _FRESHNESS[query.freshness] if query.freshness else None,
            "text_decorations": "false",
            "result_filter": "web,query",
        }
        return self._get(parameters, {"X-Subscription-Token": self.key})

    def results(self, reply: Mapping[str, Any], query: Query) -> Results:
        hits = []
        for item in objects_at(reply, "web", "results"):
            title = without_markup(item.get("title"))
            snippet = without_markup(item.get("description"))
            hits.append(hit_from(title, item.get("url"), snippet, item.get("page_age")))
        altered_query = dig(reply, "query", "altered")
        if altered_query:
            return Results(hits, caveat=f"Brave searched instead for: {one_line(str(altered_query), _LONGEST_QUERY)}")
        return Results(hits)

    def remedy(self, response: Response) -> str | None:
        status = response.head.status
        code = dig(json_of(response), "error", "code")
        if status == 402 or code in _QUOTA_CODES:
            return QUOTA_SPENT
        if status in (401, 403) or code == "SUBSCRIPTION_TOKEN_INVALID":
            return "The key was refused: check BRAVE_API_KEY."
        return None

    def retry_advice(self, response: Response) -> float | None:
        wait = super().retry_advice(response)
        if wait is None or response.head.status != 429:
            return wait
        # The first value is for the limit a second. The next is for the month, and is never waited for.
        resets = response.head.headers.get("x-ratelimit-reset", "1").split(",")
        return max(wait, retry_after(resets[0].strip(), now=0))
