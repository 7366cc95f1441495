"""Host names and IP addresses: their spellings, and which are public. No I/O, and light to import."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Self

IPAddress = ipaddress.IPv4Address | ipaddress.IPv6Address

_NUMBER = re.compile(r"0x[0-9a-f]{0,16}|0[0-7]{0,24}|[1-9][0-9]{0,10}")
_HOST_AND_PORT = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::(?P<port>[0-9]{1,5}))?", re.IGNORECASE)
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
    room = 4 - len(leading)
    if last >= 256**room or any(byte > 255 for byte in leading):
        return None
    return ipaddress.IPv4Address(bytes(leading) + last.to_bytes(room))


def _number(part: str) -> int:
    if part.startswith("0x"):
        return int(part[2:] or "0", 16)
    return int(part, 8 if part.startswith("0") else 10)


def is_public(address: IPAddress) -> bool:
    if isinstance(address, ipaddress.IPv4Address):
        return address.is_global and not address.is_multicast and not any(address in net for net in _ALSO_INTERNAL)
    if address in _NAT64:
        return is_public(ipaddress.IPv4Address(address.packed[-4:]))
    if carried := address.ipv4_mapped or address.sixtofour:
        return is_public(carried)
    return address in _GLOBAL_UNICAST and address.is_global


def is_localhost(host: str) -> bool:
    """These names mean loopback, whatever a resolver or a proxy makes of them."""
    return f".{canonical_host(host)}".endswith(".localhost")


def canonical_host(host: str) -> str:
    address = literal_address(host)
    return host.lower().removesuffix(".") if address is None else str(address)


@dataclass(frozen=True)
class AllowedHost:
    host: str
    port: int | None = None
    """None allows every port."""

    @classmethod
    def parse(cls, text: str) -> Self:
        if ":" in text and literal_address(text) is not None:
            return cls(canonical_host(text))
        match = _HOST_AND_PORT.fullmatch(text.strip())
        if not match or (match["port"] and not 0 < int(match["port"]) < 65536):
            raise ValueError("expected HOST or HOST:PORT, such as localhost:3000 or [::1]:8080")
        host = match["v6"] or match["name"].encode("idna").decode()
        return cls(canonical_host(host), int(match["port"]) if match["port"] else None)

    def covers(self, host: str, port: int) -> bool:
        return self.host == canonical_host(host) and self.port in (None, port)

    def __str__(self) -> str:
        return (f"[{self.host}]" if ":" in self.host else self.host) + (f":{self.port}" if self.port else "")
