"""Host names and IP addresses: their spellings, and which are public. No I/O, and light to import."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Self

IPAddress = ipaddress.IPv4Address | ipaddress.IPv6Address

_HEXADECIMAL, _OCTAL, _DECIMAL = r"0x[0-9a-f]{0,16}", r"0[0-7]{0,24}", r"[1-9][0-9]{0,10}"
_NUMBER = re.compile(f"{_HEXADECIMAL}|{_OCTAL}|{_DECIMAL}")
_HOST = r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))"
_PORT = r"(?::(?P<port>[0-9]{1,5}))?"
_HOST_AND_PORT = re.compile(_HOST + _PORT, re.IGNORECASE)
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = ipaddress.IPv6Network("2000::/3")
# Python calls these global, at least in some releases: IETF assignments, and Azure's address for its own agent.
_ALSO_INTERNAL = (ipaddress.IPv4Network("192.0.0.0/24"), ipaddress.IPv4Network("168.63.129.16/32"))


def literal_address(host: str) -> IPAddress | None:
    """The address that a host spells out, in any form that a resolver reads: `127.1`, `0x7f000001`, `0177.0.0.1`."""
    if ":" in host:
        try:
            return ipaddress.IPv6Address(host.partition("%")[0])
        except ValueError:
            return None
    parts = host.lower().removesuffix(".").split(".")
    if len(parts) > 4 or not all(map(_NUMBER.fullmatch, parts)):
        return None
    *leading, last = map(_number, parts)
    room = 4 - len(leading)  # The last number fills all the bytes that are left.
    if last >= 256**room or any(byte > 255 for byte in leading):
        return None
    return ipaddress.IPv4Address(bytes(leading) + last.to_bytes(room))


def _number(part: str) -> int:
    if part.startswith("0x"):
        return int(part[2:] or "0", 16)
    return int(part, 8 if part.startswith("0") else 10)


def is_public(address: IPAddress) -> bool:
    """Whether an address belongs to the internet. An IPv6 one that carries an IPv4 one is judged by that."""
    if isinstance(address, ipaddress.IPv4Address):
        if any(address in network for network in _ALSO_INTERNAL):
            return False
        return address.is_global and not address.is_multicast
    if address in _NAT64:
        return is_public(ipaddress.IPv4Address(address.packed[-4:]))
    carried = address.ipv4_mapped or address.sixtofour
    if carried:
        return is_public(carried)
    return address in _GLOBAL_UNICAST and address.is_global


def is_localhost(host: str) -> bool:
    """Whether a name is `localhost` or ends in it. Those mean loopback, whatever a resolver or a proxy says."""
    return f".{canonical_host(host)}".endswith(".localhost")


def canonical_host(host: str) -> str:
    """One spelling for each host.

    >>> canonical_host("Example.ORG."), canonical_host("0x7f.1")
    ('example.org', '127.0.0.1')
    """
    address = literal_address(host)
    return host.lower().removesuffix(".") if address is None else str(address)


@dataclass(frozen=True)
class AllowedHost:
    """One value of --allow-host."""

    host: str
    port: int | None = None
    """None allows every port."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read HOST or HOST:PORT. Raises ValueError."""
        is_bare_ipv6 = ":" in text and literal_address(text) is not None
        if is_bare_ipv6:
            return cls(canonical_host(text))
        match = _HOST_AND_PORT.fullmatch(text.strip())
        port = int(match["port"]) if match and match["port"] else None
        if match is None or (port is not None and not 0 < port < 65536):
            raise ValueError("expected HOST or HOST:PORT, such as localhost:3000 or [::1]:8080")
        host = match["v6"] or match["name"].encode("idna").decode()
        return cls(canonical_host(host), port)

    def covers(self, host: str, port: int) -> bool:
        return self.host == canonical_host(host) and self.port in (None, port)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.port else host
