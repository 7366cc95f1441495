import json

import pytest

from seqthink_codegraph.program import PROGRAM
from seqthink_common.cli.main import execute
from tests.codegraph.projects import write

SHOP = {
    "shop/__init__.py": "",
    "shop/settings.py": "ROOT_URLCONF = 'shop.urls'",
    "shop/urls.py": """
        from django.urls import include, path
        from django.views.generic import RedirectView
        from shop import views
        users = [
            path("me/", views.me),
            path("<int:id>/", views.User.as_view(), name="user"),
            path("<slug:name>/", views.by_name),
        ]
        urlpatterns = [
            path("users/", include(users)),
            path("old/", RedirectView.as_view(url="/")),
            path("ping/", lambda request: None),
            path(secret(), views.me),
        ]
    """,
    "shop/store.py": "def load(id): pass\ndef unused(): pass",
    "shop/views.py": """
        from django.views import View
        from shop.store import load
        def me(request): pass
        def by_name(request, name): pass
        class User(View):
            def get(self, request, id):
                return load(id)
            def post(self, request, id): pass
            def dispatch(self, request): pass
    """,
    "tests/base.py": "class Base:\n    def setUp(self):\n        self.url = f'/users/{self.user.id}/'",
    "tests/test_inherited.py": """
        from tests.base import Base
        class Users(Base):
            def test_it(self):
                self.client.post(self.url)
    """,
    "tests/test_literal.py": "def test_it(client):\n    client.get('/users/4/?full=1')\n    client.get('/users/5/')",
    "tests/test_me.py": "BASE = '/users'\ndef test_it(client):\n    client.get(BASE + '/me/')",
    "tests/test_named.py": "def test_it(client):\n    client.get(reverse('user', args=[1]))",
    "tests/test_redirected.py": "def test_it(client):\n    client.get('/old/', follow=True)",
    "tests/test_sums.py": "def test_it():\n    assert 1 + 1 == 2",
}


@pytest.fixture
def server(serve):
    return serve(SHOP)


def handlers(server, request):
    return [found["name"] for found in server.call("find_symbol", name=request).data.get("definitions", ())]


def test_a_request_gives_its_handler_first(server):
    expected = {
        "POST /users/42/": "User.post",
        "get https://shop.example/users/42/?full=1": "User.get",
        "GET /users/42": "User.get",
        "/users/me/": "me",
        "/users/ada/": "by_name",
        "GET /users/{id}/": "User.get",
        "POST /users/<int:id>/": "User.post",
        "GET users/:id/": "User.get",
        "/ping/": "(inline)",
    }
    assert {request: handlers(server, request)[0] for request in expected} == expected


def test_a_handler_comes_with_its_routes_body_and_calls(server):
    found = server.call("find_symbol", name="GET /users/42/", body=True, calls=1).data["definitions"][0]
    assert (found["routes"], found["registered"]) == (["GET /users/{id}/"], "shop/urls.py:6")
    assert "load(id)" in found["body"]
    assert "shop/store.py" in json.dumps(found["calls"])
    assert server.call("find_symbol", name="User").data["definitions"][0]["routes"] == [
        "GET /users/{id}/",
        "POST /users/{id}/",
    ]
    assert "routes" not in server.call("find_symbol", name="load").data["definitions"][0]


def test_a_request_without_a_handler_says_what_there_is(server, serve):
    reply = server.call("find_symbol", name="GET /user/me/extra").data
    assert (reply["definitionCount"], reply["suggestions"][0]) == (0, "/users/me/")
    assert reply["gaps"]["routes"] == ["shop/urls.py:13: the path is computed at run time"]
    assert "registered at shop/urls.py:11" in server.call("find_symbol", name="/old/").data["note"]


def test_another_method_is_told_what_is_served(serve):
    server = serve({"a.js": 'const app = require("express")();\napp.get("/a", (req, res) => {\n  res.end();\n});'})
    reply = server.call("find_symbol", name="PUT /a").data
    assert (reply["definitionCount"], reply["suggestions"]) == (0, ["GET /a"])
    assert server.call("find_symbol", name="/a", body=True).data["definitions"][0]["endLine"] == 4


def test_an_inline_handler_has_calls_and_an_inherited_one_its_view(serve):
    files = {
        "a.js": 'const app = require("express")();\napp.get(\n  "/a",\n  (r) => save(r),\n);\nfunction save() {}',
        "app.py": """
            from flask import Flask
            class Base:
                def get(self): pass
            class Page(Base): pass
            Flask("a").add_url_rule("/b", view_func=Page.as_view("page"))
        """,
    }
    server = serve(files)
    inline = server.call("find_symbol", name="GET /a", calls=1, references=True).data["definitions"][0]
    assert [call["name"] for call in inline["calls"]] == ["save"]
    assert "(inline)  [GET /a]" in server.call("get_repo_map").text
    assert server.call("get_impact", symbols=["save"]).data["routes"] == ["GET /a"]
    assert server.call("find_symbol", name="GET /b").data["definitions"][0]["view"] == "Page at app.py:4"


def test_a_project_without_routes_says_which_frameworks_are_known(serve):
    assert "Django" in serve({"a.py": ""}).call("find_symbol", name="GET /a").data["note"]


def test_the_map_shows_routes(server):
    assert "def get(self, request, id)  [GET /users/{id}/]\n" in server.call("get_repo_map").text
    assert "def me(request)  [/users/me/]" in server.call("get_repo_map", focus=["/users/me/"]).text


def test_impact_lists_routes_and_the_tests_that_request_them(server):
    reply = server.call("get_impact", symbols=["load"]).data
    assert reply["routes"] == ["GET /users/{id}/"]
    assert reply["tests"][: reply["likelyTestCount"]] == ["tests/test_literal.py", "tests/test_named.py"]
    assert "tests/test_redirected.py" in reply["tests"]
    assert "tests/test_sums.py" not in reply["tests"]
    assert server.call("get_impact", symbols=["me"]).data["tests"][0] == "tests/test_me.py"
    assert server.call("get_impact", symbols=["User.dispatch"]).data["routes"] == [
        "GET /users/{id}/",
        "POST /users/{id}/",
    ]
    assert len(server.call("get_impact", files=["shop/urls.py"]).data["routes"]) == 5
    assert "routes" not in server.call("get_impact", symbols=["unused"]).data


def test_routes_follow_edits(server, project):
    assert handlers(server, "/users/me/")[0] == "me"
    write(project, {"shop/urls.py": SHOP["shop/urls.py"].replace('"users/"', '"people/"')})
    assert (handlers(server, "/users/me/"), handlers(server, "/people/me/")[0]) == ([], "me")


def test_routes_are_exported(project, capsys):
    write(project, SHOP)
    assert execute(PROGRAM, ["export", str(project), "--format", "routes"]) == 0
    printed = capsys.readouterr()
    first = {"method": "ANY", "path": "/users/me/", "file": "shop/views.py", "line": 3, "handler": "me"}
    assert (json.loads(printed.out)[0], len(json.loads(printed.out))) == (first, 5)
    assert "shop/urls.py:13" in printed.err


def test_the_summary_counts_routes_and_names_their_gaps(server):
    reply = server.call("get_project_graph_summary").data
    assert (reply["routeCount"], len(reply["gaps"]["routes"])) == (5, 1)


def test_a_request_below_the_routes_of_a_library_says_where_they_are_mounted(serve):
    urls = """
        from django.contrib import admin
        from django.urls import include, path
        urlpatterns = [
            path("admin/", admin.site.urls),
            path("<slug:team>/accounts/", include("django.contrib.auth.urls")),
        ]
    """
    server = serve({"urls.py": urls})

    def note(request):
        return server.call("find_symbol", name=request).data["note"]

    assert "urls.py:4 mounts one's routes under /admin/" in note("/admin/shop/book/1/")
    assert "urls.py:5 mounts one's routes under /{team}/accounts/" in note("GET /red/accounts/login/")
    assert note("/administrators/") == "No route that was found fits this request."
