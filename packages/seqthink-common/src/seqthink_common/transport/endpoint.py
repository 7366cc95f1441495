"""Where an HTTP server listens, and whom it answers. Decisions only; light to import."""

import hmac
import re
from collections.abc import Sequence
from dataclasses import dataclass

from seqthink_common.state.addresses import HOST, Address

PATH = "/mcp"

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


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
            match = re.fullmatch(rf"{scheme}({HOST})(:[0-9]+)?", value.lower())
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
