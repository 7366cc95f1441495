"""The tool that searches the web through a provider."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, ClassVar, Literal

from pydantic import Field

from seqthink_common.injection import find_injections
from seqthink_common.receipts.observation import Observation
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import DEFAULT_LENGTH, DataReply, take_within, without_empty
from seqthink_common.server.service import Call, Effects, Tool
from seqthink_common.text import plural
from seqthink_web.documents.injection import warning_about
from seqthink_web.search.queries import MOST_HITS, Freshness, Hit, Query
from seqthink_web.search.searcher import Answer, Searcher

DESCRIPTION = (
    "Search the web. Returns results, each with its title, url, snippet and, when known, date, and the provider that "
    "answered. Open a result with read_webpage. The receipt can be cited as evidence."
)

_ROOM_FOR_WARNINGS = 4_000


class SearchArguments(Arguments):
    other_names: ClassVar[Mapping[str, str]] = {"max_results": "count", "num_results": "count"}

    query: str = Field(max_length=2000)
    provider: Literal["brave", "exa", "google", "tavily", "searxng"] | None = Field(
        None, description="Leave out to use the first that is set up and works"
    )
    count: int = Field(10, ge=1, le=MOST_HITS, description="Default 10")
    freshness: Freshness | None = Field(None, description="Only results from the last day, week, month or year")
    site: str | None = Field(None, description="Only results from this domain, such as docs.python.org")


def web_search(searcher: Searcher) -> Tool[Any]:
    async def run(arguments: SearchArguments, call: Call) -> DataReply:
        query = Query.of(arguments.query, arguments.count, arguments.freshness, arguments.site)
        answer = await searcher.search(query, arguments.provider, call.deadline)
        call.cache_hit = answer.is_cached
        data = _data(answer)
        outcome = f"{plural(len(data['results']), 'result')} from {answer.provider}"
        return DataReply(data, observed=Observation(query.text, outcome))

    effects = Effects(read_only=True, destructive=False, idempotent=True, open_world=True)
    return Tool("web_search", DESCRIPTION, SearchArguments, run, effects)


def _data(answer: Answer) -> dict[str, Any]:
    results = take_within((without_empty(**asdict(hit)) for hit in answer.hits), DEFAULT_LENGTH - _ROOM_FOR_WARNINGS)
    warnings = [{"kind": kind, "message": message} for kind, message in answer.warnings]
    left_out = len(answer.hits) - len(results)
    if left_out:
        warnings.append({"kind": "truncated", "message": f"{plural(left_out, 'more result')} did not fit."})
    for message in _injection_warning(answer.hits[: len(results)]):
        warnings.append({"kind": "prompt_injection", "message": message})
    extras = without_empty(cached=answer.is_cached or None, warnings=warnings)
    return {"provider": answer.provider, "results": results, **extras}


def _injection_warning(hits: Sequence[Hit]) -> list[str]:
    """One sentence that names all the results that look like prompt injection, or none."""
    suspects = {}
    for number, hit in enumerate(hits, 1):
        text = f"{hit.title}\n{hit.snippet}"
        if find_injections(text):
            suspects[str(number)] = text
    return warning_about("\n".join(suspects.values()), f"Result {', '.join(suspects)}")
