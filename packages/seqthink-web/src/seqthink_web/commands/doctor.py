"""What `doctor` says about this server. It sends no request, since a search would cost the user money."""

from collections.abc import Iterator

from seqthink_common.errors import SettingError
from seqthink_common.server.program import Finding
from seqthink_common.state.settings import Settings
from seqthink_web.browser.installed import OFF, NoBrowser, find_browser
from seqthink_web.net.exchange import trusted_certificates
from seqthink_web.net.proxies import Proxies
from seqthink_web.search.searcher import WAYS_TO_SEARCH, configured_providers
from seqthink_web.settings import ALLOWED_HOSTS, BROWSER, GOOGLE_ENGINE, GOOGLE_KEY

_FIX_THE_VARIABLE = "Correct the variable, or unset it."


def diagnose(settings: Settings) -> Iterator[Finding]:
    """Describe the search providers, the browser and the network. A finding with a fix is a fault."""
    yield _search_providers(settings)
    if settings[GOOGLE_ENGINE] and not settings[GOOGLE_KEY]:
        yield Finding("search", "Google has an engine id and no key.", "Set GOOGLE_SEARCH_API_KEY.")
    yield _browser(settings[BROWSER])
    allowed_hosts = ", ".join(map(str, settings[ALLOWED_HOSTS]))
    yield Finding("private hosts", allowed_hosts or "none is allowed")
    yield from _proxies()
    try:
        trusted_certificates()
    except SettingError as error:
        yield Finding("certificates", str(error), _FIX_THE_VARIABLE)


def _search_providers(settings: Settings) -> Finding:
    providers = configured_providers(settings)
    if not providers:  # Not a fault: the other tools need no provider.
        return Finding("search", f"No provider is configured, so web_search is off. {WAYS_TO_SEARCH}")
    order = ", then ".join(provider.name for provider in providers)
    notices = [provider.notice for provider in providers if provider.notice]
    return Finding("search", " ".join([f"{order}.", *notices]))


def _browser(chosen: str | None) -> Finding:
    try:
        return Finding("browser", find_browser(chosen))
    except NoBrowser as error:
        if chosen in (None, OFF):  # Not a fault: few pages need a browser.
            return Finding("browser", str(error))
        return Finding("browser", str(error), "Give the path of Chrome, Edge or Chromium.")


def _proxies() -> Iterator[Finding]:
    for scheme in ("http", "https"):
        try:
            proxy = Proxies().for_scheme(scheme)
        except SettingError as error:
            yield Finding(f"{scheme} proxy", str(error), _FIX_THE_VARIABLE)
            continue
        if proxy:
            yield Finding(f"{scheme} proxy", str(proxy.url))
