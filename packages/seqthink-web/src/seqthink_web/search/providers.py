"""The five providers, in the order in which they are tried."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from seqthink_common.cli.settings import Settings
from seqthink_common.errors import ToolError
from seqthink_common.text import one_line
from seqthink_web import settings as names
from seqthink_web.net.messages import Request, Response
from seqthink_web.net.retries import retry_after
from seqthink_web.search.provider import Provider, Results, complaint_in, dig, json_of, objects_at
from seqthink_web.search.queries import LONGEST_SNIPPET, Query, hit_from, without_markup

_QUOTA_SPENT = "The quota or credit is spent."
_DAYS = {"day": 1, "week": 7, "month": 31, "year": 365}


@dataclass(frozen=True)
class Brave(Provider):
    name = "brave"
    setup = "set BRAVE_API_KEY"
    path = "/res/v1/web/search"

    key: str = field(repr=False)

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        return cls(settings[names.BRAVE_URL], key) if (key := settings[names.BRAVE_KEY]) else None

    def request(self, query: Query, page: int) -> Request:
        text = query.with_site_operator
        if len(text) > 400 or len(text.split()) > 50:
            raise ToolError("A query may have at most 400 characters and 50 words. Shorten it.")
        freshness = query.freshness and f"p{query.freshness[0]}"
        parameters = {"q": text, "count": query.count, "freshness": freshness}
        plain_web_results = {"text_decorations": "false", "result_filter": "web,query"}
        return self._get({**parameters, **plain_web_results}, {"X-Subscription-Token": self.key})  # type: ignore[dict-item]

    def results(self, reply: Mapping[str, Any], query: Query) -> Results:
        hits = [
            hit_from(
                without_markup(i.get("title")), i.get("url"), without_markup(i.get("description")), i.get("page_age")
            )
            for i in objects_at(reply, "web", "results")
        ]
        altered = dig(reply, "query", "altered")
        return Results(hits, caveat=f"Brave searched instead for: {one_line(str(altered), 400)}" if altered else None)

    def remedy(self, response: Response) -> str | None:
        status, code = response.head.status, dig(json_of(response), "error", "code")
        if status == 402 or code in ("QUOTA_LIMITED", "USAGE_LIMIT_EXCEEDED", "CREDIT_EXHAUSTED"):
            return _QUOTA_SPENT
        if status in (401, 403) or code == "SUBSCRIPTION_TOKEN_INVALID":
            return "The key was refused: check BRAVE_API_KEY."
        return None

    def retry_advice(self, response: Response) -> float | None:
        wait = super().retry_advice(response)
        if wait is None or response.head.status != 429:
            return wait
        # The first value is for the limit a second. The next is for the month, and is never waited for.
        return max(wait, retry_after(response.head.headers.get("x-ratelimit-reset", "1").split(",")[0].strip(), 0))


@dataclass(frozen=True)
class Exa(Provider):
    name = "exa"
    setup = "set EXA_API_KEY"
    path = "/search"

    key: str = field(repr=False)

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        return cls(settings[names.EXA_URL], key) if (key := settings[names.EXA_KEY]) else None

    def request(self, query: Query, page: int) -> Request:
        since = query.freshness and datetime.now(UTC) - timedelta(days=_DAYS[query.freshness])
        fields = {
            "query": query.text,
            "numResults": query.count,
            "includeDomains": query.site and [query.site],
            "startPublishedDate": since and since.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "contents": {"highlights": {"maxCharacters": LONGEST_SNIPPET}},
        }
        return self._post(fields, {"x-api-key": self.key})

    def results(self, reply: Mapping[str, Any], query: Query) -> Results:
        return Results(
            [
                hit_from(i.get("title"), i.get("url"), i.get("highlights") or i.get("text"), i.get("publishedDate"))
                for i in objects_at(reply, "results")
            ]
        )

    def remedy(self, response: Response) -> str | None:
        return {401: "The key was refused: check EXA_API_KEY.", 402: _QUOTA_SPENT}.get(response.head.status)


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
        key, engine = settings[names.GOOGLE_KEY], settings[names.GOOGLE_ENGINE]
        return cls(settings[names.GOOGLE_URL], key, engine) if key and engine else None

    def request(self, query: Query, page: int) -> Request:
        parameters: dict[str, str | int | None] = {
            "key": self.key,
            "cx": self.engine,
            "q": query.text,
            "num": min(query.count, 10),
            "start": 10 * page + 1 if page else None,
            "dateRestrict": query.freshness and f"{query.freshness[0]}1",
            "siteSearch": query.site,
            "siteSearchFilter": query.site and "i",
        }
        return self._get(parameters, {})

    def results(self, reply: Mapping[str, Any], query: Query) -> Results:
        date = ("pagemap", "metatags", 0, "article:published_time")
        hits = [
            hit_from(i.get("title"), i.get("link"), i.get("snippet"), dig(i, *date)) for i in objects_at(reply, "items")
        ]
        return Results(hits, has_more=query.count > 10 and bool(dig(reply, "queries", "nextPage")))

    def remedy(self, response: Response) -> str | None:
        reason = dig(json_of(response), "error", "errors", 0, "reason")
        if "per day" in complaint_in(response).lower() or reason == "dailyLimitExceeded":
            return "The day's quota is spent."
        is_refused = response.head.status in (400, 401, 403)
        return "Check GOOGLE_SEARCH_API_KEY and GOOGLE_SEARCH_CX." if is_refused else None


@dataclass(frozen=True)
class Tavily(Provider):
    name = "tavily"
    setup = "set TAVILY_API_KEY, or start seqthink-web with --tavily-keyless"
    path = "/search"

    key: str | None = field(repr=False)

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        key = settings[names.TAVILY_KEY]
        return cls(settings[names.TAVILY_URL], key) if key or settings[names.TAVILY_KEYLESS] else None

    def request(self, query: Query, page: int) -> Request:
        if len(query.text) > 400:
            raise ToolError("A query may have at most 400 characters. Shorten it.")
        fields = {
            "query": query.text,
            "max_results": query.count,
            "time_range": query.freshness,
            "include_domains": query.site and [query.site],
            "include_published_date": True,
        }
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {"X-Tavily-Access-Mode": "keyless"}
        return self._post(fields, headers)

    def results(self, reply: Mapping[str, Any], query: Query) -> Results:
        return Results(
            [
                hit_from(i.get("title"), i.get("url"), i.get("content"), i.get("published_date"))
                for i in objects_at(reply, "results")
            ]
        )

    def remedy(self, response: Response) -> str | None:
        status, wait = response.head.status, dig(json_of(response), "error", "retry_after_seconds")
        if isinstance(wait, int | float) and wait > 10:
            return f"The keyless limit is reached for the next {wait:.0f} seconds. A key in TAVILY_API_KEY lifts it."
        if status == 401:
            return "The key was refused: check TAVILY_API_KEY." if self.key else "Set a key in TAVILY_API_KEY."
        return _QUOTA_SPENT if status in (432, 433) else None

    def retry_advice(self, response: Response) -> float | None:
        wait, asked = super().retry_advice(response), dig(json_of(response), "error", "retry_after_seconds")
        return max(wait, asked) if wait is not None and isinstance(asked, int | float) else wait


@dataclass(frozen=True)
class Searxng(Provider):
    name = "searxng"
    setup = "set SEARXNG_URL to an instance that has the json format switched on"
    path = "/search"

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        return cls(url) if (url := settings[names.SEARXNG_URL]) else None

    def request(self, query: Query, page: int) -> Request:
        # To SearXNG, a word that starts with ! : or < picks an engine, a language or a timeout.
        text = re.sub(r'(?<!\S)[!:<][^\s"]*', r'"\g<0>"', query.with_site_operator)
        return self._get({"q": text, "format": "json", "pageno": page + 1, "time_range": query.freshness}, {})

    def results(self, reply: Mapping[str, Any], query: Query) -> Results:
        items = objects_at(reply, "results")
        hits = [hit_from(i.get("title"), i.get("url"), i.get("content"), i.get("publishedDate")) for i in items]
        if query.site:  # Not every engine behind it obeys site:.
            on_site = re.compile(rf"https?://([\w-]+\.)*{re.escape(query.site)}(?![\w.@-])", re.IGNORECASE)
            hits = [hit for hit in hits if hit and on_site.match(hit.url)]
        failed = reply.get("unresponsive_engines")
        engines = ", ".join(f"{dig(pair, 0)} ({dig(pair, 1)})" for pair in failed) if isinstance(failed, list) else ""
        caveat = engines and f"These engines did not answer: {one_line(engines, 300)}."
        # It never says that a page is the last. After a short one, another request would only feed its rate limiter.
        return Results(hits, has_more=len(items) >= 5, caveat=caveat or None)

    def remedy(self, response: Response) -> str | None:
        return {
            403: "The instance does not serve JSON: add json to search.formats in its settings.yml.",
            429: "The instance's limiter turned the search away: set server.limiter to false in its settings.yml.",
        }.get(response.head.status)


PROVIDERS: tuple[type[Provider], ...] = (Brave, Exa, Tavily, Searxng, Google)
"""In the order in which they are asked. Google is last, because its service ends on 2027-01-01."""
