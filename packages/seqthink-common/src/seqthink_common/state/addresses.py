"""Reads the values of the settings for HTTP: an address to listen on, a host name and a token."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Self

HOST = r"\[[0-9a-f:.]+\]|[a-z0-9_.-]+"
"""A pattern for an IPv6 address in brackets, an IPv4 address or a name, in lower case."""


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(rf"(?:({HOST})?:)?([0-9]{{1,5}})", text.lower())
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
    if not re.fullmatch(HOST, text.lower()):
        raise ValueError("expected a host name or an address, with no scheme or port")
    return text.lower().strip("[]")


def bearer_token(text: str) -> str:
    if not re.fullmatch("[!-~]+", text):
        raise ValueError("expected printable ASCII characters and no spaces")
    return text
