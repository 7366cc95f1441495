"""Routes, as queries see them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from seqthink_codegraph.routes.patterns import Pattern

INLINE = "(inline)"
"""The name of a handler that is a function literal."""
ELSEWHERE = "(elsewhere)"
"""That of one which is not known to be in the project."""
MOUNTED = "(mounted)"
"""That of a dependency's whole set of routes, which is mounted under a prefix."""
HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")
ANY_METHOD = "ANY"


class Place(NamedTuple):
    file: str
    line: int


class Handler(NamedTuple):
    file: str
    line: int
    name: str
    """With its class, as in `Users.get`."""
    last_line: int = 0
    """Only for one that has no name to be looked up by."""


@dataclass(frozen=True, eq=False)
class Route:
    """One HTTP method on one path, and the code that serves it."""

    method: str
    pattern: Pattern
    handler: Handler
    place: Place
    """Where it is registered."""
    name: str = ""
    """With its namespaces, separated by colons."""
    view: Handler | None = None
    """The class that serves it."""
    first_match_wins: bool = False
    way: tuple[Place, ...] = ()
    """Every line that adds to its path, from the outermost prefix to `place`."""

    @property
    def label(self) -> str:
        """Such as `GET /users/{id}`. A route for any method is its path alone."""
        return str(self.pattern) if self.method == ANY_METHOD else f"{self.method} {self.pattern}"


class Gap(NamedTuple):
    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.reason}"


@dataclass
class RouteTable:
    routes: list[Route] = field(default_factory=list)
    """Those that the project's own code serves."""
    others: list[Route] = field(default_factory=list)
    """Those whose handler is a dependency's, or unknown. The line that registers one stands in for its handler."""
    mounts: list[Route] = field(default_factory=list)
    """The prefixes under which a dependency adds routes of its own."""
    gaps: list[Gap] = field(default_factory=list)
    """The places where routes may be missing or incomplete."""
