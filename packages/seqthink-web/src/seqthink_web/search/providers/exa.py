"""Exa."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from seqthink_common.state.settings import Settings
from seqthink_web.net.messages import Request, Response
from seqthink_web.search.provider import QUOTA_SPENT, Provider, Results
from seqthink_web.search.queries import LONGEST_SNIPPET, Query, hit_from
from seqthink_web.search.replies import objects_at
from seqthink_web.settings import EXA_KEY, EXA_URL

_DAYS = {"day": 1, "week": 7, "month": 31, "year": 365}
_REMEDIES = {401: "The key was refused: check EXA_API_KEY.", 402: QUOTA_SPENT}


@dataclass(frozen=True)
class Exa(Provider):
    name = "exa"
    setup = "set EXA_API_KEY"
    path = "/search"

    key: str = field(repr=False)

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        key = settings[EXA_KEY]
        return cls(settings[EXA_URL], key) if key else None

    def request(self, query: Query, page: int) -> Request:
        fields: dict[str, object] = {"query": query.text, "numResults": query.count}
        if query.site:
            fields["includeDomains"] = [query.site]
        if query.freshness:
            since = datetime.now(UTC) - timedelta(days=_DAYS[query.freshness])
            fields["startPublishedDate"] = since.strftime("%Y-%m-%dT%H:%M:%S.000Z")
        fields["contents"] = {"highlights": {"maxCharacters": LONGEST_SNIPPET}}
        return self._post(fields, {"x-api-key": self.key})

    def results(self, reply: Mapping[str, Any], query: Query) -> Results:
        hits = []
        for item in objects_at(reply, "results"):
            snippet = item.get("highlights") or item.get("text")
            hits.append(hit_from(item.get("title"), item.get("url"), snippet, item.get("publishedDate")))
        return Results(hits)

    def remedy(self, response: Response) -> str | None:
        return _REMEDIES.get(response.head.status)
