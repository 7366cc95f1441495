"""What a search provider has to say about itself. It does no I/O."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import httpx

from seqthink_common.state.settings import Settings
from seqthink_common.text import compact_json
from seqthink_web.net.messages import Request, Response
from seqthink_web.net.retries import usual_advice
from seqthink_web.net.urls import parse_url
from seqthink_web.search.queries import Hit, Query

QUOTA_SPENT = "The quota or credit is spent."


@dataclass(frozen=True)
class Results:
    """One page of a provider's results."""

    hits: list[Hit | None]
    """None stands for a result that could not be used."""
    has_more: bool = False
    caveat: str | None = None
    """What the caller should know about these results."""


@dataclass(frozen=True)
class Provider(ABC):
    name: ClassVar[str]
    setup: ClassVar[str]
    """How a user gets to use it."""
    path: ClassVar[str]
    """Of its search endpoint. `base_url` may end in it already."""
    notice: ClassVar[str] = ""
    """Follows each of its errors."""

    base_url: str

    @classmethod
    @abstractmethod
    def configured(cls, settings: Settings) -> Self | None:
        """The provider, if the user has set it up."""

    @abstractmethod
    def request(self, query: Query, page: int) -> Request:
        """The request for a page of results, counting from 0. Raises ToolError for a query past its limits."""

    @abstractmethod
    def results(self, reply: Mapping[str, Any], query: Query) -> Results:
        """Read the JSON of a successful response."""

    @abstractmethod
    def remedy(self, response: Response) -> str | None:
        """The cause of a failure that another attempt cannot mend, and the next step."""

    def retry_advice(self, response: Response) -> float | None:
        """The least number of seconds to wait before another attempt, or None when the response is final."""
        if response.head.is_success or self.remedy(response):
            return None
        return usual_advice(response)

    def _get(self, parameters: Mapping[str, str | int | None], headers: Mapping[str, str]) -> Request:
        given = {name: value for name, value in parameters.items() if value is not None}
        return Request(self._url.copy_with(params=given), "GET", "application/json", headers, to_provider=True)

    def _post(self, fields: Mapping[str, object], headers: Mapping[str, str]) -> Request:
        body = compact_json({name: value for name, value in fields.items() if value is not None}).encode()
        return Request(self._url, "POST", "application/json", headers, body, to_provider=True)

    @property
    def _url(self) -> httpx.URL:
        return parse_url(self.base_url.removesuffix(self.path) + self.path)
