"""Decides where a request may go."""

import asyncio
import ipaddress
import socket
from collections.abc import Sequence
from itertools import zip_longest

import httpx

from seqthink_common.errors import ToolError
from seqthink_web.net.faults import NetworkError
from seqthink_web.net.hosts import AllowedHost, IPAddress, canonical_host, is_localhost, is_public, literal_address
from seqthink_web.net.urls import port_of

_MOST_ADDRESSES = 4


class Guard:
    """Refuses loopback, private and link-local addresses, unless the user has allowed their host."""

    def __init__(self, allowed: Sequence[AllowedHost]) -> None:
        self._allowed = allowed

    async def addresses_for(self, url: httpx.URL, *, proxied: bool, trusted: bool = False) -> list[IPAddress]:
        """The checked addresses to connect to; none when a proxy makes the connection. Raises ToolError."""
        host, port = url.raw_host.decode(), port_of(url)
        allowed = trusted or any(entry.covers(host, port) for entry in self._allowed)
        if allowed and proxied:
            return []
        if not allowed and is_localhost(host):
            raise _refusal(host, port)
        try:
            addresses = await _resolve(host, port)
        except NetworkError:
            # Behind a proxy, public names often resolve only at the proxy. A name without a dot is never public.
            if not proxied:
                raise
            if "." not in canonical_host(host):
                raise _refusal(host, port) from None
            return []
        if not allowed and not all(map(is_public, addresses)):
            raise _refusal(host, port)
        if proxied:
            return []
        return _alternating(addresses)[:_MOST_ADDRESSES]


async def _resolve(host: str, port: int) -> list[IPAddress]:
    """The addresses of a host, in the resolver's order. Raises NetworkError."""
    literal = literal_address(host)
    if literal is not None:
        return [literal]
    try:
        answers = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except OSError as error:
        message = f"The name {host} could not be resolved ({error.strerror}). Check its spelling and the network."
        raise NetworkError(message, sent=False, transient=error.errno == socket.EAI_AGAIN) from error
    addresses = [ipaddress.ip_address(socket_address[0]) for *_, socket_address in answers]
    return list(dict.fromkeys(addresses))


def _alternating(addresses: list[IPAddress]) -> list[IPAddress]:
    """IPv6 and IPv4 in turn, so that a network on which one of them is broken costs one timeout."""
    preferred = [address for address in addresses if address.version == addresses[0].version]
    others = [address for address in addresses if address.version != addresses[0].version]
    return [address for pair in zip_longest(preferred, others) for address in pair if address is not None]


def _refusal(host: str, port: int) -> ToolError:
    entry = AllowedHost(canonical_host(host), port)
    return ToolError(
        f"Refused: {host} is a loopback, private or link-local address. To allow it, the user can start "
        f"seqthink-web with --allow-host {entry}, or add that to SEQTHINK_ALLOW_HOSTS."
    )
