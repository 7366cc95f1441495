"""Proxies from HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY, in either case."""

import urllib.request

import httpx

from seqthink_common.errors import SettingError
from seqthink_web.net.urls import port_of


class Proxies:
    def __init__(self) -> None:
        self._by_scheme = urllib.request.getproxies_environment()

    def for_scheme(self, scheme: str) -> httpx.Proxy | None:
        """The proxy for http or https, whatever NO_PROXY says. Raises SettingError."""
        key = scheme if scheme in self._by_scheme else "all"
        address = self._by_scheme.get(key)
        if not address:
            return None
        if "://" not in address:
            address = f"http://{address}"
        address = address.replace("socks://", "socks5h://", 1)  # Desktop settings write it, and httpx does not know it.
        try:
            return httpx.Proxy(address)
        except (ValueError, httpx.InvalidURL):
            raise SettingError(
                f"{key.upper()}_PROXY is not a usable proxy address. Give an http://, https:// or socks5:// one."
            ) from None

    def for_url(self, url: httpx.URL) -> httpx.Proxy | None:
        """The proxy for an address, unless NO_PROXY names its host. Raises SettingError."""
        host = f"{url.raw_host.decode()}:{port_of(url)}"
        bypassed = urllib.request.proxy_bypass_environment(host, self._by_scheme)  # type: ignore[attr-defined]
        return None if bypassed else self.for_scheme(url.scheme)
