"""What a search provider has to say about itself. It does no I/O."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import httpx

from seqthink_common.cli.settings import Settings
from seqthink_common.text import compact_json, one_line
from seqthink_web.net.messages import Request, Response
from seqthink_web.net.retries import usual_advice
from seqthink_web.net.urls import parse_url
from seqthink_web.search.queries import Hit, Query


@dataclass(frozen=True)
class Results:
    """One page of them."""

    hits: list[Hit | None]
    has_more: bool = False
    caveat: str | None = None


@dataclass(frozen=True)
class Provider(ABC):
    name: ClassVar[str]
    setup: ClassVar[str]
    """How a user gets to use it."""
    path: ClassVar[str]
    notice: ClassVar[str] = ""
    """Follows each of its errors."""

    base_url: str

    @classmethod
    @abstractmethod
    def configured(cls, settings: Settings) -> Self | None: ...

    @abstractmethod
    def request(self, query: Query, page: int) -> Request:
        """Pages count from 0. Raises ToolError for a query that is past the provider's limits."""

    @abstractmethod
    def results(self, reply: Mapping[str, Any], query: Query) -> Results: ...

    @abstractmethod
    def remedy(self, response: Response) -> str | None:
        """The cause of a failure that another attempt cannot mend, and the next step."""

    def retry_advice(self, response: Response) -> float | None:
        return None if response.head.is_success or self.remedy(response) else usual_advice(response)

    def _get(self, parameters: Mapping[str, str | int | None], headers: Mapping[str, str]) -> Request:
        given = {name: value for name, value in parameters.items() if value is not None}
        return Request(self._url.copy_with(params=given), "GET", "application/json", headers, to_provider=True)

    def _post(self, fields: Mapping[str, object], headers: Mapping[str, str]) -> Request:
        body = compact_json({name: value for name, value in fields.items() if value is not None}).encode()
        return Request(self._url, "POST", "application/json", headers, body, to_provider=True)

    @property
    def _url(self) -> httpx.URL:
        return parse_url(self.base_url.removesuffix(self.path) + self.path)


def json_of(response: Response) -> Any:
    """None when the body is not JSON, as from a gateway in front of the provider."""
    try:
        return json.loads(response.body)
    except (ValueError, RecursionError):
        return None


def dig(value: Any, *path: str | int) -> Any:
    """What lies at a path in JSON, or None."""
    for step in path:
        try:
            value = None if isinstance(value, str) else value[step]
        except (LookupError, TypeError):
            return None
    return value


def objects_at(value: Any, *path: str) -> list[dict[str, Any]]:
    found = dig(value, *path)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def complaint_in(response: Response) -> str:
    """The provider's own words for a failure, in whichever envelope it uses."""
    reply = json_of(response)
    paths = (("error", "detail"), ("error", "message"), ("detail", "error"), ("error",), ("detail",), ("message",))
    return next((one_line(found, 5000) for path in paths if isinstance(found := dig(reply, *path), str)), "")
