import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.matching import Fit, Request, matches, parse_request
from seqthink_codegraph.routes.model import Handler, Place, Route
from seqthink_codegraph.routes.patterns import HOLE, Pattern


def route(path, syntax=patterns.braces, method="GET", **options):
    return Route(method, Pattern.of(syntax(path, {})), Handler("a", 1, path), Place("a", 1), **options)


@pytest.mark.parametrize(
    ("syntax", "path", "request_", "fit"),
    [
        (patterns.braces, "/users/{id:int}", "/users/42", Fit.EXACT),
        (patterns.braces, "/users/{id:int}", "/users/ada", Fit.LOOSE),
        (patterns.braces, "/users/{id}", "/users/1/2", None),
        (patterns.braces, "/users/{id?}", "/users", Fit.EXACT),
        (patterns.braces, "/files/{*rest}", "/files/a/b.txt", Fit.EXACT),
        (patterns.braces, "/MyAccount/", "/my-account", Fit.LOOSE),
        (patterns.braces, "/a/{id:\\p{L}+}", "/a/é", Fit.EXACT),
        (patterns.braces, "/{all:path}", "/anything/else", Fit.CATCH_ALL),
        (patterns.braces, f"{HOLE}/users", "/api/v2/users", Fit.AFTER_PREFIX),
        (patterns.braces, f"{HOLE}/{{id}}", "/api/v2/users", None),
        (patterns.colons, "/at/:from-:to", "/at/1-2", Fit.EXACT),
        (patterns.angles, "/a/<uuid:id>", "/a/<uuid:code>", Fit.EXACT),
        (patterns.regex, "^a/(?P<b>(x+x+)+y)$", "/a/" + "x" * 60, Fit.EXACT),
    ],
)
def test_how_a_request_fits(syntax, path, request_, fit):
    assert [match.fit for match in matches([route(path, syntax)], parse_request(request_))] == [fit] * (fit is not None)


@pytest.mark.parametrize(("first_match_wins", "served_by"), [(True, "/users/{id}"), (False, "/users/me")])
def test_the_framework_decides_between_two_fits(first_match_wins, served_by):
    routes = [route(path, first_match_wins=first_match_wins) for path in ("/users/{id}", "/users/me")]
    assert matches(routes, parse_request("GET /users/me"))[0].route.handler.name == served_by


def test_a_request_after_an_unknown_base_fits_the_end_of_a_route():
    routes = [route("/api/users/{id}"), route("/api/teams/{id}")]
    assert [match.route for match in matches(routes, Request("", "/users/1", is_open=True))] == routes[:1]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.sampled_from([patterns.angles, patterns.braces, patterns.colons, patterns.regex]),
    st.text(f"ab/{{}}<>:*?()[]\\.+^$|{HOLE}", max_size=14),
)
def test_any_path_can_be_shown_and_matched(syntax, path):
    odd = route(path, syntax)
    assert str(odd.pattern).startswith("/")
    assert all(match.route is odd for match in matches([odd], Request("", "/a/b")))
