"""A request and its response, as the tools see them."""

import email.message
import http
from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx


@dataclass(frozen=True)
class Request:
    url: httpx.URL
    method: str = "GET"
    accept: str = "*/*"
    headers: Mapping[str, str] = field(default_factory=dict)
    """The caller's headers or our keys. They go to the origin of `url` and nowhere else."""
    body: bytes | None = None
    to_provider: bool = False
    """The user chose this address, so it may be private, and no redirect leads away from it."""
    follows_redirects: bool = True

    @property
    def changes_things(self) -> bool:
        return self.method not in ("GET", "HEAD")

    @property
    def can_be_repeated(self) -> bool:
        return self.to_provider or self.method not in ("POST", "PATCH")


@dataclass(frozen=True)
class Head:
    """All of a response but its body."""

    url: httpx.URL
    """After redirects."""
    status: int
    headers: httpx.Headers
    withheld_headers: bool = False
    """Whether the request's own headers were left behind at a redirect."""

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_redirect(self) -> bool:
        return self.status in (301, 302, 303, 307, 308) and "location" in self.headers

    @property
    def status_line(self) -> str:
        try:
            return f"HTTP {self.status} {http.HTTPStatus(self.status).phrase}"
        except ValueError:
            return f"HTTP {self.status}"

    @property
    def media_type(self) -> str:
        return str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()

    @property
    def charset(self) -> str | None:
        message = email.message.Message()
        message["content-type"] = self.headers.get("content-type", "")
        return message.get_content_charset()


@dataclass(frozen=True)
class Response:
    head: Head
    body: bytes
