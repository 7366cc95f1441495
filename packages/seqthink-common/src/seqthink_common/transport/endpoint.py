"""Where an HTTP server listens, and whom it answers. Decisions only; light to import."""

import hmac
import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

PATH = "/mcp"

_HOST = r"\[[0-9a-f:.]+\]|[a-z0-9_.-]+"
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(rf"(?:({_HOST})?:)?([0-9]{{1,5}})", text.lower())
        if not match or int(match[2]) > 65535:
            raise ValueError("expected PORT or HOST:PORT, as in 8000, 127.0.0.1:8000 or [::1]:8000")
        # The name is never looked up, so no resolver can move the server off loopback.
        host = "127.0.0.1" if match[1] in (None, "localhost") else match[1].strip("[]")
        return cls(host, int(match[2]))

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return False

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def host_name(text: str) -> str:
    if not re.fullmatch(_HOST, text.lower()):
        raise ValueError("expected a host name or an address, with no scheme or port")
    return text.lower().strip("[]")


def bearer_token(text: str) -> str:
    if not re.fullmatch("[!-~]+", text):
        raise ValueError("expected printable ASCII characters and no spaces")
    return text


@dataclass(frozen=True)
class Refusal:
    status: int
    reason: str


@dataclass(frozen=True)
class Endpoint:
    address: Address
    token: str | None
    names: Sequence[str] = ()
    """What clients may call this server, besides its own address and loopback."""

    def refusal(self, headers: Sequence[tuple[bytes, bytes]], arrived_at: str) -> Refusal | None:
        """Why a request must not be served. `arrived_at` is our own address on its connection."""

        def sent(name: bytes) -> list[str]:
            return [value.decode("latin-1") for key, value in headers if key == name]

        def is_ours(value: str, scheme: str = "") -> bool:
            match = re.fullmatch(rf"{scheme}({_HOST})(:[0-9]+)?", value.lower())
            ours = (*_LOOPBACK_NAMES, self.address.host, arrived_at, *self.names)
            return match is not None and match[1].strip("[]") in ours

        hosts = sent(b"host")
        if len(hosts) != 1 or not is_ours(hosts[0]):
            return Refusal(421, "The Host header does not name this server. If it should, add it with --http-name.")
        if not all(is_ours(origin, "https?://") for origin in sent(b"origin")):
            return Refusal(403, "Requests from other web origins are refused.")
        if self.token:
            scheme, _, offered = ", ".join(sent(b"authorization")).partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(offered.strip().encode(), self.token.encode()):
                return Refusal(401, "Send the header 'Authorization: Bearer TOKEN', with the server's SEQTHINK_TOKEN.")
        return None
