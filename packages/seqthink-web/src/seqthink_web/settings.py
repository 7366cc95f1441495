"""The web server's settings. Light to import."""

import re
from typing import Any
from urllib.parse import urlsplit

from seqthink_common.state.settings import Setting, switch, whole_number
from seqthink_web.net.hosts import AllowedHost

_DESKTOP_CHROME = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"
)


def _header_text(text: str) -> str:
    if not (text.isascii() and text.strip().isprintable()):
        raise ValueError("expected one line of ASCII characters")
    return text.strip()


def _base_address(text: str) -> str:
    parts = urlsplit(text.strip())
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or parts.port == 0
        or re.search(r"[?#\s]", text.strip())
    ):
        raise ValueError("expected an http:// or https:// address without a query")
    return text.strip().rstrip("/")


def _key(name: str, what: str, *aliases: str) -> Setting[str | None]:
    return Setting(name, what, _header_text, None, metavar="KEY", aliases=aliases, secret=True)


def _provider_url(name: str, label: str, default: str) -> Setting[str]:
    return Setting(f"{name}-url", f"the base address of {label} (default: {default})", _base_address, default, "URL")


ALLOWED_HOSTS: Setting[tuple[AllowedHost, ...]] = Setting(
    "allow-host",
    "a loopback, private or link-local host that tools may reach; repeatable",
    AllowedHost.parse,
    (),
    metavar="HOST[:PORT]",
    separator=",",
    variable_name="SEQTHINK_ALLOW_HOSTS",
)
USER_AGENT = Setting(
    "user-agent", "the User-Agent header (default: a desktop Chrome's)", _header_text, _DESKTOP_CHROME, "TEXT"
)
CACHE_SECONDS = Setting(
    "cache-seconds", "how long pages and searches are cached; 0 for not at all (default: 300)", whole_number, 300, "N"
)

BROWSER: Setting[str | None] = Setting(
    "browser", "the Chrome, Edge or Chromium that runs pages' scripts (default: look for one)", str, None, "PATH|off"
)
SITE_PAGES = Setting(
    "site-pages", "the most pages that search_docs reads of one site (default: 3000)", whole_number, 3000, "N"
)

BRAVE_KEY = _key("brave-api-key", "search with Brave", "BRAVE_API_KEY")
EXA_KEY = _key("exa-api-key", "search with Exa", "EXA_API_KEY")
GOOGLE_KEY = _key(
    "google-api-key",
    "search with Google, which ends the service on 2027-01-01",
    "GOOGLE_SEARCH_API_KEY",
    "GOOGLE_API_KEY",
)
GOOGLE_ENGINE: Setting[str | None] = Setting(
    "google-cx",
    "the id of the Google search engine",
    _header_text,
    None,
    "ID",
    aliases=("GOOGLE_SEARCH_CX", "GOOGLE_CX"),
)
TAVILY_KEY = _key("tavily-api-key", "search with Tavily", "TAVILY_API_KEY")
TAVILY_KEYLESS = Setting("tavily-keyless", "search with Tavily without a key, under a low rate limit", switch, False)
SEARXNG_URL: Setting[str | None] = Setting(
    "searxng-url",
    "search with the SearXNG instance at this address",
    _base_address,
    None,
    "URL",
    aliases=("SEARXNG_URL",),
)
BRAVE_URL = _provider_url("brave", "Brave's API", "https://api.search.brave.com")
EXA_URL = _provider_url("exa", "Exa's API", "https://api.exa.ai")
GOOGLE_URL = _provider_url("google", "Google's API", "https://customsearch.googleapis.com")
TAVILY_URL = _provider_url("tavily", "Tavily's API", "https://api.tavily.com")

SETTINGS: tuple[Setting[Any], ...] = (
    *(ALLOWED_HOSTS, USER_AGENT, CACHE_SECONDS, BROWSER, SITE_PAGES),
    *(BRAVE_KEY, EXA_KEY, GOOGLE_KEY, GOOGLE_ENGINE, TAVILY_KEY, TAVILY_KEYLESS, SEARXNG_URL),
    *(BRAVE_URL, EXA_URL, GOOGLE_URL, TAVILY_URL),
)
