"""Reads the addresses that callers and servers give us, and writes them without credentials."""

import re

import httpx

from seqthink_common.errors import ToolError
from seqthink_common.text import shorten

LONGEST_URL = 8_192

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?![0-9]+(?:[/?#]|$))", re.IGNORECASE)  # But not the host of `host:80/`.
_HOST = re.compile(rb"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*\.?|[0-9a-f.]*:[0-9a-f:.]+", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(
    r"([?&#](?:key|sig|auth|[\w.-]{0,40}?(?:[_-]key|apikey|token|secret|password|signature|credential))=)[^&#]+",
    re.IGNORECASE,
)


def parse_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """An http or https address. With no scheme it is relative to `base`, or else https. Raises ToolError."""
    text = text.strip()
    if len(text) > LONGEST_URL:
        raise ToolError(f"The address has {len(text):,} characters; the limit is {LONGEST_URL:,}.")
    try:
        url = (
            base.join(text)
            if base
            else httpx.URL(text if _SCHEME.match(text) else f"https://{text.removeprefix('//')}")
        )
        has_host = _HOST.fullmatch(url.raw_host) and url.host  # Reading `host` checks international names.
    except (httpx.InvalidURL, ValueError) as error:
        # The address is not repeated, because it may hold a password.
        raise ToolError(f"The address is not valid. {shorten(str(error), 200)}") from error
    if url.scheme not in ("http", "https"):
        raise ToolError(f"Only http and https addresses can be used, not {shorten(url.scheme, 20)}:.")
    if not has_host or not 0 < port_of(url) < 65536:
        raise ToolError("The address has no valid host and port. Give a whole one, such as https://example.org/page.")
    return url


def port_of(url: httpx.URL) -> int:
    return {"http": 80, "https": 443}[url.scheme] if url.port is None else url.port


def origin_of(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def without_credentials(url: httpx.URL) -> str:
    """For notes, errors and receipts: no user or password, and no value of a parameter that is named like a key."""
    return _SECRET_PARAMETER.sub(r"\1[secret]", str(url.copy_with(username="", password="")))
