"""Reads the addresses that callers and servers give us, and writes them without credentials."""

import re

import httpx

from seqthink_common.errors import ToolError
from seqthink_common.secrets import is_secret_name
from seqthink_common.text import shorten

LONGEST_URL = 8_192

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?![0-9]+(?:[/?#]|$))", re.IGNORECASE)  # But not the host of `host:80/`.
_LABEL = rb"[a-z0-9_-]{1,63}"
_IPV6 = rb"[0-9a-f.]*:[0-9a-f:.]+"
_HOST = re.compile(rb"%b(?:\.%b)*\.?|%b" % (_LABEL, _LABEL, _IPV6), re.IGNORECASE)
_PARAMETER = re.compile(r"[?&#][^&#]+")
_PARAMETER_NAME = re.compile(r"[?&#](?P<name>[\w.-]{1,60})=(?=.)")
_DEFAULT_PORTS = {"http": 80, "https": 443}


def parse_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """An http or https address. With no scheme it is relative to `base`, or else https. Raises ToolError."""
    text = text.strip()
    if len(text) > LONGEST_URL:
        raise ToolError(f"The address has {len(text):,} characters; the limit is {LONGEST_URL:,}.")
    try:
        if base:
            url = base.join(text)
        elif _SCHEME.match(text):
            url = httpx.URL(text)
        else:
            url = httpx.URL(f"https://{text.removeprefix('//')}")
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
    return _DEFAULT_PORTS[url.scheme] if url.port is None else url.port


def origin_of(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def without_credentials(url: httpx.URL) -> str:
    """An address for notes, errors and receipts: no user, no password, and no parameter that is named like a secret.

    >>> without_credentials(httpx.URL("https://me:pw@example.org/?page=2&api_key=abc"))
    'https://example.org/?page=2&api_key=[secret]'
    """
    return _PARAMETER.sub(_without_secret, str(url.copy_with(username="", password="")))


def _without_secret(parameter: re.Match[str]) -> str:
    """A value may itself be an address with a parameter, as in `?next=/a?token=b`."""
    for named in _PARAMETER_NAME.finditer(parameter[0]):
        if is_secret_name(named["name"]):
            return parameter[0][: named.end()] + "[secret]"
    return parameter[0]
