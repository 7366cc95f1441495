"""What `doctor` says about this server. It sends no request, since a search would cost the user money."""

from collections.abc import Iterator

from seqthink_common.cli.program import Finding
from seqthink_common.cli.settings import Settings
from seqthink_common.errors import SettingError
from seqthink_web.browser.installed import OFF, NoBrowser, find_browser
from seqthink_web.net.client import trusted_certificates
from seqthink_web.net.proxies import Proxies
from seqthink_web.search.searcher import WAYS_TO_SEARCH, configured_providers
from seqthink_web.settings import ALLOWED_HOSTS, BROWSER, GOOGLE_ENGINE, GOOGLE_KEY


def diagnose(settings: Settings) -> Iterator[Finding]:
    if providers := configured_providers(settings):
        names = ", then ".join(provider.name for provider in providers)
        yield Finding("search", " ".join([f"{names}.", *(provider.notice for provider in providers)]).strip())
    else:  # Not a fault: the other tools need no provider.
        yield Finding("search", f"No provider is configured, so web_search is off. {WAYS_TO_SEARCH}")
    if settings[GOOGLE_ENGINE] and not settings[GOOGLE_KEY]:
        yield Finding("search", "Google has an engine id and no key.", "Set GOOGLE_SEARCH_API_KEY.")
    try:
        yield Finding("browser", find_browser(settings[BROWSER]))
    except NoBrowser as error:  # A fault only when one was named: few pages need it.
        is_fault = settings[BROWSER] not in (None, OFF)
        yield Finding("browser", str(error), "Give the path of Chrome, Edge or Chromium." if is_fault else None)
    yield Finding("private hosts", ", ".join(map(str, settings[ALLOWED_HOSTS])) or "none is allowed")
    for scheme in ("http", "https"):
        try:
            if proxy := Proxies().for_scheme(scheme):
                yield Finding(f"{scheme} proxy", str(proxy.url))
        except SettingError as error:
            yield Finding(f"{scheme} proxy", str(error), "Correct the variable, or unset it.")
    try:
        trusted_certificates()
    except SettingError as error:
        yield Finding("certificates", str(error), "Correct the variable, or unset it.")
