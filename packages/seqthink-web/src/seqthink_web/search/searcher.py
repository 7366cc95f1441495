"""Asks one provider after another until one answers."""

import time
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from seqthink_common.errors import ToolError
from seqthink_common.state.settings import Settings
from seqthink_common.text import one_line, shorten
from seqthink_web.net.cache import Cache, lifetime
from seqthink_web.net.client import Client
from seqthink_web.net.messages import Response
from seqthink_web.net.session import Session
from seqthink_web.search.provider import Provider
from seqthink_web.search.providers import PROVIDERS
from seqthink_web.search.queries import Hit, Query
from seqthink_web.search.replies import complaint_in, json_of
from seqthink_web.settings import CACHE_SECONDS

WAYS_TO_SEARCH = (
    "With no sign-up: start seqthink-web with --tavily-keyless (or SEQTHINK_TAVILY_KEYLESS=1), which sends queries to "
    "Tavily under a low rate limit, or set SEARXNG_URL to a SearXNG instance. With a key: set BRAVE_API_KEY, "
    "EXA_API_KEY or TAVILY_API_KEY. Existing users of Google's service can set GOOGLE_SEARCH_API_KEY and "
    "GOOGLE_SEARCH_CX until it ends on 2027-01-01."
)
SECONDS_BEFORE_MOVING_ON = 15

_MOST_PAGES = 3
_CACHED_BYTES = 4 * 1024 * 1024


WarningKind = Literal["provider_failed", "partial", "provider_note"]


class SearchWarning(NamedTuple):
    kind: WarningKind
    message: str


@dataclass(frozen=True)
class Answer:
    provider: str
    hits: tuple[Hit, ...]
    warnings: tuple[SearchWarning, ...]
    is_cached: bool = False


def configured_providers(settings: Settings) -> list[Provider]:
    """The providers that the user has set up, in the order in which they are asked."""
    providers = [kind.configured(settings) for kind in PROVIDERS]
    return [provider for provider in providers if provider]


class Searcher:
    def __init__(self, client: Client, settings: Settings) -> None:
        self._client = client
        self._providers = configured_providers(settings)
        self._sessions = {provider.name: Session() for provider in self._providers}
        self._mask = settings.mask_secrets
        self._cache_seconds = settings[CACHE_SECONDS]
        self._cache: Cache[Answer] = Cache(_CACHED_BYTES)

    async def search(self, query: Query, name: str | None, deadline: float) -> Answer:
        """The answer of the provider `name`, or with None of the first that has one. Raises SeqthinkError."""
        providers = self._chosen(name, query.site)
        for provider in providers:
            cached = self._cache.get((provider.name, query))
            if cached:
                return replace(cached.value, is_cached=True)
        failures: list[str] = []
        for provider in providers:
            share = _share_of(deadline, providers_left=len(providers) - len(failures))
            try:
                answer = await self._ask(provider, query, share)
            except ToolError as error:
                failures.append(self._mask(f"{provider.name} failed: {error} {provider.notice}".strip()))
            else:
                moved_on = [SearchWarning("provider_failed", failure) for failure in failures]
                return replace(answer, warnings=(*moved_on, *answer.warnings))
        raise ToolError("\n".join(failures))

    def _chosen(self, name: str | None, site: str | None) -> list[Provider]:
        """The providers to ask. If there is none, a ToolError says how to set one up."""
        chosen = [provider for provider in self._providers if name in (None, provider.name)]
        if chosen:
            return chosen
        if not self._providers:
            instead = f'search_docs needs none: call it with url="https://{site}" and the same query. ' if site else ""
            raise ToolError(f"No search provider is configured; the user can set one up. {instead}{WAYS_TO_SEARCH}")
        setup = next(kind.setup for kind in PROVIDERS if kind.name == name)
        others = ", ".join(provider.name for provider in self._providers)
        raise ToolError(f"{name} is not configured; the user can {setup}. Leave provider out to use {others}.")

    async def _ask(self, provider: Provider, query: Query, deadline: float) -> Answer:
        """Get pages from one provider until there are enough hits, and cache its answer."""
        hits: dict[str, Hit] = {}
        messages: dict[WarningKind, str] = {}
        cache_seconds = self._cache_seconds
        session = self._sessions[provider.name]
        for page in range(_MOST_PAGES):
            try:
                request = provider.request(query, page)
                response = await self._client.send(request, deadline, provider.retry_advice, session)
                results = provider.results(self._reply_in(response, provider), query)
            except ToolError as error:
                if not hits:
                    raise
                messages["partial"] = self._mask(f"Further results could not be had: {error}")
                cache_seconds = 0
                break
            cache_seconds = lifetime(response.head.headers.get("cache-control", ""), cache_seconds)
            count_before = len(hits)
            for hit in filter(None, results.hits):
                hits.setdefault(hit.url, hit)
            if results.caveat:
                messages["provider_note"] = results.caveat
            if len(hits) >= query.count or len(hits) == count_before or not results.has_more:
                break

        if messages and not hits:  # That is more likely a passing fault than the truth.
            cache_seconds = 0
        warnings = tuple(SearchWarning(kind, message) for kind, message in messages.items())
        answer = Answer(provider.name, tuple(hits.values())[: query.count], warnings)
        self._cache.put((provider.name, query), answer, len(repr(answer)), cache_seconds)
        return answer

    def _reply_in(self, response: Response, provider: Provider) -> dict[str, object]:
        """The JSON object of a successful response. For any other, a ToolError says all that is known."""
        head = response.head
        reply = json_of(response)
        if head.is_success and isinstance(reply, dict) and not reply.get("error"):
            return reply
        sentences = [f"{head.status_line}.", provider.remedy(response)]
        if head.is_success and not isinstance(reply, dict):
            sentences.append("The reply is not the JSON that was expected: check the provider's address.")
        wait = head.headers.get("retry-after")
        if wait:
            sentences.append(f"Retry-After is {one_line(wait, 40)}.")
        # Masked before it is cut, since half a key would not be recognised.
        complaint = shorten(self._mask(complaint_in(response)), 250)
        if complaint:
            sentences.append(f"It says: {complaint.rstrip('.')}.")
        raise ToolError(" ".join(filter(None, sentences)))


def _share_of(deadline: float, providers_left: int) -> float:
    """The deadline for the next provider. One that hangs must leave time for those after it."""
    if providers_left == 1:
        return deadline
    now = time.monotonic()
    return now + min(SECONDS_BEFORE_MOVING_ON, (deadline - now) / 2)
