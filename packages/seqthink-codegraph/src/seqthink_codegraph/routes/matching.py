"""Finds the routes that a request leads to."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from seqthink_codegraph.routes.model import ANY_METHOD, HTTP_METHODS, Route
from seqthink_codegraph.routes.patterns import HOLE

_REQUEST = re.compile(rf"(?:(?P<method>{'|'.join(HTTP_METHODS)}|ANY|ALL)\s+)?(?P<address>\S.*)", re.IGNORECASE)
_SCHEME_AND_HOST = re.compile(r"^(?:https?|wss?)://[^/]*")
_PLACEHOLDER = re.compile(
    r"""
    \$?\{ (?: [^{}] | \{[^{}]*\} )* \}    # {id}, {id:[0-9]{3}}, ${id}
    | <[^<>]*>                            # <int:id>
    | \[+ [^\]]* \]+                      # [id], [[...slug]]
    | (?<=/) [:*] \w* \??                 # :id, *rest
    | %[sd](?![0-9A-Fa-f])
    """,
    re.VERBOSE,
)


class Request(NamedTuple):
    method: str
    """Empty for any."""
    path: str
    """With a hole for each placeholder."""
    is_open: bool = False
    """Whether something unknown comes before the path."""


class Fit(IntEnum):
    """How well a route fits a request, best first."""

    EXACT = 0
    LOOSE = 1
    """But for case, a final slash, or the type of a parameter."""
    AFTER_PREFIX = 2
    """If the route's unknown prefix is what the request starts with."""
    CATCH_ALL = 3


class Match(NamedTuple):
    route: Route
    fit: Fit


def parse_request(text: str) -> Request | None:
    """The request that some text spells, or None if it is more likely a name.

    >>> parse_request("post https://example.com/users/42?full=1")
    Request(method='POST', path='/users/42', is_open=False)
    >>> parse_request("Parser.parse")
    """
    match = _REQUEST.fullmatch(text.strip())
    if not match:
        return None
    address = match["address"]
    if not (match["method"] or address.startswith("/") or _SCHEME_AND_HOST.match(address)):
        return None
    method = (match["method"] or "").upper()
    return Request(method if method in HTTP_METHODS else "", path_of(address))


def path_of(address: str) -> str:
    """An address without its host and query, and with a hole for each placeholder."""
    path = _PLACEHOLDER.sub(HOLE, _SCHEME_AND_HOST.sub("", address))
    return "/" + re.split("[?#]", path)[0].lstrip("/")


def matches(routes: Iterable[Route], request: Request) -> list[Match]:
    """The routes that fit a request best. The one that the framework would choose comes first."""
    lower_path = request.path.lower()
    found = []
    for route in routes:
        if (request.is_open or route.pattern.last_word in lower_path) and _serves_method(route, request.method):
            fit = _fit(route, request)
            if fit is not None:
                found.append(Match(route, fit))
    if not found:
        return []
    best = min(match.fit for match in found)
    found = [match for match in found if match.fit == best]
    is_real_request = bool(request.method) or all(match.route.method == ANY_METHOD for match in found)
    is_real_request &= best == Fit.EXACT and HOLE not in request.path
    if is_real_request and all(match.route.first_match_wins for match in found):
        return found
    return sorted(found, key=lambda match: _precedence(match, request))


def _precedence(match: Match, request: Request) -> tuple[object, ...]:
    """A sort key that puts first the route that a framework with no fixed order would choose."""
    pattern = match.route.pattern
    # After an unknown prefix, the route that explains most of the path is the likeliest.
    explained = len(pattern.specificity) if match.fit == Fit.AFTER_PREFIX else 0
    is_other_shape = HOLE in request.path and path_of(str(pattern)) != request.path
    is_other_method = bool(request.method) and match.route.method != request.method
    return -explained, is_other_shape, pattern.specificity, is_other_method


def _serves_method(route: Route, method: str) -> bool:
    return not method or route.method in (method, ANY_METHOD) or (method, route.method) == ("HEAD", "GET")


def _fit(route: Route, request: Request) -> Fit | None:
    """How a route's path fits a request's, or None if it does not."""
    pattern, path = route.pattern, request.path
    if pattern.loose.fullmatch(path):
        if pattern.catches_all:
            return Fit.CATCH_ALL
        return Fit.EXACT if pattern.exact.fullmatch(path) else Fit.LOOSE
    if pattern.is_open and pattern.has_words:
        for slash in re.finditer("/", path):
            if pattern.loose.fullmatch(path, slash.start()):
                return Fit.AFTER_PREFIX
    if request.is_open and path.strip(f"/{HOLE}"):
        shown = path_of(str(pattern))
        for slash in re.finditer("(?<=.)/", shown):
            if pattern.loose.fullmatch(shown[: slash.start()] + path):
                return Fit.AFTER_PREFIX
    return None
